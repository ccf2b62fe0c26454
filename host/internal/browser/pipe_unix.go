//go:build !windows

package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// The two directions are FIFOs in the profile, which only its owner can open. Chrome gets them as descriptors 3 and 4.
const (
	toBrowserFile   = "webhelm-browser.in"
	fromBrowserFile = "webhelm-browser.out"
)

// attach gives cmd the pipe. The caller calls closeEnds once cmd has started.
func (*pipeRecord) attach(cmd *exec.Cmd, dir string) (closeEnds func(), err error) {
	closeEnds = func() {
		for _, file := range cmd.ExtraFiles {
			file.Close()
		}
	}
	removePipe(dir)
	for _, name := range []string{toBrowserFile, fromBrowserFile} {
		path := filepath.Join(dir, name)
		var file *os.File
		if err = syscall.Mkfifo(path, 0o600); err == nil {
			file, err = openFIFO(path, syscall.O_RDWR, true)
		}
		if err != nil {
			closeEnds()
			return nil, err
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}
	return closeEnds, nil
}

// open fails if no browser holds the pipe.
func (*pipeRecord) open(_ int, dir string) (toBrowser, fromBrowser *os.File, err error) {
	blocking := runtime.GOOS != "linux" // macOS does not tell a poller that a FIFO's writer has gone
	if toBrowser, err = openFIFO(filepath.Join(dir, toBrowserFile), syscall.O_WRONLY, blocking); err != nil {
		return nil, nil, err
	}
	if fromBrowser, err = openFIFO(filepath.Join(dir, fromBrowserFile), syscall.O_RDONLY, blocking); err != nil {
		toBrowser.Close()
	}
	return toBrowser, fromBrowser, err
}

// openFIFO never waits for the other end.
func openFIFO(path string, mode int, blocking bool) (*os.File, error) {
	fd, err := syscall.Open(path, mode|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	if err := syscall.SetNonblock(fd, !blocking); err != nil {
		syscall.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

func removePipe(dir string) {
	_ = os.Remove(filepath.Join(dir, toBrowserFile))
	_ = os.Remove(filepath.Join(dir, fromBrowserFile))
}
