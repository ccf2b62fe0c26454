package host

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/printing"
)

// lookAfter returns the look that ends a request, or one line on why there is none.
// The failure is that of the request's own work, or nil.
func lookAfter(ctx context.Context, s *session.Session, failure *fault.Error) string {
	if ctx.Err() != nil || failure != nil && failure.Code == fault.Paused { // the look would wait for Resume
		return ""
	}
	seen, err := s.Call(ctx, "look", nil)
	return printing.Look(seen, err, failure)
}

// lineEnder can end a script's last line of output, so that a look starts on its own.
type lineEnder struct {
	to     io.Writer
	isOpen atomic.Bool // a process that the script left behind may still be writing
}

func (l *lineEnder) Write(data []byte) (int, error) {
	if len(data) > 0 {
		l.isOpen.Store(data[len(data)-1] != '\n')
	}
	return l.to.Write(data)
}

func (l *lineEnder) endLine() {
	if l.isOpen.Load() {
		_, _ = io.WriteString(l.to, "\n") // a client that left needs no answer
	}
}
