package pipelines

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

func TestAPipelineAsAPlatformAction(t *testing.T) {
	t.Parallel()
	h, s, other := rig.NewHome(t, rig.Headless), newSite(t, map[string]string{"/": "<title>Board</title>"}), newSite(t, nil)
	url := func() *Node { return N("url", "functions::argument", "name", "url").Out("value") }
	tab := func(nodes ...*Node) []byte {
		return Chain(append([]*Node{url(), N("b", "browser::create").Out("browser"), N("p", "browser::createPage", "browser", "@b.browser").Out("page")}, nodes...)...)
	}
	folder := filepath.Join(h.Dir, "platforms", "board")
	for name, content := range map[string][]byte{
		"manifest.yaml": []byte("platform: board\nstatus: migrated_unverified\nlast_verified: null\n" +
			"verification: {status: migrated_unverified, last_verified: null, evidence: none}\n" +
			"actions: {title: title.json, visit: visit.json, fetch: fetch.json, save: save.json}\n"),
		"title.json": tab(N("day", "date::formatDate", "value", "2024-03-07", "locale", "fr-FR", "options", object{"month": "long"}).Out("value"),
			N("say", "log::info", "value", "@day.value"), on("title", "page::evaluate", "expression", "document.title").Out("result"),
			N("end", "browser::close", "browser", "@b.browser"), N("return", "functions::return", "value", "@title.result")),
		"visit.json": tab(on("open", "page::goto", "url", "@url.value")),
		"fetch.json": Chain(url(), N("get", "http::get", "url", "@url.value")),
		"save.json":  tab(on("pdf", "webhelm::save_pdf", "path", "@url.value")),
	} {
		if err := os.MkdirAll(folder, 0o700); err != nil || os.WriteFile(filepath.Join(folder, name), content, 0o600) != nil {
			t.Fatalf("cannot write %s: %v", name, err)
		}
	}

	lent := h.Start(s.origin)
	wantAll(t, h.Must("platform", "run", "board", "title", "--session-id", lent.ID), `"value": "Board"`, `"stderr": "mars\n"`)
	lent.Expect("[tab['title'] for tab in list_tabs()]", `["Board"]`)

	confined, err := client.Connect(t.Context(), client.Options{Home: h.Dir, NoStart: true, Roots: []string{h.Work}, Allow: []string{strings.TrimPrefix(s.origin, "http://")}})
	if err != nil {
		t.Fatal(err)
	}
	defer confined.Close()
	outside := filepath.Join(t.TempDir(), "page.pdf")
	for _, tc := range [][3]string{
		{"visit", other.origin, "host_not_allowed"}, {"fetch", other.origin, "host_not_allowed"},
		{"visit", "file://" + folder, "not_allowed"}, {"save", outside, "not_allowed"},
	} {
		var ran struct{ Result struct{ Code string } }
		err := confined.Call(t.Context(), "platform.run", object{"platform": "board", "action": tc[0], "config": object{"url": tc[1]}}, &ran)
		if _, unsaved := os.Stat(outside); ran.Result.Code != tc[2] || len(other.requests("")) > 0 || unsaved == nil {
			t.Errorf("a confined client's %s %s gave %+v (%v)", tc[0], tc[1], ran, err)
		}
	}

	h.Must("harness", "init", file(t, fmt.Appendf(nil, `{"name": "hourly", "adapter": "board", "defaultAction": "visit",
		"schedule": {"type": "interval", "intervalMinutes": 60}, "adapterConfig": {"url": "%s/?scheduled"}}`, s.origin)))
	h.Must("harness", "start", "hourly")
	rig.Eventually(t, "the scheduled pipeline runs", func() bool { return len(s.requests("GET /?scheduled")) == 1 })
	h.Must("harness", "stop", "hourly")
}
