package gateway

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const form = `<form action=/done onsubmit="return confirm('Send?')"><label>Name <input id=name name=name></label>
	<label>Agree <input id=agree name=agree type=checkbox></label><label>Size <select id=size name=size><option>small<option>large</select></label>
	<input id=file type=file><button id=send>Send</button></form>
	<a href=# onclick="window.open('//localhost:' + location.port + '/done?sign-in'); for (const t = Date.now(); Date.now() - t < 200;); return false">Sign in</a>
	<a id=help href=/done?help target=_blank>Help</a> <a href=/receipt>Receipt</a> <iframe src="%s/frame"></iframe>`

// serveSite has the form's frame come from another site, and so from another process.
func serveSite(t *testing.T) (origin string) {
	return rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/form":
			w.Header().Set("Set-Cookie", "login=ada")
			fmt.Fprintf(w, form, "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1))
		case "/frame":
			fmt.Fprint(w, `<button onclick="this.textContent = 'Pressed'">Press</button>`)
		case "/receipt":
			w.Header().Set("Content-Disposition", "attachment; filename=receipt.txt")
			fmt.Fprint(w, "paid")
		default:
			fmt.Fprint(w, "<h1>Thanks</h1>")
		}
	}))
}

func endpointOf(h *rig.Home, id string, flags ...string) string {
	var endpoint struct {
		URL string `json:"ws_url"`
	}
	h.JSON(&endpoint, append([]string{"session", "endpoint", id}, flags...)...)
	return endpoint.URL
}

// driveSideBySide runs both clients at once, while a third session works through helpers.
func driveSideBySide(t *testing.T, h *rig.Home) {
	origin := serveSite(t)
	bystander := h.Start(origin + "/form?bystander")
	var clients sync.WaitGroup
	sessions := map[string]string{}
	for _, name := range []string{"Playwright", "Puppeteer"} {
		id, webhelm := h.Start(origin+"/form?"+strings.ToLower(name)).ID, h.Command()
		sessions[name] = id
		script := exec.CommandContext(t.Context(), "node", "testdata/"+strings.ToLower(name)+".mjs", webhelm.Path, id, endpointOf(h, id), origin)
		script.Env = webhelm.Env
		clients.Go(func() {
			if printed, err := script.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", name, err, printed)
			}
		})
	}
	bystander.Exec("for n in range(20): fill_input('#name', f'round {n}')")
	clients.Wait()

	for name, id := range sessions {
		want := fmt.Sprintf("/done?name=%s&agree=on&size=large", name)
		if tabs := h.Run("session", "call", id, "list_tabs").Stdout; !strings.Contains(tabs, want) || strings.Count(tabs, `"url"`) != 1 {
			t.Errorf("after %s closed its browser, its session has %s", name, tabs)
		}
	}
	if got := bystander.Exec("js('document.querySelector(\"#name\").value')"); strings.TrimSpace(got) != "round 19" {
		t.Errorf("the other session's field holds %q", got)
	}
}

func TestPlaywrightAndPuppeteer(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(rig.Personal), driveSideBySide)
}
