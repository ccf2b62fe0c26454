// Package process hides how each system detaches, signals and measures processes.
package process

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Detach makes cmd outlive its parent and that parent's console.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// Shell returns the command that has the system's shell run a line. It ends with ctx.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	Detach(cmd)
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /s /c "` + line + `"` // cmd.exe does not read Go's quoting
	cmd.WaitDelay = time.Second
	return cmd
}

// KillGroup ends a detached child.
func KillGroup(child *os.Process) { _ = child.Kill() }

// InterruptGroup reports that a process on another console cannot be sent Ctrl-C.
func InterruptGroup(*os.Process) bool { return false }

// Inherit passes file to a detached cmd and returns the handle under which it arrives.
func Inherit(cmd *exec.Cmd, file *os.File) (string, error) {
	handle := file.Fd()
	cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, syscall.Handle(handle))
	err := windows.SetHandleInformation(windows.Handle(handle), windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT)
	return strconv.FormatUint(uint64(handle), 10), err
}

func inspect(pid int, look func(windows.Handle)) {
	if handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid)); err == nil {
		defer windows.CloseHandle(handle)
		look(handle)
	}
}

// Alive reports whether a process with this id runs.
func Alive(pid int) (alive bool) {
	const stillActive = 259
	inspect(pid, func(handle windows.Handle) {
		var code uint32
		alive = windows.GetExitCodeProcess(handle, &code) == nil && code == stillActive
	})
	return alive
}

// CommandLine returns a process's command line, or "".
func CommandLine(pid int) (line string) {
	inspect(pid, func(handle windows.Handle) {
		buffer := make([]uint64, 16<<10)
		err := windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation,
			unsafe.Pointer(&buffer[0]), uint32(8*len(buffer)), nil)
		if err == nil {
			line = (*windows.NTUnicodeString)(unsafe.Pointer(&buffer[0])).String()
		}
	})
	return line
}

// ResidentBytes returns the memory that a process holds, or 0.
func ResidentBytes(pid int) (size int64) {
	inspect(pid, func(handle windows.Handle) {
		var counters struct {
			size, pageFaults           uint32
			peakWorkingSet, workingSet uintptr
			_                          [6]uintptr
		}
		query := windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")
		if ok, _, _ := query.Call(uintptr(handle), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters)); ok != 0 {
			size = int64(counters.workingSet)
		}
	})
	return size
}

// Matching finds nothing here. It serves to clean up after a deleted state
// folder, and Windows does not delete a folder whose files are open.
func Matching(func(commandLine string) bool) []int { return nil }

// Terminate ends a process.
func Terminate(pid int) {
	if found, err := os.FindProcess(pid); err == nil {
		_ = found.Kill()
	}
}
