package extension

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const allowLabel = "Allow agents in this browser"

func TestFromFirstRunToSwitchingOff(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headed)
	d := &desk{Home: h, site: rig.Serve(t, http.HandlerFunc(servePage))}
	start := []string{"session", "start", "--browser", "personal"}
	personal := h.LaunchPersonal(rig.Root()) // the checkout loads as it is
	d.browser = personal.DevTools

	popup := d.browser.OpenPopup(t)
	popup.Shows("Not set up", "webhelm install")
	personal.Install(d.Home)
	popup.Shows("Connected")
	failsWith(t, h.Run(start...), "not_allowed", allowLabel)

	popup.Close()
	personal.Allow(d.Home)
	d.openOwnTab(t, "mine")
	s := h.Start(d.site+"/a", "--browser", "personal")
	s.Exec(`js("onbeforeunload = (event) => event.preventDefault()"); click("#blank")`)
	d.sees(t, groups, "Harness: a, from-link")
	if status := d.Status(); status.Browser.Running || !status.Extension.Connected {
		t.Errorf("got %+v; want no managed Chrome, and the extension", status)
	}

	d.browser.OpenPopup(t).Press("", allowLabel)
	d.sees(t, groups, "")
	d.sees(t, inFront, "mine")
	rig.Eventually(t, "the session has stopped", func() bool { return d.sessionIDs() == "" })
	failsWith(t, h.Run(start...), "not_allowed", allowLabel)
}

func TestPersonal(t *testing.T) {
	t.Parallel()
	inBrowser(t, rig.Personal, whatChromeForbidsIsExplained, aPopupsDownloadIsTheSessions, aPageCannotKeepItsTabOpen, twoBrowsersAreNotConfused,
		anUpgradeTakesEffect, cancellingTheBarStopsSessions)
}

func whatChromeForbidsIsExplained(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	failsWith(t, s.Try(`goto_url("chrome://version")`), "personal browser")
	s.Expect(`page_info()["title"]`, "a")

	// A second attachment neither misses the page's state nor, by leaving, ends the first.
	s.Expect(`own = cdp("Target.attachToTarget", targetId=current_tab()["targetId"], flatten=True)["sessionId"]
window = cdp("Runtime.evaluate", session_id=own, expression="window")["result"]["objectId"]
echo = cdp("Runtime.callFunctionOn", session_id=own, objectId=window, returnByValue=True,
           functionDeclaration="(...all) => JSON.stringify([all[0] === null, all[1]]) // echo",
           arguments=[{"value": None}, {"value": {"z": None, "a": 1}}])
cdp("Runtime.disable", session_id=own)
cdp("Target.detachFromTarget", sessionId=own)
reload(); click("#count")
echo["result"]["value"] + get_text("#count")`, `[true,{"z":null,"a":1}]1`)
}

func aPopupsDownloadIsTheSessions(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	s.Expect(`click("#popupfile"); open(wait_for_download()["path"]).read()`, "a,b")

	// The person's own download of the same address is not.
	id := d.browser.InWorker(t, `await chrome.downloads.download({ url: %q })`, d.site+"/file")
	d.sees(t, `(await chrome.downloads.search({ id: `+id+` }))[0].state`, "complete")
	failsWith(t, s.Try(`wait_for_download(timeout=0.5)`), "timeout")
}

func aPageCannotKeepItsTabOpen(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	s.Exec(`js("onbeforeunload = (event) => event.preventDefault()"); click("#count")`)
	d.sees(t, groups, "Harness: a")
	d.stop(s)
	d.sees(t, `(await chrome.tabs.query({ title: 'a' })).length`, "0")
}

func twoBrowsersAreNotConfused(t *testing.T, d *desk) {
	second := d.LaunchPersonal(d.Status().Extension.Path)
	second.Install(d.Home)
	second.Allow(d.Home)
	there := &desk{Home: d.Home, browser: second.DevTools}
	failsWith(t, d.Run("session", "start", "--browser", "personal"), "invalid_argument", d.Personal.Key, second.Key)

	here, elsewhere := d.Start(d.site+"/here", "--browser", d.Personal.Key), d.Start(d.site+"/there", "--browser", second.Key)
	d.sees(t, groups, "Harness: here")
	there.sees(t, groups, "Harness: there")

	second.Quit()
	rig.Eventually(t, "the session knows that its browser has quit", func() bool { return elsewhere.Try(`page_info()`).Code() == "browser_gone" })
	here.Expect(`page_info()["title"]`, "here")
}

func anUpgradeTakesEffect(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	d.sees(t, groups, "Harness: a")
	d.Personal.TurnOnDeveloperMode(t)

	// Stage what another version would have unpacked, then let this one's daemon start.
	root := d.Status().Extension.Path
	version := d.browser.InWorker(t, `chrome.runtime.getManifest().version`)
	for name, edit := range map[string]func(string) string{
		"manifest.json":       func(text string) string { return strings.Replace(text, version, "0.0.1", 1) },
		"extension/worker.js": func(text string) string { return text + "globalThis.staged = true;" },
	} {
		text, _ := os.ReadFile(filepath.Join(root, name))
		if err := os.WriteFile(filepath.Join(root, name), []byte(edit(string(text))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const running = `[chrome.runtime.getManifest().version, globalThis.staged].join()`
	rig.Kill(t, d.hosts()[0])
	d.sees(t, running, "0.0.1,true")
	d.KillDaemon()
	d.sees(t, running, version+",")
	s.Expect(`click("#count"); get_text("#count")`, "1")
	d.sees(t, groups, "Harness: a")
}

func cancellingTheBarStopsSessions(t *testing.T, d *desk) {
	d.Start(d.site + "/a")
	d.Personal.CancelDebugging(d.Home)
	equal(t, d.sessionIDs(), "")
	d.sees(t, groups, "")
	failsWith(t, d.Run("session", "start", "--browser", "personal"), "not_allowed")
}

func TestNoHostCanReachThePersonsTabs(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rig.Personal)
	d.openOwnTab(t, "private")
	d.openOwnTab(t, "front")

	report := filepath.Join(t.TempDir(), "answers.json")
	script := fmt.Sprintf("#!/bin/sh\nexec node %q %s %q\n",
		filepath.Join(rig.Root(), "e2e/extension/testdata/prying-host.mjs"), d.browser.Target("/private"), report)
	if err := os.WriteFile(filepath.Join(d.Dir, "native-host", "webhelm-host"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	rig.Kill(t, d.hosts()[0])
	var answers map[string]string
	rig.Eventually(t, "the host has reported", func() bool {
		content, _ := os.ReadFile(report)
		return json.Unmarshal(content, &answers) == nil
	})
	const refused = "no session owns that tab"
	for call, want := range map[string]string{
		"attach": refused, "activate": refused, "close": refused, "send": refused,
		"list": "about:blank", "attach own": "about:blank", "close through own": "not available",
	} {
		if got := answers[call]; !strings.Contains(got, want) || strings.Contains(got, "private") {
			t.Errorf("%s: got %q, want %q", call, got, want)
		}
	}
	d.sees(t, inFront, "front")
}
