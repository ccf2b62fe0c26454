package world

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"sync/atomic"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Nodes cannot travel as JSON. CDP names them by backend id, or as objects of one world.

// NodeOperation is an in-page function that takes nodes after its argument, or that returns Nodes.
type NodeOperation[A, R any] struct{ signature Signature }

// Nodes is the result of an operation that returns a list of elements.
type Nodes []dom.BackendNodeID

// DefineOnNodes is Define for an operation that takes or returns nodes.
func DefineOnNodes[A, R any](name string) NodeOperation[A, R] {
	return NodeOperation[A, R]{register[A, R](name, TakesNodes, nil)}
}

func (op NodeOperation[A, R]) invocation(doc *Document, args A, nodes []runtime.RemoteObjectID) *runtime.CallFunctionOnArgs {
	arguments := []runtime.CallArgument{byValue(args)}
	for _, node := range nodes {
		arguments = append(arguments, runtime.CallArgument{ObjectID: &node})
	}
	return doc.invocation("onNodes."+op.signature.Name, arguments...)
}

func (op NodeOperation[A, R]) send(doc *Document, args A, nodes []runtime.RemoteObjectID) *browser.Pending {
	return doc.channel.Send(op.invocation(doc, args, nodes).SetReturnByValue(true))
}

// Call runs an operation whose result is plain data, on objects from Resolve.
func (op NodeOperation[A, R]) Call(ctx context.Context, doc *Document, args A, nodes ...runtime.RemoteObjectID) (result R, err error) {
	var raw runtime.CallFunctionOnReply
	if err := op.send(doc, args, nodes).Wait(ctx, &raw); err != nil {
		return result, doc.explain(ctx, err)
	}
	err = cmp.Or(ScriptFailure(raw.ExceptionDetails), json.Unmarshal(raw.Result.Value, &result))
	return result, err
}

// nodesFrom gets the backend node ids of the elements that an operation returns. Only deep serialization does that in one call.
func nodesFrom[A any](ctx context.Context, op NodeOperation[A, Nodes], doc *Document, args A) (Nodes, error) {
	shallow := runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(1), AdditionalParameters: json.RawMessage(`{"maxNodeDepth":0}`)}
	walked, err := doc.channel.Typed().Runtime.CallFunctionOn(ctx, op.invocation(doc, args, nil).SetSerializationOptions(shallow))
	if err != nil {
		return nil, doc.explain(ctx, err)
	}
	doc.release(browser.OrZero(walked.Result.ObjectID))
	if walked.ExceptionDetails != nil {
		return nil, ScriptFailure(walked.ExceptionDetails)
	}
	var elements []struct {
		Value struct{ BackendNodeID dom.BackendNodeID }
	}
	err = json.Unmarshal(browser.OrZero(walked.Result.DeepSerializedValue).Value, &elements)
	nodes := make([]dom.BackendNodeID, len(elements))
	for i, found := range elements {
		nodes[i] = found.Value.BackendNodeID
	}
	return nodes, err
}

var elementOf = DefineOnNodes[HandleID, Nodes]("elementOf")

// Node returns the element's backend id, which is 0 if it is gone.
func (h Handle) Node(ctx context.Context) (dom.BackendNodeID, error) {
	nodes, err := nodesFrom(ctx, elementOf, h.Doc, h.ID)
	if len(nodes) == 0 {
		return 0, err
	}
	return nodes[0], err
}

var objectGroups atomic.Int64

// NewObjectGroup names the objects that one call makes, so that releasing them leaves other calls' alone.
func NewObjectGroup() string { return "webhelm-" + strconv.FormatInt(objectGroups.Add(1), 10) }

// Resolve turns backend node ids into objects of the world. A node that is gone gives "".
func (doc *Document) Resolve(ctx context.Context, nodes []dom.BackendNodeID) (objects []runtime.RemoteObjectID, release func(), err error) {
	if err := doc.Install(ctx); err != nil {
		return nil, nil, err
	}
	group := NewObjectGroup()
	release = func() { doc.channel.Send(runtime.NewReleaseObjectGroupArgs(group)) }
	calls := make([]*browser.Pending, len(nodes))
	for i, node := range nodes {
		calls[i] = doc.channel.Send(dom.NewResolveNodeArgs().SetBackendNodeID(node).SetExecutionContextID(doc.context).SetObjectGroup(group))
	}
	for _, call := range calls {
		var resolved dom.ResolveNodeReply
		if err := call.Wait(ctx, &resolved); err != nil && browser.AsCDPError(err) == nil {
			release()
			return nil, nil, doc.explain(ctx, err)
		}
		objects = append(objects, browser.OrZero(resolved.Object.ObjectID))
	}
	return objects, release, nil
}

func (doc *Document) release(object runtime.RemoteObjectID) {
	doc.channel.Send(runtime.NewReleaseObjectArgs(object))
}
