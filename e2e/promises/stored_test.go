package promises

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

func TestAnExportedPipelineStillRuns(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) {
		pipeline := strings.ReplaceAll(string(recorded(t, commit, "pipeline.json")), siteMark, serveShop(t))
		report := withInput(t, rig.Shared(t, rig.Headless), pipeline, "pipeline", "run", "--args", `{"password": "four"}`)
		if report["ok"] != true || !strings.Contains(encode(report["outputs"]), "Ordered Ada large on 4") {
			t.Errorf("the run gave %s", encode(report))
		}
	})
}

// reloadExtension does what an update does: the new worker has only what is in chrome.storage.local.
func reloadExtension(t *testing.T, browser *rig.PersonalBrowser) {
	browser.TurnOnDeveloperMode(t)
	browser.InWorker(t, `(globalThis.beforeReload = true, void setTimeout(() => chrome.runtime.reload(), 100))`)
	awaitInWorker(t, browser, `typeof beforeReload`, "undefined")
}

func awaitInWorker(t *testing.T, browser *rig.PersonalBrowser, expression, want string) {
	t.Helper()
	rig.Eventually(t, expression+" is "+want, func() bool {
		got, _ := browser.PeekInWorker(t, expression)
		return got == want
	})
}

func TestAReleasedExtensionStorageOpensWhole(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) {
		var storage struct {
			Profile object   `json:"profile"`
			Tabs    []object `json:"tabs"`
		}
		decoder := json.NewDecoder(strings.NewReader(string(recorded(t, commit, "storage.json"))))
		decoder.DisallowUnknownFields() // a key that a later release adds needs a check here
		check(t, decoder.Decode(&storage))

		h := rig.NewHome(t, rig.Headed)
		browser := h.LaunchPersonal(h.Status().Extension.Path)
		browser.Install(h)
		h.Must("daemon", "stop") // a daemon would disown tabs of sessions that it does not know

		// The extension keeps the entries of open tabs alone, so each gets a tab. The copy of a closed one must go.
		closed := object{"target": "CLOSED", "tabId": 1, "relayed": true}
		for _, entry := range storage.Tabs {
			check(t, json.Unmarshal([]byte(browser.InWorker(t, `await chrome.tabs.create({ url: 'about:blank' }).then(async ({ id }) =>
				({ tabId: id, target: (await chrome.debugger.getTargets()).find((target) => target.tabId === id).id }))`)), &entry))
		}
		want := storage.Tabs
		storage.Tabs = append(slices.Clone(want), closed)
		browser.InWorker(t, `await chrome.storage.local.clear().then(() => chrome.storage.local.set(%s))`, encode(storage))
		reloadExtension(t, browser)

		awaitInWorker(t, browser, `(await chrome.storage.local.get('tabs')).tabs.length`, fmt.Sprint(len(want)))
		var got, wanted any
		check(t, json.Unmarshal([]byte(browser.InWorker(t, `(await chrome.storage.local.get('tabs')).tabs`)), &got))
		check(t, json.Unmarshal([]byte(encode(want)), &wanted))
		for _, difference := range lacks("tabs", got, wanted) {
			t.Error(difference)
		}
		rig.Eventually(t, "the browser has its stored name, and allows agents", func() bool {
			return slices.ContainsFunc(h.Status().PersonalBrowsers, func(listed client.PersonalBrowser) bool {
				return listed.Name == storage.Profile["name"] && listed.Allowed
			})
		})
	})
}

func TestANewDaemonAdoptsAReleasedOnesSessions(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) {
		for _, mode := range rig.Modes {
			t.Run(mode.Name, func(t *testing.T) { upgrade(t, rig.Release(t, commit).NewHome(t, mode)) })
		}
	})
}

func upgrade(t *testing.T, h *rig.Home) {
	origin := serveShop(t)
	busy := h.Start(origin)
	fenced := h.Start(origin, "--allow", "127.0.0.1", "--browser", "managed") // a personal browser takes no --allow
	busy.Exec(`js("document.cookie = 'login=ada'"); click('#count'); fill_input('#name', 'Ada'); click('#popup')`)
	const listTabs = `[tab['target_id'] for tab in list_tabs()], current_tab()['target_id']`
	tabs := busy.Exec(listTabs)
	before := h.Status()
	if h.Personal != nil {
		h.Personal.TurnOnDeveloperMode(h.T) // the extension reloads itself when the new daemon rewrites it
	}

	h.Must("daemon", "stop")
	h.Program = rig.Binary()
	after := h.Status()
	if after.Daemon.PID == before.Daemon.PID || after.Browser.PID != before.Browser.PID || after.Daemon.SessionCount != 2 {
		t.Fatalf("before %+v, after %+v", before, after)
	}
	busy.Expect(listTabs, tabs)
	busy.Expect(`click('#count'); get_text('#count'), get_text('#name'), js('document.cookie')`, `["2","Ada","login=ada"]`)
	fenced.Fails(fmt.Sprintf("goto_url(%q)", strings.Replace(origin, "127.0.0.1", "localhost", 1)), "host_not_allowed")

	// So far `install` has not run again.
	if h.Personal != nil {
		h.Personal.Install(h)
		reloadExtension(t, h.Personal)
		rig.Eventually(t, "the new extension serves the session", func() bool { return busy.Try("page_info()").Exit == 0 })
		busy.Expect(listTabs, tabs)
	}
	busy.Expect(`click('#count'); get_text('#count')`, "3")
	h.Start(origin).Expect(`js('document.cookie')`, "login=ada")
	var stopped struct {
		Closed int `json:"closed_tabs"`
	}
	h.JSON(&stopped, "session", "stop", busy.ID)
	if stopped.Closed != 2 {
		t.Errorf("stopping the session closed %d tabs, want its own and its popup", stopped.Closed)
	}
}
