// Package extension tests the real extension and native host in real Chromium, headed under Xvfb.
package extension

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

func TestMain(m *testing.M) { rig.Main(m) }

// desk is a home with a visible browser, and the person who sits at it.
type desk struct {
	*rig.Home
	browser *rig.DevTools
	site    string
}

func newDesk(t *testing.T, mode rig.Mode) *desk {
	d := &desk{Home: rig.NewHome(t, mode), site: rig.Serve(t, http.HandlerFunc(servePage))}
	if d.Personal != nil {
		d.browser = d.Personal.DevTools
		return d
	}
	d.stop(d.Start("about:blank"))
	d.browser = rig.DialDevTools(t, d.Endpoint())
	return d
}

// inBrowser runs scenes, one after another, in one browser.
func inBrowser(t *testing.T, mode rig.Mode, scenes ...func(*testing.T, *desk)) {
	shared := newDesk(t, mode)
	for _, scene := range scenes {
		t.Run(nameOf(scene), func(t *testing.T) {
			scene(t, &desk{Home: shared.For(t), browser: shared.browser, site: shared.site})
		})
	}
}

type scenes = []func(*testing.T, *desk)

// plan says where scenes run. One that works alike in both browsers is listed for one, and runs in both for a release.
type plan struct{ managed, personal, both scenes }

// inBrowsers runs a plan in the managed Chrome and in a personal browser, side by side.
func inBrowsers(t *testing.T, p plan) {
	for name, b := range map[string]struct {
		mode   rig.Mode
		scenes scenes
	}{
		"managed":  {rig.Headed, slices.Concat(p.both, p.managed, rig.ForRelease(p.personal...))},
		"personal": {rig.Personal, slices.Concat(p.both, rig.ForRelease(p.managed...), p.personal)},
	} {
		if len(b.scenes) > 0 {
			rig.Beside(t, name, func(t *testing.T) { inBrowser(t, b.mode, b.scenes...) })
		}
	}
}

func nameOf(scene any) string {
	name := runtime.FuncForPC(reflect.ValueOf(scene).Pointer()).Name()
	return name[strings.LastIndexByte(name, '.')+1:]
}

// servePage titles each page with its path.
func servePage(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/file" {
		w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
		fmt.Fprint(w, "a,b\n")
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, `<title>%s</title>
		<button id=count onclick="this.textContent++">0</button>
		<a id=blank href=/from-link target=_blank>link</a>
		<a id=plain href=/from-control-click>plain</a>
		<button id=sized onclick="open('/sized', '', 'width=300,height=300')">sized</button>
		<a id=file href=/file>file</a> <a id=popupfile href=/file target=_blank>file in a popup</a>
		<input type=file>`, html.EscapeString(r.URL.Path[1:]))
	if frame := r.URL.Query().Get("frame"); frame != "" {
		fmt.Fprintf(w, `<iframe src="%s"></iframe>`, html.EscapeString(frame))
	}
}

func (d *desk) stop(s *rig.Session) { d.Must("session", "stop", s.ID) }

func (d *desk) sessionIDs() string {
	var list struct {
		Sessions []struct {
			ID string `json:"session_id"`
		}
	}
	d.JSON(&list, "session", "list")
	var ids []string
	for _, s := range list.Sessions {
		ids = append(ids, s.ID)
	}
	return strings.Join(ids, " ")
}

func (d *desk) ensureWorkspace(t *testing.T, name string, size int) {
	t.Helper()
	if _, err := d.Client().EnsureWorkspace(t.Context(), client.WorkspaceOptions{Name: name, Size: size}); err != nil {
		t.Fatal(err)
	}
}

// tab is an expression for the id of the tab with that title.
func tab(title string) string {
	quoted, _ := json.Marshal(title)
	return fmt.Sprintf(`(await chrome.tabs.query({})).find((tab) => tab.title === %s)?.id`, quoted)
}

// sees waits until an expression in the worker has a value.
func (d *desk) sees(t *testing.T, expression, want string) {
	t.Helper()
	var got string
	defer func() {
		if got != want {
			t.Logf("last saw: %s", got)
		}
	}()
	rig.Eventually(t, "the browser shows "+want, func() bool {
		var err error
		if got, err = d.browser.PeekInWorker(t, expression); err != nil {
			got = err.Error()
		}
		return got == want
	})
}

// groups reads "Title: tab, tab; Title: tab", sorted.
const groups = `(await Promise.all((await chrome.tabGroups.query({})).map(async (group) =>
	group.title + ': ' + (await chrome.tabs.query({ groupId: group.id })).map((tab) => tab.title).sort().join(', ')
))).sort().join('; ')`

// inFront is the title of each window's active tab.
const inFront = `(await chrome.tabs.query({ active: true })).map((tab) => tab.title).join()`

// openOwnTab opens a tab as the person, until the test ends.
func (d *desk) openOwnTab(t *testing.T, title string) (id string) {
	t.Helper()
	id = d.browser.InWorker(t, `(await chrome.tabs.create({ url: %q })).id`, d.site+"/"+title)
	t.Cleanup(func() { d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, id) })
	d.sees(t, inFront, title)
	return id
}

func failsWith(t *testing.T, result rig.Result, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if result.Exit != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("want a failure with %q, got %+v", want, result)
		}
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if strings.TrimSpace(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
