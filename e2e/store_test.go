package e2e

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

func TestADamagedOrNewerDatabaseIsKept(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	h.Resize(3)
	h.Must("daemon", "stop")
	path := filepath.Join(h.Dir, "webhelm.db")
	good, _ := os.ReadFile(path)
	newer, torn := bytes.Clone(good), bytes.Clone(good)
	binary.BigEndian.PutUint32(newer[60:], 9999) // SQLite's user_version
	copy(torn[4096:], bytes.Repeat([]byte{0xff}, 8192))
	for _, tc := range []struct {
		content []byte
		code    string
	}{{bytes.Repeat([]byte("not a database "), 500), "store_corrupt"}, {torn, "store_corrupt"}, {newer, "store_newer"}} {
		if err := os.WriteFile(path, tc.content, 0o600); err != nil {
			t.Fatal(err)
		}
		expectOneLine(t, h.Run("status"), tc.code)
		if after, _ := os.ReadFile(path); !bytes.Equal(after, tc.content) {
			t.Errorf("%s: the file was changed", tc.code)
		}
	}
	if err := os.WriteFile(path, good, 0o600); err != nil || h.Status().Workspaces[0].Capacity != 3 {
		t.Errorf("the restored file does not open whole: %v", err)
	}
}

// A limit on file size makes the kernel refuse the daemon's writes, as a full disk does, and needs no mount.
func TestAFullDisk(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	s := h.Start("")
	limit := func(size string) {
		if said, err := exec.Command("prlimit", "--pid", strconv.Itoa(h.Status().Daemon.PID), "--fsize="+size+":unlimited").CombinedOutput(); err != nil {
			t.Fatalf("prlimit: %v %s", err, said)
		}
	}
	limit("1")
	expectOneLine(t, h.Run("session", "start"), "disk_full")
	expectOneLine(t, s.Call("new_tab"), "disk_full")
	if result := s.Call("js", "1"); result.Stdout != "1\n" || len(browserTabs(t, h)) != 2 {
		t.Errorf("the running session was disturbed: %+v", result)
	}
	limit("unlimited")
	h.Start("")
	if h.KillDaemon(); sessionsOf(h).SessionCount != 2 {
		t.Errorf("afterwards: %+v", sessionsOf(h))
	}
}

func TestTheActivityLog(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	origin := serve(t, pages{"/": `<form><input id=u name=u><input id=p name=k type=password aria-label=Pin><button>Enter</button></form>`})
	s := h.Start(origin)
	s.Exec(prelude + `fill_input('#u', 'ada'); fill_input(ref('Pin'), 'c0rrect h&rse'); press_key('Enter')
click('#p'); type_text('typed-secret'); code(fill_input, '#gone', 'missed-secret', timeout=0); js('"source-secret"')`)
	s.Try("raise ValueError('script-secret')")
	h.Must("session", "stop", s.ID)
	h.Must("daemon", "stop", "--browser")

	var log client.SessionLog
	h.JSON(&log, "session", "log", s.ID)
	var got []string
	for _, step := range log.Entries {
		if step.Time.IsZero() || step.DurationMS <= 0 {
			t.Errorf("no time in %+v", step)
		}
		got = append(got, strings.ReplaceAll(strings.Join([]string{step.Helper, step.Target, step.URL, step.Outcome}, " "), origin, ""))
	}
	const want = `start  / ok|fill_input #u / ok|snapshot  / ok|fill_input [data-ref="e2"] / ok|press_key  / ok|click #p /?u=ada&k=*** ok|` +
		`type_text  /?u=ada&k=*** ok|fill_input #gone /?u=ada&k=*** not_found|js  /?u=ada&k=*** ok|exec  /?u=ada&k=*** python_error`
	if strings.Join(got, "|") != want {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
	for path, content := range h.Stored() {
		if strings.Contains(content, "-secret") || strings.Contains(content, "c0rrect") {
			t.Errorf("%s holds a secret", path)
		}
	}
}
