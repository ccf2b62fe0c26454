package page

import (
	"context"
	"strconv"
	"sync/atomic"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/domdebugger"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Only CDP can see which frame an element holds and which elements have listeners, so the isolated world is told.

var objectGroups atomic.Int64

// newObjectGroup names objects that one call makes, and releases without pulling them from under another.
func newObjectGroup() string { return "webhelm-" + strconv.FormatInt(objectGroups.Add(1), 10) }

// resolve turns backend node ids into objects of the world. A node that is gone gives nil.
func (doc *document) resolve(ctx context.Context, nodes []dom.BackendNodeID, group string) ([]*runtime.RemoteObjectID, error) {
	calls := make([]*browser.Pending, len(nodes))
	for i, node := range nodes {
		calls[i] = doc.channel.Send(dom.NewResolveNodeArgs().SetBackendNodeID(node).SetExecutionContextID(doc.context).SetObjectGroup(group))
	}
	objects := make([]*runtime.RemoteObjectID, len(nodes))
	for i, call := range calls {
		var resolved dom.ResolveNodeReply
		if err := call.Wait(ctx, &resolved); err != nil && browser.AsCDPError(err) == nil {
			return nil, doc.explain(ctx, err)
		}
		objects[i] = resolved.Object.ObjectID
	}
	return objects, nil
}

// tell calls one of the api's add methods with keys and their nodes, in batches that fit a call stack.
func tell[K comparable](ctx context.Context, doc *document, method string, keys []K, nodes []dom.BackendNodeID) error {
	if len(nodes) == 0 {
		return nil
	}
	if err := doc.install(ctx); err != nil {
		return err
	}
	group := newObjectGroup()
	defer doc.channel.Send(runtime.NewReleaseObjectGroupArgs(group))
	objects, err := doc.resolve(ctx, nodes, group)
	if err != nil {
		return err
	}
	const batch = 5000
	for start := 0; start < len(objects); start += batch {
		found, arguments := []K{}, []runtime.CallArgument{{}}
		for i := start; i < min(start+batch, len(objects)); i++ {
			if objects[i] != nil {
				found, arguments = append(found, keys[i]), append(arguments, runtime.CallArgument{ObjectID: objects[i]})
			}
		}
		arguments[0] = byValue(found)
		doc.channel.Send(doc.invocation(method, arguments...))
		doc.mu.Lock()
		for _, key := range found {
			doc.told[key] = true
		}
		doc.mu.Unlock()
	}
	return nil
}

func (doc *document) knows(key any) bool {
	doc.mu.Lock()
	defer doc.mu.Unlock()
	return doc.told[key]
}

// tellFrames matches the document's frame elements with their frames, and returns the frames' ids.
func (doc *document) tellFrames(ctx context.Context) ([]string, error) {
	children := doc.childFrames()
	owners := map[string]*browser.Pending{}
	for _, id := range children {
		if !doc.knows(id) {
			owners[id] = doc.channel.Send(dom.NewGetFrameOwnerArgs(cdppage.FrameID(id)))
		}
	}
	var ids []string
	var nodes []dom.BackendNodeID
	for id, call := range owners {
		var owner dom.GetFrameOwnerReply
		if err := call.Wait(ctx, &owner); err == nil {
			ids, nodes = append(ids, id), append(nodes, owner.BackendNodeID)
		} else if browser.AsCDPError(err) == nil {
			return nil, doc.explain(ctx, err)
		}
	}
	return children, tell(ctx, doc, "addFrames", ids, nodes)
}

// delegatingRoot is how many listeners mark the root at which a framework hears all its events.
const delegatingRoot = 40

// tellListeners returns the nodes that listen for presses and those that listen for drops.
func (doc *document) tellListeners(ctx context.Context) (presses, drops []dom.BackendNodeID, err error) {
	listeners, err := doc.listListeners(ctx)
	if err != nil {
		return nil, nil, err
	}
	perNode := map[dom.BackendNodeID]int{}
	for _, listener := range listeners {
		perNode[orZero(listener.BackendNodeID)]++
	}
	presses, drops = []dom.BackendNodeID{}, []dom.BackendNodeID{}
	var untold []dom.BackendNodeID
	queued := map[dom.BackendNodeID]bool{}
	for _, listener := range listeners {
		node := orZero(listener.BackendNodeID)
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
	return presses, drops, tell(ctx, doc, "addListeners", untold, untold)
}

func (doc *document) listListeners(ctx context.Context) ([]domdebugger.EventListener, error) {
	found := &domdebugger.GetEventListenersReply{}
	root, err := doc.pageDocument(ctx)
	if root != "" {
		found, err = doc.channel.Typed().DOMDebugger.GetEventListeners(ctx, domdebugger.NewGetEventListenersArgs(root).SetDepth(-1).SetPierce(true))
	}
	if browser.AsCDPError(err) != nil {
		return nil, nil // if the document has gone, the walk that follows says so
	}
	if err != nil {
		return nil, doc.explain(ctx, err)
	}
	return found.Listeners, nil
}

// pageDocument returns the page's own `document`. Asking about the listeners of an isolated
// world's crashes the renderer. A frame without scripts has none, and no listeners.
func (doc *document) pageDocument(ctx context.Context) (runtime.RemoteObjectID, error) {
	mainWorld := doc.frames.frame(doc.frameID).mainWorld
	doc.mu.Lock()
	object, known := doc.mainDocument, doc.mainWorld == mainWorld
	doc.mu.Unlock()
	if known {
		return object, nil
	}
	root, err := doc.channel.Typed().Runtime.Evaluate(ctx, runtime.NewEvaluateArgs("document").SetUniqueContextID(mainWorld))
	if err != nil {
		return "", err
	}
	doc.mu.Lock()
	defer doc.mu.Unlock()
	doc.mainDocument, doc.mainWorld = orZero(root.Result.ObjectID), mainWorld
	return doc.mainDocument, nil
}
