//go:build unix

package e2e

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestUnreadOutputDoesNotHoldTheSession(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	// Any flag takes the ordinary path, and none the fast start.
	for _, flags := range [][]string{nil, {"--timeout", "5m"}} {
		s := h.Start("")
		stuck := s.Command("for _ in range(5000): print('x' * 1000)\nfinished = True", flags...)
		unread, err := stuck.StdoutPipe()
		if err == nil {
			err = stuck.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { unread.Close(); _ = stuck.Wait() })
		if _, err := unread.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
		s.Expect("finished", "true")
	}
}

func TestASuspendedDaemonIsNamed(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	pid := h.Status().Daemon.PID
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Kill(pid, syscall.SIGCONT) }()
	var commands sync.WaitGroup
	for _, line := range []string{"status", "session call any page_info", "session exec any"} {
		commands.Go(func() {
			cmd := h.Command(strings.Fields(line)...)
			cmd.Stdin = strings.NewReader(strings.Repeat("#\n", 400_000)) // more than a socket holds
			if got := rig.Finish(cmd); got.Code() != "daemon_unavailable" || !strings.Contains(got.Stderr, "pid "+strconv.Itoa(pid)) {
				t.Errorf("%s: %+v", line, got)
			}
		})
	}
	commands.Wait()
}

func TestTheStateFolderIsDeleted(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ startsAgain, chromeEnds bool }{
		"for good":               {},
		"and made again at once": {startsAgain: true},
		"and its Chrome ends":    {startsAgain: true, chromeEnds: true},
	} {
		rig.Beside(t, name, func(t *testing.T) {
			h := rig.NewHome(t, rig.Headless)
			h.Start("")
			old := h.Status()
			wake := func() { _ = syscall.Kill(old.Daemon.PID, syscall.SIGCONT) }
			defer wake()
			if c.chromeEnds { // the old daemon looks for its Chrome only when the new one is there
				_ = syscall.Kill(old.Daemon.PID, syscall.SIGSTOP)
				rig.Kill(t, old.Browser.PID)
			}
			rig.Eventually(t, "the folder is deleted", func() bool { return os.RemoveAll(h.Dir) == nil }) // Chrome may be writing in it
			var next *rig.Session
			if c.startsAgain {
				next = h.Start("")
			}
			wake()
			rig.Eventually(t, "the daemon and its Chrome have ended", func() bool { return !rig.Alive(old.Daemon.PID) && !rig.Alive(old.Browser.PID) })
			if c.startsAgain {
				next.Expect("js('6 * 7')", "42")
			}
		})
	}
}

func TestAnErrorIsPrintedOnce(t *testing.T) {
	t.Parallel()
	s := rig.Shared(t, rig.Headless).Start("")
	for script, message := range map[string]string{
		"1 / 0":                          "division by zero",
		"js('throw Error(6 * 7 + `!`)')": "42!",
		"raise ValueError('a\\n' + 'b' * 600 + str(6 * 7) + '!')": "42!", // too long for the error line, so the traceback keeps it
	} {
		if got := s.Try(script).Stderr; strings.Count(got, message) != 1 || !strings.Contains(got, "line 1") {
			t.Errorf("%s:\n%s", script, got)
		}
	}
	if got := s.Try("1 / 0", "--json").Stdout; !strings.Contains(got, `ZeroDivisionError: division by zero\n"`) {
		t.Errorf("the traceback in JSON is not whole: %s", got)
	}
}
