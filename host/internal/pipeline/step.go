package pipeline

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/graph"
	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// prepared is a program with what running it again can reuse.
type prepared struct {
	*graph.Program
	plan *graph.Plan
	// wiring has each step as machine.js reads it.
	wiring []json.RawMessage
}

func (r *prepared) prepare(ctx context.Context) (err error) {
	if r.plan != nil {
		return nil
	}
	type input struct {
		nodes.Port
		Slot  *int            `json:"slot,omitempty"`
		From  string          `json:"from,omitempty"`
		Value json.RawMessage `json:"value,omitempty"`
	}
	for _, step := range r.Steps {
		inputs := make([]input, len(step.Node.Inputs))
		for i, port := range step.Node.Inputs {
			binding, bound := step.Inputs[port.Name]
			inputs[i] = input{Port: port, Value: binding.Constant}
			if bound && binding.Constant == nil {
				inputs[i].Slot, inputs[i].From = &binding.Slot, r.Slots[binding.Slot].String()
			}
		}
		r.wiring = append(r.wiring, plainjson.Must(map[string]any{
			"node": step.Node.Name, "unchecked": step.Node.Unchecked, "inputs": inputs, "outputs": append([]graph.Output{}, step.Outputs...),
		}))
	}
	r.plan, err = r.Plan(ctx)
	return err
}

func (r *run) walk(ctx context.Context, program *prepared) error {
	if err := program.prepare(ctx); err != nil {
		return err
	}
	return program.plan.Walk(ctx, frame{r, program})
}

// frame is one call of a program, as the walk sees it.
type frame struct {
	*run
	program *prepared
}

func (f frame) IsTrue(ctx context.Context, slot int) (holds bool, err error) {
	err = f.VM.Call(ctx, "isTrue", &holds, plainjson.Must(slot))
	return holds, err
}

// Execute runs one node, and names it in any error.
func (f frame) Execute(ctx context.Context, index int) error {
	step := &f.program.Steps[index]
	err := f.execute(ctx, step, f.program.wiring[index])
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = causeOf(ctx, ctx.Err())
	}
	failure := fault.From(err)
	// Of a deep recursion only the two ends are worth naming.
	if f.failedAt != "" && f.depth > 0 {
		return failure
	}
	f.failedAt = step.Name
	where := ""
	if f.depth > 0 {
		where = " in " + f.program.Signature.Name
	}
	return fault.New(failure.Code, "node %q (%s)%s: %s", step.Name, step.Node.Name, where, failure.Cause).Then("%s", failure.Next)
}

func (f frame) execute(ctx context.Context, step *graph.Step, wiring json.RawMessage) error {
	f.stepsLeft--
	if f.stepsLeft < 0 {
		return fault.New(fault.StepLimit, "the run reached its step limit of %d", f.maxSteps).Then("look for an endless loop, or raise --max-steps")
	}
	if step.Node.Name == nodes.Call {
		return f.call(ctx, step, wiring)
	}
	if step.Node.Run == nil {
		return f.VM.Call(ctx, "run", nil, wiring)
	}
	var inputs json.RawMessage
	if err := f.VM.Call(ctx, "inputs", &inputs, wiring); err != nil {
		return err
	}
	outputs, err := step.Node.Run(ctx, &f.Env, inputs)
	if err != nil {
		return err
	}
	return f.VM.Call(ctx, "store", nil, wiring, outputs)
}

func (f frame) call(ctx context.Context, step *graph.Step, wiring json.RawMessage) error {
	var identifier string
	if err := f.VM.Call(ctx, "callee", &identifier, wiring); err != nil {
		return err
	}
	callee, err := f.functions.find(ctx, identifier)
	if err != nil {
		return err
	}
	for _, bound := range step.Outputs {
		if bound.Name != "result" && !slices.ContainsFunc(callee.Signature.Outputs, func(o graph.Output) bool { return o.Name == bound.Name }) {
			return fault.New(fault.NodeFailed, "%s declares no output %q", identifier, bound.Name)
		}
	}
	if f.depth >= maxCallDepth {
		return fault.New(fault.StepLimit, "calls reached their depth limit of %d", maxCallDepth).Then("look for an endless recursion")
	}
	if err := f.VM.Call(ctx, "enter", nil, wiring, plainjson.Must(callee.Signature)); err != nil {
		return err
	}
	f.depth++
	err = f.walk(ctx, callee)
	f.depth--
	if err != nil {
		return err
	}
	return f.VM.Call(ctx, "leave", nil, wiring)
}
