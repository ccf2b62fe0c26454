package graph

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Expand writes out the short form in which the agent's model may give a pipeline: plain constants,
// "$node.output" for a reference, and no outputs, page or dependsOn where the usual ones are meant.
// A pipeline in full form is returned as it is, and a wrong shape is left for the compiler to report.
func Expand(source json.RawMessage) json.RawMessage {
	entries, ok := members(source)
	if !ok {
		return source
	}
	if header(source) != nil {
		for i, entry := range entries {
			if entry.key == "pipeline" {
				entries[i].value = Expand(entry.value)
			}
		}
		return joined(entries)
	}
	if !slices.ContainsFunc(entries, isShort) {
		return source
	}
	e := expansion{entries: entries}
	var expanded []member
	if slices.ContainsFunc(entries, lacksPage) {
		browser := e.unused("browser")
		e.page = e.unused("page")
		expanded = []member{
			e.node(member{browser, json.RawMessage(`{"node":"browser::create"}`)}),
			e.node(member{e.page, plainjson.Must(map[string]any{
				"node": "browser::createPage", "inputs": map[string]any{"browser": outputOf(Reference{browser, "browser"})},
			})}),
		}
	}
	for _, entry := range entries {
		expanded = append(expanded, e.node(entry))
	}
	return joined(expanded)
}

type expansion struct {
	entries    []member
	page, last string
}

func isShort(entry member) bool {
	node := fields(entry.value)
	for _, input := range fields(node["inputs"]) {
		if !isBinding(input) {
			return true
		}
	}
	return node != nil && (node["inputs"] == nil || node["outputs"] == nil || node["dependsOn"] == nil)
}

func isBinding(input json.RawMessage) bool {
	kind, _ := text(fields(input)["type"])
	return kind == "constant" || kind == "outputOf"
}

// typeOf never returns nil: an unknown type has no ports.
func typeOf(entry member) *nodes.Node {
	name, _ := text(fields(entry.value)["node"])
	if node := nodes.Lookup(name); node != nil {
		return node
	}
	return &nodes.Node{}
}

func lacksPage(entry member) bool {
	port, _ := typeOf(entry).Input("page")
	return port.Type == nodes.Page && fields(fields(entry.value)["inputs"])["page"] == nil
}

func (e *expansion) has(name string) bool {
	return slices.ContainsFunc(e.entries, func(entry member) bool { return entry.key == name })
}

func (e *expansion) unused(name string) string {
	for e.has(name) {
		name += "_"
	}
	return name
}

// reference reads "$node.output". Text that names no node, such as "$4.99", is just text.
func (e *expansion) reference(raw json.RawMessage) (Reference, bool) {
	written, _ := text(raw)
	rest, marked := strings.CutPrefix(written, "$")
	node, output, dotted := strings.Cut(rest, ".")
	return Reference{node, output}, marked && dotted && e.has(node)
}

func (e *expansion) node(entry member) member {
	node := fields(entry.value)
	if node == nil {
		return entry
	}
	if node["inputs"] == nil || kindOf(node["inputs"]) == "object" {
		node["inputs"] = e.inputs(entry, fields(node["inputs"]))
	}
	if node["outputs"] == nil || kindOf(node["outputs"]) == "object" {
		outputs := map[string]any{}
		for _, port := range typeOf(entry).Outputs {
			outputs[port.Name] = port.Name
		}
		for name, alias := range fields(node["outputs"]) {
			outputs[name] = e.resolved(alias)
		}
		node["outputs"] = plainjson.Must(outputs)
	}
	node["dependsOn"] = e.dependencies(node["dependsOn"])
	e.last = entry.key
	return member{entry.key, plainjson.Must(node)}
}

func (e *expansion) inputs(entry member, given map[string]json.RawMessage) json.RawMessage {
	inputs := map[string]any{}
	if lacksPage(entry) {
		inputs["page"] = outputOf(Reference{e.page, "page"})
	}
	for name, input := range given {
		if from, isReference := e.reference(input); isReference {
			inputs[name] = outputOf(from)
		} else if isBinding(input) {
			inputs[name] = input
		} else {
			inputs[name] = map[string]any{"type": "constant", "value": input}
		}
	}
	return plainjson.Must(inputs)
}

func (e *expansion) dependencies(given json.RawMessage) json.RawMessage {
	all := []any{}
	var items []json.RawMessage
	if given != nil && (kindOf(given) != "list" || json.Unmarshal(given, &items) != nil) {
		items = []json.RawMessage{given}
	}
	for _, item := range items {
		all = append(all, e.resolved(item))
	}
	switch {
	case given == nil && e.last != "":
		all = append(all, e.last)
	case len(all) == 0 && e.page != "" && e.last != "":
		all = append(all, e.page) // or it might run before the tab is there
	}
	return plainjson.Must(all)
}

func (e *expansion) resolved(raw json.RawMessage) any {
	if reference, isReference := e.reference(raw); isReference {
		return reference
	}
	return raw
}

func outputOf(from Reference) map[string]string {
	return map[string]string{"type": "outputOf", "nodeName": from.NodeName, "outputName": from.OutputName}
}

// joined keeps the keys' order, which decides that of the nodes.
func joined(entries []member) json.RawMessage {
	written := make([]string, len(entries))
	for i, entry := range entries {
		written[i] = string(plainjson.Must(entry.key)) + ":" + string(entry.value)
	}
	return json.RawMessage("{" + strings.Join(written, ",") + "}")
}
