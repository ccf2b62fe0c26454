package python

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"
)

// maxUnclaimed bounds what threads and child processes print between two scripts.
const maxUnclaimed = 1 << 20

// output is standard output or error. The interpreter writes a mark to it after
// each script, so that the script's end is reported only after all that it printed.
type output struct {
	mark   []byte
	closed chan struct{}

	mu        sync.Mutex
	to        io.Writer
	end       chan struct{}
	unclaimed []byte
}

func newOutput(pipe io.Reader, mark string) *output {
	o := &output{mark: []byte(mark), closed: make(chan struct{})}
	go o.read(pipe)
	return o
}

// connect sends output to a writer until the next mark, which closes the result.
func (o *output) connect(to io.Writer) <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.to, o.end = to, make(chan struct{})
	if to != nil && len(o.unclaimed) > 0 {
		_, _ = to.Write(o.unclaimed) // a client that left cancels the script by itself
		o.unclaimed = nil
	}
	return o.end
}

func (o *output) read(pipe io.Reader) {
	defer close(o.closed)
	defer o.pass(nil, true)
	buffer, held := make([]byte, 32<<10), 0
	for {
		count, err := pipe.Read(buffer[held:])
		data := buffer[:held+count]
		for {
			before, after, marked := bytes.Cut(data, o.mark)
			if !marked {
				break
			}
			o.pass(before, true)
			data = after
		}
		held = 0
		if at := bytes.LastIndexByte(data, o.mark[0]); err == nil && at >= 0 && bytes.HasPrefix(o.mark, data[at:]) {
			held = len(data) - at // it may be the start of a mark
		}
		o.pass(data[:len(data)-held], false)
		copy(buffer, data[len(data)-held:])
		if err != nil {
			return
		}
	}
}

func (o *output) pass(data []byte, last bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.to == nil {
		o.unclaimed = append(o.unclaimed, data[:min(len(data), maxUnclaimed-len(o.unclaimed))]...)
		return
	}
	if len(data) > 0 {
		_, _ = o.to.Write(data) // a client that left cancels the script by itself
	}
	if last {
		o.to = nil
		close(o.end)
	}
}

// lastWords returns what an interpreter that has ended printed, on one line.
func (o *output) lastWords() string {
	select {
	case <-o.closed:
	case <-time.After(interruptGrace):
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Join(strings.Fields(string(o.unclaimed)), " ")
}
