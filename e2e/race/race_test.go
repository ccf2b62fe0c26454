//go:build busy

// Package race keeps a daemon that was built with the race detector busy from every side at once.
// rig.Main fails the run if the detector reports anything, in any process.
package race

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const page = `<button id=count onclick="this.textContent++; console.log('counted'); fetch('/frame')">0</button>
<input id=name aria-label=Name> <a id=popup href=/?popup target=_blank>Popup</a> <a id=file href=/file>File</a>
<button id=ask onclick="confirm('Sure?')">Ask</button> <iframe src="//localhost:%s/frame"></iframe>`

func serveSite(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	switch r.URL.Path {
	case "/file":
		w.Header().Set("Content-Disposition", "attachment; filename=note.html")
		fmt.Fprint(w, "note")
	case "/frame":
		fmt.Fprint(w, "<button>Framed</button>")
	default:
		_, port, _ := strings.Cut(r.Host, ":")
		fmt.Fprintf(w, page, port)
	}
}

// Each script first undoes what a kill may have left half done, so it can start at any moment.
const tidy = `
def tidy():
    first, *others = list_tabs()
    for other in others:
        close_tab(other)
    switch_tab(first)
    goto_url(home, timeout=60)
tidy()
`

var scripts = map[string]string{
	"forms": `
for n in range(3):
    fill_input('#name', f'round {n}', timeout=60); click('#count', timeout=60); snapshot()
assert get_text('#count', timeout=60) == '3'
console_messages(); network_requests(); drain_events(); capture_screenshot()`,
	"popups": `
click('#popup', timeout=60)
while len(list_tabs()) < 2:
    wait(0.05)
switch_tab(list_tabs()[-1]); wait_for_element('#count', timeout=60); click('#count', timeout=60); close_tab()
new_tab(home); reload(timeout=60)`,
	"downloads": `
click('#file', timeout=60)
assert open(wait_for_download(timeout=60)['path']).read() == 'note'`,
}

// load repeats jobs side by side. A job may fail only if a kill happened while it ran.
type load struct {
	t *testing.T
	// upsets is odd from a kill until the daemon serves again.
	upsets   atomic.Int64
	stopping atomic.Bool
	working  sync.WaitGroup
	passes   map[string]*atomic.Int64
}

func (l *load) repeat(name string, job func() error) {
	passes := &atomic.Int64{}
	l.passes[name] = passes
	l.working.Go(func() {
		for !l.stopping.Load() && !l.t.Failed() {
			before := l.upsets.Load()
			err := job()
			if err == nil {
				passes.Add(1)
			} else if before%2 == 0 && l.upsets.Load() == before {
				l.t.Errorf("%s: %v", name, err)
			}
		}
	})
}

// awaitPasses returns when every job has succeeded so many more times.
func (l *load) awaitPasses(more int64) {
	goals := map[string]int64{}
	for name, passes := range l.passes {
		goals[name] = passes.Load() + more
	}
	for name, goal := range goals {
		rig.Within(l.t, 3*rig.Patience, name+" has passed again", func() bool { return l.passes[name].Load() >= goal || l.t.Failed() })
	}
}

func (l *load) upset(kill func()) {
	l.upsets.Add(1)
	kill()
	l.upsets.Add(1)
	l.awaitPasses(1)
}

func (l *load) stop() {
	l.stopping.Store(true)
	l.working.Wait()
}

func failure(result rig.Result) error {
	if result.Exit != 0 {
		return fmt.Errorf("exit %d\n%s%s", result.Exit, result.Stdout, result.Stderr)
	}
	return nil
}

func TestABusyDaemon(t *testing.T) {
	for _, mode := range []rig.Mode{rig.Headless, rig.Personal} {
		t.Run(mode.Name, func(t *testing.T) { keepBusy(t, rig.NewHome(t, mode)) })
	}
}

func keepBusy(t *testing.T, h *rig.Home) {
	h.Resize(32)
	origin := rig.Serve(t, http.HandlerFunc(serveSite))
	l := &load{t: t, passes: map[string]*atomic.Int64{}}
	defer l.stop()
	var allow []string
	if h.Personal == nil { // a personal browser cannot enforce it
		allow = []string{"--allow", "127.0.0.1", "--allow", "localhost"}
	}
	var sessions []*rig.Session
	for name, script := range scripts {
		s := h.Start(origin, allow...)
		sessions = append(sessions, s)
		l.repeat(name, func() error { return failure(s.Try(fmt.Sprintf("home = %q", origin) + tidy + script)) })
	}
	shared := h.Start(origin)
	l.repeat("endpoint", func() error { return useEndpoint(h, shared) })
	l.repeat("calls beside the endpoint", func() error { return failure(shared.Call("snapshot")) })
	l.repeat("starts and stops", func() error { return startAndStop(h, origin) })
	l.repeat("watching", func() error { return errors.Join(watch(h, sessions[0]), burst(t.Context(), h, shared)) })

	l.awaitPasses(2)
	if h.Personal != nil {
		popup := h.Personal.OpenPopup(t)
		popup.Shows("Connected")
		popup.Close()
	}
	recovered := func() {
		rig.Eventually(t, "the session answers again", func() bool { return shared.Call("js", "1").Exit == 0 })
	}
	l.upset(func() {
		host := nativeHost(t, h)
		rig.Kill(t, host)
		rig.Eventually(t, "another native host has connected", func() bool { return nativeHost(t, h) != host })
		recovered()
	})
	for range 2 {
		l.upset(func() {
			wantDetector(t, h.Status().Daemon.PID)
			h.KillDaemon()
			recovered()
		})
	}
	wantDetector(t, h.Status().Daemon.PID)

	// The browser ends under the load, and every session is lost at once.
	l.upsets.Add(1)
	l.stopping.Store(true)
	if h.Personal != nil {
		h.Personal.Quit()
	} else {
		rig.Kill(t, h.Status().Browser.PID)
	}
}

// wantDetector checks that a daemon's reports would be found, whether the CLI or a native host started it.
func wantDetector(t *testing.T, pid int) {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	if !rig.Race() || !slices.Contains(strings.Split(string(environment), "\x00"), "GORACE="+rig.RaceOptions()) {
		t.Fatalf("daemon %d does not report races to the test", pid)
	}
}

func nativeHost(t *testing.T, h *rig.Home) (host int) {
	rig.Eventually(t, "a native host runs", func() bool {
		for pid, command := range h.Processes() {
			if strings.Contains(command, " chrome-extension://") {
				host = pid
			}
		}
		return host != 0
	})
	return host
}
