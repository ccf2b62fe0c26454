package sharing

import (
	"context"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/intercept"
	tabstate "github.com/webhelm/webhelm/host/internal/page/tab"
)

// openerGrace is how long a new tab's first request waits to learn which tab opened it.
const openerGrace = 150 * time.Millisecond

// fence keeps a session with allowed hosts from loading documents elsewhere. The browser's lock guards it.
//
// The requests of such a session's tabs are intercepted, and Chrome makes a new tab wait until
// that is set up. A tab that a ctrl-click opens does not wait. So while any session has allowed
// hosts, every tab's top-level requests are also checked at the browser.
type fence struct {
	browser   *Browser
	atBrowser *intercept.Browser
}

func (f *fence) resetLocked(conn *browser.Conn) {
	f.atBrowser = intercept.NewBrowser(conn, f.onWaitingTab, f.onBrowserRequest)
}

// raise fences a tab, if its session has allowed hosts.
func (f *fence) raise(ctx context.Context, conn *browser.Conn, tab *ownedTab) error {
	if !tab.set.limitsHosts() {
		return nil
	}
	b := f.browser
	b.mu.Lock()
	var atBrowser []*browser.Pending
	if b.sessions[tab.Session] != nil { // after its stop, nothing would lower the fence again
		atBrowser = f.atBrowser.Enable()
	}
	fenced := tab.fence != nil && tab.fence.Context().Err() == nil
	b.mu.Unlock()
	if !fenced {
		if err := f.raiseOnTab(ctx, conn, tab); err != nil {
			return err
		}
	}
	return cannotEnforce(browser.WaitAll(ctx, atBrowser...))
}

func (f *fence) raiseOnTab(ctx context.Context, conn *browser.Conn, tab *ownedTab) error {
	channel, err := conn.Attach(ctx, tab.TargetID)
	if err != nil {
		return err
	}
	f.browser.update(func() { tab.fence = channel })
	err = f.intercept(channel, tab.TargetID).Wait(ctx, nil)
	if browser.AsCDPError(err) != nil {
		channel.Detach() // or the next call would take the tab for fenced
	}
	return cannotEnforce(err)
}

func cannotEnforce(err error) error {
	refused := browser.AsCDPError(err)
	if refused == nil {
		return err
	}
	return fault.New(fault.Unsupported, "this browser cannot enforce allowed hosts: %v", refused).Then("use the managed browser")
}

func (f *fence) intercept(channel *browser.Channel, tabID string) *browser.Pending {
	return intercept.Tab(channel, func(request intercept.Request) { f.check(tabID, request) })
}

// lowerIfUnusedLocked stops the checks at the browser once no session has allowed hosts.
func (f *fence) lowerIfUnusedLocked() {
	for _, set := range f.browser.sessions {
		if set.limitsHosts() {
			return
		}
	}
	if f.atBrowser != nil {
		f.atBrowser.Disable()
	}
}

// onWaitingTab lets a new tab load, after fencing it if its session has allowed hosts.
func (f *fence) onWaitingTab(channel *browser.Channel, info target.Info) {
	b, id := f.browser, string(info.TargetID)
	b.update(func() {
		b.noteTargetLocked(info)
		b.popups.adoptByOpenerLocked(id)
		tab := b.ownedLocked(id)
		if tab == nil || !tab.set.limitsHosts() {
			intercept.Skip(channel)
			return
		}
		tab.fence = channel
		f.intercept(channel, id)
	})
}

func (f *fence) onBrowserRequest(request intercept.Request) {
	b := f.browser
	tabID := request.FrameID // a frame's request names no tab, and is left to its tab's fence
	b.mu.Lock()
	fresh := b.targets[tabID]
	ownerUnknown := fresh != nil && b.ownedLocked(tabID) == nil && time.Since(fresh.seen) < openerGrace
	b.mu.Unlock()
	if ownerUnknown {
		time.AfterFunc(openerGrace, func() { f.check(tabID, request) })
	} else {
		f.check(tabID, request)
	}
}

func (f *fence) check(tabID string, request intercept.Request) {
	b := f.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	tab := b.ownedLocked(tabID)
	var blocked error
	if tab != nil {
		blocked = tab.set.allow.Check(request.URL)
	}
	if _, closing := b.closer.findLocked(tabID); blocked == nil && !closing {
		request.Continue()
		return
	}
	request.Abort()
	if blocked == nil {
		return
	}
	inFrame := request.FrameID != tabID
	if tab.page != nil {
		tab.page.NoteBlocked(tabstate.BlockedLoad{Err: blocked, LoaderID: request.LoaderID, InFrame: inFrame})
	}
	hasLoaded := tab.page != nil && !tab.standingIn && strings.Contains(tab.page.URL(), "://")
	if tab.opener != nil && !inFrame && !hasLoaded { // a popup with nothing to show
		tab.opener.NoteBlocked(tabstate.BlockedLoad{Err: blocked})
		b.connection.Conn.Browser().Send(target.NewCloseTargetArgs(target.ID(tabID)))
	}
}
