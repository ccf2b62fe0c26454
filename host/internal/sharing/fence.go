package sharing

import (
	"context"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/intercept"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// linger is how long the checks at the browser outlast their need, since a page sends requests as it closes.
	linger = time.Second
	// popupTimeout is how long a page in the person's browser waits for its popup to be fenced.
	popupTimeout = 3 * time.Second
	// unblockTimeout is how long a call waits for a page that is busy, whose writes stay blocked meanwhile.
	unblockTimeout = time.Second
	maxClosed      = 64
)

// fence intercepts the requests of sessions that have allowed hosts, or a gate for writes. The browser's lock guards it.
//
// Each such tab is intercepted, and Chrome makes a new tab wait until that is set up. A tab that a ctrl-click
// opens does not wait, and neither a shared worker nor a closing tab is covered. So while any session is
// fenced, all requests are also checked at the browser. The person's own has no such place: there a shim stands in.
type fence struct {
	browser   *Browser
	atBrowser *intercept.Browser
	passes    intercept.Passes
	// closed are the latest fenced tabs that have closed, or are about to.
	closed []*ownedTab
	// recovering is true on a new connection, until Chrome has let go of what the last one held.
	recovering bool
}

// reach is how much of a session's traffic needs checking.
func (t *Tabs) reach() intercept.Reach {
	switch {
	case t.gate.Active():
		return intercept.Writes
	case len(t.allow) > 0:
		return intercept.Documents
	}
	return intercept.Nothing
}

func (f *fence) resetLocked(conn *browser.Conn) {
	if f.browser.can.Relayed {
		return
	}
	f.atBrowser = intercept.NewBrowser(conn, f.onWaitingTab, f.onBrowserRequest)
	if f.recovering = len(f.browser.closer.tabs) > 0 || f.hasUnfencedLocked(); f.recovering || conn.Lasting() != conn.Browser() {
		f.lowerSoonLocked()
	}
}

// raise fences a tab as far as its session needs now.
func (f *fence) raise(ctx context.Context, conn *browser.Conn, tab *ownedTab) error {
	b, reach := f.browser, tab.set.reach()
	if reach == intercept.Nothing {
		return nil
	}
	b.mu.Lock()
	var calls []*browser.Pending
	if f.atBrowser != nil && b.sessions[tab.Session] != nil { // after its stop, nothing would lower the fence again
		calls = f.atBrowser.Set(max(reach, f.atBrowser.Reach()))
	}
	fenced := tab.isFencedLocked()
	b.mu.Unlock()
	if !fenced {
		channel, err := conn.Attach(ctx, tab.TargetID)
		if err != nil {
			return err
		}
		b.update(func() {
			if tab.isFencedLocked() { // Chrome held the new tab meanwhile, and a second fence would outlast the session
				channel.Detach()
			} else {
				f.interceptLocked(channel, tab)
			}
		})
	}
	var intercepted *intercept.Tab
	b.update(func() {
		intercepted = tab.fence
		calls = slices.Concat(calls, intercepted.Widen(reach))
		if b.ownedLocked(tab.TargetID) != tab && tab.lent { // it went back to the person meanwhile
			intercepted.Detach()
		}
	})
	err := browser.WaitAll(ctx, calls...)
	if refused := browser.AsCDPError(err); refused != nil {
		intercepted.Detach() // or the next call would take the tab for fenced
		return fault.New(fault.Unsupported, "this browser cannot enforce allowed hosts or hold writes: %v", refused).Then("use the managed browser")
	}
	return err
}

func (t *ownedTab) isFencedLocked() bool { return t.fence != nil && t.fence.Context().Err() == nil }

func (f *fence) interceptLocked(channel *browser.Channel, tab *ownedTab) {
	b, gate := f.browser, tab.set.gate
	intercepted := intercept.NewTab(channel, tab.TargetID, b.can.Relayed, intercept.Hooks{
		Decide:     func(request intercept.Request) { f.check(tab, request) },
		OnEnd:      gate.NoteEnd,
		OnCommit:   func() { gate.NoteCommit(tab.TargetID) },
		OnInput:    gate.NoteInput,
		AwaitPopup: func(done func(bool)) { go func() { done(f.awaitPopup(tab)) }() },
	})
	tab.fence = intercepted
	context.AfterFunc(channel.Context(), func() {
		b.update(func() {
			if tab.fence != intercepted {
				return
			}
			gate.Leave(tab.TargetID)
			if b.can.Relayed && b.isLiveLocked() && b.ownedLocked(tab.TargetID) == tab && !tab.foreignFrame.IsZero() {
				tab.set.attachSoon(tab) // until then the extension blocks its writes
			}
		})
	})
}

// awaitPopup waits until a tab has a popup that is fenced, and that no earlier wait has counted.
func (f *fence) awaitPopup(opener *ownedTab) bool {
	b := f.browser
	ctx, cancel := context.WithTimeout(b.pool.config.Life, popupTimeout)
	defer cancel()
	return b.await(ctx, func() bool {
		for _, tab := range opener.set.owned {
			if tab.opener != nil && tab.opener.ID() == opener.TargetID && !tab.awaited && tab.isFencedLocked() && tab.fence.Reach() != intercept.Nothing {
				tab.awaited = true
				return true
			}
		}
		return false
	}) == nil
}

// tellExtension says what to block in a tab of the person's browser whenever nothing intercepts it, as while there is no daemon.
// It ends such a block once the fence has taken over, and waits a while for that, or the next action's write would just fail.
func (f *fence) tellExtension(ctx context.Context, channel *browser.Channel, tab *ownedTab) {
	b := f.browser
	if !b.can.Relayed {
		return
	}
	var signs []string
	var intercepted *intercept.Tab
	b.mu.Lock()
	if tab.set.reach() == intercept.Writes {
		signs, intercepted = write.Signs(), tab.fence
	}
	b.mu.Unlock()
	told, done := channel.SendRaw("Webhelm.setFallback", map[string]any{"signs": signs}, nil), make(chan struct{})
	go func() {
		defer close(done)
		var fallback struct{ Blocked bool }
		if told.Wait(channel.Context(), &fallback) != nil || !fallback.Blocked {
			return
		}
		if signs == nil || intercepted != nil && intercepted.AwaitRenderers() == nil {
			_ = channel.SendRaw("Webhelm.unblock", nil, nil).Wait(channel.Context(), nil) // a tab that is detached again stays blocked
		}
	}()
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(unblockTimeout):
	}
}

// leaveLocked is called as a tab leaves its session, or is about to be closed. One that stays open is the person's, and is let go.
func (f *fence) leaveLocked(tab *ownedTab, staysOpen bool) {
	tab.set.gate.Leave(tab.TargetID)
	switch {
	case tab.fence == nil:
	case staysOpen:
		tab.fence.Detach()
	case !tab.closing:
		tab.closing, f.closed = true, bounded.Append(f.closed, maxClosed, tab)
	}
}

func (f *fence) neededLocked() (reach intercept.Reach) {
	for _, set := range f.browser.sessions {
		if set.owner.Ended() == nil {
			reach = max(reach, set.reach())
		}
	}
	return reach
}

// lowerSoonLocked brings the checks at the browser down to what sessions still need.
func (f *fence) lowerSoonLocked() {
	b, atBrowser := f.browser, f.atBrowser
	if atBrowser == nil {
		return
	}
	time.AfterFunc(linger, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch {
		case f.atBrowser != atBrowser || !b.isLiveLocked():
		case len(b.closer.tabs) > 0 || f.recovering && f.hasUnfencedLocked():
			f.lowerSoonLocked()
		default:
			f.recovering = false
			atBrowser.Set(f.neededLocked())
		}
	})
}

func (f *fence) hasUnfencedLocked() bool {
	for _, set := range f.browser.sessions {
		for _, tab := range set.owned {
			if set.reach() == intercept.Writes && !tab.isFencedLocked() {
				return true
			}
		}
	}
	return false
}

// prepareToDisconnect drops what is held, since Chrome would send it. The checks at a browser that webhelm launched
// outlast the connection, so they stay only for sessions with a gate: their pages' requests wait for the next daemon.
func (f *fence) prepareToDisconnect() {
	b := f.browser
	b.mu.Lock()
	reach, calls := intercept.Nothing, []*browser.Pending{}
	for _, set := range b.sessions {
		for _, tab := range set.owned {
			if set.gate.Leave(tab.TargetID); set.reach() == intercept.Writes {
				reach = intercept.Writes
			}
			if b.can.Relayed && tab.page != nil {
				calls = append(calls, tab.page.Channel().SendRaw("Webhelm.fallBack", nil, nil))
			}
		}
	}
	if b.isLiveLocked() && f.atBrowser != nil && f.atBrowser.MayPause() {
		calls = append(slices.Clone(f.atBrowser.Set(reach)), b.connection.Conn.Browser().Send(browser.BrowserGetVersion)) // its reply shows that the drops have arrived
	}
	b.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), linger)
	defer cancel()
	for _, call := range calls {
		_ = call.Wait(ctx, nil) // a suspended browser gets them when it wakes
	}
}

// onWaitingTab lets a new tab load, after fencing it if its session needs that.
func (f *fence) onWaitingTab(channel *browser.Channel, info target.Info) {
	b, id := f.browser, string(info.TargetID)
	b.update(func() {
		b.noteTargetLocked(info)
		b.popups.adoptByOpenerLocked(id)
		tab := b.ownedLocked(id)
		if tab == nil || tab.set.reach() == intercept.Nothing || tab.isFencedLocked() {
			intercept.Skip(channel)
			return
		}
		f.interceptLocked(channel, tab)
		tab.fence.Widen(tab.set.reach())
	})
}
