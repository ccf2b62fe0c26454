package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

const loadTimeout = 30 * time.Second

// find returns the tab that is, or holds, a target; "" is the current tab.
func (s *Session) find(targetID string) (*ownedTab, error) {
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	targetID = cmp.Or(targetID, s.row.CurrentTab)
	if tab := s.holderOf(targetID); tab != nil {
		return tab, nil
	}
	return nil, s.missing(targetID)
}

// holderOf is called under the lock.
func (s *Session) holderOf(targetID string) *ownedTab {
	if tab := s.tabs[targetID]; tab != nil {
		return tab
	}
	for _, tab := range s.tabs {
		if tab.page != nil && tab.page.Holds(targetID) {
			return tab
		}
	}
	return nil
}

// Tab implements helper.Session.
func (s *Session) Tab(ctx context.Context, targetID string) (*page.Tab, error) {
	tab, err := s.find(targetID)
	if err != nil {
		return nil, err
	}
	return s.attach(ctx, tab)
}

// TabIDs lists the session's tabs, oldest first.
func (s *Session) TabIDs() (ids []string) {
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	for _, place := range s.m.ledger.Tabs(s.id) {
		if s.tabs[place.TargetID] != nil {
			ids = append(ids, place.TargetID)
		}
	}
	return ids
}

// Tabs implements helper.Session. It asks the browser, which does not announce every change of title.
func (s *Session) Tabs(ctx context.Context) ([]helper.TabInfo, error) {
	conn, err := s.m.connect(ctx, s.link, false)
	if err != nil {
		return nil, err
	}
	var listed struct{ TargetInfos []targetInfo }
	if err := askBrowser(ctx, conn, "Target.getTargets", nil, &listed); err != nil {
		return nil, err
	}
	tabs := []helper.TabInfo{}
	for _, id := range s.TabIDs() {
		if at := slices.IndexFunc(listed.TargetInfos, func(info targetInfo) bool { return info.TargetID == id }); at >= 0 {
			info := listed.TargetInfos[at]
			tabs = append(tabs, helper.TabInfo{ID: id, LegacyID: id, URL: info.URL, Title: info.Title})
		}
	}
	return tabs, nil
}

// Describe implements helper.Session.
func (s *Session) Describe(ctx context.Context, targetID string) (helper.TabInfo, error) {
	tab, err := s.find(targetID)
	if err != nil {
		return helper.TabInfo{}, err
	}
	tabs, err := s.Tabs(ctx)
	if at := slices.IndexFunc(tabs, func(info helper.TabInfo) bool { return info.ID == tab.TargetID }); at >= 0 {
		return tabs[at], nil
	}
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	return helper.TabInfo{}, cmp.Or(err, s.tabGone(tab.TargetID, closedByOthers))
}

// NewTab implements helper.Session.
func (s *Session) NewTab(ctx context.Context, url string, wait time.Duration) (string, error) {
	url, err := page.CleanURL(cmp.Or(url, "about:blank"))
	if err == nil {
		err = s.CheckURL(ctx, url)
	}
	if err != nil {
		return "", err
	}
	return s.openTab(ctx, url, wait)
}

// CheckURL implements helper.Session.
func (s *Session) CheckURL(ctx context.Context, url string) error { return checkURL(ctx, s.fixed, url) }

// openTab makes the tab current once its page has loaded, and closes it if that fails.
func (s *Session) openTab(ctx context.Context, url string, wait time.Duration) (string, error) {
	place := workspace.Tab{Nonce: rand.Text(), Session: s.id}
	err := s.claim(ctx, place.Nonce, wait)
	var tab *ownedTab
	if err == nil {
		tab, err = s.createTab(ctx, place)
	}
	if err != nil {
		s.m.update(func() { s.m.ledger.Release(place.Nonce) })
		return "", err
	}
	attached, err := s.attach(ctx, tab)
	if err == nil {
		_, err = attached.Goto(ctx, url, loadTimeout)
	}
	if err == nil {
		err = s.SwitchTab(ctx, tab.TargetID)
	}
	if err != nil {
		_ = s.CloseTab(context.WithoutCancel(ctx), tab.TargetID) // if this fails too, the session's stop closes it
		return "", err
	}
	return tab.TargetID, nil
}

// claim takes a place in the workspace, queueing for up to wait.
func (s *Session) claim(ctx context.Context, nonce string, wait time.Duration) (err error) {
	s.m.update(func() { s.m.ledger.Enqueue(s.id, nonce) })
	patience, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	_ = s.m.await(patience, func() bool { err = s.m.ledger.Claim(nonce); return err == nil }) // the last refusal is the answer
	return cmp.Or(context.Cause(ctx), err)
}

// createTab stores the nonce before the tab exists, so that a daemon which
// starts after a crash can find the tab by it.
func (s *Session) createTab(ctx context.Context, place workspace.Tab) (*ownedTab, error) {
	s.m.mu.Lock()
	starting := s.row.State == store.SessionStarting
	s.m.mu.Unlock()
	conn, err := s.m.connect(ctx, s.link, starting)
	if err == nil && starting {
		err = s.save(func() { s.row.Settings.BrowserRun = s.link.run })
	}
	// From here on the tab may exist, so a caller who leaves must not cut its recording short.
	steady := context.WithoutCancel(ctx)
	if err == nil {
		err = s.m.DB.PutTab(steady, store.Tab{Tab: place})
	}
	if err != nil {
		return nil, err
	}
	var created struct{ TargetID string }
	err = askBrowser(steady, conn, "Target.createTarget", map[string]any{"url": page.BlankPrefix + place.Nonce, "background": true}, &created)
	if place.TargetID = created.TargetID; err == nil {
		err = s.m.DB.PutTab(steady, store.Tab{Tab: place})
	}
	tab := newOwnedTab(place)
	s.m.update(func() {
		if err == nil && !s.m.ledger.Bind(place.Nonce, place.TargetID) {
			err = context.Cause(s.ctx)
		}
		if err != nil {
			s.link.condemned = append(s.link.condemned, place)
			if place.TargetID != "" {
				s.m.sweep(s.link, conn)
			}
			return
		}
		s.tabs[place.TargetID] = tab
		s.announceTab(place.TargetID)
	})
	return tab, err
}

// SwitchTab implements helper.Session.
func (s *Session) SwitchTab(_ context.Context, targetID string) error {
	tab, err := s.find(targetID)
	if err != nil {
		return err
	}
	return s.save(func() {
		s.earlier = slices.DeleteFunc(append(s.earlier, s.row.CurrentTab), func(id string) bool { return s.tabs[id] == nil || id == tab.TargetID })
		s.row.CurrentTab = tab.TargetID
	})
}

// ActivateTab implements helper.Session.
func (s *Session) ActivateTab(ctx context.Context, targetID string) error {
	tab, conn, err := s.reach(ctx, targetID)
	if err != nil {
		return err
	}
	return askBrowser(ctx, conn, "Target.activateTarget", map[string]string{"targetId": tab.TargetID}, nil)
}

func (s *Session) reach(ctx context.Context, targetID string) (*ownedTab, *browser.Conn, error) {
	tab, err := s.find(targetID)
	if err != nil {
		return nil, nil, err
	}
	conn, err := s.m.connect(ctx, s.link, false)
	return tab, conn, err
}

// CloseTab implements helper.Session.
func (s *Session) CloseTab(ctx context.Context, targetID string) error {
	tab, conn, err := s.reach(ctx, targetID)
	if err != nil {
		return err
	}
	s.m.update(func() {
		s.noteDeparture(tab.TargetID, closedByCaller)
		s.link.condemned = append(s.link.condemned, tab.Tab)
		s.m.sweep(s.link, conn)
	})
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	if err := s.m.await(ctx, func() bool { return s.tabs[tab.TargetID] == nil }); err != nil {
		return err
	}
	left := s.TabIDs()
	return s.save(func() {
		candidates := slices.DeleteFunc(append(left, s.earlier...), func(id string) bool { return s.tabs[id] == nil })
		if s.row.CurrentTab == tab.TargetID && len(candidates) > 0 {
			s.row.CurrentTab = candidates[len(candidates)-1]
		}
	})
}
