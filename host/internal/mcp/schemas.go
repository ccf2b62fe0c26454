package mcp

import (
	"encoding/json"

	"github.com/webhelm/webhelm/host/internal/helper"
)

// listHints has the types of parameter that take text or a list. Some clients refuse a choice of
// types, so these are declared as text, in which a list is written as JSON. A real list works too.
var listHints = map[string]string{"strings": "several as a JSON list", "place": "a point as a JSON list"}

// compact gives a property one type, and drops what a name, the tool's description or the server's instructions say already.
func compact(param helper.Param, property schema) schema {
	if param.Obvious {
		delete(property, "description")
	}
	if param.Name == "timeout" || property["default"] == false {
		delete(property, "default")
	}
	if hint, ok := listHints[param.Type]; ok {
		if !param.Obvious {
			hint = param.Doc + "; " + hint
		}
		return described("string", hint)
	}
	return property
}

// decodeLists turns the lists that came as text into lists.
func decodeLists(h *helper.Helper, args arguments) {
	for _, param := range h.Params {
		var text string
		var list []json.RawMessage
		if listHints[param.Type] == "" || json.Unmarshal(args[param.Name], &text) != nil || json.Unmarshal([]byte(text), &list) != nil {
			continue
		}
		// An option may well be labelled "[1]".
		if param.Type == "place" || len(list) > 0 && list[0][0] == '"' || text == "[]" {
			args[param.Name] = json.RawMessage(text)
		}
	}
}
