package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

// countingPage shows a new number a moment after each click.
var countingPage = pages{"/": `<title>Counter</title><p id=shown>Count 0</p><input aria-label=Note>
	<button onclick="setTimeout(() => shown.textContent = 'Count ' + ++count, 50)">Add</button><script>var count = 0</script>`}

func TestStartWithLook(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(), func(t *testing.T, h *rig.Home) {
		start := append([]string{"session", "start", "--look", "--url", serve(t, countingPage)}, h.StartFlags...)
		line, look, _ := strings.Cut(h.Must(append(start, "--name", "first-look")...), "\n")
		var stopped client.Stopped
		h.JSON(&stopped, "session", "stop", "first-look")
		if line != `{"session_id":"`+stopped.SessionID+`","name":"first-look"}` || !strings.Contains(look, "Count 0") {
			t.Errorf("%s\n%s", line, look)
		}
		if s := h.Start(serve(t, countingPage), "--look", "--json"); !strings.Contains(s.Look, "Count 0") || s.TargetID == "" {
			t.Errorf("%+v", s.Started)
		}
	})
}

func TestExecAndCallEndWithALook(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	for path, flags := range map[string][]string{"fast": {"--look"}, "ordinary": {"--look", "--timeout", "9"}} {
		t.Run(path, func(t *testing.T) {
			s := h.For(t).Start(serve(t, countingPage))
			s.Exec("look()")
			check := func(got rig.Result, before, shown, code string) {
				t.Helper()
				look, led := strings.CutPrefix(got.Stdout, before)
				if !led || !strings.Contains(look, shown) || strings.ContainsAny(look, "{}") || got.Code() != code || (got.Exit == 0) != (code == "") {
					t.Errorf("want %q, a look with %q, and the code %q; got %+v", before, shown, code, got)
				}
			}
			check(s.Try("click('button')", flags...), "", "Count 1", "")
			check(s.Try("click('button'); print('open', end='')", flags...), "open\n", "Count 2", "")
			check(s.Try("click('button'); [7]", flags...), "[7]\n", "Count 3", "")
			check(s.Call(append(flags, "click", "button")...), "", "Count 4", "")
			check(s.Try("click('button'); 1/0", flags...), "", "Count 5", "python_error")
			failed := s.Try("click('button')\nclick('#none', timeout=0)", flags...)
			check(failed, "", "Count 6", "not_found")
			if !strings.HasPrefix(failed.Stderr, "line 2: click('#none', timeout=0)\nwebhelm: not_found: ") {
				t.Errorf("more than the line and the error:\n%s", failed.Stderr)
			}
			s.Call("click", "button")
			check(s.Call(append(flags, "clack")...), "", "Count 7", "unknown_helper")
			s.Call("fill_input", "input", "--", "--look")
			s.Expect("get_text('input')", "--look")
		})
	}
}

func TestLookInJSON(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	s := h.Start(serve(t, countingPage))
	for want, result := range map[string]rig.Result{
		"Count 1": s.Call("click", "button", "--look", "--json"),
		"Count 2": s.Try("click('button')", "--json", "--look"),
	} {
		var called client.Called
		if json.Unmarshal([]byte(result.Stdout), &called) != nil || !called.OK || string(called.Value) != "{}" || !strings.Contains(called.Look, want) {
			t.Errorf("%+v", result)
		}
	}
	if plain := s.Call("click", "button", "--json").Stdout + s.Try("1", "--json").Stdout; strings.Contains(plain, "look") {
		t.Errorf("a look that nobody asked for:\n%s", plain)
	}
	called, err := h.Client().CallAndLook(t.Context(), s.ID, "click", map[string]any{"selector": "#none", "timeout": 0})
	if err != nil || called.OK || called.Error.Code != fault.NotFound || !strings.Contains(called.Look, "Count 3") {
		t.Errorf("%+v, %v", called, err)
	}
}

func TestFailedLookKeepsTheResult(t *testing.T) {
	t.Parallel()
	s := rig.Shared(t, rig.Headless).Start("")
	if got := s.Try("close_tab(); 'closed'", "--look"); got.Exit != 0 || !strings.HasPrefix(got.Stdout, "closed\n! no look: tab_gone: ") {
		t.Errorf("%+v", got)
	}
	if got := s.Call("reload", "--look"); got.Code() != "tab_gone" || got.Stdout != "" {
		t.Errorf("the same failure twice: %+v", got)
	}
}

func TestSessionNames(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	site := serve(t, countingPage)
	if failed := h.Run("session", "start", "--name", "mail", "--url", "http://"); failed.Exit == 0 {
		t.Fatalf("%+v", failed)
	}
	first := h.Start(site, "--name", "mail")
	for name, want := range map[string]string{
		"mail": "exists already", "0123456789ab": "looks like a session id", "--look": "looks like a flag",
		"two words": "character", strings.Repeat("n", 65): "too long", "": "empty",
	} {
		if got := h.Run("session", "start", "--name", name); got.Exit == 0 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%q: %+v", name, got)
		}
	}
	h.Must("daemon", "stop")

	var list client.SessionList
	h.JSON(&list, "session", "list")
	if len(list.Sessions) != 1 || list.Sessions[0].Name != "mail" || first.Name != "mail" {
		t.Fatalf("%+v", list)
	}
	first.ID = "mail"
	first.Expect("click('button'); page_info()['title']", "Counter")
	if got := h.Must("session", "endpoint", "mail"); !strings.Contains(got, "ws://") {
		t.Error(got)
	}
	means := func(id string, hasClick bool) {
		t.Helper()
		var log client.SessionLog
		h.JSON(&log, "session", "log", "mail")
		if exported := h.Must("session", "export", "mail"); log.SessionID != id || strings.Contains(exported, "click") != hasClick {
			t.Errorf("want %s, got %+v\n%s", id, log, exported)
		}
	}
	h.Must("session", "stop", "mail")
	h.Must("session", "stop", "mail")
	means(first.SessionID, true)
	if got := first.Call("page_info"); !strings.Contains(got.Stderr, "the session mail was stopped") {
		t.Errorf("%+v", got)
	}
	second := h.Start(site, "--name", "mail")
	means(second.ID, false)
	h.Must("session", "stop", "mail")
	means(second.ID, false)
}
