package e2e

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func expectOneLine(t *testing.T, result rig.Result, code string) {
	t.Helper()
	if result.Exit != 1 || result.Code() != code || strings.Count(result.Stderr, "\n") != 1 || !strings.Contains(result.Stderr, "; ") {
		t.Errorf("want one line with %s and a next step, got exit %d: %s", code, result.Exit, result.Stderr)
	}
}

func TestClearErrors(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	expectOneLine(t, h.Run("session", "exec", "nope"), "unknown_session")
	expectOneLine(t, h.Run("session", "stop", "\x1b[31m\nnope"), "unknown_session")
	expectOneLine(t, h.Run("session", "exec", "nope", "--code-file", "missing.py"), "file_error")
	expectOneLine(t, h.Run("session", "start", "--url", "ht!tp:/ nope"), "invalid_url")
	expectOneLine(t, h.Run("session", "start", "--browser", "firefox"), "invalid_argument")
	for _, usage := range [][]string{{"nope"}, {"session"}, {"session", "stop"}, {"session", "start", "--wait", "soon"}, {"session", "start", "--url"}, {"status", "--nope"}} {
		if result := h.Run(usage...); result.Exit != 2 {
			t.Errorf("%v: exit %d", usage, result.Exit)
		}
	}
	h.Setenv("WEBHELM_CHROME", "/no/such/browser")
	expectOneLine(t, h.Run("session", "start"), "browser_not_found")
	if result := h.Run("doctor"); result.Exit != 1 || !strings.Contains(result.Stdout, "fix:") {
		t.Errorf("doctor: %+v", result)
	}
	h.Setenv("WEBHELM_CHROME", "false")
	expectOneLine(t, h.Run("session", "start"), "browser_launch_failed")
	h.Setenv("WEBHELM_CHROME", "")
	expectOneLine(t, h.Run("session", "start", "--url", "http://127.0.0.1:1/"), "navigation_failed")
	if status := h.Status(); status.Daemon.SessionCount != 0 || status.Workspaces[0].Tabs != 0 || len(browserTabs(t, h)) != 1 {
		t.Errorf("a start that failed left something: %+v", status)
	}
	s := h.Start("")
	expectOneLine(t, s.Call("clik"), "unknown_helper")
	expectOneLine(t, s.Call("click", "a", "--clicks", "two"), "invalid_argument")

	// Under a file, since root may write to any folder.
	blocked := h.Command("status")
	blocked.Env = append(blocked.Env, "WEBHELM_HOME="+filepath.Join(h.Dir, "webhelm.db", "state"))
	expectOneLine(t, rig.Finish(blocked), "home_unwritable")
}

func TestALongHomeAndAStrangerOnThePort(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	stranger := rig.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the stranger was asked for %s", r.URL) }))
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(stranger, "http://"))
	h.Dir = filepath.Join(h.Dir, strings.Repeat("long path é ", 12))
	h.Setenv("WEBHELM_HOME", h.Dir)
	h.Setenv("BROWSER_WORKSPACE_CDP_PORT", port)
	h.Start("").Expect("js('1 + 1')", "2")

	status := h.Status()
	taken, _ := strconv.Atoi(strings.Split(strings.Split(status.Browser.Endpoint, "/")[2], ":")[1])
	if preferred, _ := strconv.Atoi(port); taken <= preferred {
		t.Errorf("the browser is at %s, and the stranger on %s", status.Browser.Endpoint, port)
	}
	for path, want := range map[string]os.FileMode{h.Dir: 0o700, status.Daemon.Socket: 0o600, filepath.Join(h.Dir, "webhelm.db"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}
