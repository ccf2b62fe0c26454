package nodes

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/llm"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
)

type question struct {
	Model        string `json:"model,omitempty"`
	Prompt       string `json:"prompt"`
	Instructions string `json:"instructions,omitempty"`
}

type questionInContext struct {
	question
	Context json.RawMessage `json:"context"`
}

type questionWithSchema struct {
	question
	Context json.RawMessage `json:"context,omitempty"`
	Schema  map[string]any  `json:"schema"`
}

type answer struct {
	Response string `json:"response"`
}

type anyValue struct {
	Value json.RawMessage `json:"value"`
}

func aiNodes() []*Node {
	return []*Node{
		define("ai::prompt", "Asks a model. Needs `OPENAI_API_KEY`.", func(ctx context.Context, _ *Env, in question) (answer, error) {
			return in.ask(ctx, nil, nil)
		}),
		define("ai::promptWithContext", "Asks a model about some data, which is marked as untrusted.",
			func(ctx context.Context, _ *Env, in questionInContext) (answer, error) {
				return in.ask(ctx, in.Context, nil)
			}),
		define("ai::promptWithSchema", "Asks a model for a value, and fails unless it fits the JSON Schema.", askForValue),
	}
}

func (q question) ask(ctx context.Context, data json.RawMessage, schema map[string]any) (answer, error) {
	caller := settings.From(ctx)
	client, err := llm.New(caller)
	if err != nil {
		return answer{}, err
	}
	request := llm.Request{
		Model: cmp.Or(q.Model, llm.DefaultModel(caller)), Instructions: q.Instructions, Schema: schema,
		Input: []json.RawMessage{llm.UserMessage(q.Prompt)},
	}
	if data != nil && string(data) != "null" {
		request.Input = append(request.Input, llm.UserMessage(llm.Untrusted(asText(data))))
	}
	reply, err := client.Respond(ctx, request)
	if err == nil && (reply.Cut || len(reply.Items) == 0) {
		err = fault.New(fault.ModelError, "the model's answer was empty or cut short").Then("ask for less")
	}
	return answer{reply.Text}, err
}

func askForValue(ctx context.Context, _ *Env, in questionWithSchema) (anyValue, error) {
	check, err := validator(in.Schema)
	if err != nil {
		return anyValue{}, failure("schema is not a JSON Schema: %v", err)
	}
	// The API takes only an object at the root.
	schema, wrapped := in.Schema, in.Schema["type"] != "object"
	if wrapped {
		schema = map[string]any{"type": "object", "properties": map[string]any{"value": in.Schema}, "required": []string{"value"}}
		if definitions := in.Schema["$defs"]; definitions != nil {
			schema["$defs"] = definitions
		}
	}
	reply, err := in.ask(ctx, in.Context, schema)
	if err != nil {
		return anyValue{}, err
	}
	out := anyValue{json.RawMessage(reply.Response)}
	if inner := (anyValue{}); wrapped && json.Unmarshal(out.Value, &inner) == nil && inner.Value != nil {
		out = inner
	}
	var value any
	err = json.Unmarshal(out.Value, &value)
	if err == nil {
		err = check.Validate(value)
	}
	if err != nil {
		return anyValue{}, fault.New(fault.ModelError, "the model's answer does not fit the schema: %v", err).Then("try again, or use a stronger model")
	}
	return out, nil
}

func validator(source map[string]any) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(plainjson.Must(source), &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}
