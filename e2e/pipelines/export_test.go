package pipelines

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

const (
	loginPage = `<form method=post action=/account><label>User <input name=user></label>
		<label>Password <input name=password type=password></label><button>Sign in</button></form>`
	accountPage = `<form method=post action=/saved onsubmit="return confirm('Save?')"><input data-testid=city name=city value=Paris>
		<label>Plan <select name=plan><option>free<option>paid</select></label><label><input type=checkbox name=news> News</label>
		<button>Save</button></form><a href=/terms target=_blank>Terms</a>`
	termsPage = `<form method=post action=/accepted><button>Accept</button></form>`
	// newControls come before the old ones, and so take over their refs and positions.
	newControls = `<form method=post action=/wrong><input aria-label=Search><select><option>paid</select><button>Subscribe</button></form>`
	findRef     = `import re
def ref(text):
    return "[data-ref=%s]" % re.search(r"ref=(e\d+)", next(line for line in snapshot().splitlines() if text in line and "ref=" in line))[1]
`
)

func TestExportReplaysOnAChangedPage(t *testing.T) {
	t.Parallel()
	h, s := rig.NewHome(t, rig.Headless), newSite(t, map[string]string{"/saved": "Saved", "/accepted": "Accepted"})
	var changed atomic.Bool
	for path, html := range map[string]string{"/login": loginPage, "/account": accountPage, "/terms": termsPage} {
		s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			if changed.Load() {
				writePage(w, newControls+html)
			} else {
				writePage(w, html)
			}
		})
	}
	session := h.Start(s.origin + "/login")
	session.Exec(findRef + `
fill_input(ref('"User"'), "ada")
fill_input(ref('"Password"'), "correct-horse")
click(ref('"Sign in"'))
try: click("#absent", timeout=0.1)
except WebhelmError: pass
first = current_tab()
switch_tab(click(ref('"Terms"'))["new_tabs"][0])
wait_for_text("Accept")
click(ref('"Accept"'))
close_tab()
switch_tab(first)
fill_input(ref("Paris"), "London")
select_option(ref('"Plan"'), "paid")
set_checked(ref('"News"'), True)
click(ref('"Save"'))
handle_dialog(True)
new_tab("` + s.origin + `/saved")
get_text()`)
	h.Run("session", "stop", session.ID)
	recorded := s.requests("POST")

	exported := h.Run("session", "export", session.ID)
	if exported.Exit != 0 || len(recorded) != 3 || strings.Contains(exported.Stdout, "correct-horse") || strings.Contains(exported.Stdout, "data-ref") {
		t.Fatalf("after %v the export gave %+v", recorded, exported)
	}
	changed.Store(true)
	if r := run(t, h, []byte(exported.Stdout)); r.OK || !strings.Contains(r.Error.Cause, "needs the argument password") {
		t.Errorf("with no password the replay gave %+v", r.Error)
	}
	r := run(t, h, []byte(exported.Stdout), "--args", `{"password": "correct-horse"}`)
	if replayed := s.requests("POST")[len(recorded):]; !r.OK || !slices.Equal(replayed, recorded) {
		t.Errorf("recorded %q, replayed %q: %+v", recorded, replayed, r.Error)
	}
	if printed := fmt.Sprint(r.Outputs); strings.Contains(printed, "correct-horse") || !strings.Contains(printed, "Saved") {
		t.Errorf("the replay printed %s", printed)
	}

	t.Run("every form of selector replays", func(t *testing.T) {
		before := len(s.requests("POST"))
		session := h.Start(s.origin + "/login")
		session.Exec(`import re
fill_input("text=User", "bob")
click("@" + re.search(r'"Sign in" .ref=(e\d+)', snapshot())[1])
select_option("label=Plan", "paid")
set_checked("//input[@name='news']", True)
fill_input(re.search(r'ref=(e\d+). value="Paris"', snapshot())[1], "Rome")
click('form:has-text("Plan") >> role=button[name=save] >> nth=0')
handle_dialog(True)
wait_for_text("Saved")`)
		h.Run("session", "stop", session.ID)
		recorded := s.requests("POST")[before:]
		r := run(t, h, []byte(h.Must("session", "export", session.ID)))
		if replayed := s.requests("POST")[before+len(recorded):]; !r.OK || len(recorded) != 2 || !slices.Equal(replayed, recorded) {
			t.Errorf("recorded %q, replayed %q: %+v", recorded, replayed, r.Error)
		}
	})

	t.Run("a step that cannot be replayed is named", func(t *testing.T) {
		session := h.Start(s.origin + "/login")
		session.Exec(findRef + `js("document.title")`)
		out := filepath.Join(t.TempDir(), "out.json")
		wantAll(t, h.Run("session", "export", session.ID, "--out", out).Stderr, "cannot replay: step", "js")
		written, _ := os.ReadFile(out)
		if r := run(t, h, written); !strings.Contains(r.Stderr, "warn: not replayed: step") {
			t.Errorf("the replay gave %+v", r)
		}
		if r := run(t, h, Pipeline(N("gap", "webhelm::unreplayable", "step", "a click", "stop", true))); r.Error.Code != "not_replayable" {
			t.Errorf("a gap that stops gave %+v", r)
		}
		h.Run("session", "stop", session.ID)
		wantAll(t, h.Run("session", "export", "s-none").Stderr, "unknown_session")
	})
	wantNoSessions(t, h)
}
