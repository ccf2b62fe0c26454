package extension

import (
	_ "embed"
	"fmt"
	"html"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

//go:embed testdata/opening.html
var openingPage string

// openingSite serves pages that open tabs, as 127.0.0.1 and as another site, localhost.
type openingSite struct {
	origin, other string

	mu sync.Mutex
	// echoed describes each request for /echo.
	echoed []string
	// typed is the text in the person's own tab.
	typed string
}

func (s *openingSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	query := html.EscapeString(r.URL.RawQuery)
	switch r.URL.Path {
	case "/mine":
		fmt.Fprint(w, `<title>mine</title><input autofocus id=field><script>let told = '';
(async () => { for (;;) await (told === field.value ? new Promise((done) => (oninput = done)) : fetch('/typed?' + (told = field.value))) })()</script>`)
	case "/typed":
		s.mu.Lock()
		defer s.mu.Unlock()
		s.typed = r.URL.RawQuery
	case "/agent":
		http.SetCookie(w, &http.Cookie{Name: "strict", Value: "1", SameSite: http.SameSiteStrictMode})
		fmt.Fprint(w, strings.ReplaceAll(openingPage, "OTHER", s.other))
	case "/framed":
		w.Header().Set("Referrer-Policy", "unsafe-url")
		fmt.Fprintf(w, `<base target=_blank><a id=%s href="%s/echo?%[1]s">framed</a>`, query, s.origin)
	case "/signin":
		fmt.Fprint(w, `<title>signin</title><script>opener.postMessage('signed in', '*')</script>`)
	case "/closes":
		fmt.Fprint(w, `<button onclick="window.close()">close</button>`)
	case "/echo":
		s.note(r)
		fmt.Fprintf(w, "<title>%s</title>", query)
	}
}

func (s *openingSite) note(r *http.Request) {
	body := io.Reader(r.Body)
	if file, _, err := r.FormFile("file"); err == nil {
		body = file
	}
	content, _ := io.ReadAll(body)
	words := []string{r.Method, r.URL.RawQuery, r.Header.Get("Sec-Fetch-Site"), r.Referer(), r.Header.Get("Cookie"), r.PostForm.Encode(), string(content)}
	line := strings.NewReplacer(s.origin, "HERE", s.other, "OTHER").Replace(strings.Join(words, " "))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.echoed = append(s.echoed, strings.Join(strings.Fields(line), " "))
}

func (s *openingSite) take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.echoed = nil }()
	return strings.Join(s.echoed, "\n")
}

// openings each open one tab, with the request that Chrome itself would make.
var openings = []struct{ script, request string }{
	{`result = click('#blank')`, "GET blank same-origin HERE/agent strict=1"},
	{`js('document.querySelector("#blank").focus()'); result = press_key('Enter')`, "GET blank same-origin HERE/agent strict=1"},
	{`result = click('#stops')`, "GET stops-changed same-origin HERE/agent strict=1"},
	{`result = click('#private')`, "GET private same-origin strict=1"},
	{`result = click('#away')`, "GET away cross-site HERE/"},
	{`result = click('#plain', button='middle')`, "GET plain same-origin HERE/agent strict=1"},
	{`result = click('#based')`, "GET based cross-site OTHER/framed?based"},
	{`click('#query'); result = press_key('Enter')`, "GET action=%C3%A9+1 same-origin HERE/agent strict=1"},
	{`result = click('#post')`, "POST post same-origin HERE/agent strict=1 by=me&submit=a%26b"},
	{`result = click('#twice')`, "POST twice cross-site HERE/"},
	{`upload_file('[type=file]', 'note.txt'); result = click('#upload')`, "POST upload same-origin HERE/agent strict=1 noted"},
	{`result = click('#scripted')`, "GET scripted same-origin HERE/agent strict=1"},
	{`result = click('#noopener')`, "GET noopener same-origin HERE/agent strict=1"},
}

// workplace is a desktop with a terminal, and a browser in which the person has a tab of their own.
type workplace struct {
	*desk
	pages            *openingSite
	window, terminal rig.Window
	inTerminal       func() string
}

func newWorkplace(t *testing.T, mode rig.Mode) *workplace {
	w := &workplace{desk: newDesk(t, rig.WithDesktop(mode)), pages: &openingSite{}}
	w.site = rig.Serve(t, rig.WithQueries(w.pages))
	w.pages.origin, w.pages.other = w.site, strings.Replace(w.site, "127.0.0.1", "localhost", 1)
	w.openOwnTab(t, "mine")
	w.window = w.Window("mine")
	w.terminal, w.inTerminal = w.OpenTerminal()
	return w
}

func (s *openingSite) inOwnTab() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.typed
}

// keepsKeys types while work runs, and expects every key in what read returns.
func (w *workplace) keepsKeys(t *testing.T, read func() string, work func()) {
	t.Helper()
	want := read()
	want += w.TypeDuring(work)
	defer func() { equal(t, read(), want) }()
	rig.Eventually(t, "every key has arrived", func() bool { return read() == want })
}

func (w *workplace) startAgent(flags ...string) *rig.Session {
	s := w.Start(w.site+"/agent", flags...)
	s.Exec(rig.Prelude + `from functools import partial
click, press_key = partial(click, timeout=60), partial(press_key, timeout=60)
open('note.txt', 'w').write('noted')`)
	return s
}

// opens checks the tab that an action reports, and the one request for it.
func (w *workplace) opens(t *testing.T, s *rig.Session, script, request string) {
	t.Helper()
	s.Expect(fmt.Sprintf(`%s
[new] = result['new_tabs']
switch_tab(new); wait_for_load(); state = js('[location.pathname, history.length]'); close_tab(new); state`, script), `["/echo",1]`)
	if got := w.pages.take(); got != request {
		t.Errorf("%s\n got: %s\nwant: %s", script, got, request)
	}
}

// workAround does a little of everything that could take the keyboard.
func (w *workplace) workAround(t *testing.T) {
	s := w.startAgent()
	w.opens(t, s, openings[0].script, openings[0].request)
	s.Expect(`dialog = click('#confirm')['dialog']; handle_dialog(True); dialog['type']`, "confirm")
	s.Expect(`'download' in click('#file'), open(wait_for_download()['path']).read()`, `[true,"<title>attachment</title>"]`)
	w.pages.take()
	s.Expect(`close_tab(new_tab('about:blank')); code(request_human, 'Sign in', timeout=0.5)`, "timeout")
	w.stop(s)
}

func TestAgentsLeaveTheKeyboardAlone(t *testing.T) {
	t.Parallel()
	for _, mode := range []rig.Mode{rig.Headed, rig.Personal} {
		rig.Beside(t, mode.Name, func(t *testing.T) {
			shared := newWorkplace(t, mode)
			for _, scene := range []func(*testing.T, *workplace){
				typingInOwnTab, typingInTerminal, minimised, linksKeepTheirMeaning, popupsWithAnOpener,
				noKeyReachesASignInPopup, noKeyReachesAClaimedTab, noKeyReachesAnotherJar, afterWatching, thePersonsOwnPopup,
			} {
				t.Run(nameOf(scene), func(t *testing.T) {
					w := *shared
					w.desk = &desk{Home: shared.For(t), browser: shared.browser, site: shared.site}
					scene(t, &w)
				})
			}
		})
	}
}

func typingInOwnTab(t *testing.T, w *workplace) {
	w.window.Activate(t)
	w.keepsKeys(t, w.pages.inOwnTab, func() { w.workAround(t) })
}

func typingInTerminal(t *testing.T, w *workplace) {
	w.terminal.Activate(t)
	w.keepsKeys(t, w.inTerminal, func() {
		w.workAround(t)
		s := w.startAgent()
		for _, opening := range openings {
			w.opens(t, s, opening.script, opening.request)
		}
	})
	w.sees(t, inFront, "mine")
}

// The person watches an agent's tab, and then goes back to the terminal.
func afterWatching(t *testing.T, w *workplace) {
	w.window.Activate(t)
	s := w.startAgent()
	s.Exec(`activate_tab(current_tab())`)
	for range 3 {
		w.browser.InWorker(t, afterALook)
	}
	w.sees(t, inFront, "opening")
	w.terminal.Activate(t)
	w.sees(t, inFront, "mine")
	w.keepsKeys(t, w.inTerminal, func() { s.Exec(`for _ in range(3): click('#cancels')`) })
}

func minimised(t *testing.T, w *workplace) {
	w.window.Minimize(t)
	w.terminal.Activate(t)
	w.keepsKeys(t, w.inTerminal, func() { w.workAround(t) })
	if !w.window.Minimized() {
		t.Error("the window was restored")
	}
}

func linksKeepTheirMeaning(t *testing.T, w *workplace) {
	w.window.Activate(t)
	s := w.startAgent()
	s.Expect(`click('#blank'); js('seen')`, `["true,false,0,false"]`)
	s.Expect(`[click(link).get('new_tabs') for link in ('#cancels', '#inframe', '#boxed')]`, "[null,null,null]")
	s.Expect(`[len(click(link).get('new_tabs', [])) for link in ('#first', '#second')]`, "[1,0]")
	w.sees(t, groups, "Harness: blank, opening, second")
	var queries []string
	for line := range strings.Lines(w.pages.take()) {
		queries = append(queries, strings.Fields(line)[1])
	}
	if want := []string{"blank", "inframe", "first", "second"}; !slices.Equal(queries, want) {
		t.Errorf("got requests for %q, want %q", queries, want)
	}
	s.Exec(`switch_tab(click('#closes')['new_tabs'][0]); click('button')`)
	w.sees(t, groups, "Harness: blank, opening, second")

	fenced := w.startAgent("--allow", "127.0.0.1")
	fenced.Fails(`click('#away')`, "host_not_allowed")
	fenced.Fails(fmt.Sprintf(`js('document.querySelector("#blank").search = "to=%s/echo"'); click('#blank')`, w.pages.other), "host_not_allowed")
	rig.Eventually(t, "the blocked tab has closed", func() bool { return fenced.Exec(`len(list_tabs())`) == "1" })
	equal(t, w.pages.take(), "")
	w.sees(t, inFront, "mine")
}

// afterALook waits until the extension has seen the windows as they are now.
const afterALook = `await new Promise((resolve) => {
	const getAll = chrome.windows.getAll;
	chrome.windows.getAll = () => {
		chrome.windows.getAll = getAll;
		return chrome.windows.getAll().finally(() => resolve(true));
	};
})`

// Chrome raises its window for all but the sized one, which is of another site, and the extension undoes that.
func popupsWithAnOpener(t *testing.T, w *workplace) {
	s := w.startAgent()
	signIn := func(button string) {
		s.Expect(fmt.Sprintf(`js('seen.length = 0'); len(click(%q)['new_tabs'])`, button), "1")
		rig.Eventually(t, "the opener has its message", func() bool { return s.Exec(`js('seen')`) == `["signed in"]` })
		w.sees(t, inFront, "mine")
	}
	w.window.Activate(t)
	signIn("#opener")
	for _, button := range []string{"#sized", "#open"} {
		w.terminal.Activate(t)
		w.browser.InWorker(t, afterALook)
		signIn(button)
		rig.Eventually(t, "the terminal has the keyboard again", w.terminal.Active)
	}
	w.window.Activate(t)
	w.window.Minimize(t)
	w.browser.InWorker(t, afterALook)
	signIn("#open")
	rig.Eventually(t, "the window is minimised again", w.window.Minimized)
}

func thePersonsOwnPopup(t *testing.T, w *workplace) {
	w.window.Activate(t)
	s := w.startAgent()
	popup := w.browser.OpenPopup(t)
	s.Exec(`js('document.querySelector("#blank").focus()')`)
	popup.Press(s.ID, "Pause")
	popup.Shows("Resume")
	popup.Close()
	w.browser.InWorker(t, `await chrome.tabs.update(%s, { active: true })`, tab("opening"))
	w.Window("opening").Activate(t)
	w.PressKey("Return")
	w.sees(t, groups, "Harness: blank, opening")
	w.sees(t, inFront, "blank")
}
