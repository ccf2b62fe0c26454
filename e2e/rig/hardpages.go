package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// The hard pages are small pages on which browser tools are known to go wrong.
// Each folder's case.json lists steps, and its page records what really happened.

type hardTarget struct {
	Role, Name, Remembered string
	Nth                    int
}

type hardStep struct {
	Do, As, Option, Key, File, Content, JS, Contains, Lacks string
	// Error is "required" or "allowed".
	Error                 string
	Text                  *string
	Target, Onto          *hardTarget
	LacksControl          *hardTarget `json:"lacks_control"`
	URLEnds               string      `json:"url_ends"`
	AtOnce                bool        `json:"at_once"`
	Full, Checked, Accept bool
	Equals                any
	IfRefused             any `json:"if_refused"`
}

// HardPages returns the folder of the cases.
func HardPages() string { return filepath.Join(Root(), "e2e", "testdata", "hard-pages") }

// PlayHardPages plays every case in a session of its own, by snapshots and refs alone.
func PlayHardPages(t *testing.T, h *Home) {
	cases, _ := filepath.Glob(filepath.Join(HardPages(), "*", "case.json"))
	if len(cases) == 0 {
		t.Fatal("no hard pages")
	}
	origin := Serve(t, Files(HardPages()))
	for _, path := range cases {
		folder := filepath.Dir(path)
		Beside(t, filepath.Base(folder), func(t *testing.T) {
			var script struct{ Steps []hardStep }
			if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &script) != nil {
				t.Fatalf("cannot read %s: %v", path, err)
			}
			p := &player{t: t, folder: folder, remembered: map[string]string{}}
			p.session = h.For(t).Start(origin + "/" + filepath.Base(folder) + "/index.html")
			for _, step := range script.Steps {
				p.play(step)
			}
			if h.Mode.Is(Headless) {
				p.session.CompareNames(t)
			}
		})
	}
}

type player struct {
	t          *testing.T
	folder     string
	session    *Session
	controls   []Control
	remembered map[string]string
	refused    bool
}

func (p *player) play(step hardStep) {
	switch step.Do {
	case "snapshot":
		text := p.snapshot(step.Full)
		if !strings.Contains(text, step.Contains) || step.Lacks != "" && strings.Contains(text, step.Lacks) ||
			step.LacksControl != nil && p.find(step.LacksControl) != "" {
			p.t.Fatalf("wrong snapshot for %+v:\n%s", step, text)
		}
	case "remember":
		p.remembered[step.As] = p.selector(step.Target)
	case "expect":
		p.expect(step)
	case "newest_tab":
		Eventually(p.t, "the newest tab is "+step.URLEnds, func() bool {
			return strings.HasSuffix(p.session.Exec(`list_tabs()[-1]["url"]`), step.URLEnds)
		})
		p.session.Exec("switch_tab(list_tabs()[-1])")
	case "download":
		if got := p.session.Exec(fmt.Sprintf("click(%s)\nopen(wait_for_download()['path']).read() == %q", p.selector(step.Target), step.Content)); got != "true" {
			p.t.Fatalf("the download does not hold %q", step.Content)
		}
	default:
		script := p.action(step)
		result := p.session.Try(script)
		if p.refused = result.Exit != 0; p.refused && step.Error == "" || !p.refused && step.Error == "required" {
			p.t.Fatalf("%s: exit %d\n%s", script, result.Exit, result.Stderr)
		}
	}
}

func (p *player) action(step hardStep) string {
	literal := func(value any) string {
		encoded, _ := json.Marshal(value)
		if python, special := map[string]string{"null": "None", "true": "True", "false": "False"}[string(encoded)]; special {
			return python
		}
		return string(encoded)
	}
	call := func(helper string, args ...string) string {
		if step.Target != nil {
			args = append([]string{p.selector(step.Target)}, args...)
		}
		if step.Error == "required" {
			args = append(args, "timeout=1")
		}
		return helper + "(" + strings.Join(args, ", ") + ")"
	}
	switch step.Do {
	case "click", "hover":
		return call(step.Do)
	case "scroll_to":
		return call("scroll_into_view")
	case "fill":
		return call("fill_input", literal(step.Text))
	case "press":
		return call("press_key", literal(step.Key))
	case "select":
		return call("select_option", literal(step.Option))
	case "check":
		return call("set_checked", literal(step.Checked))
	case "upload":
		return call("upload_file", literal(filepath.Join(p.folder, step.File)))
	case "drag":
		return call("drag", p.selector(step.Onto))
	case "dialog":
		return call("handle_dialog", literal(step.Accept), literal(step.Text))
	case "wait_text":
		return call("wait_for_text", literal(step.Text))
	}
	p.t.Fatalf("unknown step %q", step.Do)
	return ""
}

func (p *player) snapshot(full bool) string {
	text := p.session.Exec("snapshot(interactive_only=" + map[bool]string{true: "False", false: "True"}[full] + ")")
	p.controls = Controls(text)
	return text
}

func (p *player) find(target *hardTarget) string {
	skip := target.Nth
	for _, control := range p.controls {
		if control.Name == target.Name && (target.Role == "" || target.Role == control.Role) {
			if skip--; skip < 0 {
				return control.Selector()
			}
		}
	}
	return ""
}

// selector looks again, as an agent would, when the last snapshot lacks the target.
func (p *player) selector(target *hardTarget) string {
	if target.Remembered != "" {
		return p.remembered[target.Remembered]
	}
	Eventually(p.t, fmt.Sprintf("a snapshot lists %+v", *target), func() bool {
		if p.find(target) == "" {
			p.snapshot(false)
		}
		return p.find(target) != ""
	})
	return p.find(target)
}

func (p *player) expect(step hardStep) {
	want := step.Equals
	if p.refused && step.IfRefused != nil {
		want = step.IfRefused
	}
	var got any
	holds := func() bool {
		p.session.Decode(fmt.Sprintf("import json\njson.dumps(js(%q))", step.JS), &got)
		return reflect.DeepEqual(got, want)
	}
	if !holds() && (step.AtOnce || !within(Patience, holds)) {
		p.t.Fatalf("%s is %v, not %v", step.JS, got, want)
	}
}
