package routine

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/webhelm/webhelm/host/fault"
)

// parser keeps the first mistake that it meets, so that its methods need return none.
type parser struct {
	source  string
	routine Routine
	// step is the number of the one being read, or 0.
	step int
	err  error
}

// Parse reads and checks a routine's text. Source names it in errors.
func Parse(source, text string) (*Routine, error) {
	if len(text) > MaxFileBytes {
		return nil, fault.New(fault.TooLarge, "%s is over %d MiB", source, MaxFileBytes>>20).Then("split the routine, or give long texts as arguments")
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) || err == nil && len(document.Content) == 0 {
		return nil, fault.New(fault.InvalidRoutine, "%s is empty", source).Then("save the routine again")
	}
	if err == nil {
		if err = decoder.Decode(&second); errors.Is(err, io.EOF) {
			err = nil
		}
	}
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		lines := strings.Split(text, "\n")
		shown := lines[min(max(load.Mark.Line, 1), len(lines))-1] // in quotes, a tab or an odd space can be seen
		return nil, fault.New(fault.InvalidRoutine, "%s, line %d: %s, in %.60q", source, load.Mark.Line, load.Message, shown).
			Then("correct it there or just above; indent with spaces, and put quotes around a text that has a colon or begins with a sign")
	} else if err != nil {
		return nil, fault.New(fault.InvalidRoutine, "%s is not YAML: %v", source, err).Then("correct it")
	}
	p := &parser{source: source}
	if len(second.Content) > 0 && !isNull(second.Content[0]) {
		p.fail(second.Content[0], "a second document begins", "keep one routine in each file")
	}
	p.read(document.Content[0])
	if p.err != nil {
		return nil, p.err
	}
	return &p.routine, nil
}

func (p *parser) fail(at *yaml.Node, cause, next string) {
	if p.step > 0 {
		cause = fmt.Sprintf("step %d: %s", p.step, cause)
	}
	if p.err == nil {
		p.err = fault.New(fault.InvalidRoutine, "%s, line %d: %s", p.source, at.Line, cause).Then("%s", next)
	}
}

func isNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

type entry struct{ key, value *yaml.Node }

// entries returns a mapping in its order. With any known keys, it refuses the others.
func (p *parser) entries(node *yaml.Node, what string, known ...string) (all []entry) {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		p.fail(node, what+" must have lines such as key: value", "compare it with a routine that `routine save` wrote")
		return nil
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key := pair[0]; {
		case key.Kind != yaml.ScalarNode:
			p.fail(key, "a text begins with a brace", `put quotes around it, as in "{{item}}"`)
		case seen[key.Value]:
			p.fail(key, fmt.Sprintf("%s has %.40q twice", what, key.Value), "remove one; each step begins with a dash")
		case known != nil && !slices.Contains(known, key.Value):
			p.fail(key, fmt.Sprintf("%s has no key %.40q", what, key.Value), "use "+strings.Join(known, ", "))
		default:
			seen[key.Value], all = true, append(all, entry{key, pair[1]})
		}
	}
	return all
}

func (p *parser) fields(node *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	for _, e := range p.entries(node, what, known...) {
		fields[e.key.Value] = e.value
	}
	return fields
}

// text returns a scalar as it was written, so that 007, 1.50 and null stay those texts.
func (p *parser) text(node *yaml.Node, what string) string {
	if node == nil {
		return ""
	}
	if node.Kind != yaml.ScalarNode {
		p.fail(node, what+" must be a text", `put quotes around it, as in "{{item}}"`)
	}
	if node.Style == 0 && strings.HasPrefix(node.Value, "“") && strings.HasSuffix(node.Value, "”") {
		p.fail(node, what+" is in curly quotes, which would be a part of it", `use straight quotes, also around a text that is to keep them`)
	}
	return node.Value
}

// template is text for one that may hold parameters.
func (p *parser) template(node *yaml.Node, what string) string {
	text := p.text(node, what)
	for _, name := range namesIn(text) {
		if _, declared := p.routine.param(name); !declared {
			p.fail(node, fmt.Sprintf("{{%s}} is no parameter", name), "add it under params, or write {{{{ for two plain braces")
		}
	}
	return text
}

// items takes one value for a list of one.
func items(node *yaml.Node) []*yaml.Node {
	switch {
	case isNull(node):
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

func (p *parser) flag(node *yaml.Node, what string) bool {
	word := strings.ToLower(p.text(node, what))
	if node != nil && !slices.Contains([]string{"true", "yes", "false", "no"}, word) {
		p.fail(node, fmt.Sprintf("%s is %.40q", what, word), "write true or false")
	}
	return word == "true" || word == "yes"
}

func (p *parser) read(root *yaml.Node) {
	// The version comes first, since a later one may have other keys.
	version := p.fields(root, "a routine")["routine"]
	if version == nil {
		p.fail(root, "it has no format version", fmt.Sprintf("begin it with the line `routine: %d`", Format))
		return
	}
	if number, err := strconv.Atoi(version.Value); err != nil || number < 1 {
		p.fail(version, fmt.Sprintf("%.40q is no format version", version.Value), fmt.Sprintf("write `routine: %d`", Format))
	} else if number > Format {
		p.fail(version, fmt.Sprintf("it has format %d, and this webhelm knows only up to %d", number, Format), "upgrade webhelm")
	}
	r, fields := &p.routine, p.fields(root, "a routine", "routine", "name", "about", "site", "params", "steps")
	r.Name, r.About, r.Site = p.text(fields["name"], "name"), p.text(fields["about"], "about"), strings.TrimSuffix(p.text(fields["site"], "site"), "/")
	if site, err := url.Parse(r.Site); r.Site != "" && (err != nil || site.Host == "" || r.Site != site.Scheme+"://"+site.Host) {
		p.fail(fields["site"], fmt.Sprintf("the site %.80q is no origin", r.Site), "write one such as https://shop.example")
	}
	for _, e := range p.entries(fields["params"], "params") {
		p.readParam(e)
	}
	steps := fields["steps"]
	switch {
	case isNull(steps) || steps.Kind != yaml.SequenceNode || len(steps.Content) == 0:
		p.fail(firstOf(steps, root), "it has no list of steps", "under `steps:`, begin each with a dash, as in `- goto_url: /orders`")
	case len(steps.Content) > MaxSteps:
		p.fail(steps.Content[MaxSteps], fmt.Sprintf("it has over %d steps", MaxSteps), "split it, and call the parts from a script")
	default:
		for i, node := range steps.Content {
			p.step = i + 1
			r.Steps = append(r.Steps, p.readStep(node))
		}
	}
}

func firstOf(node, otherwise *yaml.Node) *yaml.Node {
	if node == nil {
		return otherwise
	}
	return node
}

func isParamName(name string) bool {
	return regexp.MustCompile(`^` + paramName + `$`).MatchString(name)
}

func (p *parser) readParam(e entry) {
	if !isParamName(e.key.Value) {
		p.fail(e.key, fmt.Sprintf("%.70q cannot name a parameter", e.key.Value), "use up to 64 letters, digits, _ and -, and begin with a letter")
	}
	if len(p.routine.Params) == MaxParams {
		p.fail(e.key, fmt.Sprintf("it has over %d parameters", MaxParams), "split the routine")
	}
	fields := p.fields(e.value, "the parameter "+e.key.Value, "example", "default", "secret")
	param := Param{Name: e.key.Value, Example: p.text(fields["example"], "example"), Secret: p.flag(fields["secret"], "secret")}
	if given := fields["default"]; given != nil {
		param.Default = new(p.text(given, "default"))
	}
	if param.Secret && (param.Default != nil || param.Example != "") {
		p.fail(e.key, "the secret "+param.Name+" has a value in the file", "remove it, and give it as an argument or use fill_secret")
	}
	p.routine.Params = append(p.routine.Params, param)
}
