package helper

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Signature is the helper as Python declares it.
func (h *Helper) Signature() string {
	var params []string
	for _, param := range h.Params {
		switch {
		case param.Type == "keywords":
			params = append(params, "**"+param.Name)
		case param.Required:
			params = append(params, param.Name)
		default:
			literal := strings.NewReplacer("null", "None", "true", "True", "false", "False").Replace(string(param.Default))
			params = append(params, param.Name+"="+literal)
		}
	}
	return h.Name + "(" + strings.Join(params, ", ") + ")"
}

// Help is the helper's doc line and its arguments, as plain text.
func (h *Helper) Help() string {
	text := h.Doc
	for i, param := range h.Params {
		if i == 0 {
			text += "\n"
		}
		text += fmt.Sprintf("\n  %s: %s", param.Name, param.Doc)
	}
	return text
}

// PythonBindings defines each helper as a function that hands its arguments to _call.
// A default timeout is left out, since only one that the script gave runs on during a pause.
func PythonBindings() string {
	var source strings.Builder
	source.WriteString("class _Default(int): pass\n")
	for _, h := range Table() {
		var entries []string
		signature := h.Signature()
		for _, param := range h.Params {
			value := param.Name
			if seconds := string(param.Default); param.Name == "timeout" && seconds != "null" {
				signature = strings.Replace(signature, "timeout="+seconds, "timeout=_Default("+seconds+")", 1)
				value = "None if timeout.__class__ is _Default else timeout"
			}
			entries = append(entries, fmt.Sprintf("%q: %s", param.Name, value))
		}
		fmt.Fprintf(&source, "def %s:\n %s\n return _call(%q, {%s})\n", signature, quoted(h.Help()), h.Name, strings.Join(entries, ", "))
	}
	return source.String()
}

// Schema is the JSON Schema of the helper's arguments.
func (h *Helper) Schema() map[string]any {
	point := map[string]any{"type": "array", "items": map[string]any{"type": "number"}}
	properties, required := map[string]any{}, []string{}
	for _, param := range h.Params {
		property := map[string]any{"type": param.Type, "description": param.Doc}
		switch param.Type {
		case "strings":
			delete(property, "type")
			property["anyOf"] = []any{map[string]any{"type": "string"}, map[string]any{"type": "array", "items": map[string]any{"type": "string"}}}
		case "place":
			delete(property, "type")
			property["anyOf"] = []any{map[string]any{"type": "string"}, point}
		case "points":
			property["type"], property["items"] = "array", point
		case "tab":
			property["type"] = "string"
		case "keywords":
			property["type"] = "object"
		}
		var value any
		if param.Required {
			required = append(required, param.Name)
		} else if json.Unmarshal(param.Default, &value) == nil && value != nil {
			property["default"] = value
		}
		properties[param.Name] = property
	}
	schema := map[string]any{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		schema["required"] = required
	}
	return schema
}

// Reference is docs/helpers.md.
func Reference() string {
	var page strings.Builder
	page.WriteString("# Helper reference\n\n<!-- Generated from host/internal/helper by `make docs`. -->\n\n" +
		"Each helper is a Python function in `session exec`, and a command: `webhelm session call ID HELPER [ARG…] [--NAME VALUE…]`.\n" +
		"[Selectors, refs and snapshots](targets.md) explains how to name an element, and [Actions](actions.md) what an action returns.\n")
	heading := ""
	for _, h := range Table() {
		if h.Group != heading {
			heading = h.Group
			fmt.Fprintf(&page, "\n## %s\n", heading)
		}
		fmt.Fprintf(&page, "\n### `%s`\n\n%s\n", h.Signature(), h.Doc)
		gap := "\n"
		for _, param := range h.Params {
			if param.Name != "selector" && param.Doc != "seconds to wait" {
				fmt.Fprintf(&page, "%s- `%s`: %s\n", gap, param.Name, param.Doc)
				gap = ""
			}
		}
	}
	return page.String()
}
