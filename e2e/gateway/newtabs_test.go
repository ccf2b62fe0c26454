package gateway

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestUnmodifiedClientsOpenPages(t *testing.T) {
	t.Parallel()
	goClients := filepath.Join(t.TempDir(), "goclients")
	if said, err := exec.Command("go", "build", "-C", "testdata/goclients", "-o", goClients).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	script, _ := filepath.Abs("testdata/newpage.mjs")
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/done" {
			fmt.Fprint(w, "<h1>Thanks</h1>")
		} else {
			fmt.Fprint(w, `<!doctype html><form action=/done><input id=name name=name aria-label=Name><button id=send>Send</button></form>`)
		}
	}))
	for _, mode := range rig.HeadlessAnd(rig.Personal) {
		names := []string{"playwright", "puppeteer", "chromedp", "rod"}
		if mode.Is(rig.Headless) || rig.Exhaustive() { // these two are Playwright and Puppeteer underneath
			names = append(names, "playwright-mcp", "chrome-devtools-mcp")
		}
		for _, name := range names {
			rig.Beside(t, mode.Name+"/"+name, func(t *testing.T) {
				h := rig.Shared(t, mode)
				s := h.Start("about:blank")
				args := []string{name, endpointOf(h, s.ID, "--new-tabs"), site + "/form"}
				client := exec.Command("node", append([]string{script}, args...)...)
				if name == "chromedp" || name == "rod" {
					client = exec.Command(goClients, args...)
				}
				client.Dir, client.Env = h.Work, h.Env()
				if result := rig.Finish(client); result.Exit != 0 {
					t.Fatalf("%+v", result)
				}
				rig.Eventually(t, "the session owns the page that sent the form", func() bool {
					return s.Exec(`" ".join(tab["url"] for tab in list_tabs())`) == "about:blank "+site+"/done?name="+name
				})
			})
		}
	}
}

func TestAClientsPagesCountAndKeepToItsLimits(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	h.Resize(2)
	s := h.Start("about:blank")
	create := func(client *rig.DevTools, url string) string {
		return fmt.Sprint(client.Call("", "Target.createTarget", map[string]any{"url": url}, nil))
	}
	plain, allowed := rig.DialDevTools(t, endpointOf(h, s.ID)), rig.DialDevTools(t, endpointOf(h, s.ID, "--new-tabs"))
	for _, c := range [][2]string{
		{create(plain, "about:blank"), "--new-tabs"},
		{create(allowed, "file://"+h.Work), "not_allowed"},
		{create(allowed, ""), "<nil>"},
		{create(allowed, "about:blank"), "workspace_full"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	s.Fails(`cdp("Target.createTarget", url="about:blank")`, "use_new_tab")
}
