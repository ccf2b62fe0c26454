// Package feed keeps the latest of what has happened in sessions, in order, for the products that follow it.
package feed

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/store"
)

// maxKept is how many events a reader may fall behind. Up to twice as many are kept.
const maxKept = 2000

// Type is a kind of event. Products see these texts.
type Type string

// A session's steps come between its Started and its Stopped. A write that its first page sends may be a Request before either.
const (
	Started     Type = "started"
	Step        Type = "step"
	Request     Type = "request"
	RequestGone Type = "request_gone"
	Stopped     Type = "stopped"
	// Missed stands for events that are not kept any more. It belongs to no session.
	Missed Type = "missed"
)

// Session says whom an event is about.
type Session struct{ ID, Workspace, Agent string }

// Event is one thing that happened.
type Event struct {
	Type    Type
	Time    time.Time
	Session Session
	// Cursor is where to read on after it.
	Cursor string
	// Each of these belongs to some types only. A Request has no picture.
	Step    *activity.Step
	Request *inbox.Request
	Reason  string
}

// Feed is safe for concurrent use, and none of its functions that add events blocks.
type Feed struct {
	// epoch tells this daemon's cursors from another's.
	epoch string
	added notify.Signal

	mu     sync.Mutex
	events []Event
	// dropped counts those that came before events.
	dropped int
	live    map[string]Session
	// waiting are the events of the requests that have not gone.
	waiting []Event
}

// New returns an empty feed.
func New() *Feed { return &Feed{epoch: rand.Text()[:8], live: map[string]Session{}} }

func (f *Feed) cursorLocked() string { return f.epoch + "." + strconv.Itoa(f.dropped+len(f.events)) }

func (f *Feed) addLocked(event Event) {
	if len(f.events) == 2*maxKept {
		f.events, f.dropped = slices.Clone(f.events[maxKept:]), f.dropped+maxKept
	}
	f.events = append(f.events, event)
	added := &f.events[len(f.events)-1]
	added.Time, added.Cursor = time.Now(), f.cursorLocked()
	f.added.Notify()
}

// Resume follows a session that an earlier daemon started.
func (f *Feed) Resume(s Session) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.live[s.ID] = s
}

// Start tells of a new session, and follows it.
func (f *Feed) Start(s Session) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.live[s.ID] = s
	f.addLocked(Event{Type: Started, Session: s})
}

// Stop tells, once, that a session has ended.
func (f *Feed) Stop(id, reason string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s, isLive := f.live[id]; isLive {
		delete(f.live, id)
		f.addLocked(Event{Type: Stopped, Session: s, Reason: reason})
	}
}

// AddStep tells of a step that has ended.
func (f *Feed) AddStep(step store.Step) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s, isLive := f.live[step.SessionID]; isLive {
		told := activity.Told(step)
		told.Replay, told.Seen = nil, nil
		f.addLocked(Event{Type: Step, Session: s, Step: &told})
	}
}

// SyncRequests tells of the requests that have come to the inbox, or gone from it, since its last call.
func (f *Feed) SyncRequests(box *inbox.Inbox) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := box.Waiting()
	f.waiting = slices.DeleteFunc(f.waiting, func(known Event) bool {
		at := slices.IndexFunc(now, func(r inbox.Request) bool { return r.ID == known.Request.ID })
		if at >= 0 {
			now = slices.Delete(now, at, at+1)
			return false
		}
		known.Type = RequestGone
		f.addLocked(known)
		return true
	})
	for _, request := range now {
		if request.Approval != nil {
			request.Approval = new(*request.Approval)
			request.Approval.Picture = nil
		}
		f.addLocked(Event{Type: Request, Session: Session{request.Session, request.Workspace, request.Agent}, Request: &request})
		f.waiting = append(f.waiting, f.events[len(f.events)-1])
	}
}

// Read returns the events after a cursor, and the next cursor. A reader without one gets the requests that wait.
// One whose cursor is another daemon's gets a Missed, and then all of this one's events. If those
// that it needs are not kept any more, it gets a Missed and the requests that wait.
func (f *Feed) Read(cursor string) (events []Event, next string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	next = f.cursorLocked()
	epoch, number, _ := strings.Cut(cursor, ".")
	if read, err := strconv.Atoi(number); err == nil && epoch == f.epoch && read >= f.dropped && read-f.dropped <= len(f.events) {
		return slices.Clone(f.events[read-f.dropped:]), next
	}
	if cursor != "" {
		events = append(events, Event{Type: Missed, Time: time.Now(), Cursor: f.epoch + ".0"})
	}
	if epoch != "" && epoch != f.epoch && f.dropped == 0 {
		return append(events, f.events...), next
	}
	events = append(events, f.waiting...)
	for i := range events {
		events[i].Cursor = Unfinished
	}
	if len(events) > 0 {
		events[len(events)-1].Cursor = next
	}
	return events, next
}

// Unfinished is the cursor of a reader who has had only some of the requests that wait. Reading on from it gives them all again.
const Unfinished = "."

// Await returns once there is something after a cursor that Read has given.
func (f *Feed) Await(ctx context.Context, cursor string) error {
	return f.added.Await(ctx, func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.cursorLocked() != cursor
	})
}
