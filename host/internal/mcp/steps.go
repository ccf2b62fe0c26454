package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
)

const (
	maxSteps     = 100
	stepsExample = `[{"helper":"fill_input","args":{"selector":"e3","text":"Ada"}},{"helper":"click","args":{"selector":"text=Save"}}]`
)

type step struct {
	Helper string    `json:"helper"`
	Args   arguments `json:"args"`
}

func (s *server) stepsTool() tool {
	description := "Run several helpers in one call, stop at the first failure, then look. Steps are like " + stepsExample +
		". Each browser tool is a helper."
	if s.options.CoreTools {
		description += " So are these, shown with their required arguments: " + strings.Join(unlistedHelpers(), " ")
	}
	item := schema{"type": "object", "properties": schema{"helper": typed("string"), "args": typed("object")}, "required": []string{"helper"}}
	t := tool{
		name: "run_steps", description: description, effect: destroys, core: true, call: s.runSteps,
		properties: sessionProperties(), required: []string{"steps"}, session: namedOrDefault,
	}
	t.properties["steps"], t.properties["look"] = schema{"type": "array", "items": item}, lookProperty(true)
	return t
}

// unlistedHelpers names the helpers that the core list has no tool for, briefly.
func unlistedHelpers() (calls []string) {
	for _, h := range offeredHelpers() {
		if !h.Core {
			calls = append(calls, h.Name+"("+strings.Join(requiredParams(h), ",")+")")
		}
	}
	return calls
}

func parseSteps(raw json.RawMessage) (steps []step, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&steps) != nil || len(steps) == 0 || slices.ContainsFunc(steps, func(one step) bool { return one.Helper == "" }) {
		return nil, fault.New(fault.InvalidArgument, "steps must be a list of {helper, args}, and nothing was run").Then("write it as %s", stepsExample)
	}
	if len(steps) > maxSteps {
		return nil, fault.New(fault.TooLarge, "there are %d steps, and nothing was run", len(steps)).Then("give at most %d a call", maxSteps)
	}
	return steps, nil
}

func (s *server) runSteps(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error) {
	steps, err := parseSteps(args["steps"])
	if err != nil {
		return nil, err
	}
	return s.inSession(ctx, daemon, args, true, func(in *owned) (*sdk.CallToolResult, error) {
		var report stepsReport
		for i, one := range steps {
			result, err := s.runStep(ctx, daemon, in, one)
			if err != nil {
				report.addLine("%d. %.60s failed: %v", i+1, one.Helper, fault.From(err))
				return report.result(i, len(steps)), err
			}
			report.add(i+1, one.Helper, result)
		}
		return report.result(len(steps), len(steps)), nil
	})
}

// runStep leaves the limits to the daemon, which applies them as to a single tool.
func (s *server) runStep(ctx context.Context, daemon *client.Client, in *owned, one step) (*sdk.CallToolResult, error) {
	h, err := helper.Lookup(one.Helper)
	if err != nil {
		return nil, err
	}
	args := arguments{}
	maps.Copy(args, one.Args)
	delete(args, "look") // a habit from the single tools; one look ends the whole run
	return s.callHelper(ctx, daemon, in, h, args)
}

// stepsReport has a line for each step with something to tell, and the steps' pictures and files.
type stepsReport struct {
	lines    []string
	attached []sdk.Content
}

func (r *stepsReport) addLine(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

func (r *stepsReport) add(number int, name string, result *sdk.CallToolResult) {
	for _, content := range result.Content {
		text, isText := content.(*sdk.TextContent)
		switch {
		case !isText:
			r.attached = append(r.attached, content)
		case text.Text != "{}" && text.Text != "null":
			r.addLine("%d. %s: %s", number, name, text.Text)
		}
	}
}

func (r *stepsReport) result(done, all int) *sdk.CallToolResult {
	r.addLine("%d of %d steps done", done, all)
	result := textResult(strings.Join(r.lines, "\n"))
	result.Content = append(result.Content, r.attached...)
	return result
}
