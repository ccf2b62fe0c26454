package page

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

type frame struct {
	id, parent, url string
	// mainWorld is the unique id of the page's own execution context.
	mainWorld string
	doc       *document
}

// child is the CDP session of an out-of-process frame or a worker.
type child struct {
	targetID        string
	channel, parent *browser.Channel
}

type frameTree struct {
	byID map[string]*frame
	// children are by CDP session id.
	children map[string]child
}

// frames knows a tab's frames, their present documents, and the CDP session that serves each.
type frames struct {
	// deposited gives the root's documents the in-page code.
	deposited sync.Once
	guarded[frameTree]
	topID string
	root  *browser.Channel
	// inherited never changes.
	inherited Worlds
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

func newFrames(topID string, root *browser.Channel, changes *signal) *frames {
	f := &frames{topID: topID, root: root}
	f.changes = changes
	f.state = frameTree{byID: map[string]*frame{}, children: map[string]child{}}
	f.serve(&f.state, root, topID, "")
	return f
}

func addressOf(frame cdppage.Frame) string {
	if unreachable := orZero(frame.UnreachableURL); unreachable != "" {
		return unreachable
	}
	return frame.URL + orZero(frame.URLFragment)
}

func (f *frames) listen(channel *browser.Channel) {
	browser.On(channel, func(event *cdppage.FrameAttachedReply) {
		f.update(func(tree *frameTree) { f.serve(tree, channel, string(event.FrameID), string(event.ParentFrameID)) })
	})
	browser.On(channel, func(event *cdppage.FrameNavigatedReply) {
		id := string(event.Frame.ID)
		f.update(func(tree *frameTree) {
			navigated := f.serve(tree, channel, id, string(orZero(event.Frame.ParentID)))
			navigated.url, navigated.doc = addressOf(event.Frame), newDocument(f, id, channel)
			tree.dropBelow(id)
		})
		if event.Type == cdppage.NavigationTypeBackForwardCacheRestore {
			f.readTree(channel, func(cdppage.Frame) {}) // its frames come back unannounced
		}
	})
	browser.On(channel, func(event *cdppage.NavigatedWithinDocumentReply) {
		f.change(string(event.FrameID), func(moved *frame) { moved.url = event.URL })
	})
	browser.On(channel, func(event *cdppage.FrameDetachedReply) {
		id := string(event.FrameID)
		if event.Reason == "swap" || id == f.topID {
			return // a frame that only moves to another process is announced there
		}
		f.update(func(tree *frameTree) {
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
			f.change(about.FrameID, func(owner *frame) { owner.mainWorld = event.Context.UniqueID })
		}
	})
}

// readTree learns of the frames that a renderer has already, and gives found the outermost.
func (f *frames) readTree(channel *browser.Channel, found func(cdppage.Frame)) *browser.Pending {
	var add func(tree *frameTree, node cdppage.FrameTree)
	add = func(tree *frameTree, node cdppage.FrameTree) {
		id := string(node.Frame.ID)
		if known := tree.byID[id]; known == nil || known.doc.channel == channel {
			f.serve(tree, channel, id, string(orZero(node.Frame.ParentID))).url = addressOf(node.Frame)
		}
		for _, inner := range node.ChildFrames {
			add(tree, inner)
		}
	}
	return browser.Then(channel, browser.PageGetFrameTree, func(reply *cdppage.GetFrameTreeReply, err error) {
		if err == nil {
			f.update(func(tree *frameTree) { add(tree, reply.FrameTree) })
			found(reply.FrameTree.Frame)
		}
	})
}

// serve returns a frame, now served by channel.
func (f *frames) serve(tree *frameTree, channel *browser.Channel, id, parent string) *frame {
	known := tree.byID[id]
	if known == nil {
		known = &frame{id: id}
		tree.byID[id] = known
	}
	if known.doc == nil || known.doc.channel != channel {
		known.doc = newDocument(f, id, channel)
	}
	if parent != "" {
		known.parent = parent
	}
	return known
}

func (tree *frameTree) dropBelow(parent string) {
	for id, inner := range tree.byID {
		if inner.parent == parent {
			delete(tree.byID, id)
			tree.dropBelow(id)
		}
	}
}

func (f *frames) change(id string, change func(*frame)) {
	f.update(func(tree *frameTree) {
		if known := tree.byID[id]; known != nil {
			change(known)
		}
	})
}

func (f *frames) addChild(parent, channel *browser.Channel, event *childAttached) {
	info := event.TargetInfo
	f.update(func(tree *frameTree) {
		tree.children[channel.ID()] = child{string(info.TargetID), channel, parent}
		if info.Type == "iframe" {
			f.serve(tree, channel, string(info.TargetID), info.ParentFrameID).url = info.URL
		}
	})
}

// dropChild forgets a CDP session and those below it, whose end Chrome does not report. It returns their ids.
func (f *frames) dropChild(sessionID string) (dropped []string) {
	f.update(func(tree *frameTree) { dropped = tree.dropChild(sessionID) })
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
		if served.doc.channel == gone.channel {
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

func (f *frames) forgetChildren() {
	f.read(func(tree *frameTree) {
		for _, inner := range tree.children {
			inner.channel.Forget()
		}
	})
}

func (f *frames) hasChild(sessionID string) (has bool) {
	f.read(func(tree *frameTree) { _, has = tree.children[sessionID] })
	return has
}

// frame returns a copy, which is empty if the frame is gone.
func (f *frames) frame(id string) (found frame) {
	f.read(func(tree *frameTree) { found = orZero(tree.byID[id]) })
	return found
}

// document returns a frame's present document, or nil.
func (f *frames) document(id string) *document { return f.frame(id).doc }

func (f *frames) top() *document { return f.document(f.topID) }

// matching lists the ids of some frames, in a stable order.
func (f *frames) matching(wanted func(*frame) bool) []string {
	ids := []string{}
	f.read(func(tree *frameTree) {
		for id, known := range tree.byID {
			if wanted(known) {
				ids = append(ids, id)
			}
		}
	})
	slices.Sort(ids)
	return ids
}

func (f *frames) withURL(part string) []string {
	return f.matching(func(known *frame) bool { return known.id != f.topID && strings.Contains(known.url, part) })
}

// channelOf returns the CDP session that serves a frame or a worker, or nil.
func (f *frames) channelOf(id string) (channel *browser.Channel) {
	if doc := f.document(id); doc != nil {
		return doc.channel
	}
	f.read(func(tree *frameTree) {
		for _, inner := range tree.children {
			if inner.targetID == id {
				channel = inner.channel
			}
		}
	})
	return channel
}

// outOfProcess lists the frames that have a CDP session of their own.
func (f *frames) outOfProcess() (found []child) {
	f.read(func(tree *frameTree) {
		for _, inner := range tree.children {
			if tree.byID[inner.targetID] != nil {
				found = append(found, inner)
			}
		}
	})
	return found
}

// renderers lists the CDP sessions that serve the tab's frames.
func (f *frames) renderers() []*browser.Channel {
	channels := []*browser.Channel{f.root}
	for _, inner := range f.outOfProcess() {
		channels = append(channels, inner.channel)
	}
	return channels
}

// renew gives a frame a fresh document in place of one whose world has gone.
func (f *frames) renew(doc *document) {
	f.change(doc.frameID, func(owner *frame) {
		if owner.doc == doc {
			owner.doc = newDocument(f, doc.frameID, doc.channel)
		}
	})
}
