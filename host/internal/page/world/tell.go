package world

import (
	"context"
	"slices"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/domdebugger"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Only CDP can see which frame an element contains and which elements have listeners, so the isolated world is told.
var (
	addFrames    = DefineOnNodes[[]string, None]("addFrames")
	addListeners = DefineOnNodes[[]dom.BackendNodeID, None]("addListeners")
)

// tell passes the world keys and their nodes, in batches that fit a call stack. It returns the keys whose nodes still exist.
func tell[K any](ctx context.Context, op NodeOperation[[]K, None], doc *Document, keys []K, nodes []dom.BackendNodeID) (told []K, err error) {
	if len(nodes) == 0 {
		return nil, nil
	}
	objects, release, err := doc.Resolve(ctx, nodes)
	if err != nil {
		return nil, err
	}
	defer release()
	const batch = 5000
	for start := 0; start < len(objects); start += batch {
		var found []runtime.RemoteObjectID
		for i := start; i < min(start+batch, len(objects)); i++ {
			if objects[i] != "" {
				told, found = append(told, keys[i]), append(found, objects[i])
			}
		}
		if len(found) > 0 {
			op.send(doc, told[len(told)-len(found):], found)
		}
	}
	return told, nil
}

// stillKnown is the set of those among present that were known or have just been told. What has left the page drops out.
func stillKnown[K comparable](present []K, known map[K]bool, told []K) map[K]bool {
	set := map[K]bool{}
	for _, key := range present {
		if known[key] {
			set[key] = true
		}
	}
	for _, key := range told {
		set[key] = true
	}
	return set
}

// TellFrames matches the document's frame elements with their frames, and returns the frames' ids.
func (doc *Document) TellFrames(ctx context.Context) ([]string, error) {
	children := doc.childFrames()
	doc.mu.Lock()
	known := doc.toldFrames
	doc.mu.Unlock()
	owners := map[string]*browser.Pending{}
	for _, id := range children {
		if !known[id] {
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
	told, err := tell(ctx, addFrames, doc, ids, nodes)
	doc.mu.Lock()
	defer doc.mu.Unlock()
	doc.toldFrames = stillKnown(children, known, told)
	return children, err
}

// delegatingRoot is how many listeners mark the root at which a framework hears all its events.
const delegatingRoot = 40

// tellListeners returns the nodes that listen for presses and those that listen for drops.
func (doc *Document) tellListeners(ctx context.Context) (presses, drops []dom.BackendNodeID, err error) {
	listeners, err := doc.listListeners(ctx)
	if err != nil {
		return nil, nil, err
	}
	perNode := map[dom.BackendNodeID]int{}
	for _, listener := range listeners {
		perNode[browser.OrZero(listener.BackendNodeID)]++
	}
	presses, drops = []dom.BackendNodeID{}, []dom.BackendNodeID{}
	doc.mu.Lock()
	known := doc.toldListeners
	doc.mu.Unlock()
	var untold []dom.BackendNodeID
	queued := map[dom.BackendNodeID]bool{}
	for _, listener := range listeners {
		node := browser.OrZero(listener.BackendNodeID)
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
		if !queued[node] && !known[node] {
			queued[node], untold = true, append(untold, node)
		}
	}
	told, err := tell(ctx, addListeners, doc, untold, untold)
	doc.mu.Lock()
	defer doc.mu.Unlock()
	doc.toldListeners = stillKnown(slices.Concat(presses, drops), known, told)
	return presses, drops, err
}

func (doc *Document) listListeners(ctx context.Context) ([]domdebugger.EventListener, error) {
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
func (doc *Document) pageDocument(ctx context.Context) (runtime.RemoteObjectID, error) {
	mainWorld := doc.frame().MainWorld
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
	doc.mainDocument, doc.mainWorld = browser.OrZero(root.Result.ObjectID), mainWorld
	return doc.mainDocument, nil
}
