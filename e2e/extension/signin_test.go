package extension

import (
	_ "embed"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

//go:embed testdata/signin.html
var signInPage string

// tellsOfKeys makes a page report every real key that it gets, as early as a page can listen.
const tellsOfKeys = `<script>for (const type of ['keydown', 'keyup', 'input'])
	addEventListener(type, (event) => navigator.sendBeacon('/key?' + location.host + location.pathname + ':' + (event.key ?? event.data)), true)</script>`

// signInSite is an application, and under the name localhost the site where one signs in to it.
type signInSite struct {
	origin, other string

	mu   sync.Mutex
	keys []string
}

func serveSignIn(t *testing.T) *signInSite {
	s := &signInSite{}
	s.origin = rig.Serve(t, rig.WithQueries(s))
	s.other = strings.Replace(s.origin, "127.0.0.1", "localhost", 1)
	return s
}

func (s *signInSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch r.URL.Path {
	case "/key":
		s.mu.Lock()
		defer s.mu.Unlock()
		s.keys = append(s.keys, r.URL.RawQuery)
	case "/app":
		fmt.Fprint(w, strings.ReplaceAll(signInPage, "OTHER", s.other))
	case "/provider":
		fmt.Fprint(w, tellsOfKeys+`<title>provider</title><input autofocus>
			<button onclick="opener.postMessage('signed in', '*'); window.close()">Allow</button>`)
	case "/form":
		fmt.Fprint(w, tellsOfKeys+`<title>form</title><input autofocus><button onclick="this.textContent++">0</button>`)
	case "/password":
		fmt.Fprint(w, `<input type=password>`)
	case "/isolated":
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		fmt.Fprint(w, `<p>isolated`)
	case "/flow":
		http.SetCookie(w, &http.Cookie{Name: "strict", Value: "1", SameSite: http.SameSiteStrictMode})
		fmt.Fprintf(w, `<p>%s %s</p><script>var seen = [], last; onmessage = (event) => seen.push((last = event).data)</script>`,
			r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Cookie"))
	case "/callback":
		fmt.Fprint(w, `<script>if (opener.settings.state === 's1' && !opener.missing && typeof opener.late === 'function') {
			opener.document.getElementById('token').value = sessionStorage.verifier + sessionStorage.length
			opener.settings.signedIn(opener.location.pathname, window)
			opener.late()
		}</script><p>back`)
	}
}

func (s *signInSite) wantNoKeys(t *testing.T) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.keys) > 0 {
		t.Errorf("an agent's page got the person's keys: %q", s.keys)
	}
}

const signInPrelude = rig.Prelude + `import time
home = current_tab()
def until(expression, tab):
    for _ in range(500):
        try:
            if value := js(expression, target_id=tab): return value
        except WebhelmError as failure:
            if failure.code != 'js_error': raise  # as between two documents
        time.sleep(0.05)
    raise TimeoutError(expression)
def opened(button):
    [tab] = click(button, timeout=60)['new_tabs']
    return tab
def sign_in(button):
    js('seen.length = 0')
    switch_tab(opened(button)); click('button', timeout=60); switch_tab(home)
    until('seen[0] === "signed in"', home['targetId'])
    while len(list_tabs()) > 1: time.sleep(0.05)
`

func (w *workplace) startSignIn(site *signInSite, flags ...string) *rig.Session {
	s := w.Start(site.origin+"/app", flags...)
	s.Exec(signInPrelude)
	return s
}

// slowGivingBack leaves a popup in front until it has loaded, as a busy machine does. Otherwise no key would come in time to be withheld.
const slowGivingBack = `(globalThis.promptUpdate = chrome.tabs.update,
	chrome.tabs.update = (...args) => new Promise((resolve) => setTimeout(resolve, 700)).then(() => promptUpdate(...args))) && true`

func noKeyReachesASignInPopup(t *testing.T, w *workplace) {
	site := serveSignIn(t)
	s := w.startSignIn(site)
	w.window.Activate(t)
	w.keepsKeys(t, w.pages.inOwnTab, func() { s.Exec(`for button in ['#relayed', '#named'] * 3: sign_in(button)`) })
	w.terminal.Activate(t)
	w.keepsKeys(t, w.inTerminal, func() { s.Exec(`for button in ['#relayed', '#named'] * 3: sign_in(button)`) })

	w.browser.InWorker(t, slowGivingBack)
	defer w.browser.InWorker(t, `(chrome.tabs.update = globalThis.promptUpdate) && true`)

	// Chrome would show a popup of its own again whenever it is named.
	w.window.Activate(t)
	w.browser.InWorker(t, afterALook)
	s.Exec(`popup = opened('#help'); until('location.search === "?help"', popup)`)
	w.sees(t, inFront, "mine")
	w.keepsKeys(t, w.pages.inOwnTab, func() {
		s.Exec(`for name in ('more', 'help'): click('#' + name, timeout=60); until(f'location.search === "?{name}"', popup)`)
	})
	s.Exec(`close_tab(popup)`)

	// These need a true opener, so Chrome shows them for a moment.
	for _, place := range []rig.Window{w.window, w.terminal} {
		for _, button := range []string{"#redirected", "#own", "#blank", "#paying"} {
			place.Activate(t)
			w.browser.InWorker(t, afterALook)
			w.TypeDuring(func() { s.Exec(fmt.Sprintf(`sign_in(%q)`, button)) })
			rig.Eventually(t, "the keyboard is back", place.Active)
		}
	}
	site.wantNoKeys(t)
}

// The extension cannot see an isolated session's window, and an identity has a Chrome of its own.
func noKeyReachesAnotherJar(t *testing.T, w *workplace) {
	if w.Personal != nil {
		return
	}
	site := serveSignIn(t)
	for _, flag := range []string{"--isolated", "--identity=ada"} {
		w.terminal.Activate(t)
		var s *rig.Session
		w.TypeDuring(func() { s = w.startSignIn(site, flag) })
		w.terminal.Activate(t)
		w.keepsKeys(t, w.inTerminal, func() { s.Exec(`sign_in('#relayed')`) })
		w.TypeDuring(func() { s.Exec(`sign_in('#own')`) })
		rig.Eventually(t, "the terminal has the keyboard again", w.terminal.Active)
		w.stop(s)
	}
	site.wantNoKeys(t)
}

func noKeyReachesAClaimedTab(t *testing.T, w *workplace) {
	site := serveSignIn(t)
	// First the workspace's group is made in the tab's own window, and then it is in the other.
	for _, hasGroup := range []bool{false, true} {
		w.window.Activate(t)
		if hasGroup {
			w.Start(w.site + "/echo?a")
			w.sees(t, groups, "Harness: a")
		}
		id := w.browser.InWorker(t, `(await chrome.windows.create({ url: %q })).tabs[0].id`, site.origin+"/form")
		w.Window("form").Activate(t)
		w.lend(t, "")
		w.window.Activate(t)
		var s *rig.Session
		w.keepsKeys(t, w.pages.inOwnTab, func() {
			s = w.Start("", "--offered")
			s.Expect(`click('button'); click('button'); get_text('button')`, "2")
			w.stop(s)
			w.sees(t, `(await chrome.tabs.get(`+id+`)).active`, "true")
		})
		w.browser.InWorker(t, `await chrome.tabs.remove(%s)`, id)
	}
	site.wantNoKeys(t)
}

// The same script runs in a headless browser, where the opener is Chrome's own.
func TestARelayedOpenerIsLikeChromes(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(rig.Headed, rig.Personal), func(t *testing.T, h *rig.Home) {
		site := serveSignIn(t)
		s := h.Start(site.origin+"/app", "--allow", "127.0.0.1", "--allow", "localhost")
		s.Exec(signInPrelude + fmt.Sprintf(`HERE, OTHER, app = %q, %q, home['targetId']
popup = opened('#flow'); until('!!window.seen', popup)
def there(expression): return js(expression, target_id=popup)`, site.origin, site.other))
		for _, step := range [][2]string{
			{`there('[name, document.referrer.length > 0, opener.closed, opener.top === opener]')`, `["flow",true,false,true]`},
			{`js('[popup.closed, attempt(() => popup.location.href), attempt(() => popup.document), open("", "flow") === popup]')`,
				`[false,"SecurityError","SecurityError",true]`},
			{`there('opener.postMessage("wrong", "https://example.com"); opener.postMessage("own"); o = {when: new Date(5), bytes: new Uint8Array([7]), map: new Map([[1, NaN]]), file: new File(["hi"], "a.txt")}; o.o = o; opener.postMessage(o, "%s")' % HERE)
until('seen.length', app); js('((d) => [seen.length, last.isTrusted, last.origin === "%s", last.source === popup, +d.when, d.bytes[0], String(d.map.get(1)), d.o === d, d.file.name + d.file.size])(seen[0])' % OTHER)`,
				`[1,true,true,true,5,7,"NaN",true,"a.txt2"]`},
			{`js('seen.length = 0; line = new MessageChannel(); line.port1.onmessage = (event) => seen.push(event.data); popup.postMessage("hello", "*", [line.port2])')
until('seen.length', popup); print(there('last.ports[0].postMessage("by port"); [seen[0], last.source === opener].join()')); until('seen[0]', app)`, "hello,true\nby port"},
			// A load that the opener asks for is cross-site, and so carries no strict cookie.
			{`js('void (popup.location = "%s/flow?again")' % OTHER); until('location.search && document.querySelector("p")?.textContent.trim()', popup)`, "cross-site"},
			{`js('seen.length = 0'); there('void setTimeout(() => (location = "%s/callback#code=7"))' % HERE)
until('seen.length === 2 && attempt(() => popup.location.hash) === "#code=7" && [...seen, token.value]', app)`, `[["/app",true],"late","v11"]`},
			{`there('void setTimeout(() => (location = "%s/flow"))' % OTHER); until('attempt(() => popup.location.href) === "SecurityError"', app)
js('popup.close()'); until('popup.closed', app)
while len(list_tabs()) > 1: time.sleep(0.05)`, ""},
			{`tab = opened('#isolated'); until('popup.closed', app); print(until('opener === null', tab)); close_tab(tab)`, "True"},
			{`tab = opened('#disowned'); until('!!window.seen', tab); print(js('opener === null', target_id=tab)); close_tab(tab); until('popup.closed', app)`, "True\ntrue"},
			{`popup = opened('#flow'); until('!!window.seen', popup); there('void (opener.location = "%s/flow?home")' % HERE)
until('location.search && document.querySelector("p")?.textContent.trim()', app)`, "cross-site"},
			{`there('opener.postMessage("still there", "*")'); until('seen[0]', app)`, "still there"},
			{`switch_tab(popup); close_tab(app); until('opener === null', popup)`, "true"},
		} {
			s.Expect(step[0], step[1])
		}

		fenced := h.Start(site.origin+"/app", "--allow", "127.0.0.1")
		fenced.Fails(`click('#relayed')`, "host_not_allowed")
		rig.Eventually(t, "the popup has closed", func() bool { return fenced.Exec(`len(list_tabs()), js('popup?.closed ?? true')`) == "[1,true]" })
	})
}
