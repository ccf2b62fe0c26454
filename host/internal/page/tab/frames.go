package tab

import (
	"encoding/json"
	"slices"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Frame is one of a tab's frames.
type Frame struct {
	ID, Parent, URL string
	// MainWorld is the unique id of the page's own execution context.
	MainWorld string
	// Channel is the CDP session that serves the frame.
	Channel *browser.Channel
	// Document numbers the frame's present document. No two in a tab share a number, and a frame that is gone has 0.
	Document int
}

// child is the CDP session of an out-of-process frame or a worker.
type child struct {
	targetID        string
	channel, parent *browser.Channel
}

type frameTree struct {
	byID map[string]*Frame
	// children are by CDP session id.
	children  map[string]child
	documents int
}

// renew records that a frame has a new document.
func (tree *frameTree) renew(frame *Frame, channel *browser.Channel) {
	tree.documents++
	frame.Channel, frame.Document = channel, tree.documents
}

// Frames knows a tab's frames, and the CDP session that serves each.
type Frames struct {
	guarded[frameTree]
	topID string
	root  *browser.Channel
}

// childAttached adds the parent frame, which the library's type lacks.
type childAttached struct {
	SessionID  target.SessionID
	TargetInfo struct {
		target.Info
		ParentFrameID string
	}
}

func (*childAttached) Method() string { return browser.MethodOf(&target.AttachedToTargetReply{}) }

func newFrames(topID string, root *browser.Channel, changes *signal) *Frames {
	f := &Frames{topID: topID, root: root}
	f.changes = changes
	f.state = frameTree{byID: map[string]*Frame{}, children: map[string]child{}}
	f.state.serve(root, topID, "")
	return f
}

func addressOf(frame cdppage.Frame) string {
	if unreachable := browser.OrZero(frame.UnreachableURL); unreachable != "" {
		return unreachable
	}
	return frame.URL + browser.OrZero(frame.URLFragment)
}

func (f *Frames) listen(channel *browser.Channel) {
	browser.On(channel, func(event *cdppage.FrameAttachedReply) {
		f.Update(func(tree *frameTree) { tree.serve(channel, string(event.FrameID), string(event.ParentFrameID)) })
	})
	browser.On(channel, func(event *cdppage.FrameNavigatedReply) {
		id := string(event.Frame.ID)
		f.Update(func(tree *frameTree) {
			navigated := tree.serve(channel, id, string(browser.OrZero(event.Frame.ParentID)))
			navigated.URL = addressOf(event.Frame)
			tree.renew(navigated, channel)
			tree.dropBelow(id)
		})
		if event.Type == cdppage.NavigationTypeBackForwardCacheRestore {
			f.readTree(channel, func(cdppage.Frame) {}) // its frames come back unannounced
		}
	})
	browser.On(channel, func(event *cdppage.NavigatedWithinDocumentReply) {
		f.change(string(event.FrameID), func(moved *Frame) { moved.URL = event.URL })
	})
	browser.On(channel, func(event *cdppage.FrameDetachedReply) {
		id := string(event.FrameID)
		if event.Reason == "swap" || id == f.topID {
			return // a frame that only moves to another process is announced there
		}
		f.Update(func(tree *frameTree) {
			delete(tree.byID, id)
			tree.dropBelow(id)
		})
	})
	browser.On(channel, func(event *runtime.ExecutionContextCreatedReply) {
		var about struct {
			IsDefault bool
			FrameID   string
		}
		if json.Unmarshal(event.Context.AuxData, &about) == nil && about.IsDefault {
			f.change(about.FrameID, func(owner *Frame) { owner.MainWorld = event.Context.UniqueID })
		}
	})
}

// readTree learns of the frames that a renderer has already, and gives found the outermost.
func (f *Frames) readTree(channel *browser.Channel, found func(cdppage.Frame)) *browser.Pending {
	var add func(tree *frameTree, node cdppage.FrameTree)
	add = func(tree *frameTree, node cdppage.FrameTree) {
		id := string(node.Frame.ID)
		if known := tree.byID[id]; known == nil || known.Channel == channel {
			tree.serve(channel, id, string(browser.OrZero(node.Frame.ParentID))).URL = addressOf(node.Frame)
		}
		for _, inner := range node.ChildFrames {
			add(tree, inner)
		}
	}
	return browser.Then(channel, browser.PageGetFrameTree, func(reply *cdppage.GetFrameTreeReply, err error) {
		if err == nil {
			f.Update(func(tree *frameTree) { add(tree, reply.FrameTree) })
			found(reply.FrameTree.Frame)
		}
	})
}

// serve returns a frame, now served by channel.
func (tree *frameTree) serve(channel *browser.Channel, id, parent string) *Frame {
	known := tree.byID[id]
	if known == nil {
		known = &Frame{ID: id}
		tree.byID[id] = known
	}
	if known.Channel != channel {
		tree.renew(known, channel)
	}
	if parent != "" {
		known.Parent = parent
	}
	return known
}

func (tree *frameTree) dropBelow(parent string) {
	for id, inner := range tree.byID {
		if inner.Parent == parent {
			delete(tree.byID, id)
			tree.dropBelow(id)
		}
	}
}

func (f *Frames) change(id string, change func(*Frame)) {
	f.Update(func(tree *frameTree) {
		if known := tree.byID[id]; known != nil {
			change(known)
		}
	})
}

func (f *Frames) addChild(parent, channel *browser.Channel, event *childAttached) {
	info := event.TargetInfo
	f.Update(func(tree *frameTree) {
		tree.children[channel.ID()] = child{string(info.TargetID), channel, parent}
		if info.Type == "iframe" {
			tree.serve(channel, string(info.TargetID), info.ParentFrameID).URL = info.URL
		}
	})
}

// dropChild forgets a CDP session and those below it, whose end Chrome does not report. It returns their ids.
func (f *Frames) dropChild(sessionID string) (dropped []string) {
	f.Update(func(tree *frameTree) { dropped = tree.dropChild(sessionID) })
	return dropped
}

func (tree *frameTree) dropChild(sessionID string) []string {
	gone, known := tree.children[sessionID]
	if !known {
		return nil
	}
	delete(tree.children, sessionID)
	gone.channel.Forget()
	for id, served := range tree.byID {
		if served.Channel == gone.channel {
			delete(tree.byID, id)
		}
	}
	dropped := []string{sessionID}
	for id, inner := range tree.children {
		if inner.parent == gone.channel {
			dropped = append(dropped, tree.dropChild(id)...)
		}
	}
	return dropped
}

func (f *Frames) forgetChildren() {
	f.withLock(func(tree *frameTree) {
		for _, inner := range tree.children {
			inner.channel.Forget()
		}
	})
}

func (f *Frames) hasChild(sessionID string) (has bool) {
	f.withLock(func(tree *frameTree) { _, has = tree.children[sessionID] })
	return has
}

// Frame returns a copy, which is empty if the frame is gone.
func (f *Frames) Frame(id string) (found Frame) {
	f.withLock(func(tree *frameTree) { found = browser.OrZero(tree.byID[id]) })
	return found
}

// Matching lists the ids of some frames, in a stable order.
func (f *Frames) Matching(wanted func(*Frame) bool) []string {
	ids := []string{}
	f.withLock(func(tree *frameTree) {
		for id, known := range tree.byID {
			if wanted(known) {
				ids = append(ids, id)
			}
		}
	})
	slices.Sort(ids)
	return ids
}

// All lists the ids of all frames, the top one included.
func (f *Frames) All() []string { return f.Matching(func(*Frame) bool { return true }) }

// ChannelOf returns the CDP session that serves a frame or a worker, or nil.
func (f *Frames) ChannelOf(id string) (channel *browser.Channel) {
	if frame := f.Frame(id); frame.Channel != nil {
		return frame.Channel
	}
	f.withLock(func(tree *frameTree) {
		for _, inner := range tree.children {
			if inner.targetID == id {
				channel = inner.channel
			}
		}
	})
	return channel
}

// OutOfProcess lists the frames that have a CDP session of their own.
func (f *Frames) OutOfProcess() (ids []string) {
	for _, inner := range f.childFrames() {
		ids = append(ids, inner.targetID)
	}
	return ids
}

// childFrames leaves out the workers.
func (f *Frames) childFrames() (found []child) {
	f.withLock(func(tree *frameTree) {
		for _, inner := range tree.children {
			if tree.byID[inner.targetID] != nil {
				found = append(found, inner)
			}
		}
	})
	return found
}

// Renderers lists the CDP sessions that serve the tab's frames.
func (f *Frames) Renderers() []*browser.Channel {
	channels := []*browser.Channel{f.root}
	for _, inner := range f.childFrames() {
		channels = append(channels, inner.channel)
	}
	return channels
}

// Renew records that a frame's document was replaced with no navigation, as by document.open().
func (f *Frames) Renew(id string, document int) {
	f.Update(func(tree *frameTree) {
		if known := tree.byID[id]; known != nil && known.Document == document {
			tree.renew(known, known.Channel)
		}
	})
}
