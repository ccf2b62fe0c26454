package session

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
)

// The reasons of a stop that the person asked for. They are stored, so their text must not change.
const (
	stoppedByPerson = "the person stopped it"
	switchedOff     = "the person stopped the agents in their browser"
)

// stopTimeout is how long a stop waits for its tabs to close.
const stopTimeout = 10 * time.Second

// finishTimeout is how long a tab may take to finish its last step before it is closed.
const finishTimeout = 10 * time.Second

const askFirst = "do not start over, or work around it, without asking them"

// PersonStopped reports whether err is that of a session which the person stopped.
func PersonStopped(err error) bool {
	return fault.CodeOf(err) == fault.UnknownSession && strings.HasPrefix(fault.From(err).Next, askFirst)
}

// Stop closes a session's tabs and their popups, once they have finished what its last steps began. Stopping twice is no error.
func (m *Manager) Stop(ctx context.Context, id string) (closedTabs int, err error) {
	if s, err := m.Get(id); err == nil && !s.recorder.Busy() && !s.Paused() {
		s.letFinish(ctx, s.tabs.IDs()...)
		if !s.fixed.Transient {
			s.noteSettled(ctx, 0)
		}
	}
	return m.stop(ctx, id, "")
}

func (m *Manager) stop(ctx context.Context, id, reason string) (closedTabs int, err error) {
	s, err := m.Get(id)
	if err == nil {
		return s.stop(ctx, reason), nil
	}
	if _, known, _ := m.services.db.SessionReason(context.WithoutCancel(ctx), id); known {
		return 0, nil
	}
	return 0, err
}

// letFinish keeps a tab from being closed over a save that is still on its way.
func (s *Session) letFinish(ctx context.Context, tabIDs ...string) {
	var waits sync.WaitGroup
	for _, id := range tabIDs {
		if tab := s.tabs.Attached(id); tab != nil {
			waits.Go(func() {
				if note := tab.Settle.BeforeLeaving(ctx, finishTimeout); note != "" {
					slog.Info("a tab is closed", "session", s.id, "note", note)
				}
			})
		}
	}
	waits.Wait()
}

// StopByPerson is Stop at the person's wish, which the session's agent is told of.
func (m *Manager) StopByPerson(ctx context.Context, id string) error {
	_, err := m.stop(ctx, id, stoppedByPerson)
	return err
}

// StopAll stops every session, and returns how many tabs each closed.
func (m *Manager) StopAll(ctx context.Context) map[string]int {
	return m.stopWhere(ctx, "", func(*Session) bool { return true })
}

// StopBrowser stops the sessions of a browser whose person has withdrawn their consent.
func (m *Manager) StopBrowser(ctx context.Context, browserKey string) {
	m.stopWhere(ctx, switchedOff, func(s *Session) bool { return s.browser.Key() == browserKey })
}

func (m *Manager) stopWhere(ctx context.Context, reason string, which func(*Session) bool) map[string]int {
	var stops sync.WaitGroup
	var mu sync.Mutex
	closed := map[string]int{}
	for _, s := range m.all() {
		if !which(s) {
			continue
		}
		stops.Go(func() {
			count := s.stop(ctx, reason)
			mu.Lock()
			defer mu.Unlock()
			closed[s.id] = count
		})
	}
	stops.Wait()
	return closed
}

// stop stores the decision before it closes anything, so that the next daemon finishes what a crash interrupts.
// A full disk does not keep tabs open. Those of a browser that cannot be reached are closed when it can.
func (s *Session) stop(ctx context.Context, reason string) (closed int) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	s.tabs.GiveUpTaken(ctx) // the extension forgets them once the session is no longer listed
	s.renewImport(ctx)
	first := false
	storeErr := s.save(func() {
		first = s.row.State != store.SessionStopped
		if s.row.State == store.SessionLost { // it ended then, and is only taken off the list now
			reason = s.row.Reason
		}
		if first {
			s.row.State, s.row.Reason, s.row.LastUsedAt = store.SessionStopped, reason, time.Now()
			s.end(stopped(s.id, reason))
		}
	})
	if !first {
		<-s.finished
		return 0
	}
	defer close(s.finished)
	if storeErr != nil {
		slog.Warn("cannot store a stop", "session", s.id, "error", storeErr)
	}
	closeTabs := s.tabs.Stop()
	s.shutDown(nil)
	s.raw.Close()
	closed = closeTabs(ctx)
	s.unregister(s)
	s.services.feed.Stop(s.id, reason)
	return closed
}

// markLost ends a session whose browser has exited. It reports false if the session had ended before.
func (s *Session) markLost() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.row.State == store.SessionLost || s.row.State == store.SessionStopped {
		return false
	}
	s.row.State, s.row.Reason = store.SessionLost, "its browser exited"
	s.noteStateLocked()
	s.end(provider.Gone())
	s.services.feed.Stop(s.id, s.row.Reason)
	s.services.tasks.start(func(context.Context) {
		s.shutDown(nil)
		s.raw.Close()
		err := s.save(func() {})
		if err == nil {
			err = s.services.db.DeleteTabs(context.Background(), s.id)
		}
		if err != nil {
			slog.Warn("cannot store that a session is lost", "session", s.id, "error", err)
		}
	})
	return true
}

// shutDown fails the session's calls with reason, and ends its interpreter.
func (s *Session) shutDown(reason error) {
	s.mu.Lock()
	s.end(reason)
	interpreter := s.interpreter
	s.interpreter = nil
	if s.idle != nil && s.row.State != store.SessionLost { // a lost session is listed until it idles out
		s.idle.Stop()
	}
	s.mu.Unlock()
	if interpreter != nil {
		interpreter.Close()
	}
}

func stopped(id, reason string) error {
	next := "start a new one"
	if reason == stoppedByPerson || reason == switchedOff {
		next = askFirst
	}
	if reason != "" {
		reason = ": " + reason
	}
	return fault.New(fault.UnknownSession, "the session %s was stopped%s", id, reason).Then("%s", next)
}
