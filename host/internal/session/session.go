package session

import (
	"context"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/python"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Session is one agent's tabs and interpreter. It is safe for concurrent use.
type Session struct {
	m     *Manager
	id    string
	link  *link
	fixed store.SessionSettings
	refs  *page.Refs
	// ctx ends, with the reason, when the session is stopped or lost.
	ctx context.Context
	end context.CancelCauseFunc
	// finished is closed when a stop has closed the tabs.
	finished chan struct{}
	events   eventBuffer
	raw      *Raw
	// saving keeps an older state from overwriting a newer one in the store.
	saving sync.Mutex
	// scripting is held by the one script that runs.
	scripting chan struct{}

	// The manager's lock guards the rest.
	row  store.Session
	tabs map[string]*ownedTab
	// earlier lists the tabs that were current before, latest last.
	earlier     []string
	departed    []departure
	raws        map[*Raw]bool
	busy        int
	idle        *time.Timer
	interpreter *python.Interpreter
	downloads   []*download
	lastAction  string
	secrets     []string
	warning     string
}

// newSession is called under the lock.
func (m *Manager) newSession(row store.Session, l *link) *Session {
	s := &Session{
		m: m, id: row.ID, link: l, fixed: row.Settings, row: row,
		finished: make(chan struct{}), scripting: make(chan struct{}, 1), tabs: map[string]*ownedTab{}, raws: map[*Raw]bool{},
	}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	s.refs = page.NewRefs(row.RefLimit, func(limit int) error { return s.save(func() { s.row.RefLimit = limit }) })
	s.raw = s.newRaw(s.events.add)
	m.sessions[s.id] = s
	return s
}

// ID is the session's id.
func (s *Session) ID() string { return s.id }

// Done is closed when the session has been stopped or lost.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// WorkspaceSupported reports whether the extension is there to group the session's tabs.
func (s *Session) WorkspaceSupported() bool {
	return s.m.Extension != nil && s.m.Extension.Connected(s.link.key)
}

// save changes the session's row under the lock, and stores it.
func (s *Session) save(change func()) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	var row store.Session
	s.m.update(func() {
		change()
		row = s.row
	})
	return s.m.DB.PutSession(context.Background(), row)
}

// Hold keeps the session from being stopped as idle until release is called.
func (s *Session) Hold() (release func()) {
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	s.busy++
	s.row.LastUsedAt = time.Now()
	return sync.OnceFunc(func() {
		s.m.mu.Lock()
		defer s.m.mu.Unlock()
		s.busy--
		s.row.LastUsedAt = time.Now()
	})
}

// begin starts a call, whose context also ends with the session.
func (s *Session) begin(ctx context.Context) (_ context.Context, finish func(), err error) {
	if err := context.Cause(s.ctx); err != nil {
		return nil, nil, err
	}
	release := s.Hold()
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.ctx, func() { cancel(context.Cause(s.ctx)) })
	return ctx, func() {
		stop()
		cancel(nil)
		release()
	}, nil
}

// watchIdle looks again whenever the idle time could be up, so that calls need not reset a timer.
// The caller holds the lock.
func (s *Session) watchIdle() {
	limit := time.Duration(s.fixed.IdleSeconds * float64(time.Second))
	if limit == 0 || s.row.State == store.SessionStopped {
		return
	}
	left := time.Until(s.row.LastUsedAt.Add(limit))
	if s.busy > 0 || s.row.State == store.SessionPaused {
		left = limit
	}
	if left <= 0 {
		reason := "it was idle for " + limit.String()
		s.end(stopped(s.id, reason)) // under the lock, so that no call begins in between
		s.m.background(func() { s.m.stop(s.m.ctx, s, reason) })
		return
	}
	s.idle = time.AfterFunc(left, func() {
		s.m.mu.Lock()
		defer s.m.mu.Unlock()
		s.watchIdle()
	})
}

// shutDown fails the session's calls with reason, and ends its interpreter.
func (s *Session) shutDown(reason error) {
	s.m.mu.Lock()
	s.end(reason)
	interpreter := s.interpreter
	s.interpreter = nil
	if s.idle != nil && s.row.State != store.SessionLost {
		s.idle.Stop()
	}
	s.m.mu.Unlock()
	if interpreter != nil {
		interpreter.Close()
	}
}

// awaitResume holds a paused session's call for up to patience.
func (s *Session) awaitResume(ctx context.Context, patience time.Duration) error {
	running := func() bool { return s.row.State != store.SessionPaused }
	s.m.mu.Lock()
	proceed := running()
	s.m.mu.Unlock()
	if proceed {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience,
		fault.New(fault.Paused, "the person has paused this session").Then("try again when they have pressed Resume in the extension's popup"))
	defer cancel()
	return s.m.await(ctx, running)
}
