//go:build !windows

// Package process hides how each system detaches, signals and measures processes.
package process

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Detach makes cmd outlive its parent and that parent's terminal, as the
// leader of a process group of its own.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}

// Shell returns the command that has the system's shell run a line. It ends with ctx, and so does all that it started.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	Detach(cmd)
	cmd.Cancel, cmd.WaitDelay = func() error { KillGroup(cmd.Process); return nil }, time.Second
	return cmd
}

// KillGroup ends a detached child and the processes that it started.
func KillGroup(child *os.Process) { _ = syscall.Kill(-child.Pid, syscall.SIGKILL) }

// Enclose returns a function that ends what a detached child has left running.
// The child's id is not reused while its group has members.
func Enclose(child *os.Process) (killDescendants func()) { return func() { KillGroup(child) } }

// StartDaemon starts the command that prepare returns, detached.
func StartDaemon(prepare func() *exec.Cmd) (*exec.Cmd, error) {
	cmd := prepare()
	Detach(cmd)
	return cmd, cmd.Start()
}

// InterruptGroup does to a detached child what Ctrl-C would, and reports
// whether this system can.
func InterruptGroup(child *os.Process) bool {
	return syscall.Kill(-child.Pid, syscall.SIGINT) == nil
}

// Inherit passes file to cmd and returns the number under which it arrives.
func Inherit(cmd *exec.Cmd, file *os.File) (string, error) {
	cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	return strconv.Itoa(2 + len(cmd.ExtraFiles)), nil
}

// Alive reports whether a process with this id runs. A zombie does not.
func Alive(pid int) bool {
	if pid <= 0 || syscall.Kill(pid, 0) != nil {
		return false
	}
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err != nil || !bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
}

// CommandLine returns a process's arguments joined by spaces, or "".
func CommandLine(pid int) string {
	if runtime.GOOS != "linux" {
		return ps("command=", pid)
	}
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.ReplaceAll(string(line), "\x00", " ")
}

// ResidentBytes returns the memory that a process holds, or 0.
func ResidentBytes(pid int) int64 {
	if runtime.GOOS != "linux" {
		kilobytes, _ := strconv.ParseInt(ps("rss=", pid), 10, 64)
		return kilobytes << 10
	}
	statm, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/statm")
	fields := strings.Fields(string(statm))
	if len(fields) < 2 {
		return 0
	}
	pages, _ := strconv.ParseInt(fields[1], 10, 64)
	return pages * int64(os.Getpagesize())
}

func ps(column string, pid int) string {
	out, _ := exec.Command("ps", "-ww", "-o", column, "-p", strconv.Itoa(pid)).Output()
	return strings.TrimSpace(string(out))
}

// Matching returns the ids of the processes whose CommandLine is accepted.
func Matching(accept func(commandLine string) bool) (pids []int) {
	for _, name := range listProcesses() {
		if pid, err := strconv.Atoi(name); err == nil && accept(CommandLine(pid)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func listProcesses() []string {
	if runtime.GOOS != "linux" {
		out, _ := exec.Command("ps", "-x", "-o", "pid=").Output()
		return strings.Fields(string(out))
	}
	names, _ := fs.Glob(os.DirFS("/proc"), "[0-9]*") // the pattern is valid
	return names
}

// Terminate asks a process to end.
func Terminate(pid int) { _ = syscall.Kill(pid, syscall.SIGTERM) }
