package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/notify"
)

const (
	pingEvery = 20 * time.Second
	// reopenTimeout is how long a client has to open its event stream again.
	reopenTimeout = 10 * time.Second
	// silenceTimeout is for a client whose stream is open. A tunnel can hold it open after the client has gone.
	silenceTimeout = 2 * time.Minute
	// absenceTimeout is for a client that keeps no stream, and so shows itself only by its calls.
	absenceTimeout = 30 * time.Minute
)

// presence tells when a client over HTTP has gone, since few say so.
type presence struct {
	changed notify.Signal

	mu sync.Mutex
	// streams counts open event streams, and requests all others under way.
	streams, requests int
	// hungUp says that its stream has closed, and that it has made no call since.
	hungUp bool
	// last is when a request began or ended. A ping's answer is one.
	last time.Time
}

func (p *presence) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.last = time.Now()
	p.changed.Notify()
}

func (p *presence) stream() (closed func()) {
	p.update(func() { p.streams++ })
	return func() { p.update(func() { p.streams--; p.hungUp = true }) }
}

func (p *presence) request() (ended func()) {
	p.update(func() { p.requests++ })
	return func() { p.update(func() { p.requests-- }) }
}

func (p *presence) called() { p.update(func() { p.hungUp = false }) }

// deadline is when the client counts as gone unless it is heard from. It is zero while the client waits for an answer.
func (p *presence) deadline() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.streams > 0:
		return p.last.Add(silenceTimeout)
	case p.requests > 0:
		return time.Time{}
	case p.hungUp:
		return p.last.Add(reopenTimeout)
	}
	return p.last.Add(absenceTimeout)
}

// awaitGone returns when the client has gone or ctx has ended.
func (p *presence) awaitGone(ctx context.Context) {
	for ctx.Err() == nil {
		deadline := p.deadline()
		limited, cancel := ctx, context.CancelFunc(func() {})
		if !deadline.IsZero() {
			limited, cancel = context.WithDeadline(ctx, deadline)
		}
		err := p.changed.Await(limited, func() bool { return !p.deadline().Equal(deadline) })
		cancel()
		if err != nil {
			return
		}
	}
}
