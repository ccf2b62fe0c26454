package nodes

import (
	"fmt"
	"strings"
)

type schema = map[string]any

func ref(name string) schema { return schema{"$ref": "#/$defs/" + name} }

func objectOf(properties schema, required ...string) schema {
	return schema{"type": "object", "properties": properties, "required": append([]string{}, required...)}
}

// Schema is the JSON Schema of a pipeline. Unlike the compiler, it requires
// every input and output to be bound.
func Schema() map[string]any {
	names, cases := []string{}, []schema{}
	for _, node := range All() {
		names = append(names, node.Name)
		cases = append(cases, schema{"if": objectOf(schema{"node": schema{"const": node.Name}}, "node"), "then": node.bindings()})
	}
	definitions := sharedDefinitions()
	definitions["node"] = schema{
		"type": "object", "required": []string{"node", "inputs", "outputs", "dependsOn"}, "allOf": cases,
		"properties": schema{"node": schema{"enum": names}, "dependsOn": ref("dependsOn")},
	}
	return schema{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Browsary pipeline",
		"type": "object", "additionalProperties": ref("node"), "$defs": definitions,
	}
}

// Schema is the JSON Schema of one node of this type.
func (n *Node) Schema() map[string]any {
	own := n.bindings()
	properties := own["properties"].(schema)
	properties["node"], properties["dependsOn"] = schema{"const": n.Name}, ref("dependsOn")
	own["required"], own["$defs"] = []string{"node", "inputs", "outputs", "dependsOn"}, sharedDefinitions()
	return own
}

func sharedDefinitions() schema {
	name := schema{"type": "string"}
	dependency := schema{"anyOf": []schema{name, ref("reference")}}
	return schema{
		"reference": objectOf(schema{"nodeName": name, "outputName": name}, "nodeName", "outputName"),
		"outputOf":  objectOf(schema{"type": schema{"const": "outputOf"}, "nodeName": name, "outputName": name}, "type", "nodeName", "outputName"),
		"output":    dependency,
		"dependsOn": schema{"anyOf": []schema{name, ref("reference"), {"type": "array", "items": dependency}}},
	}
}

func (n *Node) bindings() schema {
	inputs, outputs := schema{}, schema{}
	var requiredInputs, requiredOutputs []string
	for _, port := range n.Inputs {
		inputs[port.Name] = port.binding()
		if n.MustBind(port) {
			requiredInputs = append(requiredInputs, port.Name)
		}
	}
	for _, port := range n.Outputs {
		outputs[port.Name] = ref("output")
		requiredOutputs = append(requiredOutputs, port.Name)
	}
	in, out := objectOf(inputs, requiredInputs...), objectOf(outputs, requiredOutputs...)
	in["additionalProperties"], out["additionalProperties"] = false, false
	if n.Name == Call {
		out["additionalProperties"] = ref("output")
	}
	return schema{"type": "object", "description": n.Doc, "properties": schema{"inputs": in, "outputs": out}}
}

func (p Port) binding() schema {
	value := schema{"type": p.Type}
	switch {
	case p.Type.IsHandle():
		return ref("outputOf")
	case p.Type == Any:
		value = schema{}
	case p.Type == List:
		value["type"] = "array"
	case p.Choices != nil:
		value["enum"] = p.Choices
	}
	return schema{"anyOf": []schema{objectOf(schema{"type": schema{"const": "constant"}, "value": value}, "type", "value"), ref("outputOf")}}
}

// Reference is docs/nodes.md.
func Reference() string {
	var page strings.Builder
	page.WriteString("# Pipeline nodes\n\n<!-- Generated: go test ./host/internal/pipeline/nodes -run Reference -update -->\n\n" +
		"The nodes that a [pipeline](pipelines.md) can use. An input marked `?` may stay unbound in a run.\n")
	cell := func(ports []Port) string {
		parts := make([]string, len(ports))
		for i, port := range ports {
			mark := ""
			if port.Optional {
				mark = "?"
			}
			parts[i] = fmt.Sprintf("`%s%s` %s", port.Name, mark, port.Type)
		}
		return strings.Join(parts, ", ")
	}
	current := ""
	for _, node := range All() {
		if node.Package() != current {
			current = node.Package()
			fmt.Fprintf(&page, "\n## %s\n\n| Node | Inputs | Outputs | Meaning |\n|---|---|---|---|\n", current)
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", node.Name, cell(node.Inputs), cell(node.Outputs), strings.ReplaceAll(node.Doc, "|", `\|`))
	}
	return page.String()
}
