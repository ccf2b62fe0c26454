package helper

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
)

func TestWording(t *testing.T) {
	long := strings.Repeat("x", maxShown-4)
	for _, tc := range []struct {
		helper, args   string
		code           fault.Code
		doing, outcome string
	}{
		{"click", `{"selector":"e25"}`, "", `Clicking "Export CSV"`, `Clicked "Export CSV"`},
		{"click", `{"selector":"e26"}`, fault.Covered, `Clicking a control`, `Could not click a control`},
		{"click", `{"selector":"text=Save"}`, fault.NotFound, `Clicking "Save"`, `Could not find "Save"`},
		{"click", `{"selector":"form >> role=button[name=\"Go\"]"}`, fault.Paused, `Clicking "Go"`, `Was paused while clicking "Go"`},
		{"click", `{"selector":"#buy"}`, fault.OutcomeUnknown, `Clicking #buy`, `Tried to click #buy, with an unknown result`},
		{"fill_input", `{"selector":"label=Email","text":"ada@example.com"}`, "", `Typing into "Email"`, `Typed into "Email"`},
		{"type_text", `{"text":"dear Ada"}`, "", `Typing into "Message"`, `Typed into "Message"`},
		{"press_key", `{"key":"Enter"}`, "", `Pressing Enter`, `Pressed Enter`},
		{"press_key", `{"key":"Shift+a"}`, "", `Pressing a key`, `Pressed a key`},
		{"press_key", `{"key":"7"}`, "", `Pressing a key`, `Pressed a key`},
		{"goto_url", `{"url":"https://ada:pw@example.com/reset?token=1"}`, fault.NavigationFailed, `Opening example.com`, `Could not open example.com`},
		{"new_tab", `{}`, "", `Opening a blank page in a new tab`, `Opened a blank page in a new tab`},
		{"wait_for_text", `{"text":"Total"}`, fault.Timeout, `Waiting for "Total"`, `Gave up waiting for "Total"`},
		{"wait_for_text", `{"text":"` + long + `hunter2"}`, "", `Waiting for "` + long + `***"`, `Waited for "` + long + `***"`},
		{"drag", `{"source":"e25","target":[1,2]}`, "", `Dragging "Export CSV" to a point`, `Dragged "Export CSV" to a point`},
		{"upload_file", `{"selector":"input","path":["/home/ada/cv.pdf"]}`, "", `Uploading "cv.pdf"`, `Uploaded "cv.pdf"`},
		{"js", `{"expression":"secret()"}`, fault.JSError, `Running JavaScript in the page`, `Could not run JavaScript in the page`},
	} {
		h, err := Lookup(tc.helper)
		if err != nil {
			t.Fatal(err)
		}
		given, err := h.Bind(json.RawMessage(tc.args))
		if err != nil {
			t.Fatal(err)
		}
		told := Narration{
			Helper: h, Args: given, Names: map[string]string{"e25": "Export\n CSV", "": "Message"},
			Scrub: strings.NewReplacer("hunter2", "***").Replace,
		}
		if doing, outcome := told.Doing(), told.Outcome(tc.code); doing != tc.doing || outcome != tc.outcome {
			t.Errorf("%s %s: got %q and %q", tc.helper, tc.args, doing, outcome)
		}
	}
}

func TestEveryHelperHasWording(t *testing.T) {
	for _, h := range Table() {
		if h.wording == (wording{}) {
			t.Errorf("%s needs says()", h.Name)
		}
		for _, found := range placeholder().FindAllString(h.wording.object, -1) {
			name, _, _ := strings.Cut(strings.Trim(found, "{}"), "|")
			if _, known := h.param(name); !known && name != "focus" {
				t.Errorf("the wording of %s names %s, which is none of its arguments", h.Name, found)
			}
		}
	}
}
