package page

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

type frame struct {
	id, parent, url string
	// mainWorld is the unique id of the page's own execution context.
	mainWorld string
	doc       *document
}

// wireFrame holds only what is used, since the protocol's full types change between Chrome versions.
type wireFrame struct {
	ID, ParentID, LoaderID, URL, URLFragment, UnreachableURL string
}

type frameTree struct {
	Frame       wireFrame
	ChildFrames []frameTree
}

func decode[T any](params json.RawMessage) (event T) {
	_ = json.Unmarshal(params, &event) // a field of another type reads as absent
	return event
}

// handle runs on the connection's reader, so the tab's state is never behind a reply.
func (t *Tab) handle(channel *browser.Channel, event browser.Event) {
	switch domain, _, _ := strings.Cut(event.Method, "."); domain {
	case "Page":
		if event.Method == "Page.screencastFrame" && !t.callerCasts() {
			return
		}
		t.update(func() {
			t.trackFrames(channel, event)
			t.trackDialogs(channel, event)
			t.trackLoad(channel, event)
		})
	case "Runtime":
		t.update(func() {
			t.trackContexts(event)
			t.trackConsole(event)
		})
	case "Network":
		t.trackNetwork(event)
	case "Target":
		t.update(func() { t.trackChildren(channel, event) })
	case "Input":
		t.update(func() { t.after.dragData = decode[struct{ Data json.RawMessage }](event.Params).Data })
	case "Inspector":
		if event.Method == "Inspector.targetCrashed" && channel == t.root {
			t.NoteCrash()
		}
	}
	t.config.OnEvent(event)
}

func (t *Tab) frameTreeReader(channel *browser.Channel) func(json.RawMessage, *browser.CDPError) {
	var add func(tree frameTree)
	add = func(tree frameTree) {
		if known := t.frames[tree.Frame.ID]; known == nil || known.doc.channel == channel {
			t.frameOn(channel, tree.Frame.ID, tree.Frame.ParentID).url = tree.Frame.address()
		}
		if tree.Frame.ID == t.id && t.load.started && tree.Frame.LoaderID == t.load.askedLoader {
			t.noteCommit(tree.Frame, true) // it committed before Chrome had begun to report
		}
		for _, child := range tree.ChildFrames {
			add(child)
		}
	}
	return func(result json.RawMessage, refusal *browser.CDPError) {
		if refusal == nil {
			t.update(func() { add(decode[struct{ FrameTree frameTree }](result).FrameTree) })
		}
	}
}

func (f wireFrame) address() string {
	if f.UnreachableURL != "" {
		return f.UnreachableURL
	}
	return f.URL + f.URLFragment
}

// frameOn returns a frame, now served by channel.
func (t *Tab) frameOn(channel *browser.Channel, id, parent string) *frame {
	known := t.frames[id]
	if known == nil {
		known = &frame{id: id}
		t.frames[id] = known
	}
	if known.doc == nil || known.doc.channel != channel {
		known.doc = newDocument(id, channel)
	}
	if parent != "" {
		known.parent = parent
	}
	return known
}

func (t *Tab) dropChildFrames(parent string) {
	for id, child := range t.frames {
		if child.parent == parent {
			delete(t.frames, id)
			t.dropChildFrames(id)
		}
	}
}

func (t *Tab) trackFrames(channel *browser.Channel, event browser.Event) {
	switch event.Method {
	case "Page.frameAttached":
		attached := decode[struct{ FrameID, ParentFrameID string }](event.Params)
		t.frameOn(channel, attached.FrameID, attached.ParentFrameID)
	case "Page.frameNavigated":
		wire := decode[struct{ Frame wireFrame }](event.Params).Frame
		navigated := t.frameOn(channel, wire.ID, wire.ParentID)
		navigated.url, navigated.doc = wire.address(), newDocument(wire.ID, channel)
		t.dropChildFrames(wire.ID)
		if decode[struct{ Type string }](event.Params).Type == "BackForwardCacheRestore" {
			channel.SendRaw("Page.getFrameTree", nil, t.frameTreeReader(channel)) // its frames come back unannounced
		}
	case "Page.navigatedWithinDocument":
		moved := decode[struct{ FrameID, URL string }](event.Params)
		if known := t.frames[moved.FrameID]; known != nil {
			known.url = moved.URL
		}
	case "Page.frameDetached":
		// A frame that only moves to another process is announced there.
		if detached := decode[struct{ FrameID, Reason string }](event.Params); detached.Reason != "swap" && detached.FrameID != t.id {
			delete(t.frames, detached.FrameID)
			t.dropChildFrames(detached.FrameID)
		}
	}
}

func (t *Tab) trackContexts(event browser.Event) {
	if event.Method != "Runtime.executionContextCreated" {
		return
	}
	created := decode[struct {
		Context struct {
			UniqueID string
			AuxData  struct {
				IsDefault bool
				FrameID   string
			}
		}
	}](event.Params).Context
	if known := t.frames[created.AuxData.FrameID]; known != nil && created.AuxData.IsDefault {
		known.mainWorld = created.UniqueID
	}
}

func (t *Tab) trackChildren(parent *browser.Channel, event browser.Event) {
	child := decode[struct {
		SessionID  string
		TargetInfo struct{ TargetID, Type, URL, ParentFrameID string }
	}](event.Params)
	switch info := child.TargetInfo; event.Method {
	case "Target.attachedToTarget":
		channel := parent.Conn().Channel(child.SessionID)
		t.attached[child.SessionID] = attachment{info.TargetID, channel, parent}
		t.network.handOver(info.TargetID)
		if info.Type != "iframe" {
			channel.Listen(t.config.OnEvent)
			return
		}
		t.frameOn(channel, info.TargetID, info.ParentFrameID).url = info.URL
		t.listen(channel)
		if t.waking.awake {
			interceptChooser(channel, true)
		}
	case "Target.detachedFromTarget":
		t.dropAttachment(child.SessionID)
	}
}

func (t *Tab) dropAttachment(sessionID string) {
	gone, known := t.attached[sessionID]
	if !known {
		return
	}
	delete(t.attached, sessionID)
	gone.channel.Forget()
	t.network.forget(sessionID)
	for id, served := range t.frames {
		if served.doc.channel == gone.channel {
			delete(t.frames, id)
		}
	}
	for id, child := range t.attached {
		if child.parent == gone.channel {
			t.dropAttachment(id)
		}
	}
}

func (t *Tab) trackDialogs(channel *browser.Channel, event browser.Event) {
	switch event.Method {
	case "Page.javascriptDialogOpening":
		dialog := decode[Dialog](event.Params)
		dialog.channel = channel
		t.unblock()
		t.dialog = &dialog
		t.block(fault.New(fault.DialogOpen, "the page shows a dialog (%s): %.200q", dialog.Type, dialog.Message).
			Then("answer it with handle_dialog(True) or handle_dialog(False)"))
	case "Page.javascriptDialogClosed":
		if fault.CodeOf(context.Cause(t.usable)) == fault.DialogOpen {
			t.unblock()
		}
	}
}
