package sharing

import (
	"context"
	"slices"

	"github.com/mafredri/cdp"
	"github.com/mafredri/cdp/protocol/target"
)

// TabInfo describes one of a session's tabs.
type TabInfo struct {
	TargetID, Title, URL string
	// Lent is set on a tab of the person's, which the session has only borrowed.
	Lent bool
}

// IDs lists the tabs, oldest first.
func (t *Tabs) IDs() (ids []string) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for _, place := range t.browser.pool.config.Ledger.tabs(t.sessionID) {
		if t.owned[place.TargetID] != nil {
			ids = append(ids, place.TargetID)
		}
	}
	return ids
}

// URL is the address of a tab's last committed document, or "".
func (t *Tabs) URL(tabID string) string {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	tab := t.owned[tabID]
	if tab != nil && tab.page != nil && tab.page.URL() != "" {
		return tab.page.URL()
	}
	if known := t.browser.targets[tabID]; tab != nil && tab.lent && known != nil { // its page has yet to tell of its frames
		return known.url
	}
	return ""
}

// InContext reports whether any of the tabs is in a browser context.
func (t *Tabs) InContext(browserContextID string) bool {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for id := range t.owned {
		if known, ok := t.browser.targets[id]; ok && known.browserContextID == browserContextID {
			return true
		}
	}
	return false
}

// Known lists the tabs as the browser last announced them, oldest first. A title may be out of date.
func (t *Tabs) Known() (tabs []TabInfo) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for _, place := range t.browser.pool.config.Ledger.tabs(t.sessionID) {
		tab := TabInfo{TargetID: place.TargetID, Lent: t.isLentLocked(place.TargetID)}
		if known, ok := t.browser.targets[place.TargetID]; ok {
			tab.Title, tab.URL = known.title, known.url
		}
		if place.TargetID != "" {
			tabs = append(tabs, tab)
		}
	}
	return tabs
}

// List is Known with the titles and addresses that the browser gives now, and without the tabs that it no longer has.
func (t *Tabs) List(ctx context.Context) (tabs []TabInfo, err error) {
	conn, err := t.browser.Connect(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (*target.GetTargetsReply, error) {
		return c.Target.GetTargets(ctx, target.NewGetTargetsArgs())
	})
	if err != nil {
		return nil, err
	}
	owned := t.IDs()
	for _, tab := range t.Known() {
		at := slices.IndexFunc(listed.TargetInfos, func(info target.Info) bool { return string(info.TargetID) == tab.TargetID })
		if at >= 0 && slices.Contains(owned, tab.TargetID) {
			tab.Title, tab.URL = listed.TargetInfos[at].Title, listed.TargetInfos[at].URL
			tabs = append(tabs, tab)
		}
	}
	return tabs, nil
}

// Describe is List for the tab that is, or contains, a target.
func (t *Tabs) Describe(ctx context.Context, targetID string) (TabInfo, error) {
	id, err := t.Find(targetID)
	if err != nil {
		return TabInfo{}, err
	}
	tabs, err := t.List(ctx)
	if err != nil {
		return TabInfo{}, err
	}
	if at := slices.IndexFunc(tabs, func(tab TabInfo) bool { return tab.TargetID == id }); at >= 0 {
		return tabs[at], nil
	}
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	return TabInfo{}, t.goneLocked(id, closedByOthers)
}
