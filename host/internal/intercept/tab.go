package intercept

import (
	"context"
	"net/http"
	"sync"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Hooks say who hears of a tab's requests. They run on the connection's reader, and must not block.
type Hooks struct {
	Decide func(Request)
	// OnEnd is called with the NetworkID of a request that has failed, as one does that its page gives up.
	OnEnd func(networkID string)
	// OnCommit is called when the tab has a new document.
	OnCommit func()
	// OnInput is called after each press or key in the tab, whoever sent it.
	OnInput func()
	// AwaitPopup calls done once the tab that the page has just opened is intercepted too, or with false if it is not.
	AwaitPopup func(done func(ready bool))
}

// Tab pauses the requests of a tab, its frames and its workers, until Detach. It is safe for concurrent use.
type Tab struct {
	id   string
	root *browser.Channel
	// relayed is set in the person's own browser, where no Browser stands behind the tab.
	relayed bool
	hooks   Hooks

	mu      sync.Mutex
	reach   Reach
	members map[*member]bool
	enabled []*browser.Pending
	// standIn has the headers of the empty page that answers the next document, or is nil.
	standIn []fetch.HeaderEntry
	// unparkable are the latest addresses of fetches that follow no redirect.
	unparkable []string
	login      *pendingLogin
}

// member is the CDP session of the tab, or of one of its frames or workers.
type member struct {
	channel *browser.Channel
	info    target.Info
}

func (m *member) isWorker() bool { return m.info.Type == "worker" || m.info.Type == "service_worker" }

// NewTab takes over a CDP session of the tab. Nothing is paused until Widen.
func NewTab(channel *browser.Channel, tabID string, relayed bool, hooks Hooks) *Tab {
	t := &Tab{id: tabID, root: channel, relayed: relayed, hooks: hooks, members: map[*member]bool{}}
	t.add(&member{channel: channel})
	browser.On(channel, t.answerChallenge)
	return t
}

// ForStandIn is NewTab for a tab that has no fence, and lets every other request pass.
func ForStandIn(channel *browser.Channel) *Tab {
	return NewTab(channel, "", false, Hooks{Decide: func(other Request) { other.Continue(nil) }, OnEnd: func(string) {}})
}

// Context ends when Chrome has let go of the tab, and with it of all that was paused there.
func (t *Tab) Context() context.Context { return t.root.Context() }

// Reach is the widest that was set.
func (t *Tab) Reach() Reach {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.reach
}

// Widen returns the calls that must succeed before anything relies on the reach.
func (t *Tab) Widen(reach Reach) []*browser.Pending {
	t.mu.Lock()
	defer t.mu.Unlock()
	if reach > t.reach {
		t.reach = reach
		for m := range t.members {
			if calls := t.enableLocked(m); m.channel == t.root {
				t.enabled = calls
			}
		}
	}
	return t.enabled
}

// AwaitRenderers returns once the tab's frames and workers have all taken in what Widen sent.
// Chrome confirms Fetch.enable before they know of it, and until then their requests are not paused.
func (t *Tab) AwaitRenderers() error {
	for asked := map[*member]bool{}; t.Context().Err() == nil; {
		var calls []*browser.Pending
		t.mu.Lock()
		for m := range t.members {
			if !asked[m] && m.info.Type != "service_worker" {
				asked[m], calls = true, append(calls, m.channel.Send(runtime.NewEvaluateArgs("0")))
			}
		}
		t.mu.Unlock()
		if len(calls) == 0 {
			break
		}
		for _, call := range calls { // each has named its own frames and workers by the time it answers
			_ = call.Wait(t.Context(), nil) // one that is gone sends nothing
		}
	}
	return context.Cause(t.Context())
}

// Detach gives the tab Chrome's own behaviour back. It sends what is still paused, so abort that first.
func (t *Tab) Detach() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hasShimLocked() {
		for m := range t.members {
			m.run(t.shimScriptLocked(false))
		}
	}
	t.root.Detach()
}

// StandIn answers the tab's next request for a document with an empty page, and sends nothing to its server.
func (t *Tab) StandIn(ctx context.Context, headers []fetch.HeaderEntry) error {
	t.mu.Lock()
	t.standIn = append([]fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html; charset=utf-8"}, {Name: "Cache-Control", Value: "no-store"}}, headers...)
	t.mu.Unlock()
	return browser.WaitAll(ctx, t.Widen(Documents)...)
}

func (t *Tab) add(m *member) {
	t.listen(m)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.members[m] = true
	context.AfterFunc(m.channel.Context(), func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.members, m)
	})
	if t.reach != Nothing {
		t.enableLocked(m)
	}
}

func (t *Tab) listen(m *member) {
	channel, parking := m.channel, &parking{channel: m.channel}
	browser.On(channel, func(event *fetch.RequestPausedReply) {
		if parking.claim(event) || t.answerItself(channel, event) {
			return
		}
		request := requestOf(channel, event)
		if t.canPark(request.URL) {
			parking.adopt(&request, event)
		}
		if m.info.Type == "service_worker" {
			request.Worker = m.info.URL
		}
		t.hooks.Decide(request)
	})
	browser.On(channel, func(attached *target.AttachedToTargetReply) {
		child := channel.Conn().Channel(string(attached.SessionID))
		// Chrome does not report the end of a frame's CDP session when its parent's ends.
		stop := context.AfterFunc(channel.Context(), child.Forget)
		context.AfterFunc(child.Context(), func() { stop() })
		t.add(&member{child, attached.TargetInfo})
	})
	browser.On(channel, func(failed *network.LoadingFailedReply) {
		parking.forget(failed.RequestID)
		t.hooks.OnEnd(string(failed.RequestID))
	})
	browser.On(channel, func(navigated *cdppage.FrameNavigatedReply) {
		if string(navigated.Frame.ID) == t.id {
			t.hooks.OnCommit()
		}
	})
	t.listenToShim(m)
}

// answerItself serves the requests that are webhelm's own.
func (t *Tab) answerItself(channel *browser.Channel, event *fetch.RequestPausedReply) (answered bool) {
	if t.relayed && t.answerPopupWait(channel, event) {
		return true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.standIn == nil || event.ResourceType != network.ResourceTypeDocument {
		return false
	}
	// The icon keeps Chrome from asking the server for one.
	const empty = `<!doctype html><link rel=icon href="data:,">`
	channel.Send(fetch.NewFulfillRequestArgs(event.RequestID, http.StatusOK).SetResponseHeaders(t.standIn).SetBody([]byte(empty)))
	t.standIn = nil
	return true
}

func (t *Tab) enableLocked(m *member) (calls []*browser.Pending) {
	channel, children := m.channel, []string{"iframe"}
	if m.info.Type != "worker" { // a dedicated worker's requests are paused with its frame's
		calls = append(calls, t.pauseLocked(channel))
	}
	if t.reach == Writes {
		children = append(children, "worker", "service_worker")
		// A service worker serves other tabs too, so this tab's requests must not become its own.
		watching := network.NewEnableArgs()
		if !t.relayed { // there the tab has one buffer for all who watch it
			watching.SetMaxTotalBufferSize(0).SetMaxResourceBufferSize(0)
		}
		channel.Send(watching)
		channel.Send(network.NewSetBypassServiceWorkerArgs(true))
	}
	if t.hasShimLocked() {
		m.run(t.shimScriptLocked(true))
	}
	channel.Send(browser.HoldNew(children...))
	channel.Send(browser.RuntimeRunIfWaitingForDebugger)
	return calls
}
