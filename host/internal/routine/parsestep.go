package routine

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// readStep reads `HELPER: FIRST ARGUMENT`, and the other arguments by their names.
func (p *parser) readStep(node *yaml.Node) Step {
	step := Step{Args: map[string]any{}, Targets: map[string]target.Target{}}
	all := []entry{{key: node}} // a helper's name alone, as in "- go_back"
	if node.Kind != yaml.ScalarNode {
		all = p.entries(node, "a step")
	}
	if len(all) == 0 {
		p.fail(node, "it is empty", "name a helper, as in `- click: {role: button, name: Save}`")
		return step
	}
	h, err := helper.Lookup(all[0].key.Value)
	if err != nil {
		p.fail(node, fault.From(err).Cause, "begin the step with its helper; "+fault.From(err).Next)
		return step
	}
	if !canBeStep(h) {
		p.fail(node, h.Name+" cannot be a step", "call it from a script, which can also run this routine")
	}
	step.Helper = h.Name
	if first := all[0].value; first != nil && (!isNull(first) || first.Value != "") {
		if len(h.Params) == 0 {
			p.fail(first, h.Name+" takes no argument", "leave it out")
			return step
		}
		p.readArg(&step, h.Params[0], first)
	}
	for _, e := range all[1:] {
		at := slices.IndexFunc(h.Params, func(param helper.Param) bool { return param.Name == e.key.Value })
		switch {
		case e.key.Value == "optional":
			step.Optional = p.flag(e.value, "optional")
		case e.key.Value == "as":
			step.As = p.text(e.value, "as")
		case e.key.Value == "expect":
			step.Expect = p.readExpect(e.value)
		case at < 0:
			p.fail(e.key, fmt.Sprintf("%s has no argument %.40q", h.Name, e.key.Value), "it is "+h.Signature()+", with optional, as and expect; each step begins with a dash")
		case step.has(e.key.Value):
			p.fail(e.key, e.key.Value+" is given twice", "remove one")
		default:
			p.readArg(&step, h.Params[at], e.value)
		}
	}
	for _, param := range h.Params {
		if param.Required && !step.has(param.Name) {
			p.fail(node, h.Name+" needs "+param.Name, "it is "+h.Signature())
		}
	}
	if step.As != "" && slices.ContainsFunc(p.routine.Steps, func(other Step) bool { return other.As == step.As }) {
		p.fail(node, fmt.Sprintf("an earlier step reads as %.40q too", step.As), "give it another name")
	}
	return step
}

func canBeStep(h *helper.Helper) bool { return !h.Composite && h.TabEffect != helper.TradesTab }

func (s Step) has(name string) bool {
	_, isTarget := s.Targets[name]
	return isTarget || s.Args[name] != nil
}

func (p *parser) readArg(step *Step, param helper.Param, node *yaml.Node) {
	switch {
	case param.NamesElement() && node.Kind != yaml.SequenceNode:
		step.Targets[param.Name] = p.readTarget(node)
	case param.Type == "strings" && node.Kind == yaml.SequenceNode:
		list := []any{}
		for _, item := range node.Content {
			list = append(list, p.template(item, param.Name))
		}
		step.Args[param.Name] = list
	case node.Kind == yaml.ScalarNode || slices.Contains([]string{"string", "strings", "boolean", "number", "integer", "tab"}, param.Type):
		step.Args[param.Name] = p.readScalar(param, node)
	default:
		var value any
		if err := node.Decode(&value); err != nil {
			p.fail(node, param.Name+" cannot be read: "+err.Error(), "write it as JSON")
		}
		step.Args[param.Name] = value
	}
}

func (p *parser) readScalar(param helper.Param, node *yaml.Node) any {
	if param.IsSource() {
		if names := namesIn(node.Value); names != nil {
			p.fail(node, "a script cannot hold {{"+names[0]+"}}, since the argument would run as code", "type it with fill_input, or write {{{{ for two plain braces")
		}
	}
	text := p.template(node, param.Name)
	switch number, err := strconv.ParseFloat(text, 64); {
	case param.Name == "url" && strings.HasPrefix(text, "/") && p.routine.Site == "":
		p.fail(node, "the address begins with a slash, and the routine has no site", "add a line such as `site: https://shop.example`")
	case namesIn(text) != nil || param.Type == "string" || param.Type == "strings":
	case param.Type == "boolean":
		return p.flag(node, param.Name)
	case !fitsType(param, param.Parse(text)) || param.Type == "tab" && (err != nil || number < 1):
		p.fail(node, fmt.Sprintf("%s cannot be %.40q", param.Name, text), "give a number")
	case err == nil:
		return number
	}
	return text
}

func (p *parser) readTarget(node *yaml.Node) (t target.Target) {
	selector := node
	if node.Kind != yaml.ScalarNode {
		fields := p.fields(node, "a target", "role", "name", "row", "in", "frame", "selector")
		t.Role, t.Frame = p.text(fields["role"], "role"), p.text(fields["frame"], "frame")
		t.Name, t.In, selector = p.template(fields["name"], "name"), p.template(fields["in"], "in"), fields["selector"]
		for _, item := range items(fields["row"]) {
			if item.Kind != yaml.MappingNode {
				t.Row = append(t.Row, target.Cell{Text: p.template(item, "row")})
				continue
			}
			for _, e := range p.entries(item, "row") {
				t.Row = append(t.Row, target.Cell{Column: e.key.Value, Text: p.template(e.value, "row")})
			}
		}
	}
	t.Selector = p.template(selector, "selector")
	switch {
	case t.Role+t.Name+t.Selector == "":
		p.fail(node, "the target names no element", "give a role and a name, as in {role: button, name: Save}")
	case world.IsRef(t.Selector):
		p.fail(node, "a ref holds only in the session that gave it", "give a role and a name, as in {role: button, name: Save}")
	case namesIn(quoted().ReplaceAllString(t.Selector, "")) != nil:
		p.fail(node, "a parameter in a selector must stand in quotes", `write it as in text="{{item}}"`)
	}
	return t
}

func quoted() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`) }

func (p *parser) readExpect(node *yaml.Node) (expect Expect) {
	fields := p.fields(node, "expect", "address", "status", "writes", "alerts", "dialog")
	expect.Address, expect.Dialog = p.template(fields["address"], "address"), p.template(fields["dialog"], "dialog")
	if status := fields["status"]; status != nil {
		var err error
		if expect.Status, err = strconv.Atoi(status.Value); err != nil {
			p.fail(status, fmt.Sprintf("%.40q is no status", status.Value), "give a number such as 404")
		}
	}
	for _, item := range items(fields["writes"]) {
		line := p.text(item, "a write")
		if _, ok := parseWrite(line); !ok {
			p.fail(item, fmt.Sprintf("%.80q is no write", line), "write a method, a path and a status, as in POST /orders/:id 200")
		}
		expect.Writes = append(expect.Writes, line)
	}
	for _, item := range items(fields["alerts"]) {
		expect.Alerts = append(expect.Alerts, p.template(item, "an alert"))
	}
	return expect
}
