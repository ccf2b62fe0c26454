package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// flakyLine forwards TCP, and can drop its connections or swallow what they carry.
type flakyLine struct {
	net.Listener
	stalled atomic.Bool
	mu      sync.Mutex
	conns   []net.Conn
}

func newFlakyLine(t *testing.T, to string) *flakyLine {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	line := &flakyLine{Listener: listener}
	t.Cleanup(func() { listener.Close(); line.drop() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", to); err == nil {
				line.mu.Lock()
				line.conns = append(line.conns, near, far)
				line.mu.Unlock()
				go line.carry(near, far)
				go line.carry(far, near)
			}
		}
	}()
	return line
}

func (l *flakyLine) carry(from, to net.Conn) {
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for count, err := from.Read(buffer); err == nil; count, err = from.Read(buffer) {
		if !l.stalled.Load() {
			_, _ = to.Write(buffer[:count])
		}
	}
}

func (l *flakyLine) drop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		conn.Close()
	}
}

func TestARemoteBrowserDropsAndStalls(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	line := newFlakyLine(t, strings.TrimPrefix(h.StartPlainChrome(), "http://"))
	h.Setenv("BU_CDP_URL", "http://"+line.Addr().String()+"?key=hidden")
	s := h.Start(serve(t, pages{"/": counter}))
	if browser := h.Status().Browser; browser.Mode != "remote" || !browser.Running || strings.Contains(browser.Endpoint, "hidden") {
		t.Errorf("status: %+v", browser)
	}
	s.Exec(prelude + "click(ref('Go'))")

	cmd, _, stderr := running(t, s, "snapshot(); print('go'); js('new Promise(() => {})')")
	rig.Eventually(t, "a drop has failed the running call", func() bool {
		line.drop()
		return sessionsOf(h).Sessions[0].State == "idle"
	})
	if cmd.Wait() == nil || !strings.Contains(stderr.String(), "webhelm: browser_unreachable") {
		t.Errorf("the running call ended with: %s", stderr)
	}
	rig.Eventually(t, "it has reconnected", func() bool { return s.Try("click(ref('Go'))").Exit == 0 })

	line.stalled.Store(true)
	s.Fails("js('1')", "browser_unreachable")
	line.stalled.Store(false)
	rig.Eventually(t, "it has reconnected", func() bool { return s.Try("js('1')").Exit == 0 })
	h.Must("daemon", "stop", "--browser")
	s.Expect("js('truth')", "[1,1]")
}

// A hosted browser's session ends when a connection to it closes.
func TestOnlyASessionConnectsToARemoteBrowser(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	chrome, _ := url.Parse(h.StartPlainChrome())
	var connections atomic.Int32
	hosted := rig.Serve(t, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(chrome)
		if r.In.Header.Get("Upgrade") != "" {
			connections.Add(1)
		}
	}})
	line := newFlakyLine(t, strings.Trim(strings.TrimPrefix(hosted, "http://"), "/"))
	proxy := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		far, err := net.Dial("tcp", line.Addr().String())
		if err != nil || r.Method != http.MethodConnect || r.Host != "browser.test:80" {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go line.carry(near, far)
		line.carry(far, near)
	}))
	check := func(detail string, want int32) {
		t.Helper()
		running, printed := h.Status().Browser.Running, h.Run("doctor").Stdout
		if !running || !strings.Contains(printed, detail) || connections.Load() != want {
			t.Errorf("running is %v after %d connections, want %d; doctor printed %s", running, connections.Load(), want, printed)
		}
	}
	h.Setenv("BU_CDP_URL", hosted)
	check("Chrome/", 0)

	// The daemon is running by now, so only the caller knows of the proxy.
	announced, _ := os.ReadFile(filepath.Join(h.Work, "plain-profile", "DevToolsActivePort"))
	h.Setenv("BU_CDP_WS", "ws://browser.test"+strings.Fields(string(announced))[1])
	h.Setenv("HTTP_PROXY", proxy)
	h.Setenv("NO_PROXY", "other.test")
	check("only a session connects", 0)
	s := h.Start(serve(t, pages{"/": counter}))
	check("Chrome/", 1)
	line.drop()
	rig.Eventually(t, "the daemon has reconnected by itself", func() bool { return connections.Load() == 2 })
	s.Expect("js('1')", "1")

	h.Setenv("BU_CDP_WS", "ws://browser.test:81")
	if printed := h.Run("doctor").Stdout; h.Status().Browser.Running || !strings.Contains(printed, "HTTP_PROXY") {
		t.Errorf("an address that the proxy refuses counts as running, or doctor printed %s", printed)
	}
}
