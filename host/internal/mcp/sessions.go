package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/session"
)

const stopAllTimeout = 10 * time.Second

// owned is a session that this connection started. Only its id goes to the
// daemon, where a name that has become free may be someone else's.
type owned struct {
	id string
	// help belongs to the call whose turn it is.
	help *helpRequest

	// The rest is under sessions.mu.

	// key is the session_id that leads here: its name, "" for the default session, or else its id.
	key   string
	ended bool
	// claimed says that a call has given its id, so it is somebody's own.
	claimed bool
}

// sessions are those that this connection started, and so the only ones that it reaches.
// Calls for one key take turns, so no two of them start its session at once.
type sessions struct {
	mu sync.Mutex
	// byID keeps stopped sessions too, since stopping twice is no error. byKey has each key's newest.
	byID, byKey map[string]*owned
}

func newSessions() *sessions {
	return &sessions{byID: map[string]*owned{}, byKey: map[string]*owned{}}
}

// keyOf is called as a call arrives. It returns the same key for a session's id and its name.
func (s *sessions) keyOf(idOrName string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.byID[idOrName]; found != nil {
		found.claimed = true
		return found.key
	}
	return idOrName
}

func (s *sessions) hasDefault() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byKey[""] != nil && !s.byKey[""].ended
}

// find returns the session that a session_id leads to, or nil.
func (s *sessions) find(idOrName string) (found *owned, running bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found = s.byID[idOrName]; found == nil {
		if idOrName == "" {
			s.adoptLocked()
		}
		found = s.byKey[idOrName]
	}
	return found, found != nil && !found.ended
}

// adoptLocked serves a client that calls session_start once and then names no session.
// A session that has a name, has been called by its id or is one of several may be a subagent's, and is left alone.
func (s *sessions) adoptLocked() {
	var running []*owned
	for _, one := range s.byID {
		if !one.ended {
			running = append(running, one)
		}
	}
	if len(running) == 1 && running[0].key == running[0].id && !running[0].claimed {
		running[0].key, s.byKey[""] = "", running[0]
	}
}

// use returns the session that a session_id leads to. A name, or none, starts one if it has none running.
func (s *sessions) use(ctx context.Context, daemon *client.Client, idOrName, browser string) (*owned, error) {
	found, running := s.find(idOrName)
	switch {
	case running || found != nil && found.id == idOrName:
		return found, nil
	case session.LooksLikeID(idOrName):
		return nil, notOwned(idOrName)
	}
	options := client.StartOptions{Browser: browser, Name: idOrName, Agent: clientName(ctx)}
	started, err := startBound(ctx, daemon, options)
	if session.IsNameInUse(err, idOrName) { // by another client, whose subagents may well have the same names
		options.Name, options.Agent = "", idOrName
		started, err = startBound(ctx, daemon, options)
	}
	if err != nil {
		return nil, err
	}
	return s.add(started.SessionID, idOrName), nil
}

func notOwned(idOrName string) error {
	return fault.New(fault.NotOwner, "this connection did not start a session %.80q", idOrName).Then("give a name of your own as session_id, or leave it out")
}

// startBound starts a session that ends also if this process is killed.
func startBound(ctx context.Context, daemon *client.Client, options client.StartOptions) (client.Started, error) {
	options.Bound = true
	return daemon.StartSession(ctx, options)
}

func (s *sessions) add(id, key string) *owned {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := &owned{id: id, key: key}
	s.byID[id], s.byKey[key] = added, added
	return added
}

func (s *sessions) ended(one *owned) {
	one.withdrawHelp()
	s.mu.Lock()
	defer s.mu.Unlock()
	one.ended = true
}

// stopAll closes the tabs before the connection ends. The daemon would do it
// too, but only afterwards.
func (s *sessions) stopAll(ctx context.Context, daemon *client.Client) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopAllTimeout)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	// A daemon that the user has stopped is not started again for this.
	present, err := client.Connect(ctx, client.Options{Home: daemon.Home(), NoStart: true})
	if err != nil {
		return
	}
	defer present.Close()
	var stops sync.WaitGroup
	for _, one := range s.byID {
		if !one.ended {
			stops.Go(func() { _, _ = present.StopSession(ctx, one.id) })
		}
	}
	stops.Wait()
}
