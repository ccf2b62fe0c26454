package page

import (
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// What only CDP can see, and the isolated world has to be told: closed shadow
// roots, which frame an element holds, and which elements have listeners.

// frameTimeout is how long a frame may keep the rest of its page waiting.
const frameTimeout = 3 * time.Second

// tidyDelay keeps a clean-up out of the way of the calls that someone waits for.
const tidyDelay = 500 * time.Millisecond

const scratchGroup = "webhelm-scratch"

// resolve turns backend node ids into objects of the world. A node that is gone gives "".
func (t *Tab) resolve(ctx context.Context, doc *document, nodes []int) ([]argument, error) {
	calls := make([]*browser.Pending, len(nodes))
	for i, node := range nodes {
		calls[i] = doc.channel.SendNamed("DOM.resolveNode", map[string]any{
			"backendNodeId": node, "executionContextId": doc.context, "objectGroup": doc.group(),
		})
	}
	objects := make([]argument, len(nodes))
	for i, call := range calls {
		var resolved struct{ Object remoteObject }
		if err := call.Wait(ctx, &resolved); err != nil && browser.AsCDPError(err) == nil {
			return nil, t.noticeGone(doc, err)
		}
		objects[i].ObjectID = resolved.Object.ObjectID
	}
	return objects, nil
}

func (doc *document) group() string { return scratchGroup + doc.frameID }

// tell calls one of the api's add methods with resolved nodes, in batches that fit a call stack.
func tell[K comparable](ctx context.Context, t *Tab, doc *document, method string, keys []K, nodes []int) error {
	if len(nodes) == 0 {
		return nil
	}
	if err := t.world(ctx, doc); err != nil {
		return err
	}
	// One at a time, since releasing the group would pull objects from under another call.
	doc.mu.Lock()
	defer doc.mu.Unlock()
	objects, err := t.resolve(ctx, doc, nodes)
	if err != nil {
		return err
	}
	const batch = 5000
	for start := 0; start < len(objects); start += batch {
		found, arguments := []K{}, []argument{{}}
		for i := start; i < min(start+batch, len(objects)); i++ {
			if objects[i].ObjectID != "" {
				found, arguments = append(found, keys[i]), append(arguments, objects[i])
				doc.told[keys[i]] = true
			}
		}
		arguments[0].Value = found
		doc.channel.SendNamed("Runtime.callFunctionOn", doc.invocation(method, arguments...))
	}
	doc.channel.SendNamed("Runtime.releaseObjectGroup", map[string]string{"objectGroup": doc.group()})
	return nil
}

func (doc *document) knows(key any) bool {
	doc.mu.Lock()
	defer doc.mu.Unlock()
	return doc.told[key]
}

// tellFrames matches the document's frame elements with their frames, and returns the frames' ids.
func (t *Tab) tellFrames(ctx context.Context, doc *document) ([]string, error) {
	children := t.childFrames(doc)
	owners := map[string]*browser.Pending{}
	for _, id := range children {
		if !doc.knows(id) {
			owners[id] = doc.channel.SendNamed("DOM.getFrameOwner", map[string]string{"frameId": id})
		}
	}
	var ids []string
	var nodes []int
	for id, call := range owners {
		var owner struct{ BackendNodeID int }
		if err := call.Wait(ctx, &owner); err == nil {
			ids, nodes = append(ids, id), append(nodes, owner.BackendNodeID)
		} else if browser.AsCDPError(err) == nil {
			return nil, t.noticeGone(doc, err)
		}
	}
	return children, tell(ctx, t, doc, "addFrames", ids, nodes)
}

type census struct {
	Nodes         int
	PageNumbers   []int
	ComputedNames bool
}

// takeCensus also tells the world of closed shadow roots. Finding them is
// costly, so it is done only when Chrome counts nodes that the world cannot.
func (t *Tab) takeCensus(ctx context.Context, doc *document) (counted census, foundRoots bool, err error) {
	if err := t.world(ctx, doc); err != nil {
		return counted, false, err
	}
	// Chrome counts all of a renderer's frames at once, so the outermost speaks for the others.
	if parent := t.parentOf(doc); parent != nil && parent.channel == doc.channel {
		return counted, false, t.call(ctx, doc, "census", nil, &counted)
	}
	counted, uncounted, err := t.compareCounts(ctx, doc)
	doc.mu.Lock()
	expected := doc.uncounted
	doc.mu.Unlock()
	if err != nil || uncounted == expected || uncounted == 0 {
		return counted, false, err
	}
	if err := t.tellClosedRoots(ctx, doc); err != nil {
		return counted, false, err
	}
	counted, uncounted, err = t.compareCounts(ctx, doc)
	doc.mu.Lock()
	defer doc.mu.Unlock()
	doc.uncounted = uncounted
	return counted, true, err
}

func (t *Tab) compareCounts(ctx context.Context, doc *document) (counted census, uncounted int, err error) {
	doc.enableDOM.Do(func() { doc.channel.SendNamed("DOM.enable", nil) })
	search := doc.channel.SendNamed("DOM.performSearch", map[string]string{"query": ""})
	own := t.send(doc, "census", nil)
	var found struct {
		SearchID    string
		ResultCount int
	}
	if err := search.Wait(ctx, &found); err != nil {
		return counted, 0, t.noticeGone(doc, err)
	}
	time.AfterFunc(tidyDelay, func() {
		if t.documentOf(doc.frameID) == doc {
			doc.channel.SendNamed("DOM.discardSearchResults", map[string]string{"searchId": found.SearchID})
		}
	})
	_, err = own.wait(ctx, &counted)
	return counted, found.ResultCount - counted.Nodes, err
}

type domNode struct {
	BackendNodeID           int
	FrameID, ShadowRootType string
	Children, ShadowRoots   []*domNode
	ContentDocument         *domNode
	ChildNodeCount          int
}

// describeDepth keeps a reply inside the nesting that Chrome can encode.
const describeDepth = 48

func (t *Tab) tellClosedRoots(ctx context.Context, doc *document) error {
	var root evaluation
	if err := doc.channel.Call(ctx, "Runtime.evaluate", map[string]any{"expression": "document", "contextId": doc.context}, &root); err != nil {
		return t.noticeGone(doc, err)
	}
	defer doc.channel.SendNamed("Runtime.releaseObject", map[string]string{"objectId": root.Result.ObjectID})
	closed := map[string][]int{}
	if err := findClosedRoots(ctx, doc.channel, map[string]any{"objectId": root.Result.ObjectID}, doc.frameID, closed); err != nil {
		return t.noticeGone(doc, err)
	}
	for frameID, nodes := range closed {
		if holder := t.documentOf(frameID); holder != nil {
			if err := tell(ctx, t, holder, "addClosedRoots", make([]bool, len(nodes)), nodes); err != nil && !errors.Is(err, errDocumentGone) {
				return err
			}
		}
	}
	return nil
}

func findClosedRoots(ctx context.Context, channel *browser.Channel, from map[string]any, frameID string, closed map[string][]int) error {
	from["depth"], from["pierce"] = describeDepth, true
	var described struct{ Node *domNode }
	if err := channel.Call(ctx, "DOM.describeNode", from, &described); err != nil {
		return err
	}
	var visit func(node *domNode, frameID string) error
	visit = func(node *domNode, frameID string) error {
		if node.ShadowRootType == "user-agent" {
			return nil
		}
		if node.ShadowRootType == "closed" {
			closed[frameID] = append(closed[frameID], node.BackendNodeID)
		}
		if node != described.Node && node.ChildNodeCount > 0 && node.Children == nil {
			err := findClosedRoots(ctx, channel, map[string]any{"backendNodeId": node.BackendNodeID}, frameID, closed)
			if browser.AsCDPError(err) != nil {
				return nil // the node has left the page since
			}
			return err
		}
		for _, child := range append(node.ShadowRoots, node.Children...) {
			if err := visit(child, frameID); err != nil {
				return err
			}
		}
		if node.ContentDocument == nil {
			return nil
		}
		return visit(node.ContentDocument, node.FrameID)
	}
	return visit(described.Node, frameID)
}

// delegatingRoot is how many listeners mark the root at which a framework hears all its events.
const delegatingRoot = 40

// tellListeners returns the nodes that listen for presses and those that listen for drops.
func (t *Tab) tellListeners(ctx context.Context, doc *document) (presses, drops []int, err error) {
	listeners, err := t.listListeners(ctx, doc)
	if err != nil {
		return nil, nil, err
	}
	perNode := map[int]int{}
	for _, listener := range listeners {
		perNode[listener.BackendNodeID]++
	}
	presses, drops = []int{}, []int{}
	var untold []int
	queued := map[int]bool{}
	for _, listener := range listeners {
		node := listener.BackendNodeID
		if node == 0 || perNode[node] > delegatingRoot {
			continue
		}
		switch listener.Type {
		case "click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu":
			presses = append(presses, node)
		case "drop":
			drops = append(drops, node)
		default:
			continue
		}
		if !queued[node] && !doc.knows(node) {
			queued[node], untold = true, append(untold, node)
		}
	}
	return presses, drops, tell(ctx, t, doc, "addListeners", untold, untold)
}

type listener struct {
	Type          string
	BackendNodeID int
}

func (t *Tab) listListeners(ctx context.Context, doc *document) ([]listener, error) {
	var found struct{ Listeners []listener }
	root, err := t.mainDocumentOf(ctx, doc)
	if root != "" {
		err = doc.channel.Call(ctx, "DOMDebugger.getEventListeners", map[string]any{"objectId": root, "depth": -1, "pierce": true}, &found)
	}
	if browser.AsCDPError(err) != nil {
		return nil, nil // if the document has gone, the walk that follows says so
	}
	return found.Listeners, t.noticeGone(doc, err)
}

// mainDocumentOf returns the object to ask about listeners: on an isolated world's, the
// renderer crashes. A frame without scripts has none, and no listeners.
func (t *Tab) mainDocumentOf(ctx context.Context, doc *document) (objectID string, err error) {
	mainWorld := t.mainWorldOf(doc.frameID)
	doc.mu.Lock()
	objectID, known := doc.mainDocument, doc.mainWorld == mainWorld
	doc.mu.Unlock()
	if known {
		return objectID, nil
	}
	var root evaluation
	if err := doc.channel.Call(ctx, "Runtime.evaluate", map[string]any{"expression": "document", "uniqueContextId": mainWorld}, &root); err != nil {
		return "", err
	}
	doc.mu.Lock()
	defer doc.mu.Unlock()
	doc.mainDocument, doc.mainWorld = root.Result.ObjectID, mainWorld
	return doc.mainDocument, nil
}

func (t *Tab) mainWorldOf(frameID string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.frames[frameID]; known != nil {
		return known.mainWorld
	}
	return ""
}
