package extension

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// view is what a client takes for a DevTools session of its own. Views of one
// attachment cannot turn off what another has turned on.
type view struct {
	id        string
	transport *transport
	on        *attachment
	// parent is the view that it was announced on, if any.
	parent *view
	// holds maps each feature that this view has turned on to the command that turns it off.
	holds      map[string]call
	autoAttach autoAttach
	// owedContexts is set until the view has been told of the contexts that exist already.
	owedContexts bool
	// waiting is set while it holds a new frame or worker, which starts when no view does.
	waiting bool
}

// autoAttach holds the parameters of Target.setAutoAttach.
type autoAttach struct {
	On      bool `json:"autoAttach"`
	Wait    bool `json:"waitForDebuggerOnStart"`
	Flatten bool `json:"flatten"`
	Filter  []struct {
		Type    string `json:"type,omitempty"`
		Exclude bool   `json:"exclude,omitempty"`
	} `json:"filter,omitempty"`
}

func (s autoAttach) covers(targetType string) bool {
	for _, rule := range s.Filter {
		if rule.Type == "" || rule.Type == targetType {
			return s.On && !rule.Exclude
		}
	}
	return s.On && s.Filter == nil
}

const resume = string(browser.RuntimeRunIfWaitingForDebugger)

var errFetchTaken = errors.New("in a personal browser only one client at a time can intercept a tab's requests, and another does: webhelm itself, if it limits hosts or writes")

func (v *view) has(feature string) bool {
	_, held := v.holds[feature]
	return held
}

// toggle returns the feature that a command turns on or off, if any, and how to turn it off.
func toggle(cmd command) (feature string, on bool, off call) {
	switch domain, verb, _ := strings.Cut(cmd.Method, "."); verb {
	case "enable", "disable":
		return domain, verb == "enable", call{Method: domain + ".disable"}
	case "startScreencast", "stopScreencast":
		return "screencast", verb == "startScreencast", call{Method: "Page.stopScreencast"}
	case "setLifecycleEventsEnabled", "setInterceptFileChooserDialog", "setFocusEmulationEnabled", "setInterceptDrags":
		var params struct{ Enabled bool }
		_ = cmd.decode(&params) // Chrome reports bad parameters
		return cmd.Method, params.Enabled, call{Method: cmd.Method, Params: json.RawMessage(`{"enabled":false}`)}
	case "setBypassServiceWorker":
		var params struct{ Bypass bool }
		_ = cmd.decode(&params) // as above
		return cmd.Method, params.Bypass, call{Method: cmd.Method, Params: json.RawMessage(`{"bypass":false}`)}
	}
	return "", false, call{}
}

func (v *view) command(cmd command) {
	forward, err := true, error(nil)
	if cmd.Method == "Target.setAutoAttach" {
		err = v.setAutoAttach(cmd)
		cmd.Params = v.on.autoAttachForAll()
	} else if cmd.Method == resume {
		v.waiting = false
		forward = !v.on.isWaiting()
	} else if feature, on, off := toggle(cmd); feature != "" && on {
		err = v.hold(feature, off)
	} else if feature != "" {
		delete(v.holds, feature)
		forward = !v.on.heldBesides(v, feature)
	}
	if err != nil || !forward {
		v.transport.reply(cmd, nil, err)
		return
	}
	if cmd.Method == "Runtime.callFunctionOn" {
		cmd.Params = inlineArguments(cmd.Params)
	}
	request := call{Op: "send", Target: v.on.tab, Session: v.on.session, Method: cmd.Method, Params: cmd.Params}
	cmd.Params = nil
	v.on.relay.call(request, func(result json.RawMessage, err error) {
		if cmd.Method == "Runtime.enable" {
			v.announceContexts()
		}
		v.transport.reply(cmd, result, err)
	})
}

// announceContexts runs just before the reply to Runtime.enable, as in Chrome.
// Any sooner, Puppeteer would not know their frames yet, and would drop them.
func (v *view) announceContexts() {
	if !v.owedContexts {
		return
	}
	v.owedContexts = false
	for _, context := range v.on.contexts {
		v.transport.emit(v.id, "Runtime.executionContextCreated", context.created)
	}
}

func (v *view) hold(feature string, off call) error {
	shared := v.on.heldBesides(v, feature)
	switch {
	case feature == "Fetch" && shared:
		return errFetchTaken // the second one's patterns would replace the first's
	case feature != "Runtime" || v.has(feature):
	case shared:
		v.owedContexts = true
	default:
		v.on.contexts = nil // Chrome is about to announce them
	}
	v.holds[feature] = off
	return nil
}

func (v *view) setAutoAttach(cmd command) error {
	var next autoAttach
	if err := cmd.decode(&next); err != nil {
		return err
	}
	before := v.autoAttach
	v.autoAttach = next
	if !next.On {
		v.leaveChildren()
	}
	for _, child := range v.on.children {
		if next.covers(child.info.Type) && !before.covers(child.info.Type) {
			child.open(v.transport, v, false)
		}
	}
	return nil
}

// leave ends the view as its client asked, and undoes what it alone had turned on.
func (v *view) leave() {
	v.leaveChildren()
	v.remove()
	if v.on.detachIfUnused() {
		return
	}
	for feature, off := range v.holds {
		if !v.on.heldBesides(v, feature) {
			v.on.tell(off)
		}
	}
	if v.autoAttach.On {
		v.on.tell(call{Method: "Target.setAutoAttach", Params: v.on.autoAttachForAll()})
	}
	if v.waiting && !v.on.isWaiting() {
		v.on.tell(call{Method: resume})
	}
}

func (v *view) leaveChildren() {
	for _, child := range v.transport.views {
		if child.parent == v {
			child.leave()
		}
	}
}

func (v *view) remove() {
	delete(v.transport.views, v.id)
	v.on.views = slices.DeleteFunc(v.on.views, func(other *view) bool { return other == v })
	v.tellParent("Target.detachedFromTarget", object{"sessionId": v.id, "targetId": v.on.info.TargetID})
}

func (v *view) tellParent(method string, params object) {
	sessionID := ""
	if v.parent != nil {
		sessionID = v.parent.id
	}
	v.transport.emit(sessionID, method, plainjson.Must(params))
}
