package session

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// How a tab left its session.
const (
	closedByOthers = "was closed by its page or by the person"
	closedByCaller = "was closed"
	takenByPerson  = "was taken out of its group by the person, and is theirs now"
)

const maxDepartures = 256

type departure struct{ targetID, how string }

// ownedTab is a session's tab. The manager's lock guards it, except that attaching guards the attachment.
type ownedTab struct {
	workspace.Tab
	attaching chan struct{}
	// unstored marks a popup whose row is written before it is first used.
	unstored bool
	opener   *page.Tab
	page     *page.Tab
	fence    *browser.Channel
}

func newOwnedTab(place workspace.Tab) *ownedTab {
	return &ownedTab{Tab: place, attaching: make(chan struct{}, 1)}
}

func (t *ownedTab) detach(reason error) {
	if t.page != nil {
		t.page.Detach(reason)
	}
}

// attach returns the tab's page on the present connection.
func (s *Session) attach(ctx context.Context, tab *ownedTab) (*page.Tab, error) {
	conn, err := s.m.connect(ctx, s.link, false)
	if err != nil {
		return nil, err
	}
	select {
	case tab.attaching <- struct{}{}:
		defer func() { <-tab.attaching }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	s.m.mu.Lock()
	attached, unstored, gone := tab.page, tab.unstored, s.missing(tab.TargetID)
	s.m.mu.Unlock()
	if gone != nil || attached != nil && attached.Channel().Context().Err() == nil {
		return attached, gone
	}
	if unstored {
		if err := s.m.DB.PutTab(context.WithoutCancel(ctx), store.Tab{Tab: tab.Tab}); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	if err = s.fenceTab(ctx, conn, tab); err == nil {
		attached, err = page.Attach(ctx, conn, tab.TargetID, page.Config{
			Refs: s.refs, OnEvent: func(event browser.Event) { s.onPageEvent(tab, event) },
		})
	}
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	tab.page, tab.unstored = attached, false
	if gone = s.missing(tab.TargetID); gone != nil {
		tab.detach(gone)
		return nil, gone
	}
	if browser.AsCDPError(err) != nil && strings.Contains(err.Error(), "No target") {
		return nil, s.tabGone(tab.TargetID, closedByOthers)
	}
	return attached, browser.Explain(err)
}

// attachSoon listens to a tab before anyone asks for it, so that its dialogs and
// downloads are not missed. The caller holds the lock.
func (s *Session) attachSoon(tab *ownedTab) {
	s.m.background(func() {
		if _, err := s.attach(s.m.ctx, tab); err != nil {
			slog.Debug("cannot attach to a tab yet", "session", s.id, "error", err)
		}
	})
}

// missing explains why a tab is not the session's, or returns nil. The caller holds the lock.
func (s *Session) missing(targetID string) error {
	switch how := s.departureOf(targetID); {
	case s.ctx.Err() != nil:
		return context.Cause(s.ctx)
	case s.tabs[targetID] != nil:
		return nil
	case how != "":
		return s.tabGone(targetID, how)
	case targetID == s.row.CurrentTab:
		return s.tabGone(targetID, closedByOthers)
	}
	return workspace.NotOwner(targetID)
}

func (s *Session) tabGone(targetID, how string) error {
	var left []string
	for _, place := range s.m.ledger.Tabs(s.id) {
		if known := s.link.targets[place.TargetID]; known != nil && place.TargetID != targetID {
			left = append(left, fmt.Sprintf("%s (%.80s)", place.TargetID, known.URL))
		}
	}
	failure := fault.New(fault.TabGone, "the tab %s %s", targetID, how)
	if left == nil {
		return failure.Then("no tab is left; open one with new_tab()")
	}
	return failure.Then("switch_tab() to %s, or open a new_tab()", strings.Join(left, " or "))
}

func (s *Session) departureOf(targetID string) string {
	if at := slices.IndexFunc(s.departed, func(gone departure) bool { return gone.targetID == targetID }); at >= 0 {
		return s.departed[at].how
	}
	return ""
}

func (s *Session) noteDeparture(targetID, how string) {
	if s.departureOf(targetID) == "" {
		s.departed = append(s.departed[max(0, len(s.departed)-maxDepartures):], departure{targetID, how})
	}
}

// dropTab frees a tab's place and fails its calls. The caller holds the lock.
func (s *Session) dropTab(tab *ownedTab, how string) {
	delete(s.tabs, tab.TargetID)
	s.m.ledger.Release(tab.Nonce)
	s.noteDeparture(tab.TargetID, how)
	tab.detach(s.missing(tab.TargetID))
	if how != takenByPerson {
		s.m.forgetTab(tab.Nonce)
	}
	s.m.announce()
}

// ReleaseTab gives up a tab that the person has taken.
func (m *Manager) ReleaseTab(browserKey, targetID string) {
	var released *ownedTab
	m.update(func() {
		if s := m.ownerOn(m.links[browserKey], targetID); s != nil {
			released = s.tabs[targetID]
			s.dropTab(released, takenByPerson)
			s.detachRaws(targetID)
			if released.fence != nil {
				released.fence.Detach()
			}
		}
	})
	if released == nil {
		return
	}
	if err := m.DB.PutTab(context.Background(), store.Tab{Tab: released.Tab, GivenUp: true}); err != nil {
		slog.Warn("cannot store that the person took a tab", "error", err)
	}
}
