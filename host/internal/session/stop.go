package session

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

const (
	// closeTimeout is how long a tab may take to close. Chrome gives a stuck page about a second.
	closeTimeout = 10 * time.Second
	// closeAgain is when to repeat a request to close, which Chrome drops if a navigation commits meanwhile.
	closeAgain = 1500 * time.Millisecond
)

// Stop closes a session's tabs and their popups. Stopping twice is no error.
func (m *Manager) Stop(ctx context.Context, id string) (closedTabs int, err error) {
	s, err := m.Get(id)
	if err == nil {
		return m.stop(ctx, s, ""), nil
	}
	if _, known, _ := m.DB.SessionReason(context.WithoutCancel(ctx), id); known {
		return 0, nil
	}
	return 0, err
}

// stop stores the decision first, so that the next daemon finishes what a crash interrupts.
// A full disk does not keep tabs open.
func (m *Manager) stop(ctx context.Context, s *Session, reason string) (closed int) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	var held []workspace.Tab
	first := false
	storeErr := s.save(func() {
		if first = s.row.State != store.SessionStopped; !first {
			return
		}
		s.row.State, s.row.Reason, s.row.LastUsedAt = store.SessionStopped, reason, time.Now()
		s.end(stopped(s.id, reason))
		held = m.ledger.Leave(s.id)
		s.link.condemned = append(slices.DeleteFunc(s.link.condemned, func(tab workspace.Tab) bool { return slices.Contains(held, tab) }), held...)
		for _, tab := range s.tabs {
			tab.detach(context.Cause(s.ctx))
		}
		clear(s.tabs)
	})
	if !first {
		<-s.finished
		return 0
	}
	defer close(s.finished)
	if storeErr != nil {
		slog.Warn("cannot store a stop", "session", s.id, "error", storeErr)
	}
	s.shutDown(nil)
	s.closeRaws()
	if len(held) > 0 {
		closed = m.closeCondemned(ctx, s)
	}
	if closed == len(held) {
		_ = m.DB.DeleteTabs(context.WithoutCancel(ctx), s.id) // rows that stay name tabs that the next daemon finds gone
	}
	m.update(func() { delete(m.sessions, s.id) })
	m.releaseLink(s.link)
	return closed
}

// closeCondemned returns how many of a stopped session's tabs it saw close.
// Those of a browser that cannot be reached are closed when it can.
func (m *Manager) closeCondemned(ctx context.Context, s *Session) int {
	ofSession := func() (count int) {
		for _, tab := range s.link.condemned {
			if tab.Session == s.id && tab.TargetID != "" {
				count++
			}
		}
		return count
	}
	m.mu.Lock()
	before := ofSession()
	m.mu.Unlock()
	conn, err := m.connect(ctx, s.link, false)
	if err != nil {
		return 0
	}
	m.update(func() { m.sweep(s.link, conn) })
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(conn.Context(), cancel)()
	left := before
	_ = m.await(ctx, func() bool { left = ofSession(); return left == 0 }) // the count tells
	return max(before-left, 0)
}

// sweep closes the condemned tabs that exist, forgets the others, and comes
// back while any is left. The caller holds the lock.
func (m *Manager) sweep(l *link, conn *browser.Conn) {
	for id, known := range l.targets {
		if nonce, blank := strings.CutPrefix(known.firstURL, page.BlankPrefix); blank {
			if at := slices.IndexFunc(l.condemned, func(tab workspace.Tab) bool { return tab.Nonce == nonce }); at >= 0 {
				l.condemned[at].TargetID = id
			}
		}
	}
	l.condemned = slices.DeleteFunc(l.condemned, func(tab workspace.Tab) bool {
		if l.targets[tab.TargetID] != nil {
			conn.Browser().SendNamed("Target.closeTarget", map[string]string{"targetId": tab.TargetID})
			return false
		}
		if tab.TargetID == "" && time.Since(l.connected) < browserTimeout {
			return false // the last daemon asked for it, and it may be still to come
		}
		m.forgetTab(tab.Nonce)
		return true
	})
	if len(l.condemned) == 0 || l.sweeping {
		return
	}
	l.sweeping = true
	time.AfterFunc(closeAgain, func() {
		m.update(func() {
			if l.sweeping = false; l.conn.Context().Err() == nil {
				m.sweep(l, l.conn)
			}
		})
	})
}

// forgetTab deletes a tab's row, off the caller's path. The caller holds the lock.
func (m *Manager) forgetTab(nonce string) {
	m.background(func() {
		if err := m.DB.DeleteTab(context.Background(), nonce); err != nil {
			slog.Warn("cannot forget a tab", "error", err)
		}
	})
}

// StopAll stops every session, and returns how many tabs each closed.
func (m *Manager) StopAll(ctx context.Context) map[string]int {
	return m.stopWhere(ctx, "", func(*Session) bool { return true })
}

// StopBrowser stops the sessions of a browser whose person has withdrawn their consent.
func (m *Manager) StopBrowser(ctx context.Context, browserKey string) {
	m.stopWhere(ctx, "the person stopped the agents in their browser", func(s *Session) bool { return s.link.key == browserKey })
}

func (m *Manager) stopWhere(ctx context.Context, reason string, which func(*Session) bool) map[string]int {
	type result struct {
		id     string
		closed int
	}
	chosen := slices.DeleteFunc(m.all(), func(s *Session) bool { return !which(s) })
	results := make(chan result)
	for _, s := range chosen {
		go func() {
			results <- result{s.id, m.stop(ctx, s, reason)}
		}()
	}
	closed := map[string]int{}
	for range chosen {
		one := <-results
		closed[one.id] = one.closed
	}
	return closed
}

func browserGone() error {
	return fault.New(fault.BrowserGone, "the session's browser has exited, and its tabs with it").
		Then("start a new session; saved logins are still there")
}

// lose marks a session whose browser has exited, and frees its capacity. The caller holds the lock.
func (s *Session) lose() {
	if s.row.State == store.SessionLost || s.row.State == store.SessionStopped {
		return
	}
	s.row.State, s.row.Reason = store.SessionLost, "its browser exited"
	s.end(browserGone())
	s.m.ledger.Leave(s.id)
	for _, tab := range s.tabs {
		tab.detach(browserGone())
	}
	clear(s.tabs)
	s.m.announce()
	s.m.background(func() {
		s.shutDown(nil)
		s.closeRaws()
		if err := s.save(func() {}); err != nil || s.m.DB.DeleteTabs(context.Background(), s.id) != nil {
			slog.Warn("cannot store that a session is lost", "session", s.id, "error", err)
		}
	})
}
