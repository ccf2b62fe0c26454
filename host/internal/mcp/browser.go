package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
)

// maxImageBytes keeps an image, once in base64, within what model APIs take.
const maxImageBytes = 3_750_000

// browserTools derives a tool from each helper that stays within a confined client's limits.
func (s *server) browserTools() (tools []tool) {
	for _, h := range helper.Table() {
		if h.Unconfined {
			continue
		}
		t := tool{name: h.Name, description: h.Doc, effect: adds, properties: schema{"session_id": typed("string")}}
		if h.ReadOnly {
			t.effect = reads
		} else if h.Destructive {
			t.effect = destroys
		}
		all, _ := h.Schema()["properties"].(schema)
		for _, param := range h.Params {
			t.properties[param.Name] = compact(param, all[param.Name].(schema))
			if param.Required {
				t.required = append(t.required, param.Name)
			}
		}
		t.call = func(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error) {
			return s.callHelper(ctx, daemon, h, args)
		}
		tools = append(tools, t)
	}
	return tools
}

// compact drops what a name, the tool's description or the server's instructions say already.
func compact(param helper.Param, property schema) schema {
	if param.Obvious {
		delete(property, "description")
	}
	if param.Name == "timeout" || property["default"] == false {
		delete(property, "default")
	}
	return property
}

func (s *server) callHelper(ctx context.Context, daemon *client.Client, h *helper.Helper, args arguments) (*sdk.CallToolResult, error) {
	id, err := args.take("session_id")
	if err == nil {
		id, err = s.sessions.use(ctx, daemon, id, s.options.Browser)
	}
	if err != nil {
		return nil, err
	}
	value, err := daemon.CallHelper(ctx, id, h.Name, args)
	if code := fault.CodeOf(err); code == fault.UnknownSession || code == fault.BrowserGone {
		_, _ = daemon.StopSession(ctx, id) // only to tidy up; the failure to report is the call's
		s.sessions.ended(id)
		return nil, fault.From(err).Then("its tabs are gone; a call without session_id starts afresh")
	}
	if err != nil || !h.ReturnsImage {
		return valueResult(value), err
	}
	return imageResult(value)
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
