package extension

import (
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestLending(t *testing.T) {
	t.Parallel()
	inBrowsers(t, plan{
		managed:  scenes{aLentTabGetsItsWindowBack, anAgentGivesItsTabAway, thePersonKeepsAndTakesBack},
		personal: scenes{onlyAnOfferCanBeClaimed, aLentTabGoesBackAfterCrashes, anOnlyTabIsDraggedAway, tabsShowWithoutADaemon},
		both:     scenes{aHalfFilledFormIsLent, limitsHoldForALentTab},
	})
}

// strip reads the tabs of every window in order, each as title[group] or title* if it is pinned.
const strip = `(await Promise.all((await chrome.windows.getAll({ populate: true })).map(async ({ tabs }) =>
	(await Promise.all(tabs.filter((tab) => tab.url.startsWith('http')).map(async ({ title, pinned, groupId }) =>
		title + (pinned ? '*' : '') + (groupId < 0 ? '' : '[' + (await chrome.tabGroups.get(groupId)).title + ']')))).join(' ')
))).filter(Boolean).join(' | ')`

// lend presses the popup's button on the tab that is in front, for a session or with "" for anyone.
func (d *desk) lend(t *testing.T, sessionID string) {
	t.Helper()
	popup := d.browser.OpenPopup(t)
	defer popup.Close()
	popup.Shows("Lend this tab")
	rig.Eventually(t, "the borrower is chosen", func() bool {
		return popup.Eval(`((list) => (list.value = %q, list.onchange(), list.selectedIndex))(document.querySelector('#lending select'))`, sessionID) != "-1"
	})
	popup.Press("", "Lend this tab")
	popup.Shows("Offered to")
}

// inPage evaluates an expression in the tab whose address ends with suffix, as the page's own script.
func (d *desk) inPage(t *testing.T, suffix, expression string) string {
	t.Helper()
	var attached struct{ SessionID string }
	var evaluated struct{ Result struct{ Value any } }
	err := d.browser.Call("", "Target.attachToTarget", map[string]any{"targetId": d.browser.Target(suffix), "flatten": true}, &attached)
	if err == nil {
		err = d.browser.Call(attached.SessionID, "Runtime.evaluate", map[string]any{"expression": expression}, &evaluated)
	}
	if err == nil {
		err = d.browser.Call("", "Target.detachFromTarget", map[string]any{"sessionId": attached.SessionID}, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(evaluated.Result.Value)
}

func (d *desk) xdotool(t *testing.T, format string, args ...any) {
	t.Helper()
	cmd := exec.Command("xdotool", strings.Fields(fmt.Sprintf(format, args...))...)
	cmd.Env = d.Env()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("xdotool: %v: %s", err, output)
	}
}

// corner is where the window in front begins on the screen.
func (d *desk) corner(t *testing.T) (x, y int) {
	t.Helper()
	at := strings.Fields(d.browser.InWorker(t, `(({ left, top }) => left + ' ' + top)(await chrome.windows.getLastFocused())`))
	x, _ = strconv.Atoi(at[0])
	y, _ = strconv.Atoi(at[1])
	return x, y
}

func aHalfFilledFormIsLent(t *testing.T, d *desk) {
	d.site = rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<title>%s</title><input id=who><input id=city>`, r.URL.Path[1:])
	}))
	first, form, last := d.openOwnTab(t, "first"), d.openOwnTab(t, "form"), d.openOwnTab(t, "last")
	d.browser.InWorker(t, `await chrome.tabGroups.update(await chrome.tabs.group({ tabIds: [%s, %s, %s] }), { title: 'Trip' })`, first, form, last)
	d.browser.InWorker(t, `await chrome.tabs.update(%s, { active: true })`, form)
	d.inPage(t, "/form", `who.value = 'Ada'`)
	d.lend(t, "")

	s := d.Start("", "--offered")
	equal(t, s.URL, d.site+"/form")
	d.sees(t, groups, "Harness: form; Trip: first, last")
	s.Exec(`fill_input("#city", "London")`)
	s.Fails(`close_tab()`, "not_allowed")
	s.Fails(`cdp("Page.close")`, "not_allowed")
	s.Fails(`cdp("Target.closeTarget", targetId=current_tab()["targetId"])`, "not_allowed")
	s.Exec(`js("window.close()")`)
	var endpoint struct {
		URL string `json:"ws_url"`
	}
	d.JSON(&endpoint, "session", "endpoint", s.ID)
	socket, response, err := websocket.DefaultDialer.Dial(endpoint.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	defer socket.Close()
	_ = socket.WriteJSON(map[string]any{"id": 1, "method": "Target.closeTarget", "params": map[string]any{"targetId": s.TargetID}})
	if _, reply, _ := socket.ReadMessage(); !strings.Contains(string(reply), "only lent") {
		t.Errorf("the endpoint answered %s", reply)
	}

	d.stop(s)
	d.sees(t, strip, "first[Trip] form[Trip] last[Trip]")
	equal(t, d.inPage(t, "/form", `who.value + ' ' + city.value`), "Ada London")
	rig.Eventually(t, "the page can close itself again", func() bool { return strings.Contains(d.inPage(t, "/form", `String(close)`), "native") })
}

func onlyAnOfferCanBeClaimed(t *testing.T, d *desk) {
	chosen, other := d.Start(d.site+"/a"), d.Start(d.site+"/b")
	id := d.openOwnTab(t, "mine")
	claim := fmt.Sprintf(`claim_tab(%q)["title"]`, d.browser.Target("/mine"))
	chosen.Fails(claim, "not_owner")
	failsWith(t, d.Run("session", "start", "--offered"), "not_allowed", "Lend this tab")

	popup := d.browser.OpenPopup(t)
	popup.Shows("Lend this tab")
	popup.Eval(`document.querySelector('#lending button').click()`) // a script's click is no offer
	popup.Close()
	chosen.Expect(`offered_tabs()`, "[]")

	d.lend(t, "")
	other.Expect(`offered_tabs()[0]["title"]`, "mine")
	popup = d.browser.OpenPopup(t)
	popup.Press("", "Withdraw")
	popup.Shows("Lend this tab")
	popup.Close()
	chosen.Fails(claim, "not_owner")

	d.lend(t, "")
	d.browser.InWorker(t, `await chrome.tabs.update(%s, { url: %q })`, id, strings.Replace(d.site, "127.0.0.1", "localhost", 1)+"/bank")
	d.sees(t, inFront, "bank")
	d.browser.InWorker(t, `await chrome.tabs.update(%s, { url: %q })`, id, d.site+"/mine")
	d.sees(t, inFront, "mine")
	chosen.Fails(claim, "not_owner")

	d.lend(t, chosen.ID)
	other.Expect(`offered_tabs()`, "[]")
	other.Fails(claim, "not_owner")
	if look := chosen.Try(`1`, "--look").Stdout; !strings.Contains(look, "offers you a tab") {
		t.Errorf("the look does not tell of the offer:\n%s", look)
	}
	chosen.Expect(claim, "mine")
	d.sees(t, groups, "Harness: a, b, mine")
	chosen.Expect(`keep_tab(); page_info()["title"]`, "a")
	d.sees(t, groups, "Harness: a, b")
	chosen.Fails(claim, "not_owner")
}

func aLentTabGoesBackAfterCrashes(t *testing.T, d *desk) {
	id := d.openOwnTab(t, "mine")
	d.browser.InWorker(t, `await chrome.tabs.update(%s, { pinned: true })`, id)
	d.browser.InWorker(t, `await chrome.tabs.create({ url: %q, active: false })`, d.site+"/second")
	t.Cleanup(func() { d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("second")) })
	d.sees(t, strip, "mine* second")
	d.lend(t, "")
	s := d.Start("", "--offered")
	d.sees(t, groups, "Harness: mine")

	d.KillDaemon()
	s.Fails(`close_tab()`, "not_allowed")
	host := d.hosts()
	d.browser.StopWorker(t)
	rig.Eventually(t, "the host has ended", func() bool { return len(host) == 0 || !rig.Alive(host[0]) })
	d.stop(s)
	d.sees(t, strip, "mine* second")
}

func aLentTabGetsItsWindowBack(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	d.sees(t, groups, "Harness: a")
	d.browser.InWorker(t, `await chrome.windows.create({ url: %q })`, d.site+"/alone")
	d.sees(t, strip, "a[Harness] | alone")
	d.browser.InWorker(t, `await chrome.tabGroups.update(await chrome.tabs.group({ tabIds: %s }), { title: 'Solo' })`, tab("alone"))
	d.lend(t, s.ID)
	s.Expect(`claim_tab(offered_tabs()[0]); click("#count"); get_text("#count")`, "1")
	d.sees(t, strip, "a[Harness] alone[Harness]")
	s.Exec(`keep_tab()`)
	d.sees(t, strip, "a[Harness] | alone[Solo]")
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("alone"))
}

func limitsHoldForALentTab(t *testing.T, d *desk) {
	d.ensureWorkspace(t, "Small", 1)
	full := d.Start(d.site+"/a", "--workspace", "Small")
	d.openOwnTab(t, "mine")
	d.lend(t, "")
	full.Fails(`claim_tab(offered_tabs()[0])`, "workspace_full")
	failsWith(t, d.Run("session", "start", "--offered", "--allow", "localhost"), "host_not_allowed")
	s := d.Start("", "--offered", "--allow", "127.0.0.1")
	outside := strings.Replace(d.site, "127.0.0.1", "localhost", 1)
	s.Exec(`js("plain.href = '` + outside + `'")`)
	s.Fails(`click("#plain")`, "host_not_allowed")
}

func anAgentGivesItsTabAway(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	kept := s.Exec(`new_tab("` + d.site + `/result")`)
	d.sees(t, groups, "Harness: a, result")
	s.Expect(`keep_tab(); page_info()["title"]`, "a")
	s.Fails(`switch_tab("`+kept+`")`, "tab_gone")
	d.stop(s)
	d.sees(t, strip, "result")
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("result"))
}

func anOnlyTabIsDraggedAway(t *testing.T, d *desk) {
	s := d.Start(d.site + "/wanted")
	d.sees(t, groups, "Harness: wanted")
	// The tabs before it are pinned, which leaves it near the strip's start at any width.
	const pinOthers = `await Promise.all((await chrome.tabs.query({ groupId: -1 })).map(({ id, url }) => url.startsWith('http') || chrome.tabs.update(id, { pinned: %t })))`
	d.browser.InWorker(t, pinOthers, true)
	defer d.browser.InWorker(t, pinOthers, false)
	x, y := d.corner(t)
	tornOff := func() bool { return d.browser.InWorker(t, `(await chrome.windows.getAll()).length`) == "2" }
	// While the strip slides, a press can miss the tab or collapse its group, so the whole gesture is repeated.
	rig.Eventually(t, "the tab is torn off", func() bool {
		if tornOff() {
			return true
		}
		d.browser.InWorker(t, `await chrome.tabGroups.update((await chrome.tabGroups.query({}))[0].id, { collapsed: false })`)
		d.xdotool(t, "mousemove %d %d click 1", x+260, y+20)
		if d.browser.InWorker(t, inFront) != "wanted" {
			return false
		}
		d.xdotool(t, "mousemove %d %d sleep 0.2 mousedown 1", x+230, y+20)
		defer d.xdotool(t, "mouseup 1")
		for down := 35; down < 500 && !tornOff(); down += 15 {
			d.xdotool(t, "mousemove %d %d", x+230, y+down)
		}
		return tornOff()
	})
	rig.Eventually(t, "the session has lost its tab", func() bool { return s.Try(`page_info()`).Code() == "tab_gone" })
	d.stop(s)
	d.sees(t, strip, "wanted")
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("wanted"))
}

func thePersonKeepsAndTakesBack(t *testing.T, d *desk) {
	s := d.Start(d.site + "/wanted")
	d.openOwnTab(t, "mine")
	d.lend(t, s.ID)
	s.Exec(`claim_tab(offered_tabs()[0])`)
	d.sees(t, groups, "Harness: mine, wanted")
	popup := d.browser.OpenPopup(t)
	popup.Press(s.ID, "Keep")
	d.sees(t, groups, "Harness: mine")
	popup.Close()
	popup = d.browser.OpenPopup(t)
	popup.Press(s.ID, "Take back")
	d.sees(t, groups, "")
	popup.Close()
	s.Fails(`page_info()`, "tab_gone")
	d.stop(s)
	d.sees(t, strip, "wanted mine")
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("wanted"))
}

func tabsShowWithoutADaemon(t *testing.T, d *desk) {
	for _, press := range []string{"Keep tabs", "Close tabs", allowLabel} {
		if press == allowLabel && d.Personal == nil {
			return
		}
		s := d.Start(d.site + "/draft")
		s.Exec(`js("onbeforeunload = (event) => event.preventDefault()"); click("#count")`)
		id := d.browser.InWorker(t, `(await chrome.tabs.create({ url: %q })).id`, d.site+"/mine")
		d.sees(t, inFront, "mine")
		d.lend(t, s.ID)
		s.Exec(`claim_tab(offered_tabs()[0])`)
		d.sees(t, groups, "Harness: draft, mine")
		d.Must("daemon", "stop")

		popup := d.browser.OpenPopup(t)
		popup.Shows("open tabs", "draft", "yours, stays open")
		popup.Press("", press)
		if press == "Keep tabs" {
			d.sees(t, strip, "draft mine")
			d.stop(s)
			d.sees(t, strip, "draft mine")
			d.inPage(t, "/draft", `onbeforeunload = null`)
			d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("draft"))
		}
		d.sees(t, strip, "mine")
		popup.Close()
		d.stop(s)
		d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, id)
	}
}

func TestLeftoversAfterARestart(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rig.Personal)
	restart := func() *rig.Popup {
		d.Personal.Restart(d.Home)
		d.browser = d.Personal.DevTools
		popup := d.browser.OpenPopup(t)
		popup.Shows("Connected", "Left over from agents")
		return popup
	}
	d.browser.InWorker(t, `await chrome.tabs.create({ url: %q, pinned: true })`, d.site+"/mine")
	d.sees(t, inFront, "mine")
	d.lend(t, "")
	d.browser.InWorker(t, `await chrome.tabGroups.update(await chrome.tabs.group({ tabIds: (await chrome.tabs.create({ url: %q })).id }), { title: 'Solo' })`,
		d.site+"/solo")
	d.sees(t, inFront, "solo")
	d.lend(t, "")
	d.Start("", "--offered").Exec(`claim_tab(offered_tabs()[0]); new_tab("` + d.site + `/a"); goto_url("` + d.site + `/old")`)
	d.sees(t, groups, "Harness: mine, old, solo")
	d.browser.InWorker(t, `await chrome.tabs.group({ groupId: (await chrome.tabs.get(%s)).groupId, tabIds: (await chrome.tabs.create({ url: %q })).id })`,
		tab("old"), d.site+"/guest")
	d.sees(t, groups, "Harness: guest, mine, old, solo")

	restart().Close()
	d.sees(t, strip, "mine* solo[Solo] old[Harness] guest[Harness]")
	popup := restart()
	d.sees(t, strip, "mine* solo[Solo] old[Harness] guest[Harness]")
	d.Start(d.site + "/new")
	d.sees(t, groups, "Harness: guest, new, old; Solo: solo")
	popup.Press("", "Close tabs")
	d.sees(t, strip, "mine* solo[Solo] guest[Harness] new[Harness]")
	popup.Close()

	restart().Press("", "Keep tabs")
	d.sees(t, strip, "mine* solo[Solo] guest[Harness] new")
}
