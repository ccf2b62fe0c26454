package sharing

import (
	"context"
	"log/slog"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/shim"
)

// serveRelay does what a relayed popup and its opener ask of each other's tabs, until the popup has left the session.
func (t *Tabs) serveRelay(ctx context.Context, relay *shim.Popup, opener, popup *ownedTab) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		_ = t.AwaitGone(ctx, popup.TargetID) // how it went makes no difference
	}()
	go func() {
		if t.AwaitGone(ctx, opener.TargetID) != nil {
			popup.relays.LeaveOpener()
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case load := <-relay.Loads:
			tab := popup
			if load.InOpener {
				tab = opener
			}
			if err := t.loadForPeer(ctx, tab, load.NewTab); err != nil {
				slog.Debug("cannot load what a popup or its opener asked for", "session", t.sessionID, "error", err)
			}
		}
	}
}

// loadForPeer takes a tab that has a page to another, by a request from the origin of the page that asks.
func (t *Tabs) loadForPeer(ctx context.Context, tab *ownedTab, request *shim.NewTab) error {
	if err := t.checkSite(request.URL); err != nil {
		return err
	}
	attached, err := t.loadStandIn(ctx, tab, request)
	if err != nil {
		return err
	}
	shown, err := act.SendNewTab(ctx, attached, request, func() {})
	if !shown && err == nil { // as after a download, which leaves a tab as it was
		attached.Channel().Send(runtime.NewEvaluateArgs("history.back()"))
	}
	return err
}

// closePopup closes a tab that the daemon opened for a page, unless the person has taken it.
func (t *Tabs) closePopup(tab *ownedTab) {
	b := t.browser
	b.update(func() {
		if t.owned[tab.TargetID] == tab {
			b.fence.leaveLocked(tab, false)
			b.closer.closeLocked(tab.Tab)
		}
	})
}

// keepRelaying attaches again at once when another extension's frame has ended the attachment of a relay's end.
// The person may be signing in there, and the next page needs its opener.
func (t *ownedTab) keepRelaying(channel *browser.Channel) {
	b := t.set.browser
	context.AfterFunc(channel.Context(), func() {
		inUse := t.relays.InUse()
		b.mu.Lock()
		defer b.mu.Unlock()
		if inUse && b.isLiveLocked() && b.ownedLocked(t.TargetID) == t && !t.foreignFrame.IsZero() {
			t.set.attachSoon(t)
		}
	})
}
