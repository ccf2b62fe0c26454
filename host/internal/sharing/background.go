package sharing

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/shim"
	tabstate "github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/workspace"
)

// backgroundOpener returns the function that opens new tabs for a tab's links, forms and scripts, since Chrome would
// raise its window for them. It is nil in a browser that no person looks at.
func (t *Tabs) backgroundOpener(opener *ownedTab) func(*shim.NewTab) {
	if t.browser.Headless() || t.browser.can.Disposable {
		return nil
	}
	return func(request *shim.NewTab) {
		t.browser.pool.config.Go(func(ctx context.Context) {
			defer request.Done()
			if request.Relay != nil {
				defer request.Relay.End()
			}
			asker, err := t.attach(ctx, opener)
			if err != nil {
				return // the tab that asked has gone
			}
			err = t.openInBackground(ctx, opener, asker, request)
			if err != nil && fault.CodeOf(browser.Explain(err)) != fault.TabGone { // a page may close its tab at once
				asker.NoteBlocked(tabstate.BlockedLoad{Err: fault.From(browser.Explain(err))})
			}
		})
	}
}

func (t *Tabs) openInBackground(ctx context.Context, opener *ownedTab, asker *page.Tab, request *shim.NewTab) error {
	if err := t.checkSite(request.URL); err != nil {
		return err
	}
	preparing, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	if sandboxed, err := act.IsSandboxed(preparing, asker, request.FrameID); sandboxed || err != nil {
		return err
	}
	tab, err := t.tabFor(preparing, asker)
	if err != nil {
		return err
	}
	announce := sync.OnceFunc(func() {
		asker.NotePopup(tab.TargetID)
		request.Done()
	})
	shown := false
	attached, err := t.loadStandIn(preparing, tab, request)
	if err == nil { // a page may close its own tab only if that has no history
		err = attached.Channel().Typed().Page.ResetNavigationHistory(preparing)
	}
	if err == nil && request.Relay != nil {
		request.Relay.Join(tab.relays)
		defer context.AfterFunc(request.Relay.Ended, func() { t.closePopup(tab) })()
	}
	if err == nil {
		shown, err = act.SendNewTab(ctx, attached, request, announce)
	}
	t.browser.update(func() { tab.standingIn = false })
	if !shown {
		t.closePopup(tab)
		return err
	}
	announce()
	if request.Relay != nil {
		t.serveRelay(ctx, request.Relay, opener, tab)
	}
	return nil
}

// tabFor opens a blank tab. Like any popup, it is admitted whatever the capacity.
func (t *Tabs) tabFor(ctx context.Context, asker *page.Tab) (*ownedTab, error) {
	ledger, place := t.browser.pool.config.Ledger, workspace.Tab{Nonce: rand.Text(), Session: t.sessionID}
	if !ledger.admit(place) {
		return nil, fault.New(fault.TabGone, "the session has ended")
	}
	tab, err := t.create(ctx, place)
	if err != nil {
		ledger.release(place.Nonce)
		return nil, err
	}
	t.browser.update(func() { tab.opener, tab.standingIn = asker, true })
	return tab, nil
}

// loadStandIn gives a tab an empty document at the opener's address. The request is made from there,
// so that it has the opener's origin and referrer.
func (t *Tabs) loadStandIn(ctx context.Context, tab *ownedTab, request *shim.NewTab) (*page.Tab, error) {
	attached, err := t.attach(ctx, tab)
	if err != nil {
		return nil, err
	}
	intercepted, release, err := t.interceptor(ctx, tab, attached)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := intercepted.StandIn(ctx, request.Policies); err != nil {
		return nil, err
	}
	return attached, tab.relays.StandIn(func() error { return act.PrepareNewTab(ctx, attached, request, loadTimeout) })
}
