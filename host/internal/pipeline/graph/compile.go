// Package graph compiles pipeline JSON, collecting every error, and decides
// in which order the nodes run. It does no I/O.
package graph

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
)

// Graph is a pipeline that compiled.
type Graph struct {
	// Steps are the nodes in document order.
	Steps []Step
	// Slots names the alias that each numbered value belongs to.
	Slots []Reference

	edges []edge
	in    [][]int // edges by the node that they lead to
	out   [][]int // edges by the node that they leave, dependents in document order
}

// Step is one node with its bindings resolved.
type Step struct {
	Name    string
	Node    *nodes.Node
	Inputs  map[string]Binding
	Outputs []Output
}

// Binding is a constant, or else the slot to read.
type Binding struct {
	Constant json.RawMessage
	Slot     int
}

// Output says which slot a declared output is written to.
type Output struct {
	Name string `json:"name"`
	Slot int    `json:"slot"`
}

// always marks an edge that has no condition.
const always = -1

type edge struct {
	from, to  int
	condition int // a slot, or always
}

// alias is a value that other nodes can name.
type alias struct {
	slot   int
	output string
}

type compiler struct {
	*problems
	drafts  []*draft
	index   map[string]int
	aliases map[Reference]alias
	graph   *Graph
}

// compile reports into found. The graph is usable only if nothing was added.
func compile(source json.RawMessage, found *problems) *compiler {
	drafts, ok := parse(source, found)
	c := &compiler{problems: found, drafts: drafts, index: map[string]int{}, aliases: map[Reference]alias{}, graph: &Graph{}}
	if !ok {
		return c
	}
	for i, d := range drafts {
		c.index[d.name] = i
		c.declare(d)
	}
	for i, d := range drafts {
		step := &c.graph.Steps[i]
		c.bindInputs(d, step)
		c.bindOutputs(d, step)
		c.addEdges(d, i)
	}
	c.graph.in, c.graph.out = adjacency(len(drafts), c.graph.edges)
	c.checkReach()
	c.checkCycles()
	return c
}

func (c *compiler) declare(d *draft) {
	node := nodes.Lookup(d.nodeType)
	if node == nil && d.nodeType != "" {
		c.add("node-type-not-found", d.name, Detail{NodeType: d.nodeType}, "there is no node type %s; %s", d.nodeType, nodes.Suggest(d.nodeType))
	}
	c.graph.Steps = append(c.graph.Steps, Step{Name: d.name, Node: node, Inputs: map[string]Binding{}})
	for _, output := range d.outputs {
		if output.redirect != nil {
			continue
		}
		name := Reference{d.name, output.alias}
		if _, taken := c.aliases[name]; taken {
			shape{c.problems, d.name}.wrongValue("outputs."+output.name, "reuses the alias %q", output.alias)
			continue
		}
		c.aliases[name] = alias{len(c.graph.Slots), output.name}
		c.graph.Slots = append(c.graph.Slots, name)
	}
}

// referenceErrors names the error for each way in which a reference can dangle.
type referenceErrors struct{ node, nodeType, alias, output string }

// resolve finds the slot and the type behind a reference, or reports why it cannot.
func (c *compiler) resolve(to Reference, kinds referenceErrors, node, subject string, detail Detail) (slot int, kind nodes.Type, ok bool) {
	detail.ReferenceNodeName, detail.ReferenceOutputName = to.NodeName, to.OutputName
	i, exists := c.index[to.NodeName]
	if !exists {
		c.add(kinds.node, node, detail, "%s names the node %q, which does not exist", subject, to.NodeName)
		return 0, "", false
	}
	target := c.graph.Steps[i].Node
	if target == nil {
		detail.NodeType = c.drafts[i].nodeType
		c.add(kinds.nodeType, node, detail, "%s names the node %q, whose type is unknown", subject, to.NodeName)
		return 0, "", false
	}
	found, exists := c.aliases[to]
	if !exists {
		c.add(kinds.alias, node, detail, "%s names the alias %q, which the outputs of %q do not define", subject, to.OutputName, to.NodeName)
		return 0, "", false
	}
	port, exists := target.Output(found.output)
	if !exists {
		c.add(kinds.output, node, detail, "%s names %s, but %s has no output %q", subject, to, target.Name, found.output)
	}
	return found.slot, port.Type, exists
}

func readErrors() referenceErrors {
	return referenceErrors{
		"node-input-reference-not-found", "output-reference-node-type-not-found",
		"output-reference-resolution-failed", "output-reference-type-not-found",
	}
}

func (c *compiler) bindInputs(d *draft, step *Step) {
	for _, input := range d.inputs {
		detail := Detail{NodeType: d.nodeType, InputName: input.name}
		port := nodes.Port{Type: nodes.Any}
		if step.Node != nil {
			if declared, ok := step.Node.Input(input.name); ok {
				port = declared
			} else {
				c.add("node-type-missing-input", d.name, detail, "there is no input %q in %s", input.name, step.Node.Signature())
			}
		}
		switch {
		case input.constant != nil:
			c.checkConstant(d.name, port, input.constant, detail)
			step.Inputs[input.name] = Binding{Constant: input.constant}
		case input.from != nil:
			slot, kind, ok := c.resolve(*input.from, readErrors(), d.name, "input "+input.name, detail)
			if ok && !port.Type.Fits(kind) {
				detail.ReferenceNodeName, detail.ReferenceOutputName = input.from.NodeName, input.from.OutputName
				c.add("ref-input-type-mismatch", d.name, detail, "input %s takes %s, but %s is %s", input.name, port.Type, input.from, kind)
			}
			step.Inputs[input.name] = Binding{Slot: slot}
		}
	}
}

func (c *compiler) checkConstant(node string, port nodes.Port, value json.RawMessage, detail Detail) {
	choice, _ := text(value)
	switch {
	case port.Type.IsHandle():
		c.add("node-type-input-no-const", node, detail, "input %s takes a %s, which only another node's output can give", port.Name, port.Type)
	case port.Type != nodes.Any && string(port.Type) != kindOf(value):
		c.add("const-input-type-mismatch", node, detail, "input %s takes %s, not %s", port.Name, port.Type, kindOf(value))
	case port.Choices != nil && !slices.Contains(port.Choices, choice):
		c.add("const-input-type-mismatch", node, detail, "input %s takes one of %s, not %q", port.Name, strings.Join(port.Choices, ", "), choice)
	}
}

func (c *compiler) bindOutputs(d *draft, step *Step) {
	for _, output := range d.outputs {
		detail := Detail{NodeType: d.nodeType, OutputName: output.name}
		var port nodes.Port
		var declared bool
		if step.Node != nil {
			port, declared = step.Node.Output(output.name)
			if !declared {
				c.add("node-type-missing-output", d.name, detail, "there is no output %q in %s", output.name, step.Node.Signature())
			}
		}
		if output.redirect == nil {
			step.Outputs = append(step.Outputs, Output{output.name, c.aliases[Reference{d.name, output.alias}].slot})
			continue
		}
		subject := "redirected output " + output.name
		slot, kind, ok := c.resolve(*output.redirect, referenceErrors{
			"output-ref-target-node-not-found", "output-ref-target-node-type-not-found",
			"output-ref-target-resolution-failed", "output-ref-target-output-not-found",
		}, d.name, subject, detail)
		switch {
		case d.nodeType == "":
			c.add("output-ref-self-node-not-found", d.name, detail, "%s belongs to an entry that names no node type", subject)
		case step.Node == nil:
			c.add("output-ref-self-node-type-not-found", d.name, detail, "%s belongs to the unknown type %s", subject, d.nodeType)
		case !declared:
			c.add("output-ref-self-output-not-found", d.name, detail, "%s is not an output of %s", subject, d.nodeType)
		case ok && !port.Type.Fits(kind):
			c.add("output-ref-type-mismatch", d.name, detail, "%s is %s, but %s is %s", subject, port.Type, output.redirect, kind)
		}
		step.Outputs = append(step.Outputs, Output{output.name, slot})
	}
}

func (c *compiler) addEdges(d *draft, to int) {
	for _, dependency := range d.dependencies {
		detail := Detail{Dependency: dependency.NodeName}
		from, exists := c.index[dependency.NodeName]
		switch {
		case !exists:
			c.add("dependency-not-found", d.name, detail, "depends on %q, which does not exist", dependency.NodeName)
		case from == to:
			c.add("self-dependency", d.name, detail, "depends on itself")
		case dependency.conditional:
			const invalid = "conditional-dependency-invalid-output-ref"
			kinds := referenceErrors{"dependency-not-found", "node-type-reference-not-found", invalid, invalid}
			slot, kind, ok := c.resolve(dependency.Reference, kinds, d.name, "a condition", detail)
			if ok && !kind.Fits(nodes.Boolean) {
				c.add("conditional-dependency-not-boolean", d.name, detail, "the condition %s is %s, not boolean", dependency.Reference, kind)
			}
			c.graph.edges = append(c.graph.edges, edge{from, to, slot})
		default:
			c.graph.edges = append(c.graph.edges, edge{from, to, always})
		}
	}
}

func (c *compiler) checkReach() {
	reached := make([]bool, len(c.drafts))
	var frontier []int
	for i, d := range c.drafts {
		if len(d.dependencies) == 0 || d.unplaced {
			reached[i] = true
			frontier = append(frontier, i)
		}
	}
	if len(frontier) == 0 {
		c.add("no-entrypoints", "", Detail{}, `no node can start; give one "dependsOn": []`)
	}
	for next := 0; next < len(frontier); next++ {
		for _, e := range c.graph.out[frontier[next]] {
			if to := c.graph.edges[e].to; !reached[to] {
				reached[to] = true
				frontier = append(frontier, to)
			}
		}
	}
	for i, d := range c.drafts {
		if !reached[i] {
			c.add("unreachable-node", d.name, Detail{}, "no entrypoint leads to it")
		}
	}
}

func (c *compiler) checkCycles() {
	g := c.graph
	for _, cycle := range g.cycles(g.everyNode(), func(e int) bool { return g.edges[e].condition == always }) {
		names := make([]string, len(cycle))
		for i, node := range cycle {
			names[i] = c.drafts[node].name
		}
		c.add("unconditional-cycle", names[0], Detail{Cycle: names},
			"is in a cycle of %d nodes that passes through no condition, so it could never end", len(names))
	}
}
