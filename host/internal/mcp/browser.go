package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/printing"
)

// offeredHelpers are those that stay within a confined client's limits.
func offeredHelpers() []*helper.Helper {
	return slices.DeleteFunc(slices.Clone(helper.Table()), func(h *helper.Helper) bool { return h.Unconfined })
}

func (s *server) browserTools() (tools []tool) {
	for _, h := range offeredHelpers() {
		tools = append(tools, s.browserTool(h))
	}
	return tools
}

func (s *server) browserTool(h *helper.Helper) tool {
	t := tool{
		name: h.Name, description: h.Doc, effect: adds, core: h.Core,
		properties: sessionProperties(), required: requiredParams(h), session: namedOrDefault,
	}
	if h.Destructive || h.Loads || h.PressesWith != "" {
		t.effect = destroys
	} else if h.ReadOnly {
		t.effect = reads
	}
	all, _ := h.Schema()["properties"].(schema)
	for _, param := range h.Params {
		t.properties[param.Name] = compact(param, all[param.Name].(schema))
	}
	if h.Uploads && s.folder != nil {
		maps.Copy(t.properties, contentProperties())
	}
	looks := h.Acts() && !s.options.NoLook
	if h.Acts() {
		t.properties["look"] = lookProperty(looks)
	}
	t.call = func(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error) {
		return s.inSession(ctx, daemon, args, looks, func(in *owned) (*sdk.CallToolResult, error) {
			return s.callHelper(ctx, daemon, in, h, args)
		})
	}
	return t
}

func sessionProperties() schema { return schema{"session_id": typed("string")} }

// namedOrDefault is tool.session for a tool that works in the default session if it is given none.
func namedOrDefault(args arguments) (string, bool) { return args.text("session_id"), true }

func lookProperty(byDefault bool) schema {
	if byDefault {
		return schema{"type": "boolean", "default": true}
	}
	return typed("boolean")
}

func requiredParams(h *helper.Helper) (names []string) {
	for _, param := range h.Params {
		if param.Required {
			names = append(names, param.Name)
		}
	}
	return names
}

// inSession takes session_id and look out of args, does work in that session, and adds the look.
// Work that fails may still give a result, which then has to tell of the failure.
func (s *server) inSession(
	ctx context.Context, daemon *client.Client, args arguments, looksByDefault bool, work func(*owned) (*sdk.CallToolResult, error),
) (*sdk.CallToolResult, error) {
	looks, badLook := args.takeBool("look", looksByDefault)
	idOrName, badID := args.take("session_id")
	if err := cmp.Or(badLook, badID); err != nil {
		return nil, err
	}
	in, err := s.sessions.use(ctx, daemon, idOrName, s.options.Browser)
	if err != nil {
		return nil, err
	}
	result, err := work(in)
	if code := fault.CodeOf(err); code == fault.UnknownSession || code == fault.BrowserGone {
		_, _ = daemon.StopSession(ctx, in.id) // only to tidy up; the failure to report is the call's
		s.sessions.ended(in)
		looks = false
	}
	if result == nil {
		result = errorResult(err)
	}
	result.IsError = err != nil
	if looks && fault.CodeOf(err) != fault.Paused && in.help == nil { // the look would wait for the person
		seen, lookErr := daemon.CallHelper(ctx, in.id, "look", nil)
		addText(result, printing.Look(seen, lookErr, fault.From(err)))
	}
	return result, nil
}

func (s *server) callHelper(ctx context.Context, daemon *client.Client, in *owned, h *helper.Helper, args arguments) (*sdk.CallToolResult, error) {
	decodeLists(h, args)
	run := func() (json.RawMessage, error) {
		if h.AsksForHelp {
			return s.askForHelp(ctx, daemon, in, h, args)
		}
		if h.Acts() {
			in.withdrawHelp()
		}
		return daemon.CallHelper(ctx, in.id, h.Name, args)
	}
	var value json.RawMessage
	var files []string
	var err error
	if s.folder == nil {
		value, err = run()
	} else {
		value, files, err = s.folder.around(h, args, run)
	}
	result := valueResult(value)
	if err == nil && h.ReturnsImage {
		result, err = imageResult(value, args)
	}
	switch code := fault.CodeOf(err); {
	case code == fault.UnknownSession && !session.PersonStopped(err) || code == fault.BrowserGone:
		return nil, fault.From(err).Then("its tabs are gone; a call with a name as session_id, or with none, starts afresh")
	case err != nil:
		return nil, err
	}
	for _, file := range files {
		s.folder.offer(ctx, result, file, h.ReturnsImage)
	}
	return result, nil
}
