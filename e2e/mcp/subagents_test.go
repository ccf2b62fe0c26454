package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// letters serves a form for each recipient, and keeps what is sent.
type letters struct {
	url string
	// meeting holds each request for /meet until all that it counts have come.
	meeting sync.WaitGroup

	mu   sync.Mutex
	sent []string
}

func serveLetters(t *testing.T) *letters {
	l := &letters{}
	l.url = rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/sent":
			l.mu.Lock()
			defer l.mu.Unlock()
			l.sent = append(l.sent, r.FormValue("to")+":"+r.FormValue("text"))
			fmt.Fprint(w, "<!doctype html>Sent")
			return
		case "/meet":
			l.meeting.Done()
			met := make(chan struct{})
			go func() { l.meeting.Wait(); close(met) }()
			select {
			case <-met:
			case <-r.Context().Done():
			}
		}
		fmt.Fprintf(w, `<!doctype html><form action=/sent><input type=hidden name=to value=%q><input name=text id=text><button>Send</button></form>`, r.FormValue("to"))
	}))
	return l
}

func (l *letters) expect(t *testing.T, results []result, want ...string) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.Sort(l.sent); !slices.Equal(l.sent, want) || slices.ContainsFunc(results, func(r result) bool { return r.IsError }) {
		t.Errorf("the site got %q, want %q; the results were %.3000v", l.sent, want, results)
	}
	l.sent = nil
}

func TestSubagents(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	for name, c := range map[string]func(*testing.T) *client{
		"stdio": func(t *testing.T) *client { return connect(t, h, "--tools", "core") },
		"http": func(t *testing.T) *client {
			return connectTo(t, serveHTTP(t, h.Command("mcp", "--http", "0", "--tools", "core")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, site := c(t), serveLetters(t)
			sixWorkAtOnce(t, c, site)
			stepsAreNotInterleaved(t, c, site)
			callsKeepTheirOrder(t, c, site)
		})
	}
}

func sixWorkAtOnce(t *testing.T, c *client, site *letters) {
	c.call("goto_url", object{"url": site.url + "/?to=main"})
	names := []string{"ada", "bob", "cy", "di", "ed", "flo"}
	site.meeting.Add(len(names)) // no page loads until all six have asked for theirs
	var calls []object
	var want []string
	for _, name := range names {
		calls = append(calls, use("goto_url", object{"session_id": name, "url": site.url + "/meet?to=" + name, "timeout": 120}))
		want = append(want, name+":for-"+name)
	}
	for _, name := range names {
		calls = append(calls, use("fill_input", object{"session_id": name, "selector": "#text", "text": "for-" + name, "look": false}))
	}
	calls = append(calls, use("fill_input", object{"selector": "#text", "text": "for-main"}), use("click", object{"selector": "text=Send"}))
	for _, name := range names {
		calls = append(calls, use("click", object{"session_id": name, "selector": "text=Send"}), use("session_stop", object{"session_id": name}))
	}
	site.expect(t, c.together(calls...), append(want, "main:for-main")...)
}

func stepsAreNotInterleaved(t *testing.T, c *client, site *letters) {
	letter := func(to string, pause float64) object {
		return use("run_steps", steps(step("goto_url", object{"url": site.url + "/?to=" + to}), step("wait", object{"seconds": pause}),
			step("fill_input", object{"selector": "#text", "text": "for-" + to}), step("click", object{"selector": "text=Send"})))
	}
	site.expect(t, c.together(letter("ada", 1), letter("bob", 0)), "ada:for-ada", "bob:for-bob")
}

func callsKeepTheirOrder(t *testing.T, c *client, site *letters) {
	var calls []object
	var want []string
	for i := range 8 {
		calls = append(calls, use("goto_url", object{"url": fmt.Sprint(site.url, "/?to=", i), "look": false}),
			use("fill_input", object{"selector": "#text", "text": "hello", "look": false}), use("click", object{"selector": "text=Send", "look": false}))
		want = append(want, fmt.Sprint(i, ":hello"))
	}
	site.expect(t, c.together(calls...), want...)
}

func TestACallThatIsCancelledOrMalformedGivesUpItsTurn(t *testing.T) {
	t.Parallel()
	server := rig.Shared(t, rig.Headless).Command("mcp", "--no-look")
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close(); _ = server.Wait() })
	send := func(id any, method string, params object) {
		message := object{"jsonrpc": "2.0", "method": method, "params": params}
		if id != nil {
			message["id"] = id
		}
		_ = json.NewEncoder(in).Encode(message)
	}
	send(0, "initialize", initialize)
	send(nil, "notifications/initialized", object{})
	send(1, "tools/call", use("wait", object{"seconds": 3}))
	send(2, "tools/call", use("goto_url", object{"url": "data:text/html,cancelled"}))
	send(3, "tools/call", object{"name": "look", "_meta": "malformed"})
	send(4, "tools/call", use("page_info", nil))
	send(nil, "notifications/cancelled", object{"requestId": 2})
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if line := lines.Text(); strings.Contains(line, `"id":4,`) {
			if !strings.Contains(line, "about:blank") {
				t.Error(line)
			}
			return
		}
	}
	t.Error("the last call got no answer")
}
