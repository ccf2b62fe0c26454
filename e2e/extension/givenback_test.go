package extension

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// serveButtons has a page on which the person presses, with a key each, what the shims would take over.
func serveButtons(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, `<title>%s</title><a id=link href=/linked target=_blank>link</a><form action=/sent target=_blank><button id=send>send</button></form>
<button id=copy style="position: fixed; inset: 50%% 0 0; width: 100%%" onclick="navigator.clipboard.writeText(code.value)">copy</button>
<input id=code value="recovery code"><div id=rich contenteditable>old words</div>
<script>onkeydown = ({ key }) => ({ F2: link, F4: send, F8: copy })[key]?.click()</script>`, r.URL.Path[1:])
}

func TestWhatIsGivenBackIsWhole(t *testing.T) {
	t.Parallel()
	for _, mode := range []rig.Mode{rig.Headed, rig.Personal} {
		rig.Beside(t, mode.Name, func(t *testing.T) {
			inBrowser(t, rig.WithDesktop(mode), theClipboardsStayThePersons, noShimOutlastsTheAgent, lentNeighboursKeepTheirOrder, aLentTabKeepsItsWindow)
		})
	}
}

func theClipboardsStayThePersons(t *testing.T, d *desk) {
	s := d.Start(rig.Serve(t, http.HandlerFunc(serveButtons)) + "/page")
	d.Copy("clipboard", "private")
	d.Copy("primary", "selected")
	popup := d.browser.OpenPopup(t)
	pressPause(t, popup, s.ID) // which ends the shims that the page's load has armed
	popup.Press(s.ID, "Resume")
	popup.PointAt(s.ID, "Pause")
	popup.Close()
	s.Exec(`y = page_info()['h'] - 100
for kind in 'mousePressed', 'mouseReleased': cdp('Input.dispatchMouseEvent', type=kind, x=9, y=y, button='left', clickCount=1)`)
	// Nothing waits for what raw input begins.
	rig.Eventually(t, "the session has the copy", func() bool { return s.Exec(`get_clipboard()`) == "recovery code" })
	s.Expect(`fill_input('#rich', 'new'); fill_input('#code', 'one two'); chosen = []
for key in 'Shift+ArrowLeft', 'Control+Shift+ArrowLeft', 'Shift+Home', 'Shift+End', 'Control+a':
    press_key(key); chosen.append(js('code.value.slice(code.selectionStart, code.selectionEnd)'))
press_key('x'); chosen, get_text('#code'), get_text('#rich')`, `[["o","two","one two","","one two"],"x","new"]`)
	equal(t, d.Copied("clipboard"), "private")
	equal(t, d.Copied("primary"), "selected")
}

func noShimOutlastsTheAgent(t *testing.T, d *desk) {
	d.site = rig.Serve(t, http.HandlerFunc(serveButtons))
	id := d.openOwnTab(t, "mine")
	window := d.Window("mine")
	show := func() {
		d.browser.InWorker(t, `await chrome.tabs.update(%s, { active: true })`, id)
		d.sees(t, inFront, "mine")
		window.Activate(t)
	}
	const shims = `window[Symbol.for('webhelm.shims.2')]`
	// Otherwise their time would be up while the test waits.
	const forAnHour = `js("void (` + shims + `.until = {acting: 36e5, clipboard: 36e5})")`
	for _, way := range []struct {
		name string
		end  func(*rig.Session)
	}{
		{"paused", func(s *rig.Session) {
			popup := d.browser.OpenPopup(t)
			defer popup.Close()
			s.Exec(forAnHour)
			pressPause(t, popup, s.ID)
		}},
		{"returned", func(s *rig.Session) { s.Exec(forAnHour + `; keep_tab()`) }},
		{"orphaned", func(s *rig.Session) {
			s.Exec(forAnHour)
			d.KillDaemon()
		}},
	} {
		show()
		d.lend(t, "")
		s := d.Start("", "--offered")
		s.Exec(fmt.Sprintf(`fill_input('#code', %q)`, way.name))
		way.end(s)
		rig.Eventually(t, "no shim is armed in the tab that is "+way.name, func() bool { return d.inPage(t, "/mine", shims+`.isArmed('clipboard')`) == "false" })
		show()
		d.PressKey("F8")
		rig.Eventually(t, "the person has copied", func() bool { return d.Copied("clipboard") == way.name })
		for key, title := range map[string]string{"F2": "linked", "F4": "sent"} {
			show()
			d.PressKey(key)
			d.sees(t, "Boolean("+tab(title)+")", "true")
			d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab(title))
		}
		d.stop(s)
		d.sees(t, groups, "")
	}
}

func lentNeighboursKeepTheirOrder(t *testing.T, d *desk) {
	s := d.Start(d.site + "/agent")
	d.sees(t, groups, "Harness: agent")
	d.openOwnTab(t, "first")
	a, b := d.openOwnTab(t, "a"), d.openOwnTab(t, "b")
	d.openOwnTab(t, "last")
	d.browser.InWorker(t, `await chrome.tabGroups.update(await chrome.tabs.group({ tabIds: [%s, %s] }), { title: 'Pair' })`, a, b)
	for _, back := range []string{"'a', 'b'", "'b', 'a'"} {
		for _, id := range []string{a, b} {
			d.browser.InWorker(t, `await chrome.tabs.update(%s, { active: true })`, id)
			d.lend(t, s.ID)
			s.Exec(`claim_tab(offered_tabs()[0])`)
		}
		d.sees(t, groups, "Harness: a, agent, b")
		s.Exec(`for title in ` + back + `: keep_tab(next(tab for tab in list_tabs() if tab['title'] == title))`)
		d.sees(t, strip, "agent[Harness] first a[Pair] b[Pair] last")
		d.sees(t, groups, "Harness: agent; Pair: a, b")
	}
}

func aLentTabKeepsItsWindow(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	d.sees(t, groups, "Harness: a")
	id := d.browser.InWorker(t, `(await chrome.windows.create({ url: %q })).tabs[0].id`, d.site+"/alone")
	defer d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, id)
	own := d.Window("alone")
	window := `await chrome.windows.get((await chrome.tabs.get(` + id + `)).windowId, { populate: true })`
	d.browser.InWorker(t, `await chrome.windows.update((%s).id, { left: 90, top: 80, width: 700, height: 500 })`, window)
	d.sees(t, `(`+window+`).width`, "700")
	borrow := func() {
		own.Activate(t)
		d.lend(t, s.ID)
		s.Exec(`claim_tab(offered_tabs()[0]); click("#count")`)
		d.sees(t, strip, "a[Harness] alone[Harness]")
	}
	before := d.browser.InWorker(t, `(%s).id`, window)
	borrow()
	s.Exec(`keep_tab()`)
	d.sees(t, `(({ id, tabs, focused }) => [id, tabs.length, focused].join())(`+window+`)`, before+",1,true")

	borrow()
	d.browser.InWorker(t, `await chrome.windows.remove(%s)`, before)
	s.Exec(`keep_tab()`)
	d.sees(t, `(({ width, height, tabs }) => [width, height, tabs.length].join())(`+window+`)`, "700,500,1")
}
