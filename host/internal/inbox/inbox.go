// Package inbox holds agents' requests for the person's help, until the person answers in the popup or the dashboard.
package inbox

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

const maxReasonChars = 500

// Request is one agent's wait for the person.
type Request struct {
	ID, Session, Target, Message string
	// Site is the host that the tab showed when the agent asked, or "".
	Site  string
	Since time.Time

	answered chan Answer
}

// Answer is the person's. The zero value is Done.
type Answer struct {
	Declined bool
	Reason   string
}

// Inbox is safe for concurrent use.
type Inbox struct {
	// OnChange is called after a request has come or gone.
	OnChange func()

	mu       sync.Mutex
	requests []Request
	readers  int
}

// Ask returns when the person has answered, with an error if they declined, or when ctx ends.
func (i *Inbox) Ask(ctx context.Context, request Request) error {
	request.ID, request.Since, request.answered = rand.Text(), time.Now(), make(chan Answer, 1)
	i.mu.Lock()
	i.requests = append(i.requests, request)
	i.mu.Unlock()
	i.OnChange()
	defer i.take(request.ID)
	select {
	case answer := <-request.answered:
		return answer.failure()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (a Answer) failure() error {
	if !a.Declined {
		return nil
	}
	const next = "do not ask again; go on without it, or tell the user"
	if reason := strings.TrimSpace(a.Reason); reason != "" {
		return fault.New(fault.Declined, "the person declined: %.*s", maxReasonChars, reason).Then(next)
	}
	return fault.New(fault.Declined, "the person declined, and gave no reason").Then(next)
}

// Answer ends a request. One that has ended already is left alone.
func (i *Inbox) Answer(id string, answer Answer) {
	if request, waiting := i.take(id); waiting {
		request.answered <- answer
	}
}

func (i *Inbox) take(id string) (request Request, waiting bool) {
	i.mu.Lock()
	if at := slices.IndexFunc(i.requests, func(r Request) bool { return r.ID == id }); at >= 0 {
		request, waiting = i.requests[at], true
		i.requests = slices.Delete(i.requests, at, at+1)
	}
	i.mu.Unlock()
	if waiting {
		i.OnChange()
	}
	return request, waiting
}

// Of lists a session's requests, oldest first.
func (i *Inbox) Of(sessionID string) []Request {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(i.requests), func(r Request) bool { return r.Session != sessionID })
}

// Attend says that someone can see every browser's requests, until leave is called.
func (i *Inbox) Attend() (leave func()) {
	count := func(change int) {
		i.mu.Lock()
		defer i.mu.Unlock()
		i.readers += change
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

// Attended reports whether someone can see every browser's requests.
func (i *Inbox) Attended() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.readers > 0
}
