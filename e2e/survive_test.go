package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/webhelm/webhelm/e2e/rig"
)

const counter = `<button id=go onclick="note(1)">Go</button><button onclick="window.open('/')">Open</button>`

func TestTheDaemonIsKilled(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	s := h.Start(serve(t, pages{"/": counter}))
	old := s.Exec(prelude + "click('#go'); ref('Go')")
	before := h.Status()
	cmd, pid, stderr := running(t, s, "import os\nprint(os.getpid())\nwhile True: pass")
	h.KillDaemon()
	if cmd.Wait() == nil || !strings.Contains(stderr.String(), "daemon_unavailable") {
		t.Errorf("the running call ended with: %s", stderr)
	}
	interpreter, _ := strconv.Atoi(pid)
	rig.Eventually(t, "the interpreter has ended", func() bool { return !rig.Alive(interpreter) })

	first := s.Try("'ref' in dir(), js('truth'), current_tab()['target_id']")
	if want := `[false,[1],"` + s.TargetID + `"]` + "\n"; first.Stdout != want || strings.Count(first.Stderr, "variables are gone") != 1 {
		t.Errorf("the first script after the crash: %+v", first)
	}
	if second := s.Try(prelude + "new = ref('Go'); click(new); new != '" + old + "', js(f'document.querySelector({new!r}).id'), truth()"); second.Stderr != "" || second.Stdout != `[true,"go",[1,1]]`+"\n" {
		t.Errorf("the second: %+v", second)
	}
	if after := h.Status(); after.Browser.PID != before.Browser.PID || after.Daemon.PID == before.Daemon.PID {
		t.Errorf("before %+v, after %+v", before, after)
	}
}

// Chrome holds new frames and workers until the daemon listens to them.
func TestAKilledDaemonLeavesNoFrameOrWorkerWaiting(t *testing.T) {
	t.Parallel()
	site := pages{"/frame": `<script>parent.postMessage('frame', '*')</script>`, "/": `<body><script>
		function begin() {
			new Worker(URL.createObjectURL(new Blob(["postMessage('worker')"]))).onmessage = onmessage
			document.body.append(Object.assign(document.createElement('iframe'), {src: 'OTHER/frame'}))
		}
		var ran = count => new Promise(function poll(done) { truth.length === count ? done(count) : setTimeout(poll, 20, done) })
		</script>`}
	for _, mode := range []rig.Mode{rig.Headless, rig.Personal} {
		rig.Beside(t, mode.Name, func(t *testing.T) {
			killed, ran := make(chan struct{}), make(chan struct{})
			routes := http.NewServeMux()
			routes.Handle("/", site)
			routes.HandleFunc("/killed", func(_ http.ResponseWriter, r *http.Request) {
				select {
				case <-killed:
				case <-r.Context().Done():
				}
			})
			routes.HandleFunc("/ran", func(http.ResponseWriter, *http.Request) { close(ran) })
			h := rig.NewHome(t, mode)
			s := h.Start(rig.Serve(t, routes))
			s.Exec(`js("void fetch('/killed').then(begin).then(() => ran(2)).then(() => fetch('/ran'))")`)
			h.KillDaemon()
			close(killed)
			select {
			case <-ran:
			case <-time.After(rig.Patience):
				t.Fatal("with no daemon, a worker or a frame did not start")
			}
			if got := s.Try(`js("begin(), ran(4)")`); got.Stdout != "4\n" {
				t.Errorf("under the next daemon: %+v", got)
			}
		})
	}
}

func TestWhatHappensWhileTheDaemonIsAway(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	s := h.Start(serve(t, pages{"/": counter}))
	doomed := s.Exec("first = current_tab(); doomed = new_tab(); switch_tab(first); doomed")
	endpoint := h.Endpoint()
	h.Must("daemon", "stop")
	outsideAt(t, endpoint, s.TargetID, "Runtime.evaluate", map[string]any{"expression": "void open('/?popup')", "userGesture": true})
	outsideAt(t, endpoint, doomed, "Page.close", map[string]any{})
	rig.Eventually(t, "the popup is the session's, and the closed tab is not", func() bool {
		return s.Exec("[tab['url'][-6:] for tab in list_tabs()][1:]") == `["?popup"]`
	})
}

func TestKillsDuringStartsAndStopsOrphanNoTab(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	origin := serve(t, pages{"/": counter})
	h.Resize(64)
	h.Start(origin)
	for round := range 6 {
		pid := h.Status().Daemon.PID
		var calls sync.WaitGroup
		for range 2 {
			calls.Go(func() { h.Run("session", "start", "--url", origin+"/?delay=50") })
		}
		if round%2 == 1 {
			calls.Go(func() { h.Run("session", "stop", "--all") })
		}
		time.Sleep(time.Duration(15+round*25) * time.Millisecond) // not a wait: it picks the moment of the crash
		rig.Kill(t, pid)
		calls.Wait()
	}
	rig.Eventually(t, "each tab but the person's has a session", func() bool { return len(browserTabs(t, h)) == sessionsOf(h).SessionCount+1 })
	h.Must("session", "stop", "--all")
	rig.Eventually(t, "only the person's tab is left", func() bool { return len(browserTabs(t, h)) == 1 })
}

func TestChromeExits(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	origin := serve(t, pages{"/": counter})
	h.Resize(1)
	h.Start(origin).Exec(`js("document.cookie = 'login=ada; max-age=9999'")`)
	h.Must("daemon", "stop", "--browser")

	s := h.Start(origin)
	cmd, _, stderr := running(t, s, "print('go'); wait_for_text('never', timeout=600)")
	rig.Kill(t, h.Status().Browser.PID)
	if cmd.Wait() == nil || !strings.Contains(stderr.String(), "webhelm: browser_gone") {
		t.Errorf("the running call ended with: %s", stderr)
	}
	expectOneLine(t, s.Call("snapshot"), "browser_gone")
	rig.Eventually(t, "the session is lost", func() bool { return sessionsOf(h).Sessions[0].State == "lost" })

	next := h.Start(origin)
	next.Expect("js('document.cookie')", "login=ada")
	browser := h.Status().Browser.PID
	h.KillDaemon()
	rig.Kill(t, browser)
	if list := sessionsOf(h); list.SessionCount != 2 || list.Sessions[1].State != "lost" {
		t.Errorf("after both died: %+v", list)
	}
	expectOneLine(t, next.Call("snapshot"), "browser_gone")
}

func TestATabCrashesOrIsClosed(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	origin := serve(t, pages{"/": counter})
	s := h.Start(origin)
	s.Exec(prelude)
	s.Expect("code(cdp, 'Page.crash'), code(click, '#go'), code(snapshot)", `["tab_crashed","tab_crashed","tab_crashed"]`)
	s.Expect("goto_url('"+origin+"'); click(ref('Go')); truth()", "[1]")

	second := s.Exec("new_tab('" + origin + "')")
	cmd, _, stderr := running(t, s, "print('go'); wait_for_text('never', timeout=600)")
	outside(t, h, second, "Page.close", map[string]any{})
	if cmd.Wait() == nil || !strings.Contains(stderr.String(), "webhelm: tab_gone") {
		t.Errorf("the running call ended with: %s", stderr)
	}
	if said := s.Fails("click('#go')", "tab_gone"); !strings.Contains(said, s.TargetID) {
		t.Errorf("the tab that is left is not named: %s", said)
	}
	s.Expect("ensure_real_tab(); truth()", "[1]")
}

func TestAStuckPage(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	origin := serve(t, pages{"/": counter + `<button id=loop onclick="for (;;);">Loop</button><button id=ask onclick="alert(1)">Ask</button>`, "/stuck": `<script>for (;;);</script>`})
	s, other := h.Start(origin), h.Start(origin)
	s.Exec(prelude)
	if said := s.Fails("click('#loop', timeout=1)", "page_unresponsive"); !strings.Contains(said, "endless loop") {
		t.Errorf("the cause is not named: %s", said)
	}
	s.Expect("click('#go'); code(js, 'for (;;);', timeout=0.5), truth()", `["page_unresponsive",[1]]`)
	s.Expect("js('void setTimeout(() => { for (;;); })'); goto_url('"+origin+"/?again'); click('#go'); truth()", "[1]")
	s.Expect("code(goto_url, '"+origin+"/stuck', timeout=2), js('1')", `["page_unresponsive",1]`)

	for _, block := range []string{"js('void setTimeout(() => { for (;;); })')", "click('#ask')"} {
		blocked := h.Start(origin)
		blocked.Exec(block)
		other.Exec("click('#go')")
		if h.Must("session", "stop", blocked.ID); hasTab(browserTabs(t, h), blocked.TargetID) {
			t.Errorf("after %s the tab stayed", block)
		}
	}
	other.Expect("js('truth')", "[1,1]")
}

// Chrome lets no extension terminate a script.
func TestAStuckPageInAPersonalBrowser(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Personal) // the loop would stop any other session that shares its renderer
	origin := serve(t, pages{"/": counter + `<button id=loop onclick="for (;;);">Loop</button>`})
	s := h.Start(origin)
	s.Exec(prelude)
	for _, call := range []string{"click('#loop', timeout=1)", "js('1', timeout=1)", "reload(timeout=1)"} {
		if said := s.Fails(call, "page_unresponsive"); !strings.Contains(said, "no extension") || strings.Contains(said, "terminated") {
			t.Errorf("%s does not say that the script goes on: %s", call, said)
		}
	}
	s.Expect("goto_url('"+origin+"/?again'); click('#go'); truth()", "[1]")
}

func TestAnAbandonedSession(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	h.Setenv("BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS", "0")
	kept := h.Start("")
	h.Setenv("BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS", "3")
	s := h.Start("")
	s.Expect("import time; time.sleep(4); js('1')", "1")
	rig.Eventually(t, "the idle session's tab is closed", func() bool { return !hasTab(browserTabs(t, h), s.TargetID) })
	if said := s.Fails("1", "unknown_session"); !strings.Contains(said, "idle") {
		t.Errorf("the reason is not given: %s", said)
	}
	kept.Expect("js('1')", "1")
}

func TestLeftoversThatAreNotOurs(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	bystander := exec.Command("sleep", "600")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = bystander.Process.Kill(); _ = bystander.Wait() }()
	profile, pid := filepath.Join(h.Dir, "chrome-profile"), strconv.Itoa(bystander.Process.Pid)
	host, _ := os.Hostname()
	for _, err := range []error{
		os.MkdirAll(profile, 0o700),
		os.WriteFile(filepath.Join(h.Dir, "daemon.sock"), nil, 0o600),
		os.WriteFile(filepath.Join(h.Dir, "daemon.lock"), []byte(pid), 0o600),
		os.WriteFile(filepath.Join(profile, "webhelm-browser.json"), []byte(`{"pid":`+pid+`}`), 0o600),
		os.Symlink(host+"-"+pid, filepath.Join(profile, "SingletonLock")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	h.Must("daemon", "stop", "--browser")
	h.Start("").Expect("js('1')", "1")
	h.Must("daemon", "stop", "--browser")

	holder := h.Chromium("--headless=new", "--user-data-dir="+profile, "about:blank")
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = holder.Process.Signal(os.Interrupt); _ = holder.Wait() }()
	rig.Eventually(t, "the other browser holds the profile", func() bool {
		_, err := os.Stat(filepath.Join(profile, "SingletonSocket"))
		return err == nil
	})
	expectOneLine(t, h.Run("session", "start"), "profile_locked")
	if h.Must("daemon", "stop", "--browser"); !rig.Alive(bystander.Process.Pid) || !rig.Alive(holder.Process.Pid) {
		t.Error("a process that is not webhelm's was ended")
	}
}
