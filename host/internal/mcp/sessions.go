package mcp

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

const stopAllTimeout = 10 * time.Second

// clientNameKey has the MCP client's name in the context of a tool call.
type clientNameKey struct{}

// sessions are those that this connection started, and so the only ones that it reaches.
type sessions struct {
	// starting keeps calls that arrive together from each opening the first session.
	starting sync.Mutex

	mu sync.Mutex
	// started keeps stopped ones too, since stopping twice is no error. Running is oldest first.
	started, running []string
	// named has the id of this connection's newest session of each name. Only ids
	// go to the daemon, where a name that has become free may be someone else's.
	named map[string]string
}

func (s *sessions) start(ctx context.Context, daemon *client.Client, options client.StartOptions) (client.Started, error) {
	options.Agent, _ = ctx.Value(clientNameKey{}).(string)
	options.Bound = true // for when this process is killed
	started, err := daemon.StartSession(ctx, options)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.started, s.running = append(s.started, started.SessionID), append(s.running, started.SessionID)
		if started.Name != "" {
			s.named[started.Name] = started.SessionID
		}
	}
	return started, err
}

// own returns the id of a session that this connection started, given its id or its name.
// For "" it returns the newest running session, or "" if there is none.
func (s *sessions) own(id string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case id == "" && len(s.running) > 0:
		return s.running[len(s.running)-1], nil
	case id == "" || slices.Contains(s.started, id):
		return id, nil
	case s.named[id] != "":
		return s.named[id], nil
	}
	return "", fault.New(fault.NotOwner, "this connection did not start a session %.80q", id).Then("leave out session_id, or use session_start")
}

// use is own, but starts a session in place of returning none.
func (s *sessions) use(ctx context.Context, daemon *client.Client, id, browser string) (string, error) {
	if id == "" {
		s.starting.Lock()
		defer s.starting.Unlock()
	}
	if id, err := s.own(id); id != "" || err != nil {
		return id, err
	}
	started, err := s.start(ctx, daemon, client.StartOptions{Browser: browser})
	return started.SessionID, err
}

func (s *sessions) ended(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = slices.DeleteFunc(s.running, func(other string) bool { return other == id })
}

// stopAll closes the tabs before this process ends. The daemon would do it
// too, but only afterwards.
func (s *sessions) stopAll(ctx context.Context, daemon *client.Client) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopAllTimeout)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.running) == 0 {
		return
	}
	// A daemon that the user has stopped is not started again for this.
	present, err := client.Connect(ctx, client.Options{Home: daemon.Home(), NoStart: true})
	if err != nil {
		return
	}
	defer present.Close()
	for _, id := range s.running {
		_, _ = present.StopSession(ctx, id)
	}
}
