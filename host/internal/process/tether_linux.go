package process

import (
	"os/exec"
	"syscall"
)

// Tether has the kernel end a detached cmd when this process dies, even if the
// child is too busy to notice its pipes closing.
func Tether(cmd *exec.Cmd) { cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL }
