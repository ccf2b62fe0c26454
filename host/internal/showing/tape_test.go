package showing

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/internal/browser"
)

const site = "https://shop.example"

// did is the page's report of a step on the control of that name. More are further members of the step.
func did(kind, name, more string) string {
	return fmt.Sprintf(`{"id": %[2]q, "step": {"kind": %[1]q, "element": %[2]q, "button": "left", "found": {"target": {"role": "button", "name": %[2]q}} %[3]s}}`, kind, name, more)
}

func typed(name, text string) string { return did("fill", name, fmt.Sprintf(`, "values": [%q]`, text)) }

func pressed(key, in, more string) string {
	return did("key", in, fmt.Sprintf(`, "values": [%q], "onField": true %s`, key, more))
}

func posted(path string) string {
	return fmt.Sprintf(`Network.requestWillBeSent {"requestId": "1", "type": "Fetch", "request": {"method": "POST", "url": %q, "headers": {}}}
Network.responseReceived {"requestId": "1", "response": {"status": 200}}`, site+path)
}

func loaded(how, path string) string {
	return fmt.Sprintf(`Page.frameStartedNavigating {"frameId": "tab", "url": %[1]q, "navigationType": %[2]q}
Page.frameNavigated {"frame": {"id": "tab", "url": %[1]q}}`, site+path, how)
}

const (
	byPage   = `Page.frameRequestedNavigation {"frameId": "tab", "url": "/next", "disposition": "currentTab"}`
	doubtful = `, "doubtful": true`
	inField  = doubtful + `, "onField": true`
)

// play returns the file of the routine that reports and events make, with nothing picked.
func play(t *testing.T, heard []string) (outline, file string) {
	tape := newTape(func() {})
	tape.begin("tab", site+"/", site+"/")
	for line := range strings.Lines(strings.Join(heard, "\n")) {
		if method, params, _ := strings.Cut(line, " "); strings.HasPrefix(line, "{") {
			tape.hearOf("tab", site+"/", line, browser.Event{})
		} else {
			tape.hearOf("tab", "", "", browser.Event{Method: method, Params: json.RawMessage(params)})
		}
	}
	steps := tape.stop(nil)
	built, err := saving{Name: "test"}.build(steps, valuesIn(steps, nil))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, line := range built.Outline()[1:] {
		lines = append(lines, strings.NewReplacer(" button", "", `"`, "").Replace(line[3:]))
	}
	return strings.Join(lines, "; "), built.Text()
}

func TestWhatThePersonDidBecomesSteps(t *testing.T) {
	for _, tc := range []struct {
		name, want string
		heard      []string
	}{
		{"a later correction", "fill_input To Ada; fill_input Note Hi; click To; press_key Enter → POST /send 200", []string{
			did("click", "To", inField), typed("To", "A"), typed("To", "Adx"), pressed("Tab", "To", doubtful), typed("Note", "Hi"),
			did("click", "To", inField), typed("To", "Ada"), pressed("Enter", "To", ""), posted("/send"),
		}},
		{"no correction past a press", "fill_input Tag red; click Add; fill_input Tag blue", []string{
			typed("Tag", "red"), did("click", "Add", ""), typed("Tag", "blue"),
		}},
		{"a field that saves as it is left", "fill_input Price 5; press_key Tab → POST /price 200; fill_input Note Hi", []string{
			typed("Price", "5"), did("click", "Note", inField), posted("/price"), typed("Note", "Hi"),
		}},
		{"only presses with an effect", "click Row; click Cell 2", []string{
			did("click", "Title", doubtful), did("click", "Row", doubtful), `{"id": "Row", "amend": "confirm"}`,
			strings.Replace(did("click", "Cell", ""), "Cell", "first", 1), did("click", "Cell", ""), `{"id": "Cell", "amend": "double"}`,
		}},
		{"the toolbar", "click Next → /next; goto_url /typed → /typed; reload → /typed; go_back → /next", []string{
			did("click", "Next", ""), byPage, loaded("differentDocument", "/next"),
			loaded("differentDocument", "/typed"), loaded("reload", "/typed"), loaded("historyDifferentDocument", "/next"),
		}},
		{"a dialog", "click Delete; handle_dialog false", []string{
			did("click", "Delete", ""), `Page.javascriptDialogOpening {"type": "confirm", "message": "Sure?"}`, `Page.javascriptDialogClosed {"result": false}`,
		}},
		{"a file", "upload_file Attach {{attach}}", []string{did("click", "Attach", ""), did("upload", "input", `, "on": true`)}},
		{"a drag", "request_human When this was recorded, you dragged something. Please do that now, and press Done. → POST /move 200", []string{
			did("click", "Card", ""), `{"id": "Card", "amend": "drag"}`, posted("/move"),
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got, _ := play(t, tc.heard); got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestAPasswordIsKeptOutWhereverItTurnsUp(t *testing.T) {
	const password = "Tr0ub4dor"
	outline, file := play(t, []string{
		did("fill", "Password", `, "private": true, "values": ["`+password+`"]`), typed("Again", password),
		did("click", "Go", ""), posted("/check/" + password), `{"alerts": ["` + password + ` is weak"]}`,
		did("click", "Keep "+password, ""), loaded("differentDocument", "/?word="+password),
	})
	if strings.Contains(file, password) || !strings.Contains(outline, "Password {{password}}; fill_input Again {{again}}") || !strings.Contains(outline, "goto_url {{address}}") {
		t.Error(file)
	}
}
