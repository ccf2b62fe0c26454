package e2e

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const copyFields = `<input id=line><textarea id=area></textarea><input id=pin type=password value=hidden>
<div id=rich contenteditable><b>bold</b> and <a href=/there>a link</a></div><div id=empty contenteditable></div>
<button id=modern onclick="navigator.clipboard.writeText('by writeText')">Copy</button>
<button id=old onclick="area.value = 'by execCommand'; area.select(); note(document.execCommand('copy'))">Copy</button>
<button id=late onclick="navigator.clipboard.write([new ClipboardItem({'text/html': new Promise(done => setTimeout(done, 300,
	new Blob(['<i>late</i><img src=/none onerror=note(1)>'], {type: 'text/html'})))})])">Copy</button>
<button id=read onclick="navigator.clipboard.readText().then(note, e => note(e.name))">Paste</button>`

const copyPrelude = `
def copy(selector, key="Control+c"):
    click(selector); press_key("Control+a"); press_key(key)
def paste(selector, key="Control+v"):
    click(selector); press_key("Control+a"); press_key(key)
    return get_text(selector)
`

// It runs alone, since it needs the keyboard and the selections of the shared display.
func TestEachSessionHasAClipboard(t *testing.T) {
	site := serve(t, pages{
		"/": copyFields,
		"/events": copyFields + `<script>
			line.oncopy = e => { e.clipboardData.setData('text/plain', 'own'); e.clipboardData.setData('x/mine', '7'); e.preventDefault() }
			area.onpaste = e => { note(e.clipboardData.getData('x/mine')); e.preventDefault() }
			empty.onkeydown = e => e.key == 'v' && e.preventDefault()</script>`,
		"/framed": `<textarea id=outer></textarea><iframe src=OTHER/ allow=clipboard-write width=600 height=300></iframe>`,
	})
	rig.InModes(t, rig.HeadlessAnd(everyMode...), func(t *testing.T, h *rig.Home) {
		if h.Mode.Display {
			h.Copy("clipboard", "private")
		}
		a, b := h.Start(site), h.Start(site)
		a.Exec(prelude + copyPrelude)
		b.Exec(prelude + copyPrelude)

		a.Expect(`click("#area"); print(press_key("Control+v")["note"]); [paste("#area", "Shift+Insert"), get_clipboard()]`,
			"this session's clipboard is empty; the person's is not used\n"+`["",""]`)
		a.Exec(`fill_input("#line", "alpha"); copy("#line")`)
		b.Expect(`fill_input("#area", "bravo\nb"); copy("#area", "Control+x"); [get_text("#area"), paste("#line")]`, `["","bravo b"]`)
		a.Expect(`copy("#pin"); [paste("#area"), get_clipboard()]`, `["alpha","alpha"]`)

		a.Expect(`copy("#rich"); paste("#empty"); js("[empty.querySelector('b').innerText, empty.querySelector('a').pathname]")`, `["bold","/there"]`)
		a.Expect(`js("empty.innerHTML = ''"); [paste("#empty", "Control+Shift+v"), js("empty.children.length")]`, `["bold and a link",0]`)

		a.Expect(`click("#modern"); get_clipboard()`, "by writeText")
		a.Expect(`click("#old"); click("#read"); truth(2)`, `[true,"by execCommand"]`)
		a.Expect(`click("#late"); paste("#empty"); js("[empty.querySelector('i').innerText, empty.querySelector('img').onerror]")`, `["late",null]`)

		a.Expect(`goto_url("`+site+`/events"); copy("#line"); [paste("#area"), truth(1), paste("#empty"), paste("#line")]`, `["",["7"],"","own"]`)

		a.Expect(`goto_url("`+site+`/framed"); click("#modern"); paste("#outer")`, "by writeText")
		a.Expect(`copy("#rich"); [paste("#outer"), paste("#area")]`, `["bold and a link","bold and a link"]`)
		a.Expect(`click("#read"); js("new Promise(function ask(done) { truth.length ? done(truth) : setTimeout(ask, 20, done) })", target_id=iframe_target("localhost"))`,
			`["NotAllowedError"]`)

		a.Fails(`cdp("Input.dispatchKeyEvent", type="rawKeyDown", windowsVirtualKeyCode=86, modifiers=2)`, "not_allowed")
		b.Expect(`get_clipboard()`, "bravo\nb")
		if !h.Mode.Display {
			return
		}
		if got := h.Copied("clipboard"); got != "private" {
			t.Errorf("the person's clipboard holds %q", got)
		}
		b.Exec(`fill_input("#area", "")`)
		h.Copy("primary", "selected")
		b.Expect(`click("#area", button="middle"); get_text("#area")`, "")

		// The person's keys do not pass through webhelm, even right after an action.
		if h.Mode.Name == rig.Headed.Name {
			b.Exec(`activate_tab(current_tab()); click("#area")`)
			h.PressKey("ctrl+v")
			rig.Eventually(t, "the person's paste arrives", func() bool { return b.Exec(`get_text("#area")`) == "private" })
		}
	})
}
