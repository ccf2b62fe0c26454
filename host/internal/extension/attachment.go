package extension

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/internal/plainjson"
)

// address names a tab, or with session a frame or worker in it, as chrome.debugger does.
type address struct{ tab, session string }

// attachment is one real DevTools session. Chrome gives an extension a single
// one for each target, so everyone who attaches gets a view of it.
type attachment struct {
	relay *relay
	address
	info     targetInfo
	parent   *attachment
	children []*attachment
	views    []*view
	// contexts are announced again to a view that enables Runtime after another has.
	contexts []executionContext
}

type executionContext struct {
	id      int
	created json.RawMessage
}

// open gives t a view, and announces it on parent, or else at the browser's level.
func (a *attachment) open(t *transport, parent *view, waiting bool) *view {
	v := &view{id: rand.Text(), transport: t, on: a, parent: parent, holds: map[string]call{}, waiting: waiting}
	t.views[v.id] = v
	a.views = append(a.views, v)
	v.tellParent("Target.attachedToTarget", object{"sessionId": v.id, "targetInfo": a.info, "waitingForDebugger": waiting})
	return v
}

// tell sends a command whose result nobody needs.
func (a *attachment) tell(request call) {
	request.Op, request.Target, request.Session = "send", a.tab, a.session
	a.relay.link.call(request, nil)
}

// end forgets an attachment that Chrome has ended, with those inside it.
func (a *attachment) end() {
	for _, child := range slices.Clone(a.children) {
		child.end()
	}
	for _, v := range slices.Clone(a.views) {
		v.remove()
	}
	delete(a.relay.attachments, a.address)
	if a.parent != nil {
		a.parent.children = slices.DeleteFunc(a.parent.children, func(child *attachment) bool { return child == a })
	}
}

// detachIfUnused lets go of a tab that nobody views or is about to.
func (a *attachment) detachIfUnused() bool {
	if a.parent != nil || len(a.views) > 0 || a.relay.attaching[a.tab] > 0 {
		return false
	}
	a.end()
	a.relay.link.call(call{Op: "detach", Target: a.tab}, nil)
	return true
}

// heldBesides reports whether a view other than v has turned a feature on.
func (a *attachment) heldBesides(v *view, feature string) bool {
	return slices.ContainsFunc(a.views, func(other *view) bool { return other != v && other.has(feature) })
}

func (a *attachment) isWaiting() bool {
	return slices.ContainsFunc(a.views, func(v *view) bool { return v.waiting })
}

func (a *attachment) onEvent(method string, params json.RawMessage) {
	if a.follow(method, params) {
		return
	}
	// An event that needs no enabling goes to every view.
	domain, _, _ := strings.Cut(method, ".")
	selective := a.heldBesides(nil, domain)
	for _, v := range a.views {
		if v.owedContexts && strings.HasPrefix(method, "Runtime.executionContext") {
			continue
		}
		if !selective || v.has(domain) {
			v.transport.emit(v.id, method, params)
		}
	}
}

// follow keeps what later views must be told, and reports whether it has passed the event on itself.
func (a *attachment) follow(method string, params json.RawMessage) (handled bool) {
	var event struct {
		SessionID string     `json:"sessionId"`
		Info      targetInfo `json:"targetInfo"`
		Waiting   bool       `json:"waitingForDebugger"`
		ContextID int        `json:"executionContextId"`
		Context   struct {
			ID int `json:"id"`
		} `json:"context"`
	}
	decode := func() bool { return json.Unmarshal(params, &event) == nil }
	switch method {
	case "Target.attachedToTarget":
		if decode() {
			a.adopt(event.SessionID, event.Info, event.Waiting)
		}
		return true
	case "Target.detachedFromTarget":
		if decode() && event.SessionID != "" && a.relay.attachments[address{a.tab, event.SessionID}] != nil {
			a.relay.attachments[address{a.tab, event.SessionID}].end()
		}
		return true
	case "Target.targetInfoChanged":
		for _, child := range a.children {
			if decode() && child.info.TargetID == event.Info.TargetID {
				child.info.URL, child.info.Title = event.Info.URL, event.Info.Title
			}
		}
	case "Inspector.targetCrashed":
		a.relay.announce("Target.targetCrashed", object{"targetId": a.info.TargetID, "status": "crashed", "errorCode": 0})
	case "Runtime.executionContextCreated":
		if decode() {
			a.forgetContext(event.Context.ID)
			a.contexts = append(a.contexts, executionContext{event.Context.ID, params})
		}
	case "Runtime.executionContextDestroyed":
		if decode() {
			a.forgetContext(event.ContextID)
		}
	case "Runtime.executionContextsCleared":
		a.contexts = nil
	}
	return false
}

func (a *attachment) forgetContext(id int) {
	a.contexts = slices.DeleteFunc(a.contexts, func(c executionContext) bool { return c.id == id })
}

// adopt offers a new frame or worker to the views that attach to such things.
func (a *attachment) adopt(session string, info targetInfo, waiting bool) {
	info.BrowserContextID = a.info.BrowserContextID
	child := &attachment{relay: a.relay, address: address{a.tab, session}, info: info, parent: a}
	a.relay.attachments[child.address] = child
	a.children = append(a.children, child)
	for _, v := range a.views {
		if v.autoAttach.covers(info.Type) {
			child.open(v.transport, v, waiting && v.autoAttach.Wait)
		}
	}
	if waiting && !child.isWaiting() {
		child.tell(call{Method: resume})
	}
}

// autoAttachForAll returns the one setting that serves every view.
func (a *attachment) autoAttachForAll() json.RawMessage {
	all := autoAttach{Flatten: true}
	for _, v := range a.views {
		if v.autoAttach.On {
			all.Filter = v.autoAttach.Filter
			if all.On {
				all.Filter = nil // each view then applies its own
			}
			all.On, all.Wait = true, all.Wait || v.autoAttach.Wait
		}
	}
	return plainjson.Must(all)
}
