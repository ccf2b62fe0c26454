package page

import (
	"context"
	"encoding/json"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// sparseRatio is the number of nodes for each control past which asking about
// each control costs less than fetching the whole tree.
const sparseRatio = 12

type axNode struct {
	BackendDOMNodeID int
	Role, Name       struct{ Value string }
}

// namesFromTree is the path for browsers that webhelm did not launch, whose
// scripts cannot ask for names: the role and name of each element that the walk finds.
func (t *Tab) namesFromTree(ctx context.Context, doc *document, request args, nodeCount int) ([][2]string, error) {
	nodes, err := t.walkedNodes(ctx, doc, request)
	if err != nil {
		return nil, err
	}
	var calls []*browser.Pending
	if len(nodes)*sparseRatio > nodeCount {
		calls = append(calls, doc.channel.SendNamed("Accessibility.getFullAXTree", map[string]string{"frameId": doc.frameID}))
	} else {
		for _, node := range nodes {
			calls = append(calls, doc.channel.SendNamed("Accessibility.getPartialAXTree", map[string]any{"backendNodeId": node, "fetchRelatives": false}))
		}
	}
	known := map[int][2]string{}
	for _, call := range calls {
		var raw json.RawMessage
		if err := call.Wait(ctx, &raw); err != nil && browser.AsCDPError(err) == nil {
			return nil, t.noticeGone(doc, err)
		}
		for _, node := range decode[struct{ Nodes []axNode }](raw).Nodes {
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

// walkedNodes gets every backend node id in one call, which only deep serialization can.
func (t *Tab) walkedNodes(ctx context.Context, doc *document, request args) ([]int, error) {
	call := doc.invocation("elementsToName", argument{Value: request})
	call.SerializationOptions = map[string]any{"serialization": "deep", "maxDepth": 1, "additionalParameters": map[string]int{"maxNodeDepth": 0}}
	var walked evaluation
	if err := doc.channel.Call(ctx, "Runtime.callFunctionOn", call, &walked); err != nil {
		return nil, t.noticeGone(doc, err)
	}
	doc.channel.SendNamed("Runtime.releaseObject", map[string]string{"objectId": walked.Result.ObjectID})
	var nodes []int
	for _, node := range decode[struct {
		Value []struct{ Value struct{ BackendNodeID int } }
	}](walked.Result.DeepSerializedValue).Value {
		nodes = append(nodes, node.Value.BackendNodeID)
	}
	return nodes, walked.failure()
}
