package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

func TestASessionSurvivesItsScripts(t *testing.T) {
	t.Parallel()
	s := rig.Shared(t, rig.Headless).Start("")
	s.Exec("import math\nkept = 6\ndef twice(n): return 2 * n")
	for _, tc := range []struct{ name, script, stdout, stderr, code string }{
		{"a string as it is", "'a\\nb'", "a\nb\n", "", ""},
		{"anything else as JSON", "{'a': (1, None), 'n': math.nan}", `{"a":[1,null],"n":"NaN"}` + "\n", "", ""},
		{"a syntax error", "kept = 0\ndef (", "", "line 2", "python_error"},
		{"an exception", "print('before')\n1 / 0", "before\n", "line 2, in <module>\n    1 / 0", "python_error"},
		{"a helper's failure", "def go():\n    click('#none', timeout=0)\ngo()", "", "line 2, in go", "not_found"},
		{"a caught failure", "try: click('a[')\nexcept RuntimeError as e: print(str(e).startswith(e.code))", "True\n", "", ""},
		{"a clean exit", "import sys; print(1); sys.exit(); print(2)", "1\n", "", ""},
		{"an exit with a status", "import sys; sys.exit(3)", "", "sys.exit(3)", "python_error"},
		{"input", "input()", "", "EOFError", "python_error"},
		{"a child that prints", "import subprocess; print(1); subprocess.run('echo 2; echo e >&2', shell=True); print(3)", "1\n2\n3\n", "e\n", ""},
		{"threads", "from concurrent.futures import ThreadPoolExecutor as Pool\nsum(Pool(8).map(lambda n: js(f'{n}'), range(100)))", "4950\n", "", ""},
		{"closed output", "import sys; sys.stdout.close()", "", "", ""},
		{"ten megabytes", "print('é' * 5_000_000)", strings.Repeat("é", 5_000_000) + "\n", "", ""},
		{"bytes", "import sys; _ = sys.stdout.buffer.write(b'\\xff\\0')", "\xff\x00", "", ""},
		{"indented", "    # note\n    if kept:\n        print('in')\n", "in\n", "", ""},
	} {
		result := s.Try(tc.script)
		if result.Stdout != tc.stdout || !strings.Contains(result.Stderr, tc.stderr) || result.Code() != tc.code || strings.Contains(result.Stderr, "<stdin>") {
			t.Errorf("%s: exit %d\n%.200q\n%s", tc.name, result.Exit, result.Stdout, result.Stderr)
		}
		s.Expect("print(twice(kept), math.floor(js('1.5')))", "12 1")
	}
	if result := s.Try("while True: print('x' * 100_000)"); result.Code() != "too_large" {
		t.Errorf("endless output: %s", result.Stderr)
	}
	s.Expect("kept", "6")
}

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	s := h.Start("")
	const script = "if True:\r\n    print('é')\r\n"
	var powerShell []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + script)) {
		powerShell = append(powerShell, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string][]byte{"bom.py": []byte("\ufeff" + script), "utf16.py": powerShell} {
		if err := os.WriteFile(filepath.Join(h.Work, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := h.Must("session", "exec", "--code-file", name, s.ID); got != "é\n" {
			t.Errorf("%s printed %q", name, got)
		}
	}
}

func TestSettingsTravelWithTheCall(t *testing.T) {
	t.Parallel()
	s := rig.Shared(t, rig.Headless).Start("")
	s.Exec("import os")
	cmd := s.Command("os.getcwd(), os.environ['FLAVOUR'], capture_screenshot('here.png')")
	cmd.Dir, cmd.Env = t.TempDir(), append(cmd.Env, "FLAVOUR=plum")
	if got, want := rig.Finish(cmd).Stdout, `["`+cmd.Dir+`","plum","`+cmd.Dir+`/here.png"]`+"\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	s.Expect("'FLAVOUR' in os.environ", "false")
}

func TestJSONAndTheLegacyName(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	s := h.Start("")
	legacy := s.Command("import sys; print('out'); print('err', file=sys.stderr); [1]")
	legacy.Args[0] = "browser-workspace"
	const want = `"ok": true,
  "stdout": "out\n",
  "stderr": "err\n",
  "value": [
    1
  ],
  "error": null`
	if got := rig.Finish(legacy).Stdout; !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
	if failed := s.Try("js('(')", "--json"); failed.Exit != 1 || !strings.Contains(failed.Stdout, `"code": "js_error"`) {
		t.Errorf("got %+v", failed)
	}
}

func TestWithoutPython(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	h.Setenv("WEBHELM_PYTHON", "no-such-python")
	s := h.Start(serve(t, pages{"/": `<input aria-label=Word><div style="height:3000px"></div>`}))
	for _, tc := range []struct{ words, want string }{
		{"snapshot --interactive-only false --find word", `- textbox "Word" [ref=e1]`},
		{"fill_input [data-ref=e1] 007", "{}"},
		{"fill_input --clear_first=false input -- --x", "{}"},
		{"get_text input", "007--x"},
		{"scroll 9 9 -5", "{}"},
		{"cdp Runtime.evaluate --expression 1+1", `{"result":{"type":"number","value":2,"description":"2"}}`},
		{"js NaN", "NaN"},
	} {
		if result := s.Call(strings.Fields(tc.words)...); strings.TrimSpace(result.Stdout) != tc.want {
			t.Errorf("%s: %+v", tc.words, result)
		}
	}
	if said := s.Fails("1", "python_not_found"); !strings.Contains(said, "install Python") {
		t.Errorf("exec does not say what to install: %s", said)
	}
	var diagnosis client.Diagnosis
	h.Setenv("WEBHELM_PYTHON", "")
	if h.JSON(&diagnosis, "doctor", "--json"); !diagnosis.OK || len(diagnosis.Checks) != 5 {
		t.Errorf("doctor: %+v", diagnosis)
	}
}

// running starts a script and returns once it has printed its first line.
func running(t *testing.T, s *rig.Session, script string) (cmd *exec.Cmd, firstLine string, stderr *strings.Builder) {
	t.Helper()
	cmd, stderr = s.Command(script), &strings.Builder{}
	cmd.Stderr = stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		firstLine, err = bufio.NewReader(stdout).ReadString('\n')
	}
	if err != nil {
		t.Fatalf("%v: %s", err, stderr)
	}
	return cmd, strings.TrimSpace(firstLine), stderr
}

func TestScriptsThatDoNotEnd(t *testing.T) {
	t.Parallel()
	s := rig.Shared(t, rig.Headless).Start("")
	s.Exec("kept = 1")
	for _, script := range []string{"while True: pass", "wait(600)", "import subprocess; subprocess.run(['sleep', '600'])"} {
		if result := s.Try(script, "--timeout", "0.3"); result.Code() != "timeout" || !strings.Contains(result.Stderr, "variables are kept") {
			t.Errorf("%s: %s", script, result.Stderr)
		}
	}
	cmd, _, stderr := running(t, s, "print('go'); wait(600)")
	_ = cmd.Process.Signal(os.Interrupt)
	if cmd.Wait() == nil || !strings.Contains(stderr.String(), "webhelm: cancelled") {
		t.Errorf("Ctrl-C: %s", stderr)
	}
	cmd, _, _ = running(t, s, "print('go')\nwhile True: pass")
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	s.Expect("kept", "1")

	for script, code := range map[string]string{
		"import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass": "timeout",
		"import os; os._exit(7)":                             "python_died",
		"hoard = []\nwhile True: hoard.append(b'x' * 2**24)": "python_died",
	} {
		pid, _ := strconv.Atoi(s.Exec("import os; kept = os.getpid(); kept"))
		timeout := map[string]string{"timeout": "0.5", "python_died": "2m"}[code]
		if result := s.Try(script, "--timeout", timeout); result.Code() != code || !strings.Contains(result.Stderr, "variables are gone") || rig.Alive(pid) {
			t.Errorf("%s: %s", script, result.Stderr)
		}
		s.Expect("'kept' in dir(), js('1')", "[false,1]")
	}
}

func TestScriptsTakeTurns(t *testing.T) {
	t.Parallel()
	s := rig.Shared(t, rig.Headless).Start("")
	s.Exec("log = []")
	var scripts sync.WaitGroup
	for range 4 {
		scripts.Go(func() { s.Try("log.append('('); wait(0.1); log.append(')')") })
	}
	scripts.Wait()
	s.Expect("''.join(log)", "()()()()")
}
