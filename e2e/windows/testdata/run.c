// Runs its arguments as a command, and exits as that did. When a program with many threads
// exits, Wine sometimes ends it by a signal, so that Linux never learns its exit code.
#include <wchar.h>
#include <windows.h>

int main(void) {
  STARTUPINFOW startup = {sizeof startup};
  PROCESS_INFORMATION child;
  DWORD code;
  wchar_t *command = wcschr(GetCommandLineW(), L' ') + 1;
  if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) return 127;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &code);
  return code;
}
