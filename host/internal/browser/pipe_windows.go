package browser

import (
	"errors"
	"os"
	"os/exec"

	"golang.org/x/sys/windows"

	"github.com/webhelm/webhelm/host/internal/process"
)

// attach gives cmd all four ends of two anonymous pipes. It uses two, and only holds the others,
// which each daemon copies out of its process. The caller calls closeEnds once cmd has started.
func (r *pipeRecord) attach(cmd *exec.Cmd, _ string) (closeEnds func(), err error) {
	var ends []*os.File
	closeEnds = func() {
		for _, end := range ends {
			end.Close()
		}
	}
	for range 2 {
		read, write, err := os.Pipe()
		if err != nil {
			closeEnds()
			return nil, err
		}
		ends = append(ends, read, write)
	}
	handles := make([]string, len(ends))
	for i, end := range ends {
		if handles[i], err = process.Inherit(cmd, end); err != nil {
			closeEnds()
			return nil, err
		}
	}
	cmd.Args = append(cmd.Args, "--remote-debugging-io-pipes="+handles[0]+","+handles[3])
	r.Handles = []uintptr{ends[1].Fd(), ends[2].Fd()}
	return closeEnds, nil
}

func (r *pipeRecord) open(pid int, _ string) (toBrowser, fromBrowser *os.File, err error) {
	if len(r.Handles) != 2 {
		return nil, nil, errors.New("the browser's record names no pipe")
	}
	holder, err := windows.OpenProcess(windows.PROCESS_DUP_HANDLE, false, uint32(pid))
	if err != nil {
		return nil, nil, err
	}
	defer windows.CloseHandle(holder)
	copyEnd := func(theirs uintptr) (*os.File, error) {
		var ours windows.Handle
		if err := windows.DuplicateHandle(holder, windows.Handle(theirs), windows.CurrentProcess(), &ours, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(ours), "the browser's pipe"), nil
	}
	if toBrowser, err = copyEnd(r.Handles[0]); err != nil {
		return nil, nil, err
	}
	if fromBrowser, err = copyEnd(r.Handles[1]); err != nil {
		toBrowser.Close()
	}
	return toBrowser, fromBrowser, err
}

func removePipe(string) {}
