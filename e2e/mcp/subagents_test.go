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

// wire is a server on stdio, for messages that no SDK would send in this way.
type wire struct {
	t     *testing.T
	in    *json.Encoder
	lines *bufio.Scanner
}

func openWire(t *testing.T) wire {
	server := rig.Shared(t, rig.Headless).Command("mcp", "--no-look")
	in, _ := server.StdinPipe()
	return wire{t, json.NewEncoder(in), bufio.NewScanner(background(t, server))}
}

func (w wire) send(id any, method string, params object) {
	message := object{"jsonrpc": "2.0", "method": method, "params": params}
	if id != nil {
		message["id"] = id
	}
	_ = w.in.Encode(message) // if the server has gone, answer says so
}

// answer skips to the result for an id, which must hold a text.
func (w wire) answer(id int, text string) object {
	w.t.Helper()
	for w.lines.Scan() {
		var got struct {
			ID     int
			Result object
		}
		if json.Unmarshal(w.lines.Bytes(), &got) == nil && got.ID == id {
			if !strings.Contains(w.lines.Text(), text) {
				w.t.Fatalf("want %q in %s", text, w.lines.Text())
			}
			return got.Result
		}
	}
	w.t.Fatalf("call %d got no answer", id)
	return nil
}

func TestACallThatIsCancelledOrMalformedGivesUpItsTurn(t *testing.T) {
	t.Parallel()
	w := openWire(t)
	w.send(0, "initialize", initialize)
	w.send(nil, "notifications/initialized", object{})
	w.send(1, "tools/call", use("wait", object{"seconds": 3}))
	w.send(2, "tools/call", use("goto_url", object{"url": "data:text/html,cancelled"}))
	w.send(3, "tools/call", object{"name": "look", "_meta": "malformed"})
	w.send(4, "tools/call", use("page_info", nil))
	w.send(nil, "notifications/cancelled", object{"requestId": 2})
	w.answer(4, "about:blank")
}

// In the newest protocol the server asks for roots in a result, and the client sends its call again.
func TestACallKeepsItsTurnThroughAQuestion(t *testing.T) {
	t.Parallel()
	w := openWire(t)
	first, second := use("goto_url", object{"url": "data:text/html,first"}), use("page_info", nil)
	noRoots := object{"roots": object{"roots": []any{}}}
	for _, call := range []object{first, second} {
		call["_meta"] = object{"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": object{"roots": object{}}}
	}
	second["inputResponses"] = noRoots
	w.send(1, "tools/call", first)
	w.send(2, "tools/call", second)
	first["requestState"], first["inputResponses"] = w.answer(1, "inputRequests")["requestState"], noRoots
	w.send(3, "tools/call", first)
	w.answer(2, "text/html,first")
}
