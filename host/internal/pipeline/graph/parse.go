package graph

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Reference names an alias of a node.
type Reference struct {
	NodeName   string `json:"nodeName"`
	OutputName string `json:"outputName"`
}

func (r Reference) String() string { return r.NodeName + "." + r.OutputName }

// draft is a node as it was written, less the parts whose shape is wrong.
type draft struct {
	name         string
	nodeType     string
	inputs       []draftInput
	outputs      []draftOutput
	dependencies []draftDependency
	// unplaced is set when dependsOn could not be read, so that the node's
	// place in the graph is unknown rather than wrong.
	unplaced bool
}

type draftInput struct {
	name     string
	constant json.RawMessage
	from     *Reference
}

type draftOutput struct {
	name     string
	alias    string
	redirect *Reference
}

type draftDependency struct {
	Reference
	conditional bool
}

// shape reads one node and reports what is wrong with its form.
type shape struct {
	*problems
	node string
}

func (s shape) missing(property string) {
	s.add("node-missing-property", s.node, Detail{PropertyName: property}, "%s is missing", property)
}

func (s shape) wrongType(property, want string, got json.RawMessage) {
	s.add("node-invalid-property-type", s.node, Detail{PropertyName: property}, "%s must be %s, not %s", property, want, kindOf(got))
}

func (s shape) wrongValue(property, format string, args ...any) {
	s.add("node-invalid-property-value", s.node, Detail{PropertyName: property}, "%s %s", property, fmt.Sprintf(format, args...))
}

func (s shape) text(property string, raw json.RawMessage) (string, bool) {
	value, ok := text(raw)
	if raw == nil {
		s.missing(property)
	} else if !ok {
		s.wrongType(property, "a string", raw)
	}
	return value, ok
}

func (s shape) object(property string, raw json.RawMessage) []member {
	list, ok := members(raw)
	if raw == nil {
		s.missing(property)
	} else if !ok {
		s.wrongType(property, "an object", raw)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(m member) bool {
		repeated := seen[m.key]
		if repeated {
			s.wrongValue(property, "has the key %q twice", m.key)
		}
		seen[m.key] = true
		return repeated
	})
}

func (s shape) reference(property string, object map[string]json.RawMessage) *Reference {
	node, hasNode := s.text(property+".nodeName", object["nodeName"])
	output, hasOutput := s.text(property+".outputName", object["outputName"])
	if !hasNode || !hasOutput {
		return nil
	}
	return &Reference{node, output}
}

func parse(source json.RawMessage, found *problems) (drafts []*draft, ok bool) {
	entries, ok := members(source)
	if !ok {
		found.add("pipeline-not-object", "", Detail{}, "a pipeline must be an object of named nodes, not %s", kindOf(source))
		return nil, false
	}
	seen := make(map[string]bool, len(entries))
	for _, entry := range entries {
		s := shape{found, entry.key}
		if seen[entry.key] {
			s.wrongValue("name", "is taken by an earlier node")
			continue
		}
		seen[entry.key] = true
		drafts = append(drafts, s.parseNode(entry.value))
	}
	return drafts, true
}

func (s shape) parseNode(raw json.RawMessage) *draft {
	d := &draft{name: s.node}
	object := fields(raw)
	if object == nil {
		s.add("node-not-object", s.node, Detail{}, "must be an object with node, inputs, outputs and dependsOn, not %s", kindOf(raw))
		d.unplaced = true
		return d
	}
	if nodeType, ok := s.text("node", object["node"]); ok {
		if parts := strings.Split(nodeType, "::"); len(parts) == 2 && parts[0] != "" && parts[1] != "" {
			d.nodeType = nodeType
		} else {
			s.wrongValue("node", "must have the form package::name, not %q", nodeType)
		}
	}
	for _, input := range s.object("inputs", object["inputs"]) {
		d.inputs = append(d.inputs, s.parseInput(input))
	}
	for _, output := range s.object("outputs", object["outputs"]) {
		s.parseOutput(d, output)
	}
	s.parseDependencies(d, object["dependsOn"])
	return d
}

func (s shape) parseInput(m member) draftInput {
	input, property := draftInput{name: m.key}, "inputs."+m.key
	binding := fields(m.value)
	if binding == nil {
		s.wrongType(property, `an object such as {"type":"constant","value":1}`, m.value)
		return input
	}
	switch kind, ok := s.text(property+".type", binding["type"]); {
	case !ok:
	case kind == "constant":
		input.constant = binding["value"]
		if input.constant == nil {
			s.missing(property + ".value")
		}
	case kind == "outputOf":
		input.from = s.reference(property, binding)
	default:
		s.wrongValue(property+".type", `must be "constant" or "outputOf", not %q`, kind)
	}
	return input
}

func (s shape) parseOutput(d *draft, m member) {
	property := "outputs." + m.key
	if alias, ok := text(m.value); ok {
		d.outputs = append(d.outputs, draftOutput{name: m.key, alias: alias})
	} else if target := fields(m.value); target == nil {
		s.wrongType(property, "an alias or {nodeName, outputName}", m.value)
	} else if redirect := s.reference(property, target); redirect != nil {
		d.outputs = append(d.outputs, draftOutput{name: m.key, redirect: redirect})
	}
}

func (s shape) parseDependencies(d *draft, raw json.RawMessage) {
	if raw == nil {
		s.missing("dependsOn")
		d.unplaced = true
		return
	}
	var items []json.RawMessage
	if kindOf(raw) != "list" || json.Unmarshal(raw, &items) != nil {
		items = []json.RawMessage{raw}
	}
	for _, item := range items {
		if name, ok := text(item); ok {
			d.dependencies = append(d.dependencies, draftDependency{Reference: Reference{NodeName: name}})
		} else if object := fields(item); object == nil {
			s.wrongType("dependsOn", "a name, a condition {nodeName, outputName} or a list of them", item)
			d.unplaced = true
		} else if condition := s.reference("dependsOn", object); condition != nil {
			d.dependencies = append(d.dependencies, draftDependency{*condition, true})
		} else {
			d.unplaced = true
		}
	}
}
