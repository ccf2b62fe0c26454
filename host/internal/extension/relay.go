package extension

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/internal/plainjson"
)

// relay presents one personal browser as a browser-level DevTools endpoint with
// flat sessions. chrome.debugger has no browser level, so the Target and Browser
// domains are answered here, from the tabs that the extension admits to.
type relay struct {
	link       *link
	agent, run string

	// mu guards the relay with its transports, attachments and views. Nothing waits while holding it.
	mu          sync.Mutex
	closed      bool
	transports  map[*transport]bool
	attachments map[address]*attachment
	// attaching counts, by tab, the attach calls that the extension has yet to answer.
	attaching map[string]int
}

// targetInfo is DevTools' Target.TargetInfo.
type targetInfo struct {
	TargetID         string `json:"targetId"`
	Type             string `json:"type"`
	Title            string `json:"title"`
	URL              string `json:"url"`
	Attached         bool   `json:"attached"`
	OpenerID         string `json:"openerId,omitempty"`
	CanAccessOpener  bool   `json:"canAccessOpener"`
	ParentFrameID    string `json:"parentFrameId,omitempty"`
	BrowserContextID string `json:"browserContextId,omitempty"`
}

var errNoTarget = errors.New("No target with given id found") //nolint:staticcheck // Chrome's words

func newRelay(l *link, hello incoming) *relay {
	return &relay{
		link: l, agent: hello.Agent, run: hello.Run,
		transports: map[*transport]bool{}, attachments: map[address]*attachment{}, attaching: map[string]int{},
	}
}

// close ends every transport. The extension detaches from its tabs by itself.
func (r *relay) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	for t := range r.transports {
		t.inbox.close()
	}
	clear(r.transports)
}

// call runs onReply under the lock.
func (r *relay) call(request call, onReply func(json.RawMessage, error)) {
	r.link.call(request, func(result json.RawMessage, err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		onReply(result, err)
	})
}

// handle turns one of the extension's reports into DevTools events.
func (r *relay) handle(message incoming) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch message.Type {
	case "event":
		if a := r.attachments[address{message.Target, message.Session}]; a != nil {
			a.onEvent(message.Method, message.Params)
		}
	case "created":
		r.announce("Target.targetCreated", object{"targetInfo": r.page(message.Info)})
	case "changed":
		r.announce("Target.targetInfoChanged", object{"targetInfo": r.page(message.Info)})
	case "detached", "destroyed":
		if a := r.attachments[address{tab: message.Target}]; a != nil {
			a.end()
		}
		if message.Type == "destroyed" {
			r.announce("Target.targetDestroyed", object{"targetId": message.Target})
		}
	case "download":
		for t := range r.transports {
			t.emit("", message.Method, message.Params)
		}
	}
}

func (r *relay) announce(method string, params object) {
	for t := range r.transports {
		if t.discovers {
			t.emit("", method, plainjson.Must(params))
		}
	}
}

// page completes what the extension says of a tab.
func (r *relay) page(info targetInfo) targetInfo {
	info.Type, info.BrowserContextID = "page", "personal"
	info.Attached = r.attachments[address{tab: info.TargetID}] != nil
	return info
}

// isBrowserLevel reports whether the relay answers a method itself, on whichever session it comes.
func isBrowserLevel(method string) bool {
	return strings.HasPrefix(method, "Browser.") || strings.HasPrefix(method, "Target.") && method != "Target.setAutoAttach"
}

// browserCommand answers a command of the browser's. from is the view that it came on, if any.
func (r *relay) browserCommand(t *transport, from *view, cmd command) {
	var params struct {
		TargetID  string `json:"targetId"`
		SessionID string `json:"sessionId"`
		URL       string `json:"url"`
		Discover  bool   `json:"discover"`
	}
	if err := cmd.decode(&params); err != nil {
		t.reply(cmd, nil, err)
		return
	}
	pass := func(result json.RawMessage, err error) { t.reply(cmd, result, err) }
	switch cmd.Method {
	case "Browser.getVersion":
		pass(plainjson.Must(r.version()), nil)
	case "Browser.setDownloadBehavior":
		pass(nil, nil) // the person's own settings decide where files go
	case "Target.createTarget":
		r.call(call{Op: "create", URL: params.URL}, pass)
	case "Target.activateTarget":
		r.call(call{Op: "activate", Target: params.TargetID}, pass)
	case "Target.closeTarget":
		r.call(call{Op: "close", Target: params.TargetID}, func(_ json.RawMessage, err error) {
			pass(plainjson.Must(object{"success": true}), err)
		})
	case "Target.attachToTarget":
		r.attach(t, from, cmd, params.TargetID)
	case "Target.detachFromTarget":
		if v := t.views[params.SessionID]; v != nil {
			v.leave()
			pass(nil, nil)
		} else {
			pass(nil, errNoSession)
		}
	case "Target.getTargets":
		r.list(t, cmd, func(all []targetInfo) (object, error) { return object{"targetInfos": all}, nil })
	case "Target.getTargetInfo":
		if params.TargetID == "" && from != nil {
			params.TargetID = from.on.info.TargetID
		}
		r.list(t, cmd, func(all []targetInfo) (object, error) { return describe(all, params.TargetID) })
	case "Target.setDiscoverTargets":
		r.list(t, cmd, func(all []targetInfo) (object, error) {
			for _, info := range all {
				if params.Discover && !t.discovers && info.Type == "page" {
					t.emit("", "Target.targetCreated", plainjson.Must(object{"targetInfo": info}))
				}
			}
			t.discovers = params.Discover
			return object{}, nil
		})
	default:
		pass(nil, fmt.Errorf("%s is not available in a personal browser; use the managed one", cmd.Method))
	}
}

func (r *relay) version() object {
	product := "Chrome"
	for word := range strings.FieldsSeq(r.agent) {
		if strings.Contains(word, "Chrome/") {
			product = word
		}
	}
	return object{"protocolVersion": "1.3", "product": product, "revision": "", "userAgent": r.agent, "jsVersion": ""}
}

// list replies with what answer makes of the agents' tabs and the frames and workers in them.
func (r *relay) list(t *transport, cmd command, answer func([]targetInfo) (object, error)) {
	r.call(call{Op: "list"}, func(result json.RawMessage, err error) {
		all := []targetInfo{}
		if err == nil {
			err = json.Unmarshal(result, &all)
		}
		if err != nil {
			t.reply(cmd, nil, err)
			return
		}
		for i, info := range all {
			all[i] = r.page(info)
		}
		for at, a := range r.attachments {
			if at.session != "" {
				all = append(all, a.info)
			}
		}
		reply, err := answer(all)
		t.reply(cmd, plainjson.Must(reply), err)
	})
}

func describe(all []targetInfo, targetID string) (object, error) {
	if targetID == "" {
		return object{"targetInfo": targetInfo{TargetID: "personal", Type: "browser", Attached: true}}, nil
	}
	for _, info := range all {
		if info.TargetID == targetID {
			return object{"targetInfo": info}, nil
		}
	}
	return nil, errNoTarget
}

func (r *relay) attach(t *transport, from *view, cmd command, targetID string) {
	open := func(a *attachment) { t.reply(cmd, plainjson.Must(object{"sessionId": a.open(t, from, false).id}), nil) }
	for at, a := range r.attachments {
		if at.session != "" && a.info.TargetID == targetID {
			open(a)
			return
		}
	}
	r.attaching[targetID]++
	r.call(call{Op: "attach", Target: targetID}, func(result json.RawMessage, err error) {
		if r.attaching[targetID]--; r.attaching[targetID] == 0 {
			delete(r.attaching, targetID)
		}
		at := address{tab: targetID}
		var info targetInfo
		if err == nil && json.Unmarshal(result, &info) == nil && info.TargetID == targetID {
			if r.attachments[at] == nil {
				r.attachments[at] = &attachment{relay: r, address: at}
			}
			r.attachments[at].info = r.page(info)
			if r.transports[t] {
				open(r.attachments[at])
			}
		} else {
			t.reply(cmd, nil, cmp.Or(err, errNoTarget))
		}
		if a := r.attachments[at]; a != nil {
			a.detachIfUnused()
		}
	})
}
