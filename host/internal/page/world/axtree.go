package world

import (
	"context"

	"github.com/mafredri/cdp/protocol/accessibility"
	"github.com/mafredri/cdp/protocol/dom"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// sparseRatio is the number of nodes for each control past which asking about
// each control costs less than fetching the whole tree.
const sparseRatio = 12

// axNames is the little that is needed of a tree, which can be many megabytes.
type axNames struct {
	Nodes []struct {
		BackendDOMNodeID dom.BackendNodeID
		Role, Name       struct{ Value string }
	}
}

// startAccessibility is put off until a name needs it, since it slows large pages.
func (doc *Document) startAccessibility() {
	doc.enableAccessibility.Do(func() {
		doc.channel.Send(browser.AccessibilityEnable)
		doc.channel.Send(accessibility.NewGetRootAXNodeArgs().SetFrameID(cdppage.FrameID(doc.FrameID)))
		doc.treeIsLive.Store(true)
	})
}

var elementsToName = DefineOnNodes[None, Nodes]("elementsToName")

// namesFromTree is for browsers that webhelm did not launch, whose scripts
// cannot ask for names: the role and name of each element that the walk left unnamed.
func (doc *Document) namesFromTree(ctx context.Context, nodeCount int) ([][2]string, error) {
	doc.startAccessibility()
	nodes, err := nodesFrom(ctx, elementsToName, doc, None{})
	if err != nil {
		return nil, err
	}
	var calls []*browser.Pending
	if len(nodes)*sparseRatio > nodeCount {
		calls = append(calls, doc.channel.Send(accessibility.NewGetFullAXTreeArgs().SetFrameID(cdppage.FrameID(doc.FrameID))))
	} else {
		for _, node := range nodes {
			calls = append(calls, doc.channel.Send(accessibility.NewGetPartialAXTreeArgs().SetBackendNodeID(node).SetFetchRelatives(false)))
		}
	}
	known := map[dom.BackendNodeID][2]string{}
	for _, call := range calls {
		var tree axNames
		if err := call.Wait(ctx, &tree); err != nil && browser.AsCDPError(err) == nil {
			return nil, doc.explain(ctx, err)
		}
		for _, node := range tree.Nodes {
			if _, seen := known[node.BackendDOMNodeID]; !seen {
				known[node.BackendDOMNodeID] = [2]string{node.Role.Value, node.Name.Value}
			}
		}
	}
	named := make([][2]string, len(nodes))
	for i, node := range nodes {
		named[i] = known[node]
	}
	return named, nil
}
