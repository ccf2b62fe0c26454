package runner

import (
	"fmt"
	"sync"
)

// maxOutputBytes keeps a result within what one RPC message carries.
const maxOutputBytes = 2 << 20

// output collects the start of what a script prints.
type output struct {
	mu      sync.Mutex
	kept    []byte
	dropped int
}

func (o *output) Write(chunk []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := min(len(chunk), maxOutputBytes-len(o.kept))
	o.kept = append(o.kept, chunk[:room]...)
	o.dropped += len(chunk) - room
	return len(chunk), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dropped == 0 {
		return string(o.kept)
	}
	return fmt.Sprintf("%s\n[%d more bytes were cut; write long output to a file]\n", o.kept, o.dropped)
}
