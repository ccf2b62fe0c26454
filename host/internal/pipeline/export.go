package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/pipeline/graph"
	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Exported is a session as a pipeline, or as a function if it needs passwords.
type Exported struct {
	Pipeline json.RawMessage `json:"pipeline"`
	// Warnings name the steps that the pipeline does not repeat.
	Warnings []string `json:"warnings"`
}

// Export turns what a session did into a pipeline.
func (s *Service) Export(ctx context.Context, sessionID string) (Exported, error) {
	story, err := s.Sessions.SettledStory(ctx, sessionID)
	if err != nil {
		return Exported{}, err
	}
	if len(story.Steps) == 0 {
		return Exported{}, fault.New(fault.UnknownSession, "nothing is recorded of a session %.80q", sessionID).Then("see `webhelm session list`")
	}
	return export(sessionID, story), nil
}

type object = map[string]any

// exporter writes a chain of nodes.
type exporter struct {
	entries []string
	last    string
	pages   map[string]graph.Reference // by the tab's id in the session
	// entered are the texts that the session typed or chose.
	entered  []string
	secrets  []object
	warnings []string
	step     int
}

func export(sessionID string, story activity.Story) Exported {
	steps := routine.Recording(story)
	e := &exporter{pages: map[string]graph.Reference{}, warnings: []string{}, entered: routine.Entered(steps)}
	e.add("browser", "browser::create", object{})
	if story.Steps[0].Helper != "start" {
		e.gap("the session's first steps are no longer in its log", true)
	}
	for _, step := range steps {
		e.step = step.Number
		e.replay(step)
	}
	source := json.RawMessage("{" + strings.Join(e.entries, ",") + "}")
	if e.secrets != nil {
		source = fmt.Appendf(nil, `{"namespace":"session","name":%s,"metadata":{},"outputType":"function","inputs":%s,"outputs":[],"pipeline":%s}`,
			plainjson.Must(sessionID), plainjson.Must(e.secrets), source)
	}
	return Exported{source, e.warnings}
}

// add appends a node with every output bound, and returns its first output.
func (e *exporter) add(name, nodeType string, inputs object) (output graph.Reference) {
	for key, value := range inputs {
		inputs[key] = object{"type": "constant", "value": value}
		if from, isOutput := value.(graph.Reference); isOutput {
			inputs[key] = object{"type": "outputOf", "nodeName": from.NodeName, "outputName": from.OutputName}
		}
	}
	outputs, dependsOn := object{}, []string{}
	for _, port := range nodes.Lookup(nodeType).Outputs {
		outputs[port.Name], output = port.Name, graph.Reference{NodeName: name, OutputName: port.Name}
	}
	if e.last != "" {
		dependsOn = append(dependsOn, e.last)
	}
	e.last = name
	e.entries = append(e.entries, fmt.Sprintf(`%s:{"node":%s,"inputs":%s,"outputs":%s,"dependsOn":%s}`,
		plainjson.Must(name), plainjson.Must(nodeType), plainjson.Must(inputs), plainjson.Must(outputs), plainjson.Must(dependsOn)))
	return output
}

// name numbers a node by its step's place in `session log`.
func (e *exporter) name(what string) string { return fmt.Sprintf("step%d_%s", e.step, what) }

func (e *exporter) gap(description string, stop bool) {
	e.warnings = append(e.warnings, description)
	e.add(e.name("unreplayable"), "webhelm::unreplayable", object{"step": description, "stop": stop})
}

// page returns a tab's handle. A tab that no step opened is a popup.
func (e *exporter) page(tabID, url string) graph.Reference {
	if _, known := e.pages[tabID]; !known {
		browser := graph.Reference{NodeName: "browser", OutputName: "browser"}
		path, _, _ := strings.Cut(url, "?")
		path, _, _ = strings.Cut(path, redact.Mark)
		e.pages[tabID] = e.add(e.name("popup"), "webhelm::popup", object{"browser": browser, "url": path})
	}
	return e.pages[tabID]
}

func (e *exporter) replay(step routine.Recorded) {
	h, _ := helper.Lookup(step.Helper) // a step without one has a gap
	switch {
	case step.Gap != "":
		e.gap(fmt.Sprintf("step %d, %s", e.step, step.Gap), step.Needed)
	case h.TabEffect == helper.OpensTab:
		e.pages[step.Tab] = e.add(e.name("page"), "browser::createPage", object{"browser": graph.Reference{NodeName: "browser", OutputName: "browser"}})
		e.open(step)
	case h.TabEffect == helper.ClosesTab:
		e.add(e.name("close"), "page::close", object{"page": e.page(step.Tab, "")})
	case nodes.Lookup("webhelm::"+step.Helper) == nil:
		e.gap(fmt.Sprintf("step %d, %s: no node does this", e.step, step.Helper), false)
	default:
		e.call(step)
	}
}

// open loads a new tab's first page. Where the log does not say what came of that, there is nothing to check.
func (e *exporter) open(step routine.Recorded) {
	switch step.Helper = "goto_url"; {
	case step.Withheld["url"] == "" && slices.Contains([]any{nil, "", "about:blank"}, step.Args["url"]):
	case step.Withheld["url"] == "" && step.Then.URL == "":
		e.add(e.name("goto"), "page::goto", object{"page": e.pages[step.Tab], "url": step.Args["url"], "waitUntil": "load"})
	default:
		e.call(step)
	}
}

// call adds a helper's node. Its input expect has it checked as a routine's step is.
func (e *exporter) call(step routine.Recorded) {
	node := nodes.Lookup("webhelm::" + step.Helper)
	inputs := object{"page": e.page(step.Tab, step.URL), "expect": step.Expect(step.Site(), e.entered)}
	for _, port := range node.Inputs[1:] {
		found, isElement := step.Found[port.Name]
		switch value := step.Args[port.Name]; {
		case step.Withheld[port.Name] != "":
			inputs[port.Name] = e.secret(step.Withheld[port.Name])
		case isElement:
			inputs[port.Name] = found.Target.AsSelector()
		case value == nil:
		case port.Name == "option":
			inputs[port.Name] = step.WholeOptions()
		case port.Type == nodes.Number:
			var duration helper.Seconds
			if inputs[port.Name] = value; plainjson.Must(value)[0] == '"' && json.Unmarshal(plainjson.Must(value), &duration) == nil { // such as "2m"
				inputs[port.Name] = duration.Duration().Seconds()
			}
		default:
			inputs[port.Name] = value
		}
	}
	e.add(e.name(step.Helper), node.Name, inputs)
}

// secret declares an argument for a text that was not stored, and returns its value.
func (e *exporter) secret(kind string) graph.Reference {
	name := kind
	for n := 2; slices.ContainsFunc(e.secrets, func(declared object) bool { return declared["name"] == name }); n++ {
		name = fmt.Sprint(kind, n)
	}
	e.secrets = append(e.secrets, object{"name": name, "refType": "string", "secret": true})
	return e.add(name, "functions::argument", object{"name": name})
}
