// Two things that Windows has and Wine 8 lacks. Every Go program loads this library at its start.
#include <string.h>
#include <windows.h>

#include <ntsecapi.h>
#include <winternl.h>

// Go's source of random numbers.
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }

enum { COMMAND_LINE_INFORMATION = 60 };

// NtQueryInformationProcess, with the class that gives a process's command line.
static NTSTATUS NTAPI query(HANDLE process, PROCESSINFOCLASS class, void *out, ULONG size, ULONG *used) {
  if ((int)class != COMMAND_LINE_INFORMATION) return NtQueryInformationProcess(process, class, out, size, used);
  HANDLE readable = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, GetProcessId(process));
  PROCESS_BASIC_INFORMATION basic;
  PEB peb;
  RTL_USER_PROCESS_PARAMETERS parameters;
  UNICODE_STRING *line = out;
  BOOL ok = NtQueryInformationProcess(readable, ProcessBasicInformation, &basic, sizeof basic, NULL) == 0 &&
            ReadProcessMemory(readable, basic.PebBaseAddress, &peb, sizeof peb, NULL) &&
            ReadProcessMemory(readable, peb.ProcessParameters, &parameters, sizeof parameters, NULL) &&
            sizeof *line + parameters.CommandLine.Length <= size &&
            ReadProcessMemory(readable, parameters.CommandLine.Buffer, line + 1, parameters.CommandLine.Length, NULL);
  CloseHandle(readable);
  if (!ok) return STATUS_INVALID_PARAMETER;
  *line = (UNICODE_STRING){parameters.CommandLine.Length, parameters.CommandLine.Length, (PWSTR)(line + 1)};
  return 0;
}

// Puts query in this process's table of ntdll's exports. An entry is a 32-bit offset,
// so this library must be linked to lie just above ntdll.
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  char *base = (char *)GetModuleHandleA("ntdll.dll");
  IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
  IMAGE_EXPORT_DIRECTORY *exports = (void *)(base + headers->OptionalHeader.DataDirectory[0].VirtualAddress);
  DWORD *names = (void *)(base + exports->AddressOfNames), *functions = (void *)(base + exports->AddressOfFunctions), before;
  WORD *ordinals = (void *)(base + exports->AddressOfNameOrdinals);
  for (DWORD i = 0; i < exports->NumberOfNames; i++) {
    if (strcmp(base + names[i], "NtQueryInformationProcess") != 0) continue;
    VirtualProtect(&functions[ordinals[i]], sizeof(DWORD), PAGE_READWRITE, &before);
    functions[ordinals[i]] = (char *)query - base;
  }
  return TRUE;
}
