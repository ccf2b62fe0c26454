package routine

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/target"
)

const header = "routine: 1\nsite: https://shop.example\nparams:\n  item: {example: Radio}\nsteps:\n"

func TestAnyTextSurvivesTheFile(t *testing.T) {
	for _, text := range []string{
		"007", "1.50", "null", "No", "~", " a ", "a: b", "a #b", "#a", "- a", "{{item}}", "{{{{", "[a, b]", "a, b", `"a"`, `it's "b"`, `\n`, "a\nb\t", "*a", "&a", "a:",
		"\x1b[31m", "\u0085\u2028\ufeff", "日本語 😀", "2031-08-19", "a?", "!a", "%a", "@a", "|", "<<",
	} {
		written := literal(text)
		want := &Routine{Name: "a", About: text, Params: []Param{{Name: "item", Example: text, Default: &text}}, Steps: []Step{{
			Helper: "fill_input", Args: map[string]any{"text": written}, As: text, Expect: Expect{Alerts: []string{written}},
			Targets: targets{"selector": {Role: "textbox", Name: written, Row: []target.Cell{{Column: text, Text: written}, {Text: written}}}},
		}}}
		got, err := Parse("file", want.Text())
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q came back as %+v, %v, from:\n%s", text, got, err, want.Text())
		} else if call, _ := got.Steps[0].filled("", nil); decoded(call, "text") != text {
			t.Errorf("%q would be typed as %s", text, call.Args["text"])
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	text := header + "  - fill_input: {role: textbox, name: Größe}\n    text: 007\n  - go_back\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(text, "\n", "\r\n"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	shelf := Shelf{t.TempDir()}
	for name, content := range map[string]string{"marked": "\ufeff" + text, "wide": string(wide), "framed": "---\n" + text + "---\n"} {
		if err := os.WriteFile(shelf.Path(name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if r, err := shelf.Load(name); err != nil || r.Name != name || r.Outline()[0] != `1. fill_input textbox "Größe" "007"` || len(r.Steps) != 2 {
			t.Errorf("%s gave %+v, %v", name, r, err)
		}
	}
	for _, name := range []string{"../marked", "Marked", "nul", ""} {
		if _, err := shelf.Load(name); fault.CodeOf(err) != fault.InvalidArgument {
			t.Errorf("the name %q gave %v", name, err)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "is empty",
		"steps: [reload]":              "line 1: it has no format version",
		"routine: 2\nloops: 1":         "has format 2, and this webhelm knows only up to 1; upgrade",
		"routine: 1\nstep: []":         `line 2: a routine has no key "step"`,
		header:                         "no list of steps",
		header + "\t- reload":          "line 6",
		header + "- reload\n- clik: a": `line 7: step 2: there is no helper "clik"`,
		header + "- fill_input: a":     "step 1: fill_input needs text",
		header + "- fill_input: a\n  text: {{item}}":             "line 7: step 1: text must be a text; put quotes",
		header + "- fill_input: a\n  text: '{{itme}}'":           "{{itme}} is no parameter",
		header + "- click: a\n  click: b":                        `has "click" twice`,
		header + "- click: a\n  timeout: soon":                   `timeout cannot be "soon"`,
		header + "- click: e12":                                  "a ref holds only",
		header + "- click: text={{item}}":                        "must stand in quotes",
		header + "- click: {role: link, text: a}":                `a target has no key "text"`,
		header + "- js: alert('{{item}}')":                       "would run as code",
		header + "- run_routine: other":                          "cannot be a step",
		header + "- click: a\n  expect: {writes: [save]}":        `"save" is no write`,
		header + strings.Repeat("- reload\n", MaxSteps+1):        "over 500 steps",
		header + "- wait_for_text: “Saved”":                      "is in curly quotes",
		"routine: 1\nsteps: [goto_url: /a]":                      "has no site",
		"routine: 1\nparams: {p: {secret: true, default: word}}": "has a value in the file",
	} {
		if _, err := Parse("file", text); fault.CodeOf(err) != fault.InvalidRoutine || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q gave %v, want %s", text, err, want)
		}
	}
}
