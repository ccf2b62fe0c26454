package sharing

import (
	"context"
	"log/slog"
	"strings"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/intercept"
	"github.com/webhelm/webhelm/host/internal/page"
	tabstate "github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/rawcdp"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Page returns the tab that is, or contains, a target. It connects and attaches as needed.
func (t *Tabs) Page(ctx context.Context, targetID string) (*page.Tab, error) {
	tab, err := t.find(targetID)
	if err == nil {
		err = tab.awaitBehind(ctx)
	}
	if err != nil {
		return nil, err
	}
	return t.attach(ctx, tab)
}

// Attached is Page for a tab that is attached already. For any other it returns nil.
func (t *Tabs) Attached(tabID string) *page.Tab {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if tab := t.owned[tabID]; tab != nil {
		return tab.page
	}
	return nil
}

// attach returns the tab's page on the present connection.
func (t *Tabs) attach(ctx context.Context, tab *ownedTab) (*page.Tab, error) {
	b := t.browser
	conn, err := b.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if tab.attaching.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer tab.attaching.Release(1)
	b.mu.Lock()
	attached, unstored, gone := tab.page, tab.unstored, t.missingLocked(tab.TargetID)
	reach := t.reach()
	fenced := reach == intercept.Nothing || tab.isFencedLocked() && tab.fence.Reach() >= reach
	b.mu.Unlock()
	switch live := attached != nil && attached.Channel().Context().Err() == nil; {
	case gone != nil || live && fenced:
		return attached, gone
	case live: // the person's rules have changed
		ctx, cancel := context.WithTimeout(ctx, browserTimeout)
		defer cancel()
		defer b.fence.tellExtension(ctx, attached.Channel(), tab)
		return attached, browser.Explain(b.fence.raise(ctx, conn, tab))
	}
	if unstored {
		if err := b.pool.config.DB.PutTab(context.WithoutCancel(ctx), store.Tab{Tab: tab.Tab}); err != nil {
			return nil, err
		}
	}
	attached, err = t.openPage(ctx, conn, tab)
	if err == nil {
		defer b.fence.tellExtension(ctx, attached.Channel(), tab)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	tab.unstored = false
	if err == nil { // after a failure the earlier page stays, since the next attempt inherits its refs
		tab.page = attached
		tab.keepRelaying(attached.Channel())
		if tab.lent {
			ignoreWindowClose(attached)
		}
	}
	if err := t.missingLocked(tab.TargetID); err != nil {
		tab.detachLocked(err)
		return nil, err
	}
	if browser.AsCDPError(err) != nil && strings.Contains(err.Error(), "No target") {
		return nil, t.goneLocked(tab.TargetID, closedByOthers)
	}
	return attached, browser.Explain(err)
}

func (t *Tabs) openPage(ctx context.Context, conn *browser.Conn, tab *ownedTab) (*page.Tab, error) {
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	if err := t.browser.fence.raise(ctx, conn, tab); err != nil {
		return nil, err
	}
	t.browser.mu.Lock()
	earlier, evicted := tab.page, !tab.foreignFrame.IsZero()
	t.browser.mu.Unlock()
	config := t.owner.PageConfig(tab.TargetID)
	config.Shims.OnNewTab, config.Evicted, config.Neighbours = t.backgroundOpener(tab), evicted, tab.neighbours
	config.Shims.Relays = tab.relays
	if earlier != nil {
		config.Worlds = earlier.Docs.Worlds()
	}
	tellOwner := config.OnAttach
	config.OnAttach = func(channel *browser.Channel) {
		t.browser.popups.listen(tab, channel)
		tab.watchForeignFrames(channel)
		tellOwner(channel)
	}
	return page.Attach(ctx, conn, tab.TargetID, config)
}

// attachSoon listens to a tab before anyone asks for it, so that its dialogs and downloads are not missed.
func (t *Tabs) attachSoon(tab *ownedTab) {
	t.browser.pool.config.Go(func(ctx context.Context) {
		if _, err := t.attach(ctx, tab); err != nil {
			slog.Debug("cannot attach to a tab yet", "session", t.sessionID, "error", err)
		}
	})
}

// FindChannel finds one of the CDP sessions by which webhelm drives the tabs, which cdp() may use too.
func (t *Tabs) FindChannel(sessionID string) (rawcdp.Channel, bool) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for id, tab := range t.owned {
		if tab.page != nil && tab.page.HasChannel(sessionID) {
			return rawcdp.Channel{Channel: tab.page.Channel().Conn().Channel(sessionID), TargetID: id, TabID: id}, true
		}
	}
	return rawcdp.Channel{}, false
}

// neighbours lists the attached tabs, of any session, that are in this tab's cookie jar. It is among them.
func (t *ownedTab) neighbours() (tabs []*tabstate.Tab) {
	b := t.set.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.targets[t.TargetID]
	for id, known := range b.targets {
		if other := b.ownedLocked(id); own != nil && other != nil && other.page != nil && known.browserContextID == own.browserContextID {
			tabs = append(tabs, other.page.Tab)
		}
	}
	return tabs
}
