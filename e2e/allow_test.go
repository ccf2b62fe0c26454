package e2e

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

func TestAllowedHosts(t *testing.T) {
	t.Parallel()
	rig.InModes(t, everyMode, testAllowedHosts)
}

func testAllowedHosts(t *testing.T, h *rig.Home) {
	var mu sync.Mutex
	var requested []string
	away := rig.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.URL.Path != "/favicon.ico" {
			requested = append(requested, r.URL.Path)
		}
	}))
	fill := func(text string) string { return strings.ReplaceAll(text, "AWAY", away) }
	origin := serve(t, pages{
		"/": fill(`<a id=link href=AWAY/link>x</a><a id=redirect href=/?to=AWAY/redirect>x</a><a id=blank target=_blank href=AWAY/blank>x</a>
			<a id=bounce target=_blank href=/?to=AWAY/bounce>x</a><a id=middle href=AWAY/middle>x</a><a id=home target=_blank href=/>x</a>
			<form method=post action=AWAY/form><button id=form>x</button></form><button id=open onclick="window.open('AWAY/open')">x</button>
			<button id=later onclick="window.open().location = 'AWAY/later'">x</button><button id=script onclick="location = 'AWAY/script'">x</button>`),
		"/frames": fill(`<p>Here</p><iframe src=AWAY/frame></iframe><iframe src=OTHER/nested></iframe><object data=AWAY/object></object>`),
		"/nested": fill(`<iframe src=AWAY/nested></iframe><p>Nested</p>`),
		"/meta":   fill(`<meta http-equiv=refresh content="0;AWAY/meta">`),
	})
	host := strings.TrimPrefix(origin, "http://")
	expectOneLine(t, h.Run("session", "start", "--allow", host, "--url", away+"/start"), "host_not_allowed")
	expectOneLine(t, h.Run("session", "start", "--allow", "https://example.test/"), "invalid_argument")

	s := h.Start(origin, "--allow", host, "--allow", strings.Replace(host, "127.0.0.1", "localhost", 1))
	s.Exec(prelude + "here = '" + origin + "'; cdp('Fetch.disable')")
	for _, leave := range []string{
		"goto_url('AWAY/goto')", "new_tab('AWAY/tab')", "goto_url(here + '/?to=AWAY/goto')", "cdp('Page.navigate', url='AWAY/raw')", "http_get('AWAY/get')",
		"goto_url('file:///etc/hostname')", "click('#link')", "click('#redirect')", "click('#form')", "click('#script')",
		"click('#blank')", "click('#open')", "click('#middle', 'middle')",
	} {
		s.Fails(fill(leave), "host_not_allowed")
	}
	s.Exec("code(click, '#bounce'); code(click, '#later')")
	rig.Eventually(t, "the blocked popups are closed", func() bool { return s.Exec("len(list_tabs())") == "1" })
	s.Expect("switch_tab(click('#home')['new_tabs'][0]); wait_for_element('#link'); code(click, '#link'), page_info()['url'] == here + '/'", `["host_not_allowed",true]`)
	s.Expect("code(goto_url, here + '/meta'); goto_url(here + '/frames'); wait_for_text('Nested'); wait_for_load(); get_text().split()", `["Here","Nested"]`)

	h.Start(away + "/free")
	mu.Lock()
	defer mu.Unlock()
	if got := strings.Join(requested, " "); got != "/free" {
		t.Errorf("the other server was asked for: %s", got)
	}
}

func TestASessionCanOnlyNarrowItsWorkspace(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	if _, err := h.Client().EnsureWorkspace(context.Background(), client.WorkspaceOptions{Name: "Fenced", Allow: []string{"*.shop.test", "127.0.0.1"}}); err != nil {
		t.Fatal(err)
	}
	expectOneLine(t, h.Run("session", "start", "--workspace", "Fenced", "--allow", "localhost"), "host_not_allowed")
	h.Start("", "--workspace", "Fenced").Fails("goto_url('http://localhost:1/')", "host_not_allowed")
	h.Start("", "--workspace", "Fenced", "--allow", "a.shop.test").Fails("goto_url('http://127.0.0.1:1/')", "host_not_allowed")
}
