package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestPlainCommandsRunBeforeTheLibrariesStart(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	h.Setenv("WEBHELM_HOME", "") // the default folder is the one that the two paths each work out
	h.Dir = filepath.Join(h.Work, ".local", "state", "webhelm")
	s := h.Start("", "--name", "quick")
	h.Setenv("GODEBUG", "inittrace=1")
	// A slow answer is handed over to the ordinary program, so ask until one is quick.
	rig.Eventually(t, "a call and a script have run without package os", func() bool {
		call, script := s.Call("js", "6*7"), s.Try("6*7")
		return call.Stdout == "42\n" && script.Stdout == "42\n" && !strings.Contains(call.Stderr+script.Stderr, "init os ")
	})
	s.ID = s.Name
	rig.Eventually(t, "they have done so by name, with a look", func() bool {
		call, script := s.Call("js", "6*7", "--look"), s.Try("6*7", "--look")
		return call.Stdout == "42\n(no change)\n" && script.Stdout == call.Stdout && !strings.Contains(call.Stderr+script.Stderr, "init os ")
	})
}

func TestBothPathsPrintAlike(t *testing.T) {
	t.Parallel()
	s := rig.Shared(t, rig.Headless).Start("")
	for _, script := range []string{"print('a'); [1, {'é<': '\\ud800'}]", "'\\x1b'", "import sys; sys.exit(2)", "wait(0.3); 'late'", "\xff", "#" + strings.Repeat("x", 2<<20) + "\n'long'"} {
		// Any flag takes the ordinary path.
		if plain, flagged := s.Try(script), s.Try(script, "--timeout", "5m"); plain != flagged || plain.Stdout+plain.Stderr == "" {
			t.Errorf("%.40q:\n%+v\n%+v", script, plain, flagged)
		}
	}
}
