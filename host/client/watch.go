package client

import (
	"context"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
)

// redialEvery is how often a watch looks for a daemon that the user has stopped.
const redialEvery = 250 * time.Millisecond

// WatchOptions are the params of Watch. All are optional.
type WatchOptions struct {
	// Workspace leaves out the events of all others.
	Workspace string `json:"workspace,omitempty"`
	// After is the Cursor of the last event that an earlier watch got.
	After string `json:"after,omitempty"`
	// Pictures adds the tab's picture to each held write.
	Pictures bool `json:"pictures,omitempty"`
	// Passive is for a watcher who answers no request. Otherwise agents count on the watcher to answer.
	Passive bool `json:"passive,omitempty"`
}

// EventType is a kind of Event. Later releases may add more.
type EventType string

// EventRequestGone follows an EventRequest that was answered, replaced or withdrawn. EventMissed says that
// events may have been lost, and is followed by an EventRequest for each request that still waits.
const (
	EventStarted     EventType = "started"
	EventStep        EventType = "step"
	EventRequest     EventType = "request"
	EventRequestGone EventType = "request_gone"
	EventStopped     EventType = "stopped"
	EventMissed      EventType = "missed"
)

// Event is one thing that happened in a session. Its texts come from pages and agents, and are untrusted.
type Event struct {
	Type      EventType `json:"type"`
	Time      time.Time `json:"time"`
	Cursor    string    `json:"cursor"`
	SessionID string    `json:"session_id,omitempty"`
	Workspace string    `json:"workspace,omitempty"`
	Agent     string    `json:"agent,omitempty"`
	// Step has no Writes, since those may be answered later. Log has them.
	Step    *Step    `json:"step,omitempty"`
	Request *Request `json:"request,omitempty"`
	// Reason says why a session ended, unless it was told to.
	Reason string `json:"reason,omitempty"`
}

// Watch returns once it is listening. Its events begin with the requests that wait already, and go on through
// restarts of the daemon, until ctx ends, the loop is left, or an error comes. They can be ranged over once.
func (c *Client) Watch(ctx context.Context, options WatchOptions) (iter.Seq2[Event, error], error) {
	ctx, end := context.WithCancelCause(ctx)
	events, listening := make(chan Event), make(chan struct{}, 1)
	go func() {
		defer close(events)
		end(c.follow(ctx, options, listening, events))
	}()
	select {
	case <-listening:
	case <-ctx.Done():
		return nil, fault.From(context.Cause(ctx))
	}
	return func(yield func(Event, error) bool) {
		defer end(nil)
		for event := range events {
			if !yield(event, nil) {
				return
			}
		}
		yield(Event{}, fault.From(context.Cause(ctx)))
	}, nil
}

// follow has a connection of its own, so that a slow reader holds up no other call.
func (c *Client) follow(ctx context.Context, options WatchOptions, listening chan<- struct{}, events chan<- Event) error {
	own := &Client{options: c.currentOptions()}
	if _, err := own.connection(ctx); err != nil {
		return err
	}
	defer own.Close()
	own.options.Passive = true
	for {
		wasReady := false
		err := own.Stream(ctx, "watch", options, nil, func(kind string, data json.RawMessage) {
			var event Event
			if kind == "ready" {
				wasReady = json.Unmarshal(data, &options.After) == nil
				select {
				case listening <- struct{}{}:
				default:
				}
			} else if json.Unmarshal(data, &event) == nil {
				options.After = event.Cursor
				select {
				case events <- event:
				case <-ctx.Done():
				}
			}
		})
		if !wasReady && !own.awaitsDaemon(err) {
			return err
		}
		select {
		case <-time.After(redialEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// awaitsDaemon reports whether err only says that somebody else has to start the daemon.
func (c *Client) awaitsDaemon(err error) bool {
	_, unmarked := os.Stat(filepath.Join(c.options.Home, home.StopMarker))
	return fault.CodeOf(err) == fault.DaemonUnavailable && (unmarked == nil || c.options.NoStart)
}
