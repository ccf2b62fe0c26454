package rig

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// Processes returns the command lines of all that was started for this home, by pid. It needs /proc.
func (h *Home) Processes() map[int]string {
	found := map[int]string{}
	entries, _ := filepath.Glob("/proc/[0-9]*")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(filepath.Base(entry))
		environment, _ := os.ReadFile(entry + "/environ")
		command, _ := os.ReadFile(entry + "/cmdline")
		// Chrome overwrites its environment with its title, which names its profile.
		if bytes.Contains(environment, []byte("TMPDIR="+h.base+"\x00")) || bytes.Contains(command, []byte("--user-data-dir="+h.base+"/")) {
			found[pid] = string(bytes.ReplaceAll(command, []byte{0}, []byte(" ")))
		}
	}
	return found
}

// Alive reports whether a process runs. It needs /proc.
func Alive(pid int) bool {
	command, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return len(command) > 0
}

// Kill ends a process that the test started, and waits until it is gone.
func Kill(t testing.TB, pid int) {
	t.Helper()
	process, err := os.FindProcess(pid)
	if err == nil && pid > 0 {
		err = process.Kill()
	}
	if err != nil || pid <= 0 {
		t.Fatalf("cannot kill %d: %v", pid, err)
	}
	Eventually(t, "the process has ended", func() bool {
		threads, _ := os.ReadDir("/proc/" + strconv.Itoa(pid) + "/task")
		return !Alive(pid) && len(threads) <= 1
	})
}
