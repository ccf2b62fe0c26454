package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/host/internal/pipeline/graph"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/internal/printing"
)

type lookArgs struct {
	Find   string `json:"find,omitempty" jsonschema:"search the whole page, and give the rows that hold this text"`
	Within string `json:"within,omitempty" jsonschema:"the selector of one part of the page"`
	All    bool   `json:"all,omitempty" jsonschema:"the whole page again, not only what changed"`
}

func (r *run) look(ctx context.Context, tab *tabs.Page, args lookArgs) (string, error) {
	seen, err := r.callLook(ctx, tab, args)
	return printing.Look(seen, nil, nil), err
}

// callLook gives the whole page to a model whose history no longer has the look that this one would differ from.
func (r *run) callLook(ctx context.Context, tab *tabs.Page, args lookArgs) (json.RawMessage, error) {
	narrowed := args.Find != "" || args.Within != ""
	args.All = args.All || r.forgotPage && !narrowed
	seen, err := tab.Call(ctx, "look", args)
	if err == nil && !narrowed {
		r.forgotPage = false
	}
	return seen, err
}

// callAndLook runs a tool that changes the page. It also returns what to tell the model
// next: what a pipeline must use in place of each ref, and a look.
func (r *run) callAndLook(ctx context.Context, t tool, arguments string) (result, afterwards string, err error) {
	traced := trace.New(ctx)
	result, err = t.call(r, trace.With(ctx, traced), arguments)
	for _, ref := range slices.Sorted(maps.Keys(traced.Found)) {
		if found := traced.Found[ref]; world.IsRef(ref) && !found.Tied {
			afterwards += fmt.Sprintf("\nIn a pipeline, %s is %s", ref, found.Target.AsSelector())
		}
	}
	if r.page == nil {
		return result, afterwards, err
	}
	seen, lookErr := r.callLook(ctx, r.page, lookArgs{})
	r.track(ctx, lookErr) // the look may have waited for a navigation
	return result, afterwards + "\n" + printing.Look(seen, lookErr, fault.From(err)), err
}

// refErrors refuses refs as a pipeline's selectors: it would compile, and fail when it is run again.
func refErrors(source json.RawMessage) (errs []graph.Error) {
	var function struct{ Pipeline json.RawMessage }
	if graph.Identifier(source) != "" && json.Unmarshal(source, &function) == nil {
		source = function.Pipeline
	}
	var nodes map[string]struct {
		Inputs map[string]struct{ Value any }
	}
	_ = json.Unmarshal(source, &nodes) // the compiler reports a wrong shape
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		if _, onPage := nodes[name].Inputs["page"]; !onPage {
			continue
		}
		for _, input := range []string{"selector", "within", "source", "target"} {
			if selector, _ := nodes[name].Inputs[input].Value.(string); world.IsRef(selector) {
				errs = append(errs, graph.Error{
					Type: "ref-as-selector", NodeName: name,
					Message: fmt.Sprintf("%.80s is a ref, which ends with its page; use an id, a role and name, text= or label=", selector),
				})
			}
		}
	}
	return errs
}
