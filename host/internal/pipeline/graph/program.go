package graph

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
)

// Program is a pipeline or a function, ready to run.
type Program struct {
	*Graph
	Signature Signature
}

// Signature is how a program is called. A plain pipeline has no OutputType.
type Signature struct {
	Name       string      `json:"name"`
	OutputType string      `json:"outputType"`
	Inputs     []Parameter `json:"inputs"`
	Outputs    []Output    `json:"outputs"`
}

// Parameter is a declared input of a function.
type Parameter struct {
	Name     string     `json:"name"`
	Type     nodes.Type `json:"type"`
	Optional bool       `json:"optional,omitempty"`
	Secret   bool       `json:"secret,omitempty"`
}

// IsFunction reports whether the program came with a function's header.
func (p *Program) IsFunction() bool { return p.Signature.OutputType != "" }

// header returns a function's keys, or nil for a plain pipeline, all of
// whose values are objects.
func header(source json.RawMessage) map[string]json.RawMessage {
	object := fields(source)
	isText := func(key string) bool { return kindOf(object[key]) == "string" }
	if isText("outputType") || isText("namespace") || isText("name") && object["pipeline"] != nil {
		return object
	}
	return nil
}

// Identifier returns the namespace::name of a function, or "" for other JSON.
func Identifier(source json.RawMessage) string {
	object := header(source)
	namespace, hasNamespace := text(object["namespace"])
	name, hasName := text(object["name"])
	if !hasNamespace || !hasName {
		return ""
	}
	return namespace + "::" + name
}

// Compile checks a pipeline or a function. It returns a program, or else all
// the errors.
func Compile(source json.RawMessage) (*Program, []Error) {
	found := &problems{}
	program := &Program{Signature: Signature{Name: "the pipeline", Inputs: []Parameter{}, Outputs: []Output{}}}
	if object := header(source); object != nil {
		c := compile(object["pipeline"], found)
		program.Graph, program.Signature.Name = c.graph, Identifier(source)
		c.readHeader(object, &program.Signature)
	} else {
		program.Graph = compile(source, found).graph
	}
	if len(found.list) > 0 {
		return nil, found.list
	}
	return program, nil
}

func (c *compiler) readHeader(object map[string]json.RawMessage, signature *Signature) {
	s := shape{problems: c.problems}
	s.text("namespace", object["namespace"])
	s.text("name", object["name"])
	signature.OutputType = "function"
	if raw := object["outputType"]; raw != nil {
		kind, ok := s.text("outputType", raw)
		signature.OutputType = kind
		if ok && kind != "function" && kind != "iterator" {
			s.wrongValue("outputType", `must be "function" or "iterator", not %q`, kind)
		}
	}
	s.eachPort("inputs", object["inputs"], func(_ string, port Parameter, _ map[string]json.RawMessage) {
		signature.Inputs = append(signature.Inputs, port)
	})
	s.eachPort("outputs", object["outputs"], func(property string, port Parameter, entry map[string]json.RawMessage) {
		source := s.reference(property+".source", fields(entry["source"]))
		if source == nil {
			return
		}
		detail, subject := Detail{OutputName: port.Name}, "the function's output "+port.Name
		slot, kind, ok := c.resolve(*source, readErrors(), "", subject, detail)
		if ok && !port.Type.Fits(kind) {
			c.add("ref-input-type-mismatch", "", detail, "%s is declared as %s, but %s is %s", subject, port.Type, source, kind)
		}
		signature.Outputs = append(signature.Outputs, Output{port.Name, slot})
	})
}

// eachPort reads a function's list of inputs or outputs, which may be left out.
func (s shape) eachPort(list string, raw json.RawMessage, visit func(property string, port Parameter, entry map[string]json.RawMessage)) {
	var items []json.RawMessage
	if raw != nil && json.Unmarshal(raw, &items) != nil {
		s.wrongType(list, "a list", raw)
	}
	for i, item := range items {
		property, entry := fmt.Sprintf("%s[%d]", list, i), fields(item)
		if entry == nil {
			s.wrongType(property, "an object", item)
			continue
		}
		port := Parameter{Type: nodes.Any, Optional: string(entry["optional"]) == "true", Secret: string(entry["secret"]) == "true"}
		port.Name, _ = s.text(property+".name", entry["name"])
		if kind, ok := s.text(property+".refType", entry["refType"]); slices.Contains(nodes.Types(), nodes.Type(kind)) {
			port.Type = nodes.Type(kind)
		} else if ok {
			s.wrongValue(property+".refType", "must be one of %v, not %q", nodes.Types(), kind)
		}
		visit(property, port, entry)
	}
}

// CompileStrictly also refuses what the JSON Schema refuses and Compile lets
// pass: inputs and outputs that are left unbound.
func CompileStrictly(source json.RawMessage) (*Program, []Error) {
	program, errs := Compile(source)
	if object := header(source); object != nil {
		source = object["pipeline"]
	}
	drafts, _ := parse(source, &problems{})
	found := problems{errs}
	for _, d := range drafts {
		node := nodes.Lookup(d.nodeType)
		if node == nil {
			continue
		}
		for _, port := range node.Inputs {
			if node.MustBind(port) && !slices.ContainsFunc(d.inputs, func(i draftInput) bool { return i.name == port.Name }) {
				found.add("schema", d.name, Detail{NodeType: node.Name, InputName: port.Name}, "input %s of %s is not bound", port.Name, node.Signature())
			}
		}
		for _, port := range node.Outputs {
			if !slices.ContainsFunc(d.outputs, func(o draftOutput) bool { return o.name == port.Name }) {
				found.add("schema", d.name, Detail{NodeType: node.Name, OutputName: port.Name}, "output %s of %s has no alias", port.Name, node.Signature())
			}
		}
	}
	if len(found.list) > 0 {
		return nil, found.list
	}
	return program, nil
}
