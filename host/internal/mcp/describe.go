package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
)

func describeTool() tool {
	return tool{
		name: "describe_helper", effect: reads, core: true, call: describeHelper,
		description: "Explain one helper of run_steps. Without helper, give every signature.",
		properties:  schema{"helper": typed("string"), "session_id": typed("string")}, // a subagent gives it to every tool,
	}
}

func describeHelper(_ context.Context, _ *client.Client, args arguments) (*sdk.CallToolResult, error) {
	name, err := args.take("helper")
	if err != nil {
		return nil, err
	}
	if name == "" {
		var signatures []string
		for _, h := range offeredHelpers() {
			signatures = append(signatures, h.Signature())
		}
		return textResult(strings.Join(signatures, "\n")), nil
	}
	h, err := helper.Lookup(name)
	if err != nil {
		return nil, err
	}
	if h.Unconfined {
		return nil, fault.New(fault.NotAllowed, "this client may not use %s", h.Name).Then("use the helpers that work on the page")
	}
	return textResult(h.Signature() + "\n" + h.Help()), nil
}
