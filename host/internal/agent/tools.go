package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/llm"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// tool is something that the model can call.
type tool struct {
	llm.Tool
	// browses is set for a tool that is narrated and whose result comes from a page.
	browses bool
	// acts is set for one of those that changes the page, and so ends with a look.
	acts bool
	call func(r *run, ctx context.Context, arguments string) (string, error)
}

// newTool derives the schema from Args: omitempty marks what is optional.
func newTool[Args any](name, description string, call func(*run, context.Context, Args) (string, error)) tool {
	schema, err := jsonschema.For[Args](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[anyValue]():     {Type: "string"},
		reflect.TypeFor[pipelineText](): {Type: "string"},
	}})
	parameters := map[string]any{"properties": map[string]any{}}
	if err == nil {
		simplify(schema)
		err = json.Unmarshal(plainjson.Must(schema), &parameters)
	}
	if err != nil {
		panic(fmt.Sprintf("the arguments of tool %s have no schema: %v", name, err))
	}
	return tool{
		Tool: llm.Tool{Name: name, Description: description, Parameters: parameters},
		call: func(r *run, ctx context.Context, arguments string) (string, error) {
			var args Args
			var given map[string]json.RawMessage
			raw := []byte(cmp.Or(strings.TrimSpace(arguments), "{}"))
			if err := cmp.Or(json.Unmarshal(raw, &given), json.Unmarshal(raw, &args)); err != nil {
				return "", rpc.DecodeError(err)
			}
			for _, required := range schema.Required {
				if given[required] == nil {
					return "", fault.New(fault.InvalidArgument, "%s needs the argument %s", name, required)
				}
			}
			return call(r, ctx, args)
		},
	}
}

func allTools() []tool { return slices.Concat(browserTools(), pipelineTools(), userTools()) }

func toolDefinitions() (definitions []llm.Tool) {
	for _, t := range allTools() {
		definitions = append(definitions, t.Tool)
	}
	return definitions
}

// callTool gives a call its result. A tool's failure is a result too.
func (r *run) callTool(ctx context.Context, call llm.Item) error {
	tools := allTools()
	i := slices.IndexFunc(tools, func(t tool) bool { return t.Name == call.Name })
	switch {
	case r.Started != "":
		r.say(fmt.Sprintf("Progress: %s was interrupted and may have taken effect; it is not repeated", call.Name))
		return r.finishCall(ctx, call, "Error: outcome_unknown: the run was interrupted during this call, which may or may not "+
			"have taken effect. It was not repeated. Look at the page, or ask the user, before you try it again.")
	case r.State.Agent.PendingQuestion != nil:
		return r.finishCall(ctx, call, "Not run: a question to the user is pending.")
	case i < 0:
		return r.finishCall(ctx, call, fmt.Sprintf("Error: unknown tool %q.", call.Name))
	case tools[i].browses:
		return r.browse(ctx, tools[i], call)
	}
	result, err := tools[i].call(r, ctx, call.Arguments)
	switch {
	case errors.Is(err, errControlled):
		return nil // the call has not begun, so it runs after the control is applied
	case err != nil && ctx.Err() != nil:
		return err
	case err != nil:
		result = "Error: " + fault.From(err).Error()
	}
	return r.finishCall(ctx, call, result)
}

// browse is callTool for a tool whose result, or failure, may quote a page.
func (r *run) browse(ctx context.Context, t tool, call llm.Item) error {
	r.narrate(ctx, call, "is about to run")
	var result, afterwards string
	var err error
	if t.acts {
		result, afterwards, err = r.callAndLook(ctx, t, call.Arguments)
	} else {
		result, err = t.call(r, ctx, call.Arguments)
	}
	heading, outcome := "", "succeeded"
	if err != nil {
		if ctx.Err() != nil {
			return err
		}
		failure := fault.From(err)
		heading, result, outcome = "Error: "+string(failure.Code)+"\n", failure.Error(), "failed with "+string(failure.Code)
	}
	if r.reopened {
		heading += "The browser was restarted and your last page opened again. What was typed there is gone.\n"
		r.reopened = false
	}
	if err := r.finishCall(ctx, call, heading+llm.Untrusted(clip(result+afterwards, maxResultBytes))); err != nil {
		return err
	}
	r.narrate(ctx, call, outcome)
	return nil
}

func (r *run) finishCall(ctx context.Context, call llm.Item, result string) error {
	r.Started, r.State.Agent.LastTool = "", call.Name
	r.remember(llm.Item{Type: llm.CallOutput, CallID: call.CallID, Output: r.model.Redact(result)}.Raw())
	return r.save(ctx)
}

// begin stores that the current call is about to have an effect outside, so
// that no later run repeats it.
func (r *run) begin(ctx context.Context, deed string) error {
	call, _ := r.nextCall()
	r.Started = call.Name
	r.noteDeed(clip(deed, 300))
	return r.save(ctx)
}

type questionArgs struct {
	Question string `json:"question"`
	Urgency  string `json:"urgency,omitempty" jsonschema:"low, normal or high"`
}

type outputArgs struct {
	Data        anyValue `json:"data,omitempty" jsonschema:"text, or a list or object written as JSON"`
	From        string   `json:"from,omitempty" jsonschema:"run, in place of data"`
	Description string   `json:"description,omitempty"`
	Final       *bool    `json:"final,omitempty" jsonschema:"false for a partial result"`
}

type chatArgs struct {
	Message  string `json:"message"`
	Audience string `json:"audience,omitempty" jsonschema:"user (the default) or observers"`
}

const delivered = `{"success":true}`

func userTools() []tool {
	return []tool{
		newTool("requestUserInput", "Ask the user, and wait. You start afresh with the answer, so put into the question what you must remember.",
			func(r *run, _ context.Context, args questionArgs) (string, error) {
				if strings.TrimSpace(args.Question) == "" {
					return "", fault.New(fault.InvalidArgument, "the question is empty")
				}
				r.State.Agent.PendingQuestion = (*client.Question)(&args)
				return delivered, nil
			}),
		newTool("provideOutputData", "Give the user data directly, with no pipeline.", (*run).provideOutput),
		newTool("chatWithUser", "Tell the user something, and go on working.", func(r *run, _ context.Context, args chatArgs) (string, error) {
			args.Audience = cmp.Or(args.Audience, "user")
			if args.Audience != "user" && args.Audience != "observers" {
				return "", fault.New(fault.InvalidArgument, "audience must be user or observers")
			}
			r.State.Agent.ChatLog = append(r.State.Agent.ChatLog, client.ChatMessage(args))
			r.say(fmt.Sprintf("[chat:%s] %s", args.Audience, args.Message))
			return delivered, nil
		}),
	}
}

func (r *run) provideOutput(_ context.Context, args outputArgs) (string, error) {
	switch {
	case args.From == "" && args.Data != nil:
	case args.From != "run" || args.Data != nil:
		return "", fault.New(fault.InvalidArgument, `give either data, or from as "run"`)
	case r.ranResult == nil:
		return "", fault.New(fault.NotFound, "no result of a successful runPipeline is at hand").Then("give it as data")
	default:
		args.Data = anyValue(r.ranResult)
	}
	output := client.OutputData{Data: json.RawMessage(args.Data), Description: args.Description, Final: args.Final == nil || *args.Final}
	r.State.Agent.OutputData = &output
	prefix, shown := "Progress: ", ""
	if output.Final {
		prefix = "Output: "
	}
	if json.Unmarshal(args.Data, &shown) != nil {
		shown = string(plainjson.Must(output.Data))
	}
	if args.Description != "" {
		shown = args.Description + ": " + shown
	}
	r.say(prefix + shown)
	return delivered, nil
}
