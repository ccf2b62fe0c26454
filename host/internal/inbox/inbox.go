// Package inbox holds what waits for the person: agents' requests for help, and writes to approve.
// They answer in the popup or the dashboard, or a product does for them.
package inbox

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// MaxRefusals is how many refused writes are listed. The oldest go first.
const MaxRefusals = 30

// Inbox is safe for concurrent use.
type Inbox struct {
	// OnChange is called after a request has come or gone.
	OnChange func()

	mu       sync.Mutex
	requests []Request
	// readers has a workspace's name for each who sees its requests, and "" for each who sees all.
	readers []string
	// answering holds the ids of the requests whose answer is being carried out.
	answering sync.Map
}

// Post lists a request until it is answered or withdrawn. If hear fails, the request stays.
// A refusal is not listed again while its session has one with the same Subject.
func (i *Inbox) Post(request Request, hear func(context.Context, Answer) error) (id string) {
	request.ID, request.Since, request.hear = rand.Text(), time.Now(), hear
	defer i.OnChange()
	i.mu.Lock()
	defer i.mu.Unlock()
	if request.isRefusal() {
		refusals := 0
		for at, other := range slices.Backward(i.requests) {
			if !other.isRefusal() {
				continue
			}
			if other.Approval.Subject == request.Approval.Subject && other.Session == request.Session {
				return other.ID // so that the list stands still under a page that keeps trying
			}
			if refusals++; refusals >= MaxRefusals {
				i.requests = slices.Delete(i.requests, at, at+1)
			}
		}
	}
	i.requests = append(i.requests, request)
	return request.ID
}

// Ask returns when the person has answered, with an error if they declined, or when ctx ends.
func (i *Inbox) Ask(ctx context.Context, request Request) error {
	ctx, answered := context.WithCancelCause(ctx)
	defer answered(nil)
	done := make(chan struct{})
	finish := sync.OnceFunc(func() { close(done) })
	defer i.Withdraw(i.Post(request, func(_ context.Context, answer Answer) error {
		if answer.Choice == Decline {
			answered(answer.Declined("the person declined"))
		} else {
			finish()
		}
		return nil
	}))
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Answer ends a request with one of its Choices. Of two answers at once, only the first is heard.
func (i *Inbox) Answer(ctx context.Context, id string, answer Answer) error {
	_, taken := i.answering.LoadOrStore(id, true)
	if !taken {
		defer i.answering.Delete(id)
	}
	request, waiting := i.Find(id)
	if taken || !waiting {
		return fault.New(fault.NotFound, "that request is no longer waiting: it was answered, replaced or withdrawn").Then("list the requests again")
	}
	if !slices.Contains(request.Choices(), answer.Choice) {
		return fault.New(fault.InvalidArgument, "%.40q does not answer this request", answer.Choice).Then("choose one of %v", request.Choices())
	}
	if err := request.hear(ctx, answer); err != nil {
		return err
	}
	i.Withdraw(id)
	return nil
}

// Withdraw takes a request out. One that has gone already is left alone.
func (i *Inbox) Withdraw(id string) {
	i.mu.Lock()
	before := len(i.requests)
	i.requests = slices.DeleteFunc(i.requests, func(r Request) bool { return r.ID == id })
	changed := len(i.requests) != before
	i.mu.Unlock()
	if changed {
		i.OnChange()
	}
}

func (i *Inbox) matching(wanted func(Request) bool) (found []Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, request := range i.requests {
		if wanted(request) {
			found = append(found, request)
		}
	}
	return found
}

// Find returns a request or a refusal that is listed.
func (i *Inbox) Find(id string) (Request, bool) {
	found := i.matching(func(r Request) bool { return r.ID == id })
	if found == nil {
		return Request{}, false
	}
	return found[0], true
}

// Of lists the requests that a session waits on, oldest first.
func (i *Inbox) Of(sessionID string) []Request {
	return i.matching(func(r Request) bool { return r.Session == sessionID && !r.isRefusal() })
}

// Refusals lists the writes that were refused unasked, oldest first. They outlast their sessions, so that a grant can help the next run.
func (i *Inbox) Refusals() []Request { return i.matching(Request.isRefusal) }

// Waiting lists the requests that sessions wait on, oldest first.
func (i *Inbox) Waiting() []Request {
	return i.matching(func(r Request) bool { return !r.isRefusal() && !r.IsNotice() })
}

// Attend says that someone sees a workspace's requests, or with "" all, until leave is called.
func (i *Inbox) Attend(workspace string) (leave func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.readers = append(i.readers, workspace)
	return sync.OnceFunc(func() {
		i.mu.Lock()
		defer i.mu.Unlock()
		at := slices.Index(i.readers, workspace)
		i.readers = slices.Delete(i.readers, at, at+1)
	})
}

// Attended reports whether someone sees a workspace's requests.
func (i *Inbox) Attended(workspace string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Contains(i.readers, "") || slices.Contains(i.readers, workspace)
}
