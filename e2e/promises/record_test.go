//go:build record

package promises

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// TestRecord writes the files that a release's folder lacks. It changes none that is there.
func TestRecord(t *testing.T) {
	commit := os.Getenv("COMMIT")
	if commit == "" {
		t.Fatal("name the released commit: make record-release COMMIT=…")
	}
	release := rig.Release(t, commit)
	folder := filepath.Join("testdata", commit)
	check(t, os.MkdirAll(folder, 0o755))
	record := func(name string, take func(*testing.T, rig.Version) string) {
		path := filepath.Join(folder, name)
		if _, err := os.Stat(path); err != nil {
			t.Run(name, func(t *testing.T) { check(t, os.WriteFile(path, []byte(take(t, release)), 0o644)) })
		}
	}
	record("webhelm.db", takeDatabase)
	record("answers.json", func(t *testing.T, release rig.Version) string {
		return readBack(t, release.NewHome(t, rig.Headless), commit, newLockedChat(t).origin)
	})
	record("secrets.json", takeSecrets)
	record("storage.json", takeStorage)
	record("pipeline.json", takePipeline)
}

func takeSecrets(t *testing.T, release rig.Version) string {
	h := release.NewHome(t, rig.Headless)
	set := func(value string, args ...string) {
		cmd := h.Command(append([]string{"secret", "set"}, args...)...)
		cmd.Stdin = strings.NewReader(value)
		check(t, cmd.Run())
	}
	set(storedPassword, "shop", "--for", "127.0.0.1")
	set(codeSeed, "code", "--for", "127.0.0.1", "--totp")
	set("", "from-command", "--for", "127.0.0.1", "--command", "echo "+commandPassword)
	set("z9-satsuma", "elsewhere", "--for", "*.shop.test")
	h.Start(serveShop(t)).Exec(`fill_secret('#password', 'shop'); fill_secret('#password', 'code')`)
	content, err := os.ReadFile(filepath.Join(h.Dir, "secrets.json"))
	check(t, err)
	return strings.ReplaceAll(string(content), filepath.Dir(h.Dir), baseMark)
}

const placeOrder = `
first = current_tab()
switch_tab(click('#popup')['new_tabs'][0]); wait_for_text('Send'); click('#count'); close_tab(); switch_tab(first)
click('#ask'); handle_dialog(True, 'a gift')
fill_input('#name', 'Ada'); fill_input('#password', 'hunter-two'); select_option('#size', 'large'); set_checked('#gift')
click('#send'); get_text()`

func takePipeline(t *testing.T, release rig.Version) string {
	h := release.NewHome(t, rig.Headless)
	origin := serveShop(t)
	session := h.Start(origin)
	session.Exec(placeOrder)
	return strings.ReplaceAll(h.Must("session", "export", session.ID), origin, siteMark)
}

func takeStorage(t *testing.T, release rig.Version) string {
	h := release.NewHome(t, rig.Personal)
	origin := serveShop(t)
	h.Start(origin).Exec(`click('#popup')`)
	taken := h.Start(origin)
	offerTab(t, h, origin+"/lent")
	h.Start("", "--offered")
	const tabs = `(await chrome.storage.local.get('tabs')).tabs`
	awaitInWorker(t, h.Personal, tabs+`.filter((tab) => tab.groupId && tab.session).length`, "4")
	h.Must("daemon", "stop")
	h.Personal.InWorker(t, `await chrome.tabs.ungroup(%s.find((tab) => tab.session === %q).tabId)`, tabs, taken.ID)
	awaitInWorker(t, h.Personal, tabs+`.some((tab) => tab.released)`, "true")
	return strings.ReplaceAll(h.Personal.InWorker(t, `JSON.stringify(await chrome.storage.local.get(), null, 2)`), origin, siteMark) + "\n"
}

// takeDatabase puts every table to use, and copies the database while some rows are still waiting.
func takeDatabase(t *testing.T, release rig.Version) string {
	h := release.NewHome(t, rig.Headless)
	site := newLockedChat(t)
	h.Setenv("WEBHELM_CHATGPT_URL", site.origin)
	h.Setenv("OPENAI_BASE_URL", site.origin+"/v1")
	h.Setenv("OPENAI_API_KEY", "sk-test-3f9a71c2e8d04b56")
	call(t, h, "ensureWorkspace", object{"name": "Harness", "size": 12})
	call(t, h, "ensureWorkspace", object{"name": "Café ☕", "size": 3, "allow": []string{"127.0.0.1", "*.shop.test"}})
	ended := h.Start(site.origin)
	ended.Exec(placeOrder)
	h.Must("session", "stop", ended.ID)
	h.Start(site.origin, "--workspace", "Café ☕").Try(`snapshot(); js('1'); click('#popup'); click('#absent', timeout=0)`)
	for _, name := range identities {
		s := h.Start(site.origin+"/login?user="+name, "--identity", name)
		s.Exec(fmt.Sprintf(`js("localStorage.draft = %s")`, "`"+name+"'s ☕`"))
		h.Must("session", "stop", s.ID)
	}
	h.Start(site.origin).Exec(`click('#receipt')`) // a download that nobody has asked for yet

	for _, text := range []string{"cancelled", "blocked", "queued behind it: naïve \"text\"\n"} {
		withInput(t, h, encode(object{"thread_id": thread, "message": text}), "platform", "run", "chatgpt", "new-turn", "--config")
	}
	h.Must("platform", "queue", "resolve", awaitQueued(t, h, "BLOCKED"), "--cancel")
	awaitQueued(t, h, "BLOCKED")

	withInput(t, h, encode(object{
		"name": "watch", "adapter": "generic", "defaultAction": "open", "adapterConfig": object{"url": site.origin},
		"browser": object{"startUrl": site.origin}, "lifecycle": object{"resumePolicy": "manual"},
		"schedule": object{"type": "interval", "intervalMinutes": 600, "runOnStart": false},
	}), "harness", "init")
	h.Must("harness", "bootstrap", "watch")
	h.Must("harness", "run", "watch")
	h.Must("harness", "start", "watch")

	agent := h.Command("agent", "run", "List the orders", "--url", site.origin, "--no-narration")
	check(t, agent.Start())
	rig.Eventually(t, "the agent waits for the model", func() bool { return site.asked.Load() == 2 })
	var list struct{ Conversations []struct{ ID string } }
	h.JSON(&list, "agent", "list", "--json")
	h.Must("agent", "say", list.Conversations[0].ID, waitingInstruction)

	// A copy is what a crash would leave now. It is edited in a home that runs no daemon.
	copied := release.NewHome(t, rig.Headless)
	check(t, os.MkdirAll(copied.Dir, 0o700))
	openDatabase(t, h).exec(`VACUUM INTO ?`, filepath.Join(copied.Dir, "webhelm.db"))
	check(t, agent.Process.Kill())
	_ = agent.Wait() // it was killed
	h.Must("harness", "bootstrap", "watch", "--close")

	db := openDatabase(t, copied)
	for _, pair := range localValues(h, site.origin) {
		db.replace(pair[1], pair[0])
	}
	for _, settings := range db.column(`SELECT settings FROM sessions`) {
		for _, address := range regexp.MustCompile(`ws://[\d.:]+`).FindAllString(settings, -1) {
			db.replace(address, browserMark)
		}
	}
	db.exec(`VACUUM`) // free pages still hold the paths
	check(t, db.Close())
	content, err := os.ReadFile(filepath.Join(copied.Dir, "webhelm.db"))
	check(t, err)
	return string(content)
}
