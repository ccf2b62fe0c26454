package pipeline

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
	"github.com/webhelm/webhelm/host/internal/settings"
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

// alone is a pipeline of one node "n" with constant inputs and every output bound.
func alone(node *nodes.Node, inputs map[string]json.RawMessage) json.RawMessage {
	bindings := []string{}
	for name, value := range inputs {
		bindings = append(bindings, fmt.Sprintf(`%q:{"type":"constant","value":%s}`, name, value))
	}
	outputs := []string{}
	for _, port := range node.Outputs {
		outputs = append(outputs, fmt.Sprintf("%q:%[1]q", port.Name))
	}
	return fmt.Appendf(nil, `{"n":{"node":%q,"inputs":{%s},"outputs":{%s},"dependsOn":[]}}`, node.Name, strings.Join(bindings, ","), strings.Join(outputs, ","))
}

// outcome is the outputs of a lone node in their declared order, or "!" and its error.
func outcome(t *testing.T, node *nodes.Node, inputs map[string]json.RawMessage) string {
	_, report := logged(t, Options{Source: alone(node, inputs)})
	if !report.OK {
		return "!" + report.Error.Cause
	}
	var outputs struct{ N map[string]json.RawMessage }
	if err := json.Unmarshal(report.Outputs, &outputs); err != nil {
		t.Fatal(err)
	}
	var values []string
	for _, port := range node.Outputs {
		values = append(values, string(outputs.N[port.Name]))
	}
	return strings.Join(values, " ")
}

func TestEveryNodeThatNeedsNoServer(t *testing.T) {
	table, err := os.ReadFile("testdata/nodes.txt")
	if err != nil {
		t.Fatal(err)
	}
	tested := []string{"list::add", "object::set", "object::delete", nodes.Call} // by the tests of references and functions
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		decoder := json.NewDecoder(strings.NewReader(rest))
		var inputs map[string]json.RawMessage
		if err := decoder.Decode(&inputs); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		want, got := rest[decoder.InputOffset()+1:], outcome(t, nodes.Lookup(name), inputs)
		isPattern := want[0] == '~' || want[0] == '!' && got[0] == '!'
		if got != want && (!isPattern || !regexp.MustCompile(want[1:]).MatchString(got)) {
			t.Errorf("%s\n got %s", line, got)
		}
		tested = append(tested, name)
	}
	for _, node := range nodes.All() {
		elsewhere := slices.Contains([]string{"log", "http", "ai", "browser", "page", "webhelm"}, node.Package())
		if !elsewhere && !slices.Contains(tested, node.Name) {
			t.Errorf("%s has no row in testdata/nodes.txt", node.Name)
		}
	}
}

func TestListsAndObjectsAreSharedReferences(t *testing.T) {
	_, report := logged(t, Options{Source: Chain(
		N("l", "list::create").Out("value"), N("o", "object::create").Out("value"),
		N("1", "object::set", "object", "@o.value", "key", "__proto__", "value", "@l.value"),
		N("2", "object::set", "object", "@o.value", "key", "gone", "value", 1),
		N("3", "object::delete", "object", "@o.value", "key", "gone"),
		N("4", "list::add", "list", "@l.value", "item", "b"), N("5", "list::add", "list", "@l.value", "item", "x"),
		N("6", "list::set", "list", "@l.value", "index", 1, "value", "a"),
		N("7", "list::sort", "list", "@l.value"), N("8", "list::reverse", "list", "@l.value"),
	)})
	if want := `{"l":{"value":["b","a"]},"o":{"value":{"__proto__":["b","a"]}}}`; string(report.Outputs) != want {
		t.Errorf("got %s (%v), want %s", report.Outputs, report.Error, want)
	}
}

func TestLogNodes(t *testing.T) {
	got, _ := logged(t, Options{Source: Chain(
		N("j", "json::parse", "value", `{"a":[1]}`).Out("value"), N("1", "log::info", "value", "@j.value"),
		N("2", "log::warn", "value", "w"), N("3", "log::error", "value", "e"), N("4", "log::debug", "value", "d"),
	)})
	if want := `{"a":[1]} warn: w error: e debug: d`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAssertAndFailEndARun(t *testing.T) {
	for want, last := range map[string]*Node{
		"no rows": N("n", "task::assert", "condition", false, "message", "no rows"), "gave up": N("n", "task::fail", "message", "gave up"),
	} {
		_, report := logged(t, Options{Source: Chain(N("holds", "task::assert", "condition", true, "message", "unseen"), last)})
		if report.OK || report.Error.NodeName != "n" || !strings.Contains(report.Error.Cause, want) {
			t.Errorf("got %+v, want %s", report.Error, want)
		}
	}
}

func TestHTTPNodes(t *testing.T) {
	var strayed atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Add(1) }))
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case "/missing":
			http.Error(w, "[]", http.StatusNotFound)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode([]string{r.Method, r.Header.Get("Content-Type"), r.Header.Get("X-N"), string(body)})
		}
	}))
	defer server.Close()
	type object = map[string]any
	for want, node := range map[string]*Node{
		`"body":["GET","","1",""]`:                          N("n", "http::get", "url", server.URL, "headers", object{"x-n": 1}),
		`"body":["POST","application/json","","{\"a\":1}"]`: N("n", "http::post", "url", server.URL, "body", object{"a": 1}),
		`"body":["PUT","text/plain","","a b"]`:              N("n", "http::request", "url", server.URL, "method", "put", "headers", object{"content-type": "text/plain"}, "body", "a b"),
		`"content-type":"application/json"`:                 N("n", "http::request", "url", server.URL, "method", "GET", "body", 1),
		`"status":404`:                                      N("n", "http::get", "url", server.URL+"/missing"),
		`"body":"[]\n"`:                                     N("n", "http::get", "url", server.URL+"/missing"),
	} {
		if _, report := logged(t, Options{Source: Pipeline(node.Out("status", "headers", "body"))}); !strings.Contains(string(report.Outputs), want) {
			t.Errorf("want %s in %s (%v)", want, report.Outputs, report.Error)
		}
	}

	limited := settings.With(t.Context(), settings.Caller{Allow: []string{server.Listener.Addr().String()}})
	for url, want := range map[string]fault.Code{other.URL: fault.HostNotAllowed, server.URL + "/away": fault.HostNotAllowed, "file://" + t.TempDir(): fault.InvalidURL} {
		if report := Run(limited, noBrowser, Options{Source: Pipeline(N("n", "http::get", "url", url))}); report.OK || report.Error.Code != want || strayed.Load() > 0 {
			t.Errorf("%s: got %v after %d stray requests, want %s", url, report.Error, strayed.Load(), want)
		}
	}
}
