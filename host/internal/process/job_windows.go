package process

import (
	"errors"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// StartDaemon starts the command that prepare returns, detached. Terminals and MCP clients
// put their children in a job that ends with them, so the command leaves this process's job.
// Where the job forbids that, it starts inside.
func StartDaemon(prepare func() *exec.Cmd) (*exec.Cmd, error) {
	start := func(flags uint32) (*exec.Cmd, error) {
		cmd := prepare()
		Detach(cmd)
		cmd.SysProcAttr.CreationFlags |= flags
		return cmd, cmd.Start()
	}
	cmd, err := start(windows.CREATE_BREAKAWAY_FROM_JOB)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return start(0)
	}
	return cmd, err
}

// Enclose puts a child in a job, and returns a function that ends all that is left in it.
// They also end when this process dies. Without a job the child still works, so a failure is ignored.
func Enclose(child *os.Process) (killDescendants func()) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return func() {}
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = child.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return func() { _ = windows.CloseHandle(job) }
}
