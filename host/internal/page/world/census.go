package world

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// tidyDelay keeps a clean-up out of the way of the calls that someone waits for.
const tidyDelay = 500 * time.Millisecond

// describeDepth keeps a reply inside the nesting that Chrome can encode.
const describeDepth = 48

type census struct {
	Nodes       int
	ShadowRoots int
	// flat is true if Chrome counts no more nodes than lie outside shadow roots.
	flat        bool
	PageNumbers []int
	// CustomControls is how many custom elements may keep a role or a state in ElementInternals.
	CustomControls int
}

type censusArgs struct {
	// Flat leaves out the search for open shadow roots.
	Flat bool `json:"flat"`
}

var (
	countNodes     = Define[censusArgs, census]("census")
	addClosedRoots = DefineOnNodes[[]bool, None]("addClosedRoots")
)

// FindClosedRoots takes a census in each renderer, and reports whether one had to look for closed roots.
func (d *Documents) FindClosedRoots(ctx context.Context) (bool, error) {
	_, found, err := d.Top().takeCensus(ctx)
	if err != nil {
		return false, err
	}
	inOthers, err := InFrames(ctx, d, d.tab.Frames.OutOfProcess(), func(ctx context.Context, doc *Document) (bool, error) {
		_, found, err := doc.takeCensus(ctx)
		return found, err
	})
	return found || slices.Contains(inOthers, true), err
}

// takeCensus also tells the world of closed shadow roots. Finding them is
// costly, so it is done only when Chrome counts nodes that the world cannot.
func (doc *Document) takeCensus(ctx context.Context) (counted census, foundRoots bool, err error) {
	if err := doc.Install(ctx); err != nil {
		return counted, false, err
	}
	// Chrome counts all of a renderer's frames at once, so the outermost speaks for the others.
	if parent := doc.Parent(); parent != nil && parent.channel == doc.channel {
		counted, err = countNodes.Call(ctx, doc, censusArgs{})
		return counted, false, err
	}
	// Looking for open roots is costly too, so a document is taken to have none until the counts differ.
	if !doc.mayHaveRoots.Load() {
		counted, uncounted, err := doc.compareCounts(ctx, true)
		if counted.flat = uncounted == 0; err != nil || counted.flat {
			return counted, false, err
		}
	}
	counted, uncounted, err := doc.compareCounts(ctx, false)
	doc.mayHaveRoots.Store(counted.ShadowRoots > 0 || uncounted != 0)
	doc.mu.Lock()
	expected := doc.uncounted
	doc.mu.Unlock()
	if err != nil || uncounted == expected || uncounted == 0 {
		return counted, false, err
	}
	if err := doc.tellClosedRoots(ctx); err != nil {
		return counted, false, err
	}
	counted, uncounted, err = doc.compareCounts(ctx, false)
	doc.mu.Lock()
	defer doc.mu.Unlock()
	doc.uncounted = uncounted
	return counted, true, err
}

func (doc *Document) compareCounts(ctx context.Context, flat bool) (counted census, uncounted int, err error) {
	doc.enableDOM.Do(func() { doc.channel.Send(dom.NewEnableArgs()) })
	search := doc.channel.Send(dom.NewPerformSearchArgs(""))
	own := countNodes.Send(doc, censusArgs{flat})
	var found dom.PerformSearchReply
	if err := search.Wait(ctx, &found); err != nil {
		return counted, 0, doc.explain(ctx, err)
	}
	time.AfterFunc(tidyDelay, func() {
		if doc.IsCurrent() {
			doc.channel.Send(dom.NewDiscardSearchResultsArgs(found.SearchID))
		}
	})
	counted, err = own.Wait(ctx)
	return counted, found.ResultCount - counted.Nodes, err
}

func (doc *Document) tellClosedRoots(ctx context.Context) error {
	root, err := doc.channel.Typed().Runtime.Evaluate(ctx, runtime.NewEvaluateArgs("document").SetContextID(doc.context))
	if err != nil {
		return doc.explain(ctx, err)
	}
	object := browser.OrZero(root.Result.ObjectID)
	defer doc.release(object)
	closed := map[string][]dom.BackendNodeID{}
	if err := listClosedRoots(ctx, doc.channel, dom.NewDescribeNodeArgs().SetObjectID(object), doc.FrameID, closed); err != nil {
		return doc.explain(ctx, err)
	}
	for frameID, nodes := range closed {
		owner := doc.all.Of(frameID)
		if owner == nil {
			continue
		}
		if _, err := tell(ctx, addClosedRoots, owner, make([]bool, len(nodes)), nodes); err != nil && !errors.Is(err, tab.ErrDocumentGone) {
			return err
		}
	}
	return nil
}

// listClosedRoots adds the closed shadow roots under a node to closed, by frame.
func listClosedRoots(ctx context.Context, channel *browser.Channel, from *dom.DescribeNodeArgs, frameID string, closed map[string][]dom.BackendNodeID) error {
	described, err := channel.Typed().DOM.DescribeNode(ctx, from.SetDepth(describeDepth).SetPierce(true))
	if err != nil {
		return err
	}
	var visit func(node dom.Node, frameID string) error
	visit = func(node dom.Node, frameID string) error {
		switch node.ShadowRootType {
		case dom.ShadowRootTypeUserAgent:
			return nil
		case dom.ShadowRootTypeClosed:
			closed[frameID] = append(closed[frameID], node.BackendNodeID)
		}
		if node.BackendNodeID != described.Node.BackendNodeID && browser.OrZero(node.ChildNodeCount) > 0 && node.Children == nil {
			err := listClosedRoots(ctx, channel, dom.NewDescribeNodeArgs().SetBackendNodeID(node.BackendNodeID), frameID, closed)
			if browser.AsCDPError(err) != nil {
				return nil // the node has left the page since
			}
			return err
		}
		for _, inner := range slices.Concat(node.ShadowRoots, node.Children) {
			if err := visit(inner, frameID); err != nil {
				return err
			}
		}
		if node.ContentDocument == nil {
			return nil
		}
		return visit(*node.ContentDocument, string(browser.OrZero(node.FrameID)))
	}
	return visit(described.Node, frameID)
}
