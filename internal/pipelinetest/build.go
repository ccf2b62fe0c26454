// Package pipelinetest writes pipeline JSON for tests, briefly.
package pipelinetest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Node is a node under construction.
type Node struct {
	name      string
	Type      string         `json:"node"`
	Inputs    map[string]any `json:"inputs"`
	Outputs   map[string]any `json:"outputs"`
	DependsOn []any          `json:"dependsOn"`
}

// N starts a node. Inputs are names and values in turn; the string
// "@node.alias" is a reference, and anything else a constant.
func N(name, nodeType string, inputs ...any) *Node {
	n := &Node{name, nodeType, map[string]any{}, map[string]any{}, []any{}}
	for i := 0; i < len(inputs); i += 2 {
		binding := map[string]any{"type": "constant", "value": inputs[i+1]}
		if text, _ := inputs[i+1].(string); strings.HasPrefix(text, "@") {
			binding = reference(text[1:])
			binding["type"] = "outputOf"
		}
		n.Inputs[inputs[i].(string)] = binding
	}
	return n
}

func reference(dotted string) map[string]any {
	node, alias, _ := strings.Cut(dotted, ".")
	return map[string]any{"nodeName": node, "outputName": alias}
}

// Out binds outputs: "value" under its own name, "result>node.alias" as a redirect.
func (n *Node) Out(outputs ...string) *Node {
	for _, output := range outputs {
		n.Outputs[output] = output
		if name, target, redirected := strings.Cut(output, ">"); redirected {
			delete(n.Outputs, output)
			n.Outputs[name] = reference(target)
		}
	}
	return n
}

// After adds dependencies: "node", or the condition "node.alias".
func (n *Node) After(dependencies ...string) *Node {
	for _, dependency := range dependencies {
		if strings.Contains(dependency, ".") {
			n.DependsOn = append(n.DependsOn, reference(dependency))
		} else {
			n.DependsOn = append(n.DependsOn, dependency)
		}
	}
	return n
}

// Pipeline writes the nodes in order.
func Pipeline(nodes ...*Node) json.RawMessage {
	entries := make([]string, len(nodes))
	for i, n := range nodes {
		body, err := json.Marshal(n)
		if err != nil {
			panic(err)
		}
		entries[i] = fmt.Sprintf("%q:%s", n.name, body)
	}
	return json.RawMessage("{" + strings.Join(entries, ",") + "}")
}

// Chain is Pipeline with each node made to depend on the one before.
func Chain(nodes ...*Node) json.RawMessage {
	for i := 1; i < len(nodes); i++ {
		nodes[i].After(nodes[i-1].name)
	}
	return Pipeline(nodes...)
}

// Function wraps a pipeline as test::name. Header is the JSON of any further keys.
func Function(name, header string, pipeline json.RawMessage) json.RawMessage {
	return fmt.Appendf(nil, `{"namespace":"test","name":%q,"metadata":{},%s,"pipeline":%s}`, name, header, pipeline)
}
