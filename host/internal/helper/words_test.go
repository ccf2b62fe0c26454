package helper

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/redact"
)

func TestWording(t *testing.T) {
	long := strings.Repeat("x", maxShown-4)
	for _, tc := range []struct {
		helper, args   string
		code           fault.Code
		doing, outcome string
	}{
		{"click", `{"selector":"e25"}`, "", `Clicking "Export CSV"`, `Clicked "Export CSV"`},
		{"click", `{"selector":"e26"}`, fault.Covered, `Clicking a control`, `Could not click a control: something else was covering it`},
		{"click", `{"selector":"text=Save"}`, fault.NotFound, `Clicking "Save"`, `Could not find "Save"`},
		{"click", `{"selector":"form >> role=button[name=\"Go\"]"}`, fault.Paused, `Clicking "Go"`, `Was paused while clicking "Go"`},
		{"click", `{"selector":"#buy"}`, fault.OutcomeUnknown, `Clicking the element #buy`, `Tried to click the element #buy, but it is not known whether that took effect`},
		{"fill_input", `{"selector":"label=Email","text":"ada@example.com"}`, "", `Typing into "Email"`, `Typed into "Email"`},
		{"type_text", `{"text":"dear Ada"}`, "", `Typing into "Message"`, `Typed into "Message"`},
		{"press_key", `{"key":"Enter"}`, "", `Pressing Enter`, `Pressed Enter`},
		{"press_key", `{"key":"Shift+a"}`, "", `Pressing a key`, `Pressed a key`},
		{"press_key", `{"key":"7"}`, "", `Pressing a key`, `Pressed a key`},
		{"goto_url", `{"url":"https://ada:pw@example.com/reset?token=1"}`, fault.NavigationFailed, `Opening example.com/reset?token=***`, `Could not open example.com/reset?token=***: the page did not load`},
		{"goto_url", `{"url":"example.com/` + long + `/orders/7"}`, "", `Opening example.com/` + long[:29] + "…" + long[:21] + `/orders/7`, `Opened example.com/` + long[:29] + "…" + long[:21] + `/orders/7`},
		{"set_checked", `{"selector":"label=Gift"}`, "", `Ticking "Gift"`, `Ticked "Gift"`},
		{"set_checked", `{"selector":"label=Gift","checked":false}`, "", `Unticking "Gift"`, `Unticked "Gift"`},
		{"select_option", `{"selector":"e25","option":"Huge"}`, fault.NotFound, `Choosing "Huge" in "Export CSV"`, `Could not choose "Huge" in "Export CSV": there is no such choice`},
		{"handle_dialog", `{"accept":false}`, "", `Pressing Cancel in the page's dialog`, `Pressed Cancel in the page's dialog`},
		{"request_human", `{"message":"Sign in"}`, fault.Timeout, `Asking for help with "Sign in"`, `Asked for help with "Sign in", but nobody answered in time`},
		{"new_tab", `{}`, "", `Opening a blank page in a new tab`, `Opened a blank page in a new tab`},
		{"wait_for_text", `{"text":"Total"}`, fault.Timeout, `Waiting for "Total"`, `Gave up waiting for "Total"`},
		{"wait_for_text", `{"text":"` + long + `hunter2"}`, "", `Waiting for "` + long + `***"`, `Waited for "` + long + `***"`},
		{"drag", `{"source":"e25","target":[1,2]}`, "", `Dragging "Export CSV" to a point`, `Dragged "Export CSV" to a point`},
		{"upload_file", `{"selector":"input","path":["/home/ada/cv.pdf"]}`, "", `Uploading "cv.pdf"`, `Uploaded "cv.pdf"`},
		{"js", `{"expression":"secret()"}`, fault.JSError, `Running JavaScript in the page`, `Could not run JavaScript in the page: the code ran into an error`},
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
			Scrub: func(text string) string { return redact.Passwords{}.Scrub(strings.ReplaceAll(text, "hunter2", "***")) },
		}
		var failure error
		if tc.code != "" {
			failure = fault.New(tc.code, "a cause")
		}
		if outcome, failed := told.Outcome(nil, failure); told.Doing() != tc.doing || outcome != tc.outcome || failed != (failure != nil) {
			t.Errorf("%s %s: got %q and %q, failed: %t", tc.helper, tc.args, told.Doing(), outcome, failed)
		}
	}
}

func TestEveryErrorCodeHasWords(t *testing.T) {
	files, _ := filepath.Glob("../../fault/*.go")
	count := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(source, -1) {
			count++
			if reason := reasons()[fault.Code(found[1])]; reason == "" || strings.Contains(reason, "_") {
				t.Errorf("the code %s needs plain words in reasons.go", found[1])
			}
		}
	}
	if count != len(reasons()) {
		t.Errorf("package fault has %d codes, and %d have words", count, len(reasons()))
	}
}

func TestEveryHelperHasWording(t *testing.T) {
	for _, h := range Table() {
		if h.wording == (wording{}) {
			t.Errorf("%s needs says()", h.Name)
		}
		for _, found := range placeholder().FindAllString(h.wording.object+h.negated.object, -1) {
			name, _, _ := strings.Cut(strings.Trim(found, "{}"), "|")
			if _, known := h.param(name); !known && name != "focus" {
				t.Errorf("the wording of %s names %s, which is none of its arguments", h.Name, found)
			}
		}
	}
}
