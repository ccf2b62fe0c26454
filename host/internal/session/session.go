package session

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/gate"
	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/shim"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/host/internal/python"
	"github.com/webhelm/webhelm/host/internal/rawcdp"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/sharing"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/pause"
)

// Session is one agent's tabs and interpreter. It is safe for concurrent use.
type Session struct {
	services   *services
	id         string
	workspace  string
	createdAt  time.Time
	fixed      store.SessionSettings
	browser    *sharing.Browser
	tabs       *sharing.Tabs
	refs       *world.Refs
	clipboard  shim.Clipboard
	typed      *redact.Typed
	handover   page.Handover
	recorder   *activity.Recorder
	writes     *gate.Gate
	unregister func(*Session)
	// lookedAt has the origins whose routines have been named.
	lookedAt sync.Map
	// unseenInput is true if a step has sent input since the page was last stored as settled.
	unseenInput atomic.Bool

	// raw is all raw CDP clients, of which cdp serves the helper of that name.
	raw *rawcdp.Group
	cdp *rawcdp.Client

	events      notify.Listeners[browser.Event]
	undrained   eventBuffer
	attachments notify.Listeners[Attached]

	// ctx ends, with the reason, when the session is stopped or lost.
	ctx context.Context
	end context.CancelCauseFunc
	// finished is closed when a stop has closed the tabs.
	finished chan struct{}
	// scripting is held by the one script that runs.
	scripting *semaphore.Weighted
	// saving keeps an older state from overwriting a newer one in the store.
	saving sync.Mutex
	// gate is shut while the session is paused.
	gate *pause.Gate

	mu  sync.Mutex
	row store.Session
	// earlier lists the tabs that were current before, latest last.
	earlier     []string
	busy        int
	idle        *time.Timer
	interpreter *python.Interpreter
	warning     string
	// state is the one that a view shows, and since when it began.
	state string
	since time.Time
}

func newSession(shared *services, row store.Session, b *sharing.Browser, unregister func(*Session)) (*Session, error) {
	s := &Session{
		services: shared, id: row.ID, workspace: row.Workspace, createdAt: row.CreatedAt, fixed: row.Settings, row: row, browser: b, unregister: unregister,
		typed: shared.typed.Of(row.ID), finished: make(chan struct{}), scripting: semaphore.NewWeighted(1),
	}
	s.recorder = shared.activity.Recorder(s.id, s.typed, shared.announce)
	s.recorder.Resumed = row.State != store.SessionStarting
	s.ctx, s.end = context.WithCancelCause(context.Background())
	s.gate = pause.NewGate(s.ctx)
	s.gate.Set(row.State == store.SessionPaused)
	s.handover.SetPaused(row.State == store.SessionPaused)
	s.state, s.since = s.stateLocked(), row.LastUsedAt
	s.refs = world.NewRefs(row.RefLimit, func(limit int) error { return s.save(func() { s.row.RefLimit = limit }) })
	s.raw = rawcdp.NewGroup(rawAccess{s})
	s.events.Add(s.undrained.add)
	s.writes = s.newGate()
	var err error
	if s.tabs, err = b.Join(tabOwner{s}, s.raw, s.writes); err != nil {
		s.end(err)
		return nil, err
	}
	s.cdp = s.raw.Open(s.events.Publish, s.tabs.FindChannel)
	return s, nil
}

// ID is the session's id.
func (s *Session) ID() string { return s.id }

// Done is closed when the session has been stopped or lost.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// WorkspaceSupported reports whether the extension is there to group the session's tabs.
func (s *Session) WorkspaceSupported() bool {
	return s.fixed.Jar.BrowserContextID == "" && s.services.extension.Connected(s.browser.Key())
}

// CheckURL refuses a document that the session, or the caller in ctx, may not load.
func (s *Session) CheckURL(ctx context.Context, url string) error {
	return s.services.checkURL(ctx, s.fixed, url)
}

// Tab returns the tab that is, or contains, a target; "" is the current tab. It does not count as use.
func (s *Session) Tab(ctx context.Context, targetID string) (*page.Tab, error) {
	return s.tabs.Page(ctx, cmp.Or(targetID, s.snapshot().CurrentTab))
}

func (s *Session) snapshot() store.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.row
}

// save changes the session under its lock, and stores its row.
func (s *Session) save(change func()) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	change()
	s.noteStateLocked()
	row := s.row
	s.mu.Unlock()
	s.services.announce()
	return s.services.db.PutSession(context.Background(), row)
}

// saveOrLog is save for a change that follows from something done already, which an error would invite the caller to repeat.
func (s *Session) saveOrLog(change func()) {
	if err := s.save(change); err != nil {
		slog.Warn("cannot store a session", "session", s.id, "error", err)
	}
}

// Hold keeps the session from being stopped as idle until release is called.
func (s *Session) Hold() (release func()) {
	count := func(change int) {
		s.mu.Lock()
		s.busy += change
		s.row.LastUsedAt = time.Now()
		s.noteStateLocked()
		s.mu.Unlock()
		s.services.announce()
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

// begin starts work for the caller in ctx. The work's context also ends with the session, and follows its pause.
func (s *Session) begin(ctx context.Context) (_ context.Context, finish func(), err error) {
	if _, err := settings.Require(ctx); err != nil {
		return nil, nil, err
	}
	if s.fixed.ByHand {
		return nil, nil, beingRecorded()
	}
	if err := context.Cause(s.ctx); err != nil {
		return nil, nil, err
	}
	release := s.Hold()
	ctx, cancel := context.WithCancelCause(pause.With(ctx, s.gate))
	stop := context.AfterFunc(s.ctx, func() { cancel(context.Cause(s.ctx)) })
	s.services.secrets.Recall(ctx, s.id)
	return ctx, func() {
		stop()
		cancel(nil)
		release()
	}, nil
}

// watchIdle looks again whenever the idle time could be up, so that calls need not reset a timer.
func (s *Session) watchIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	limit := time.Duration(s.fixed.IdleSeconds * float64(time.Second))
	if limit == 0 || s.row.State == store.SessionStopped {
		return
	}
	left := time.Until(s.row.LastUsedAt.Add(limit))
	if s.busy > 0 || s.row.State == store.SessionPaused {
		left = limit
	}
	if left > 0 {
		s.idle = time.AfterFunc(left, s.watchIdle)
		return
	}
	reason := "it was idle for " + limit.String()
	s.end(stopped(s.id, reason)) // under the lock, so that no call begins in between
	s.services.tasks.start(func(ctx context.Context) { s.stop(ctx, reason) })
}
