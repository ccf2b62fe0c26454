package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/pipeline/graph"
	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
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
	steps, err := s.Sessions.Activity(ctx, sessionID)
	if err != nil {
		return Exported{}, err
	}
	if len(steps) == 0 {
		return Exported{}, fault.New(fault.UnknownSession, "nothing is recorded of a session %.80q", sessionID).Then("see `webhelm session list`")
	}
	return export(sessionID, steps), nil
}

type object = map[string]any

// exporter writes a chain of nodes.
type exporter struct {
	entries  []string
	last     string
	pages    map[string]graph.Reference // by the tab's id in the session
	current  string                     // the tab that was current before this step
	secrets  []object
	warnings []string
	step     int
}

func export(sessionID string, steps []store.Step) Exported {
	e := &exporter{pages: map[string]graph.Reference{}, warnings: []string{}}
	e.add("browser", "browser::create", object{})
	if steps[0].Helper != "start" {
		e.gap("the session's first steps are no longer in its log", true)
	}
	for i, step := range steps {
		e.step = i + 1
		e.replay(step)
		e.current = step.Tab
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

// traitsOf returns the helper that a step ran, or the traits of one of the session's own steps.
func traitsOf(step store.Step) *helper.Helper {
	if h, err := helper.Lookup(step.Helper); err == nil {
		return h
	}
	switch step.Helper {
	case "start":
		return &helper.Helper{TabEffect: helper.OpensTab, ReadOnly: true, Replayed: true}
	case "exec", "stop": // a script's calls are steps of their own
		return &helper.Helper{ReadOnly: true}
	}
	return &helper.Helper{ReadOnly: true, Replayed: true}
}

// onlyLooks reports whether leaving a call out changes nothing for those after it. Each step knows its own tab.
func onlyLooks(h *helper.Helper) bool {
	return h.ReadOnly && !h.Replayed || h.TabEffect == helper.SelectsTab
}

// failedLate reports whether a call failed only after its input was sent.
func failedLate(step store.Step) bool {
	late := []fault.Code{fault.OutcomeUnknown, fault.InputRejected, fault.Timeout, fault.Cancelled, fault.PageUnresponsive}
	return slices.Contains(late, fault.Code(step.Outcome))
}

func (e *exporter) replay(step store.Step) {
	h := traitsOf(step)
	described := strings.TrimSpace(fmt.Sprintf("step %d, %s %s", e.step, step.Helper, step.Target))
	var args map[string]json.RawMessage
	switch {
	case onlyLooks(h):
	case h.Destructive && failedLate(step):
		e.gap(fmt.Sprintf("%s: it failed with %s, but may have had an effect", described, step.Outcome), false)
	case step.Outcome != "ok":
	case json.Unmarshal(step.Replay, &args) != nil:
		// A script mostly reads. A lost click or fill leaves the page as the next steps do not expect.
		stop := !h.ReadOnly && !h.Scripted
		e.gap(described+": "+cmp.Or(step.Unreplayable, "it was not recorded"), stop)
	case h.TabEffect == helper.OpensTab:
		page := e.add(e.name("page"), "browser::createPage", object{"browser": graph.Reference{NodeName: "browser", OutputName: "browser"}})
		e.pages[step.Tab] = page
		if args["secret_url"] != nil {
			e.add(e.name("goto"), "page::goto", object{"page": page, "url": e.secret("url"), "waitUntil": "load"})
		} else if len(args["url"]) > len(`""`) && string(args["url"]) != `"about:blank"` {
			e.add(e.name("goto"), "page::goto", object{"page": page, "url": args["url"], "waitUntil": "load"})
		}
	case h.TabEffect == helper.ClosesTab:
		var named helper.TabInfo
		_ = json.Unmarshal(args["target"], &named) // a bare id is the step's Target
		e.add(e.name("close"), "page::close", object{"page": e.page(cmp.Or(step.Target, named.ID, named.LegacyID, e.current), "")})
	case nodes.Lookup("webhelm::"+step.Helper) == nil:
		e.gap(described+": no node does this", false)
	default:
		e.call(step, args)
	}
}

func (e *exporter) call(step store.Step, args map[string]json.RawMessage) {
	node := nodes.Lookup("webhelm::" + step.Helper)
	inputs := object{"page": e.page(step.Tab, step.URL)}
	for _, port := range node.Inputs[1:] {
		var text string
		switch value := args[port.Name]; {
		case value == nil && args["secret"] != nil && (port.Name == "text" || port.Name == "key"):
			inputs[port.Name] = e.secret("password")
		case port.Name == "text" && args["secret_answer"] != nil:
			inputs[port.Name] = e.secret("answer")
		case port.Name == "url" && args["secret_url"] != nil:
			inputs[port.Name] = e.secret("url")
		case value == nil:
		case port.Type == nodes.Number && json.Unmarshal(value, &text) == nil:
			var duration helper.Seconds
			_ = json.Unmarshal(value, &duration) // such as "2m", which the helper accepted
			inputs[port.Name] = duration.Duration().Seconds()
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
