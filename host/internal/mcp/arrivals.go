package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/webhelm/webhelm/host/internal/notify"
)

const (
	// overtakenWait is how long a request waits for one with a lower id to begin arriving.
	overtakenWait = 500 * time.Millisecond
	// maxOvertaken is the widest gap in ids that is taken for requests on their way.
	maxOvertaken = 64
)

// arrivals restores the order of a client's HTTP requests, each of which may travel on a connection
// of its own. The SDKs count their ids up, so a gap means that an earlier request was overtaken.
type arrivals struct {
	changed notify.Signal

	mu      sync.Mutex
	started bool
	highest int64
	// reading counts the bodies that are still coming in, and waiting has the ids behind a gap.
	reading int
	waiting map[int64]bool
}

func (a *arrivals) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	a.changed.Notify()
}

// read brackets the reading of a request's body.
func (a *arrivals) read() (done func()) {
	a.update(func() { a.reading++ })
	return func() { a.update(func() { a.reading-- }) }
}

// inOrder runs admit after that of each request with a lower id. It calls read's done once the request has its place.
func (a *arrivals) inOrder(ctx context.Context, id jsonrpc.ID, done, admit func()) {
	number, counted := id.Raw().(int64)
	if !counted {
		done()
		admit()
		return
	}
	a.update(func() { a.waiting[number] = true })
	done()
	isNext := func() bool { return !a.started || number <= a.highest+1 || number-a.highest > maxOvertaken }
	isFirstLeft := func() bool {
		for other := range a.waiting {
			if other < number {
				return false
			}
		}
		return a.reading == 0
	}
	await := func(ctx context.Context, holds func() bool) {
		_ = a.changed.Await(ctx, func() bool { // when the time is up, the request goes on all the same
			a.mu.Lock()
			defer a.mu.Unlock()
			return holds()
		})
	}
	brief, cancel := context.WithTimeout(ctx, overtakenWait)
	defer cancel()
	await(brief, isNext)
	await(ctx, func() bool { return isNext() || isFirstLeft() }) // a large call may take long to come in
	admit()
	a.update(func() {
		delete(a.waiting, number)
		a.started, a.highest = true, max(a.highest, number)
	})
}
