package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestADialogInAFrameFreezesNoOtherSession(t *testing.T) {
	t.Parallel()
	site := serve(t, pages{"/": `<iframe src=OTHER/form></iframe>`, "/form": `<button onclick="note('pressed')">Add</button>`})
	rig.InModes(t, managedModes, func(t *testing.T, h *rig.Home) {
		inTab, inFrame := h.Start(strings.Replace(site, "127.0.0.1", "localhost", 1)+"/form"), h.Start(site)
		asking := h.Start(site)
		asking.Exec(`assert wait_for_element("button"); js("void setTimeout(() => confirm(1), 50)", target_id=iframe_target("localhost"))`)
		rig.Eventually(t, "the dialog opens", func() bool { return strings.Contains(asking.Try(`page_info()`).Stdout, "confirm") })
		inTab.Expect(`click("button"); js("truth")`, `["pressed"]`)
		inFrame.Expect(`click("button"); js("truth", target_id=iframe_target("localhost"))`, `["pressed"]`)
	})
}

// It runs alone, since it needs the cookies of the shared jar.
func TestRawCDPKeepsToTheDataOfAllowedHosts(t *testing.T) {
	h, site := rig.Shared(t, rig.Headless), serve(t, pages{"/": "a page"})
	own := strings.Replace(site, "127.0.0.1", "localhost", 1)
	signedIn, limited := h.Start(site), h.Start(own, "--allow", "localhost")
	signedIn.Exec(`js("document.cookie = 'neighbour=1'; localStorage.kept = 2")`)
	limited.Exec(prelude + fmt.Sprintf("site, own = %q, %q", site, own))
	for call, want := range map[string]string{
		`"Storage.clearDataForOrigin", origin=site, storageTypes="all"`:                        "host_not_allowed",
		`"Storage.clearDataForStorageKey", storageKey=site + "/", storageTypes="all"`:          "host_not_allowed",
		`"Network.deleteCookies", name="neighbour", domain="127.0.0.1"`:                        "host_not_allowed",
		`"Storage.setCookies", cookies=[dict(name="neighbour", value="3", url=site)]`:          "host_not_allowed",
		`"DOMStorage.clear", storageId=dict(securityOrigin=site, isLocalStorage=True)`:         "host_not_allowed",
		`"Network.getCookies", urls=[site]`:                                                    "host_not_allowed",
		`"Storage.getCookies"`:                                                                 "not_allowed",
		`"Emulation.addScreen", left=2000, top=0, width=800, height=600`:                       "not_allowed",
		`"Network.setCookie", name="mine", value="1", domain="localhost", path="/nowhere"`:     "ok",
		`"Storage.clearDataForOrigin", origin=own, storageTypes="local_storage,cache_storage"`: "ok",
	} {
		limited.Expect("code(cdp, "+call+")", want)
	}
	signedIn.Expect(`js("document.cookie.includes('neighbour=1') + localStorage.kept")`, "true2")
	signedIn.Expect(`cdp("Storage.setCookies", cookies=[dict(name="neighbour", value="4", url=page_info()["url"])])
[cookie["value"] for cookie in cdp("Storage.getCookies")["cookies"] if cookie["name"] == "neighbour"]`, `["4"]`)
	signedIn.Exec(`cdp("Network.deleteCookies", name="neighbour", domain="127.0.0.1"); cdp("Network.deleteCookies", name="mine", domain="localhost")`)
}

func TestALoadSaysWhenOtherTabsHoldAllConnections(t *testing.T) {
	t.Parallel()
	var streams atomic.Int32
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/stream":
			w.Header().Set("Content-Type", "text/event-stream")
			w.(http.Flusher).Flush()
			streams.Add(1)
			<-r.Context().Done()
		case "/slow":
			<-r.Context().Done()
		case "/app":
			fmt.Fprint(w, `<!doctype html><script>for (const n of [1, 2, 3]) new EventSource('/stream?' + Math.random())</script>`)
		default:
			fmt.Fprint(w, `<!doctype html><a href=/linked>Next</a>`)
		}
	}))
	h := rig.Shared(t, rig.Headless)
	late, first := h.Start(site), h.Start(site+"/app")
	if said := late.Fails(`goto_url("`+site+`/slow", timeout=0.5)`, "timeout"); strings.Contains(said, "connections") {
		t.Errorf("a slow server is blamed on other tabs: %s", said)
	}
	h.Start(site + "/app")
	rig.Eventually(t, "six streams are open", func() bool { return streams.Load() == 6 })
	const held = "in 2 other tab(s) hold all 6 connections"
	if said := late.Fails(`goto_url("`+site+`/next", timeout=1)`, "timeout"); !strings.Contains(said, held) {
		t.Errorf("the cause is not named: %s", said)
	}
	if said := late.Exec(`click("a", timeout=1)`); !strings.Contains(said, held) {
		t.Errorf("the cause is not named: %s", said)
	}
	first.Exec(`goto_url("about:blank")`)
	late.Expect(`wait_for_load(); page_info()["url"]`, site+"/linked")
}
