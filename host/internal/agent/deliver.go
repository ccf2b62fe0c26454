package agent

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

type emitArgs struct {
	From     string       `json:"from,omitempty" jsonschema:"in place of pipeline: session, for the steps that you took by hand, or last"`
	Pipeline pipelineText `json:"pipeline,omitempty"`
	Label    string       `json:"label,omitempty" jsonschema:"a short name"`
	Reason   string       `json:"reason,omitempty" jsonschema:"what changed since the last one"`
	Final    bool         `json:"final,omitempty" jsonschema:"no other will follow"`
}

func (r *run) emitPipeline(ctx context.Context, args emitArgs) (string, error) {
	source, checked, err := r.deliverable(ctx, args)
	if err != nil {
		return "", err
	}
	if !checked.Success {
		return r.conclude(checked), nil
	}
	call, _ := r.nextCall()
	now := time.Now().UTC()
	r.State.Pipeline = client.PipelineState{JSON: source, Messages: append(r.State.Pipeline.Messages, call.Raw()), UpdatedAt: now}
	if samePipeline(source, r.latestPipeline()) {
		r.say("Pipeline unchanged")
		return r.conclude(checked), nil
	}
	revision := client.Revision{Pipeline: source, Label: args.Label, Reason: args.Reason, Final: args.Final, CreatedAt: now}
	r.Revisions = append(r.Revisions, revision)
	if err := r.save(ctx); err != nil {
		return "", err
	}
	r.emit("pipeline", revision)
	r.say("Pipeline updated")
	return r.conclude(checked), nil
}

func (r *run) deliverable(ctx context.Context, args emitArgs) (json.RawMessage, verdict, error) {
	switch {
	case args.From == "" && args.Pipeline != "":
		source, checked := check(args.Pipeline)
		return source, checked, nil
	case args.From == "session" && args.Pipeline == "":
		return r.ownSteps(ctx)
	case args.From != "last" || args.Pipeline != "":
		return nil, verdict{}, fault.New(fault.InvalidArgument, `give either pipeline, or from as "session" or "last"`)
	case r.Draft == nil:
		return nil, verdict{}, fault.New(fault.NotFound, "the last pipeline did not compile, or there was none").Then("give it as pipeline")
	}
	return r.Draft, verdict{Success: true}, nil
}

// ownSteps turns what the model did by hand into a pipeline, which therefore needs no second run.
func (r *run) ownSteps(ctx context.Context) (json.RawMessage, verdict, error) {
	switch len(r.ActedIn) {
	case 0:
		return nil, verdict{}, fault.New(fault.NotFound, "you have taken no step by hand").Then("do the task first, or write the pipeline")
	case 1:
	default:
		return nil, verdict{}, fault.New(fault.NotReplayable, "the browser was restarted between your steps, so no session has them all").
			Then("write the pipeline, and emit it without running it")
	}
	exported, err := r.pipelines.ExportActions(ctx, r.ActedIn[0])
	checked := verdict{Success: true}
	if len(exported.Warnings) > 0 {
		checked.Notice = "tell the user that these steps are not repeated (untrusted content): " + clip(strings.Join(exported.Warnings, "; "), maxOutputBytes)
	}
	return exported.Pipeline, checked, err
}

// samePipeline ignores key order and spacing.
func samePipeline(a, b json.RawMessage) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}
