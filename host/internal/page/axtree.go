package page

import (
	"context"
	"encoding/json"

	"github.com/mafredri/cdp/protocol/accessibility"
	"github.com/mafredri/cdp/protocol/dom"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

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
func (doc *document) startAccessibility() {
	doc.enableAccessibility.Do(func() {
		doc.channel.Send(browser.AccessibilityEnable)
		doc.channel.Send(accessibility.NewGetRootAXNodeArgs().SetFrameID(cdppage.FrameID(doc.frameID)))
		doc.treeIsLive.Store(true)
	})
}

// namesFromTree is for browsers that webhelm did not launch, whose scripts
// cannot ask for names: the role and name of each element that the walk left unnamed.
func (doc *document) namesFromTree(ctx context.Context, nodeCount int) ([][2]string, error) {
	doc.startAccessibility()
	nodes, err := doc.nodesFrom(ctx, "elementsToName")
	if err != nil {
		return nil, err
	}
	var calls []*browser.Pending
	if len(nodes)*sparseRatio > nodeCount {
		calls = append(calls, doc.channel.Send(accessibility.NewGetFullAXTreeArgs().SetFrameID(cdppage.FrameID(doc.frameID))))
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

// nodesFrom gets the backend node ids of the elements that a method returns. Only deep serialization does that in one call.
func (doc *document) nodesFrom(ctx context.Context, method string) ([]dom.BackendNodeID, error) {
	shallow := runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(1), AdditionalParameters: json.RawMessage(`{"maxNodeDepth":0}`)}
	walked, err := doc.channel.Typed().Runtime.CallFunctionOn(ctx, doc.invocation(method).SetSerializationOptions(shallow))
	if err != nil {
		return nil, doc.explain(ctx, err)
	}
	doc.release(orZero(walked.Result.ObjectID))
	if walked.ExceptionDetails != nil {
		return nil, scriptFailure(walked.ExceptionDetails)
	}
	var elements []struct {
		Value struct{ BackendNodeID dom.BackendNodeID }
	}
	err = json.Unmarshal(orZero(walked.Result.DeepSerializedValue).Value, &elements)
	nodes := make([]dom.BackendNodeID, len(elements))
	for i, found := range elements {
		nodes[i] = found.Value.BackendNodeID
	}
	return nodes, err
}
