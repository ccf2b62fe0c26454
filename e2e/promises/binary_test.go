package promises

import (
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/e2e/rig"
)

var (
	helpSection = regexp.MustCompile(`(?m)^(?:GLOBAL )?(COMMANDS|OPTIONS):\n((?:   .*\n)+)`)
	helpColumn  = regexp.MustCompile(`^   (\S.*?)(?: \[ .* \])?(?:  |$)`)
	helpDefault = regexp.MustCompile(`\(default: (.*)\)`)
)

// addCommand adds a command, its flags and its subcommands, as its help lists them.
func (s surface) addCommand(h *rig.Home, words ...string) {
	subject := strings.Join(append([]string{"command webhelm"}, words...), " ")
	s.add("%s", subject)
	for _, section := range helpSection.FindAllStringSubmatch(h.Must(append(words, "--help")...), -1) {
		for line := range strings.Lines(section[2]) {
			column := helpColumn.FindStringSubmatch(strings.TrimRight(line, "\n"))
			if column == nil {
				continue
			}
			for name := range strings.SplitSeq(column[1], ", ") {
				if section[1] == "OPTIONS" {
					s.addFlag(subject, name, line)
				} else if name != "help" && name != "h" {
					s.addCommand(h, append(words, name)...)
				}
			}
		}
	}
}

func (s surface) addFlag(subject, usage, line string) {
	name, _, takesValue := strings.Cut(usage, " ")
	if takesValue {
		s.add("%s: %s VALUE", subject, name)
	} else {
		s.add("%s: %s", subject, name)
	}
	if strings.Contains(line, " [ "+name) {
		s.add("%s: %s repeats", subject, name)
	}
	if match := helpDefault.FindStringSubmatch(line); match != nil {
		s.add("%s: %s = %s", subject, name, match[1])
	}
}

// addHiddenCommands adds what help leaves out. With --help, only an unknown command or flag fails.
func (s surface) addHiddenCommands(h *rig.Home) {
	for _, line := range []string{"daemon serve", "session start --workspace NAME"} {
		if h.Run(append(strings.Fields(line), "--help")...).Exit == 0 {
			s.add("command webhelm %s", line)
		}
	}
}

func (s surface) addTools(t *testing.T, h *rig.Home) {
	client := mcp.NewClient(&mcp.Implementation{Name: "promises", Version: "1"}, nil)
	server, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: h.Command("mcp")}, nil)
	check(t, err)
	defer server.Close()
	for tool, err := range server.Tools(t.Context(), nil) {
		check(t, err)
		s.addSchema("mcp "+tool.Name, tool.InputSchema)
	}
}

// addSchema adds what a JSON Schema accepts. Each property is a subject, so a new one may require its own.
func (s surface) addSchema(subject string, schema any) {
	s.add("%s", subject)
	keywords, _ := schema.(object)
	for keyword, value := range keywords {
		switch keyword {
		case "properties":
			for name, property := range value.(object) {
				s.addSchema(subject+"."+name, property)
			}
		case "description":
			if strings.Contains(value.(string), "as a JSON list") { // declared as text for strict clients; e2e/mcp checks that a list still works
				s.addSchema(subject, object{"type": "array", "items": object{"type": "string"}})
			}
		case "items":
			s.addSchema(subject+"[]", value)
		case "anyOf", "oneOf":
			for _, choice := range asList(value) {
				s.addSchema(subject, choice)
			}
		case "required":
			for _, name := range asList(value) {
				s.add("%s%s%s", subject, requires, name)
			}
		case "type", "enum", "const":
			for _, choice := range asList(value) {
				s.add("%s: takes %v", subject, choice)
			}
		case "default":
			s.add("%s: default %v", subject, value)
		}
	}
}

func asList(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func (s surface) addNodes(h *rig.Home) {
	type port struct {
		Name, Type string
		Optional   bool
		Choices    []string
	}
	var list struct {
		Nodes []struct {
			Name            string
			Inputs, Outputs []port
		}
	}
	if err := h.Client().Call(h.T.Context(), "pipeline.nodes", nil, &list); err != nil {
		h.T.Fatal(err)
	}
	for _, node := range list.Nodes {
		subject := "node " + node.Name
		s.add("%s", subject)
		for _, input := range node.Inputs {
			s.add("%s: input %s %s", subject, input.Name, input.Type)
			for _, choice := range input.Choices {
				s.add("%s: input %s takes %s", subject, input.Name, choice)
			}
			if !input.Optional {
				s.add("%s%s%s", subject, requires, input.Name)
			}
		}
		for _, output := range node.Outputs {
			s.add("%s: output %s %s", subject, output.Name, output.Type)
		}
	}
}

const listHelpers = `
def _list():
    import inspect
    for name, helper in list(globals().items()):
        if name.startswith('_') or not callable(helper):
            continue
        print(f'helper {name}')
        if not inspect.isfunction(helper):
            continue
        for position, p in enumerate(inspect.signature(helper).parameters.values(), 1):
            if p.kind == p.VAR_KEYWORD:
                print(f'helper {name}: any keyword')
                continue
            print(f'helper {name}: {position} {p.name}')
            print(f'helper {name}: ' + (f'requires {p.name}' if p.default is p.empty else f'{p.name} = {p.default!r}'))
_list()`

// addHelpers adds the helpers as a script sees them.
func (s surface) addHelpers(t *testing.T, h *rig.Home) {
	for fact := range parseSurface(h.For(t).Start("").Exec(listHelpers)) {
		s[fact] = true
	}
}
