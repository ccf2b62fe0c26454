package world

import (
	"context"
	"fmt"

	"github.com/mafredri/cdp/protocol/accessibility"
	"github.com/mafredri/cdp/protocol/dom"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// internals is a custom element's role and state, which only the accessibility tree tells.
type internals struct {
	Role   string            `json:"role"`
	States map[string]string `json:"states"`
}

type internalsArgs struct {
	Found []internals `json:"found"`
}

type listenersArgs struct {
	Presses []dom.BackendNodeID `json:"presses"`
}

var (
	askAboutListeners = Define[listenersArgs, int]("askAboutListeners")
	askedElements     = DefineOnNodes[None, Nodes]("askedElements")
	addInternals      = Define[internalsArgs, None]("addInternals")
)

type axStates struct {
	Nodes []struct {
		Role       struct{ Value string }
		Value      struct{ Value any }
		Properties []struct {
			Name  string
			Value struct{ Value any }
		}
	}
}

func (tree axStates) internals() internals {
	found := internals{States: map[string]string{}}
	if len(tree.Nodes) == 0 {
		return found
	}
	node := tree.Nodes[0]
	found.Role = node.Role.Value
	if node.Value.Value != nil {
		found.States["value"] = fmt.Sprint(node.Value.Value)
	}
	for _, property := range node.Properties {
		found.States[property.Name] = fmt.Sprint(property.Value.Value)
	}
	return found
}

// TellInternals looks up the custom elements that the world last asked about.
func (doc *Document) TellInternals(ctx context.Context) error {
	doc.startAccessibility()
	nodes, err := nodesFrom(ctx, askedElements, doc, None{})
	if err != nil {
		return err
	}
	calls := make([]*browser.Pending, len(nodes))
	for i, node := range nodes {
		calls[i] = doc.channel.Send(accessibility.NewGetPartialAXTreeArgs().SetBackendNodeID(node).SetFetchRelatives(false))
	}
	found := make([]internals, len(nodes))
	for i, call := range calls {
		var tree axStates
		if err := call.Wait(ctx, &tree); err != nil && browser.AsCDPError(err) == nil {
			return doc.explain(ctx, err)
		}
		found[i] = tree.internals()
	}
	_, err = addInternals.Call(ctx, doc, internalsArgs{found})
	return err
}
