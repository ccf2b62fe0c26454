package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/printing"
)

// maxImageBytes keeps an image, once in base64, within what model APIs take.
const maxImageBytes = 3_750_000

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
	t := tool{name: h.Name, description: h.Doc, effect: adds, core: h.Core, properties: s.sessionProperties(), required: requiredParams(h)}
	if h.ReadOnly && h.PressesWith == "" {
		t.effect = reads
	} else if h.Destructive {
		t.effect = destroys
	}
	all, _ := h.Schema()["properties"].(schema)
	for _, param := range h.Params {
		t.properties[param.Name] = compact(param, all[param.Name].(schema))
	}
	looks := h.Acts() && !s.options.NoLook
	if h.Acts() {
		t.properties["look"] = lookProperty(looks)
	}
	t.call = func(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error) {
		return s.inSession(ctx, daemon, args, looks, func(id string) (*sdk.CallToolResult, error) {
			return callHelper(ctx, daemon, id, h, args)
		})
	}
	return t
}

// sessionProperties leaves session_id out of the core list, whose client has only one session.
func (s *server) sessionProperties() schema {
	if s.options.CoreTools {
		return schema{}
	}
	return schema{"session_id": typed("string")}
}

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
	ctx context.Context, daemon *client.Client, args arguments, looksByDefault bool, work func(id string) (*sdk.CallToolResult, error),
) (*sdk.CallToolResult, error) {
	looks, badLook := args.takeBool("look", looksByDefault)
	id, badID := args.take("session_id")
	if err := cmp.Or(badLook, badID); err != nil {
		return nil, err
	}
	id, err := s.sessions.use(ctx, daemon, id, s.options.Browser)
	if err != nil {
		return nil, err
	}
	result, err := work(id)
	if code := fault.CodeOf(err); code == fault.UnknownSession || code == fault.BrowserGone {
		_, _ = daemon.StopSession(ctx, id) // only to tidy up; the failure to report is the call's
		s.sessions.ended(id)
		looks = false
	}
	if result == nil {
		result = errorResult(err)
	}
	result.IsError = err != nil
	if looks && fault.CodeOf(err) != fault.Paused { // the look would wait for Resume
		seen, lookErr := daemon.CallHelper(ctx, id, "look", nil)
		addLook(result, printing.Look(seen, lookErr, fault.From(err)))
	}
	return result, nil
}

func addLook(result *sdk.CallToolResult, look string) {
	if look != "" {
		result.Content = append(result.Content, &sdk.TextContent{Text: look})
	}
}

func callHelper(ctx context.Context, daemon *client.Client, id string, h *helper.Helper, args arguments) (*sdk.CallToolResult, error) {
	decodeLists(h, args)
	value, err := daemon.CallHelper(ctx, id, h.Name, args)
	switch code := fault.CodeOf(err); {
	case code == fault.UnknownSession && !session.PersonStopped(err) || code == fault.BrowserGone:
		return nil, fault.From(err).Then("its tabs are gone; a call without session_id starts afresh")
	case err != nil:
		return nil, err
	case h.ReturnsImage:
		return imageResult(value)
	}
	return valueResult(value), nil
}

// imageResult gives the picture at a screenshot's path, and the path.
func imageResult(value json.RawMessage) (*sdk.CallToolResult, error) {
	var path string
	if err := json.Unmarshal(value, &path); err != nil {
		return nil, err
	}
	image, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.New(fault.FileError, "%v", err)
	}
	if len(image) > maxImageBytes {
		return textResult(fmt.Sprintf("%s has %d bytes, too many to show; take it again with max_dim", path, len(image))), nil
	}
	return &sdk.CallToolResult{Content: []sdk.Content{
		&sdk.ImageContent{Data: image, MIMEType: http.DetectContentType(image)},
		&sdk.TextContent{Text: path},
	}}, nil
}
