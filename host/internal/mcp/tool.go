package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

// effect is what a tool may do, from which its hints follow.
type effect int

const (
	reads effect = iota
	adds
	destroys
)

type schema = map[string]any

// arguments are a call's, by name.
type arguments map[string]json.RawMessage

type tool struct {
	name, description string
	effect            effect
	properties        schema
	required          []string
	// core keeps the tool in the short list, and puts it first in the long one.
	core bool
	// ignored names arguments that other servers' clients send, and that are not worth listing.
	ignored []string
	// session returns the session_id in whose order a call runs. It is nil for a tool that works in none.
	session func(arguments) (idOrName string, ordered bool)
	call    func(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error)
}

func (t tool) describe() *sdk.Tool {
	input := schema{"type": "object", "properties": t.properties}
	if len(t.required) > 0 {
		input["required"] = t.required
	}
	hints := &sdk.ToolAnnotations{ReadOnlyHint: t.effect == reads}
	if !hints.ReadOnlyHint { // the hint means nothing otherwise, and is true if left out
		hints.DestructiveHint = new(t.effect == destroys)
	}
	described := &sdk.Tool{Name: t.name, Description: t.description, InputSchema: input, Annotations: hints}
	if t.properties["max_chars"] != nil || t.properties["steps"] != nil {
		// The caller sets the budget. Without this, Claude Code moves a result of over 50,000 characters to a file.
		described.Meta = sdk.Meta{"anthropic/maxResultSizeChars": 500_000}
	}
	return described
}

// check lets through only the tool's own arguments, so that none reaches a
// parameter of the daemon's that the tool does not offer. The daemon checks their values.
func (t tool) check(raw json.RawMessage) (arguments, error) {
	var given arguments
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, fault.New(fault.InvalidArgument, "the arguments must be an object")
	}
	args := arguments{}
	for name, value := range given {
		if _, known := t.properties[name]; known {
			args[name] = value
		} else if !slices.Contains(t.ignored, name) {
			return nil, fault.New(fault.InvalidArgument, "%s has no argument %.80q", t.name, name).
				Then("it takes {%s}", strings.Join(slices.Sorted(maps.Keys(t.properties)), ", "))
		}
	}
	for _, name := range t.required {
		if args[name] == nil {
			return nil, fault.New(fault.InvalidArgument, "%s needs the argument %s", t.name, name)
		}
	}
	return args, nil
}

// take removes a string argument and returns it, or "" if it is absent or null.
func (a arguments) take(name string) (text string, err error) {
	if raw := a[name]; raw != nil && json.Unmarshal(raw, &text) != nil {
		err = fault.New(fault.InvalidArgument, "%s must be a string", name)
	}
	delete(a, name)
	return text, err
}

// text returns a string argument, or "" for anything else.
func (a arguments) text(name string) (text string) {
	_ = json.Unmarshal(a[name], &text)
	return text
}

func (a arguments) has(name string) bool { return a[name] != nil && string(a[name]) != "null" }

// takeBool is take for a boolean, with the value that it has when absent.
func (a arguments) takeBool(name string, value bool) (_ bool, err error) {
	if raw := a[name]; raw != nil && json.Unmarshal(raw, &value) != nil {
		err = fault.New(fault.InvalidArgument, "%s must be true or false", name)
	}
	delete(a, name)
	return value, err
}

func (a arguments) set(name string, value any) {
	a[name], _ = json.Marshal(value) // strings or a boolean
}

func typed(kind string) schema { return schema{"type": kind} }

func described(kind, description string) schema {
	return schema{"type": kind, "description": description}
}
