package nodes

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// helperNodes offers each helper as webhelm::NAME, but for those that change
// the current tab: a pipeline names its tabs by their handles.
func helperNodes() []*Node {
	all := []*Node{define("webhelm::unreplayable", "Stands for a step that `session export` could not record. It warns, or with `stop` fails.", unreplayable)}
	for _, h := range helper.Table() {
		if h.TabEffect == helper.KeepsTabs {
			all = append(all, helperNode(h))
		}
	}
	return all
}

func helperNode(h *helper.Helper) *Node {
	node := &Node{Name: "webhelm::" + h.Name, Doc: h.Doc, Inputs: []Port{{Name: "page", Type: Page}}, Outputs: []Port{{Name: "value", Type: Any}}}
	types := map[string]Type{"string": String, "number": Number, "integer": Number, "boolean": Boolean, "object": Object, "keywords": Object}
	for _, param := range h.Params {
		port := Port{Name: param.Name, Type: Any, Optional: !param.Required}
		if known, ok := types[param.Type]; ok {
			port.Type = known
		}
		node.Inputs = append(node.Inputs, port)
	}
	if !h.Composite {
		node.Inputs = append(node.Inputs, Port{Name: "expect", Type: Object, Optional: true})
	}
	node.Run = func(ctx context.Context, env *Env, inputs json.RawMessage) (json.RawMessage, error) {
		var on pagePort
		var args map[string]json.RawMessage
		for _, into := range []any{&on, &args} {
			if err := json.Unmarshal(inputs, into); err != nil {
				return nil, rpc.DecodeError(err)
			}
		}
		page, err := env.Browsers.Page(on.Page)
		if err != nil {
			return nil, err
		}
		delete(args, "page")
		if args["expect"] != nil {
			value, err := checked(ctx, page, h, args)
			return plainjson.Must(anyValue{value}), err
		}
		value, err := page.Call(ctx, h.Name, args)
		return plainjson.Must(anyValue{value}), err
	}
	return node
}

// checked runs a helper as a routine's step: on exactly its element, and held to what followed when it was recorded.
func checked(ctx context.Context, page *tabs.Page, h *helper.Helper, args helper.Args) (_ json.RawMessage, err error) {
	call := routine.Call{Helper: h, Exact: h.Acts()}
	if call.Expect, err = routine.ExpectOf(args["expect"]); err != nil {
		return nil, err
	}
	delete(args, "expect")
	if call.Args, err = h.Bind(plainjson.Must(args)); err != nil {
		return nil, err
	}
	owner, tabID := page.Place()
	s, isSession := owner.(*session.Session)
	if !isSession {
		return nil, fault.New(fault.Unsupported, "this page cannot check what follows a step").Then("leave out expect")
	}
	checker := routine.Checker{Session: s, Tab: tabID}
	value, err := checker.Do(ctx, call)
	return value, checker.Explain(ctx, err)
}

func unreplayable(_ context.Context, env *Env, in struct {
	Step string `json:"step"`
	Stop bool   `json:"stop"`
}) (none, error) {
	if in.Stop {
		return none{}, fault.New(fault.NotReplayable, "%s", in.Step).Then("replace this node with one that does the step")
	}
	_, err := fmt.Fprintln(env.Log, "warn: not replayed:", in.Step)
	return none{}, err
}
