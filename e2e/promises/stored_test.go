package promises

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

// What the recorded secrets hold.
const (
	storedPassword  = "x7-tangerine ☕"
	commandPassword = "y8-clementine"
	codeSeed        = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
)

func TestAnExportedPipelineStillRuns(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) {
		pipeline := strings.ReplaceAll(string(recorded(t, commit, "pipeline.json")), siteMark, serveShop(t))
		args := object{"password": "four"}
		if commit != firstRelease { // which stored the answer to a prompt
			args["answer"] = "a gift"
		}
		report := withInput(t, rig.Shared(t, rig.Headless), pipeline, "pipeline", "run", "--args", encode(args))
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

// offerTab opens a tab of the person's, and presses "Lend this tab" on it.
func offerTab(t *testing.T, h *rig.Home, url string) {
	id := h.Personal.InWorker(t, `(await chrome.tabs.create({ url: %q })).id`, url)
	awaitInWorker(t, h.Personal, `(await chrome.tabs.get(`+id+`)).status`, "complete")
	popup := h.Personal.OpenPopup(t)
	defer popup.Close()
	popup.Shows("Lend this tab")
	popup.Press("", "Lend this tab")
	popup.Shows("Offered to")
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
			Profile    object   `json:"profile"`
			Tabs       []object `json:"tabs"`
			Remembered []object `json:"remembered,omitempty"`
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
		want := storage
		storage.Tabs = append(slices.Clone(want.Tabs), closed)
		browser.InWorker(t, `await chrome.storage.local.clear().then(() => chrome.storage.local.set(%s))`, encode(storage))
		reloadExtension(t, browser)

		awaitInWorker(t, browser, `(await chrome.storage.local.get('tabs')).tabs.length`, fmt.Sprint(len(want.Tabs)))
		var got, wanted any
		check(t, json.Unmarshal([]byte(browser.InWorker(t, `await chrome.storage.local.get()`)), &got))
		check(t, json.Unmarshal([]byte(encode(want)), &wanted))
		for _, difference := range lacks("storage", got, wanted) {
			t.Error(difference)
		}
		rig.Eventually(t, "the browser has its stored name, and allows agents", func() bool {
			return slices.ContainsFunc(h.Status().PersonalBrowsers, func(listed client.PersonalBrowser) bool {
				return listed.Name == storage.Profile["name"] && listed.Allowed
			})
		})
		if storage.Profile["writes"] == nil {
			keepsWritingFreely(t, h, browser)
		}
	})
}

// keepsWritingFreely checks a browser that allowed agents before it could ask first.
func keepsWritingFreely(t *testing.T, h *rig.Home, browser *rig.PersonalBrowser) {
	popup := browser.OpenPopup(t)
	popup.Chosen("writes", "Freely")
	popup.Press("", "Allow agents in this browser")
	awaitInWorker(t, browser, `(await chrome.storage.local.get('profile')).profile.allowed`, "false")
	popup.Close()
	reloadExtension(t, browser)
	browser.SwitchOn(h, "")
	site := rig.ServeInvoices(t)
	h.Start(site.URL, "--browser", "personal").Expect(rig.DeleteInvoice, "sent")
	site.Received(t, "DELETE /invoices/1042")
}

func TestReleasedSecretsOpenWhole(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) {
		if commit == firstRelease {
			t.Skip("it had no secrets")
		}
		h, origin := rig.NewHome(t, rig.Headless), serveShop(t)
		check(t, os.MkdirAll(h.Dir, 0o700))
		secrets := strings.ReplaceAll(string(recorded(t, commit, "secrets.json")), baseMark, filepath.Dir(h.Dir))
		check(t, os.WriteFile(filepath.Join(h.Dir, "secrets.json"), []byte(secrets), 0o600))
		s := h.Start(origin)
		s.Expect(`list_secrets()`, `["code","from-command","shop"]`)
		// The release typed it, so it is blotted out before this daemon has typed anything.
		s.Expect(fmt.Sprintf(`js(%q)`, "'"+storedPassword+"'"), "***")
		for name, isRight := range map[string]string{
			"shop":         "password.value === '" + storedPassword + "'",
			"from-command": "password.value === '" + commandPassword + "'",
			"code":         "/^[0-9]{6}$/.test(password.value)",
		} {
			s.Expect(fmt.Sprintf(`fill_secret('#password', %q); js(%q)`, name, isRight), "true")
		}
		s.Fails(`fill_secret('#password', 'elsewhere')`, "not_allowed")
	})
}
