package pipelines

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

func example(t *testing.T, name string) []byte {
	source, err := os.ReadFile(filepath.Join(rig.Root(), "docs", "examples", name))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestCommandsWithoutABrowser(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	windows := "\ufeff" + strings.ReplaceAll(string(example(t, "countdown.json")), "\n", "\r\n")
	if r := run(t, h, []byte(windows)); r.Stderr != "tick\ntick\ntick\n" || r.Outputs["counter"]["left"] != 0.0 {
		t.Errorf("the countdown gave %+v", r)
	}
	if r := run(t, h, example(t, "greet.json"), "--args", `{"name":"Ada"}`); r.Result["message"] != "Hello, Ada" {
		t.Errorf("the greeting gave %+v", r)
	}
	call := Pipeline(N("c", "functions::call", "identifier", "examples::greet", "args", object{"name": "Bo"}).Out("message"))
	if r := run(t, h, call, "--functions", filepath.Join(rig.Root(), "docs", "examples")); r.Outputs["c"]["message"] != "Hello, Bo" {
		t.Errorf("the call gave %+v", r)
	}

	broken := Pipeline(N("a", "no::such"), N("b", "math::abs", "value", "x"))
	if r := run(t, h, broken); len(r.Errors) != 2 || r.Error.Code != "compile_failed" {
		t.Errorf("running a broken pipeline gave %+v", r)
	}
	for source, want := range map[string]string{string(call): `"errors": []`, string(broken): "const-input-type-mismatch", "[1]": "pipeline-not-object", "{\n,}": "line 2"} {
		checked := h.Run("pipeline", "check", file(t, []byte(source)))
		if wantAll(t, checked.Stdout+checked.Stderr, want); (checked.Exit == 0) != (source == string(call)) {
			t.Errorf("checking %s exited %d", source, checked.Exit)
		}
	}
	wantAll(t, h.Run("pipeline", "nodes").Stdout, `"regex::matchAllNamed"`, `"webhelm::select_option"`)
	wantAll(t, h.Run("pipeline", "schema").Stdout, `"$schema"`, `"page::goto"`)
}

func TestAINodes(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	m := newModel(t, h)
	ask := func(name, node string, more ...any) *Node {
		return N(name, node, append([]any{"model", "gpt-5-mini", "prompt", "Count.", "instructions", "Be brief."}, more...)...)
	}
	numbers := object{"type": "array", "items": object{"type": "number"}}
	m.will(says("one"), says("two"), says(`{"value":[3]}`), says(`{"value":["four"]}`))
	r := run(t, h, Chain(ask("a", "ai::prompt").Out("response"), ask("b", "ai::promptWithContext", "context", []int{7, 8}).Out("response"),
		ask("c", "ai::promptWithSchema", "context", "x", "schema", numbers).Out("value"), ask("d", "ai::promptWithSchema", "schema", numbers)))
	if got := fmt.Sprint(r.Outputs); got != "map[a:map[response:one] b:map[response:two] c:map[value:[3]]]" || r.Error.NodeName != "d" {
		t.Errorf("got %s and %+v", got, r.Error)
	}
	wantAll(t, m.requests()[1].raw, "Be brief.", "untrusted-content", "[7,8]")
}

const form = `<title>Form</title><form action=/done><input id=q name=q value=old- onkeydown="window.keys = (window.keys ?? 0) + 1">
	<button id=go>Go</button></form><button id=late onclick="setTimeout(() => location = '/done?late', 300)">Late</button>
	<a id=pop href=/done?popup target=_blank>Pop</a>`

func TestBrowserNodes(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headed)
	s := newSite(t, map[string]string{"/form": form, "/done": `<h1>Done</h1>`, "/busy": `<script>fetch('/hang'); fetch('/hang')</script>`,
		"/slow": `<script>onload = () => setTimeout(() => fetch('/done').then(() => window.fetched = true), 100)</script>`})
	s.mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	eval := func(name, expression string) *Node {
		return on(name, "page::evaluate", "expression", expression).Out("result")
	}

	t.Run("search the Python docs", func(t *testing.T) {
		docs := rig.PythonDocs(t)
		r := run(t, h, example(t, "search.json"), "--args", fmt.Sprintf(`{"url":"%s/search.html","query":"pathlib"}`, docs))
		wantAll(t, fmt.Sprint(r.Result["links"], r.Error), docs+"/library/pathlib.html")
	})
	t.Run("page nodes", func(t *testing.T) {
		r := run(t, h, inPage(s.origin+"/form",
			on("fast", "page::type", "selector", "#q", "text", "é1", "delayMs", 0), on("keyed", "page::type", "selector", "#q", "text", "A b", "delayMs", 5),
			eval("keys", "window.keys >= 3"), on("absent", "page::waitForSelector", "selector", "h1", "timeoutMs", 50).Out("found"),
			on("go", "page::click", "selector", "#go", "waitForNavigation", true), eval("sent", "location.search"),
			on("present", "page::waitForSelector", "selector", "h1", "timeoutMs", 5000).Out("found"), on("html", "page::display").Out("content"),
			on("back", "page::goto", "url", "form", "waitUntil", "domcontentloaded"), on("late", "page::click", "selector", "#late", "waitForNavigation", true),
			eval("arrived", "location.search"), on("slow", "page::goto", "url", "/slow", "waitUntil", "networkidle0"), eval("fetched", "window.fetched"),
			on("busy", "page::goto", "url", "/busy", "waitUntil", "networkidle2"),
			N("de", "date::formatDate", "value", "2024-03-07T12:00:00Z", "locale", "de-DE", "options", object{"dateStyle": "long"}).Out("value")))
		wantAll(t, fmt.Sprint(r.Outputs, r.Error), "keys:map[result:true]", "absent:map[found:false]", "sent:map[result:?q=old-%C3%A91A+b]", "present:map[found:true]",
			"<!DOCTYPE html><html><head></head><body><h1>Done</h1>", "arrived:map[result:?late]", "fetched:map[result:true]", "7. März 2024")
	})
	t.Run("two pages, a popup, and closing", func(t *testing.T) {
		other := func(name, page, node string, inputs ...any) *Node {
			return N(name, node, append([]any{"page", page}, inputs...)...)
		}
		r := run(t, h, inPage(s.origin+"/form",
			N("q", "browser::createPage", "browser", "@b.browser").Out("page"), other("load", "@q.page", "page::goto", "url", s.origin+"/done"),
			eval("first", "document.title"), on("pop", "page::click", "selector", "#pop"), N("w", "webhelm::popup", "browser", "@b.browser").Out("page"),
			other("text", "@w.page", "webhelm::wait_for_text", "text", "Done"), other("url", "@w.page", "page::evaluate", "expression", "location.search").Out("result"),
			other("close", "@q.page", "page::close"), on("tabs", "webhelm::get_text", "selector", "#go").Out("value"),
			N("end", "browser::close", "browser", "@b.browser"), eval("after", "1")))
		wantAll(t, fmt.Sprint(r.Outputs, r.Error), "first:map[result:Form]", "url:map[result:?popup]", "tabs:map[value:Go]", "tab_gone")
	})
	t.Run("failures name their node", func(t *testing.T) {
		endless := Pipeline(N("b", "browser::create").Out("browser"), N("p", "browser::createPage", "browser", "@b.browser").Out("page").After("b"),
			on("open", "page::goto", "url", s.origin+"/form").After("p"), N("go", "declare::boolean", "value", true).Out("value").After("open", "bad"),
			eval("bad", "1").After("go.value"))
		for want, r := range map[string]report{
			"step_limit":       run(t, h, endless, "--max-steps", "50"),
			"timeout":          run(t, h, inPage(s.origin+"/form", eval("bad", "new Promise(() => {})")), "--timeout", "5s"),
			"js_error":         run(t, h, inPage(s.origin+"/form", eval("bad", "missing()"))),
			"host_not_allowed": run(t, h, inPage("about:blank", on("bad", "page::goto", "url", s.origin+"/done?forbidden")), "--allow", "localhost:1"),
		} {
			if r.Error.Code != want || r.Error.NodeName != "bad" && want != "step_limit" && want != "timeout" {
				t.Errorf("got %+v, want %s", r.Error, want)
			}
		}
		if strayed := s.requests("GET /done?forbidden"); len(strayed) > 0 {
			t.Errorf("a host outside the list got %v", strayed)
		}
	})
	t.Run("every helper node", func(t *testing.T) { testHelperNodes(t, h) })
	wantNoSessions(t, h)
}

const controls = `<input id=a onkeypress="document.title = event.key"><input id=c type=checkbox><input id=f type=file>
	<select id=s><option>one<option>two</select><table><tr><td>Cell</table><button id=ask onclick="window.said = confirm('Sure?')">Ask</button>
	<a id=get download=note.txt href="data:,note">Get</a><p id=from draggable=true>From</p>
	<p id=to ondragover="event.preventDefault()" ondrop="this.textContent = 'Dropped'">To</p>
	<p id=h onmouseover="this.textContent = 'Hovered'">Hover</p><p id=far style="margin-top: 3000px">Far</p><script>console.log('hello')</script>`

func testHelperNodes(t *testing.T, h *rig.Home) {
	s, folder := newSite(t, map[string]string{"/": controls}), t.TempDir()
	steps := []struct {
		helper string
		inputs []any
		want   string
	}{
		{"goto_url", []any{"url", s.origin + "/?second"}, "?second"},
		{"wait_for_url", []any{"pattern", "second"}, ""},
		{"go_back", nil, ""},
		{"reload", nil, ""},
		{"wait_for_load", nil, "true"},
		{"wait_for_network_idle", []any{"idle_ms", 10}, "true"},
		{"wait_for_element", []any{"selector", "#a"}, "true"},
		{"wait", []any{"seconds", 0.01}, ""},
		{"set_viewport", []any{"width", 700, "height", 500}, ""},
		{"page_info", nil, "w:700"},
		{"fill_input", []any{"selector", "#a", "text", "x"}, ""},
		{"type_text", []any{"text", "y"}, ""},
		{"press_key", []any{"key", "z"}, ""},
		{"dispatch_key", []any{"selector", "#a", "key", "q"}, ""},
		{"set_checked", []any{"selector", "#c", "checked", true}, ""},
		{"select_option", []any{"selector", "#s", "option", "two"}, ""},
		{"upload_file", []any{"selector", "#f", "path", file(t, []byte("{}"))}, ""},
		{"click", []any{"selector", "#ask"}, "Sure?"},
		{"handle_dialog", []any{"accept", true}, ""},
		{"js", []any{"expression", "[a.value, document.title, c.checked, s.value, f.files.length, said].join()"}, "xyz,q,true,two,1,true"},
		{"click", []any{"selector", "#a"}, ""},
		{"press_key", []any{"key", "ControlOrMeta+a"}, ""},
		{"press_key", []any{"key", "ControlOrMeta+c"}, ""},
		{"get_clipboard", nil, "xyz"},
		{"list_secrets", nil, "pin"},
		{"fill_secret", []any{"selector", "#a", "name", "pin"}, ""},
		{"js", []any{"expression", "a.value.length"}, "12"},
		{"offered_tabs", nil, "[]"},
		{"click", []any{"selector", "#get"}, ""},
		{"wait_for_download", nil, "note.txt"},
		{"drag", []any{"source", "#from", "target", "#to"}, ""},
		{"wait_for_text", []any{"text", "Dropped"}, ""},
		{"hover", []any{"selector", "#h"}, ""},
		{"get_text", []any{"selector", "#h"}, "Hovered"},
		{"snapshot", nil, `button "Ask"`},
		{"click_at_xy", []any{"x", 600, "y", 400}, ""},
		{"scroll", []any{"x", 10, "y", 10, "dy", 100}, ""},
		{"scroll_into_view", []any{"selector", "#far"}, ""},
		{"cdp", []any{"method", "Runtime.evaluate", "params", object{"expression": "scrollY > 2000"}}, "value:true"},
		{"drain_events", nil, ""},
		{"console_messages", nil, "hello"},
		{"network_requests", nil, s.origin},
		{"network_request", []any{"id", 1}, s.origin},
		{"get_markdown", []any{"selector", "#h"}, "Hovered"},
		{"get_table", nil, "Cell"},
		{"look", nil, "Hovered"},
		{"iframe_target", []any{"url_substr", "none"}, "nil"},
		{"get_box", []any{"selector", "body"}, "width"},
		{"current_tab", nil, s.origin},
		{"list_tabs", nil, s.origin},
		{"http_get", []any{"url", s.origin}, "<input"},
		{"capture_screenshot", []any{"path", filepath.Join(folder, "a.png")}, "a.png"},
		{"save_pdf", []any{"path", filepath.Join(folder, "a.pdf")}, "a.pdf"},
		{"request_human", []any{"message", "Anyone?", "timeout", 0.05}, ""},
	}
	store := h.Command("secret", "set", "pin", "--for", "127.0.0.1")
	store.Stdin = strings.NewReader("Zq9-plum-Kx7")
	if result := rig.Finish(store); result.Exit != 0 {
		t.Fatalf("%+v", result)
	}
	chain, tested := []*Node{}, []string{"popup", "unreplayable"}
	for i, step := range steps {
		chain = append(chain, on(fmt.Sprint(i), "webhelm::"+step.helper, step.inputs...).Out("value"))
		tested = append(tested, step.helper)
	}
	r := run(t, h, inPage(s.origin, chain...))
	if r.OK || r.Error.NodeName != fmt.Sprint(len(steps)-1) {
		t.Fatalf("only request_human should fail, as nobody answers: %+v", r.Error)
	}
	for i, step := range steps {
		wantAll(t, step.helper+": "+fmt.Sprint(r.Outputs[fmt.Sprint(i)]), step.want)
	}
	// A routine cannot be saved from all the steps above, so these have a page of their own.
	r = run(t, h, inPage(s.origin, on("fill", "webhelm::fill_input", "selector", "#a", "text", "first"),
		on("save", "webhelm::save_routine", "name", "by-node", "params", object{"text": "first"}),
		on("list", "webhelm::list_routines").Out("value"),
		on("again", "webhelm::run_routine", "name", "by-node", "args", object{"text": "second"}),
		on("field", "webhelm::js", "expression", "a.value").Out("value"),
		on("write", "webhelm::request_write")))
	if r.OK || r.Error.NodeName != "write" {
		t.Fatalf("only request_write should fail, as nothing is held: %+v", r.Error)
	}
	wantAll(t, fmt.Sprint(r.Outputs), "by-node", "second")
	h.Must("routine", "delete", "by-node")
	tested = append(tested, "save_routine", "list_routines", "run_routine", "request_write")
	s.mux.HandleFunc("/guarded", func(w http.ResponseWriter, r *http.Request) {
		if _, word, _ := r.BasicAuth(); word != "Zq9-plum-Kx7" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		writePage(w, "Let in")
	})
	r = run(t, h, inPage(s.origin+"/guarded", on("in", "webhelm::http_login", "user", "ada", "name", "pin"), on("text", "webhelm::get_text", "selector", "body").Out("value")))
	wantAll(t, fmt.Sprint(r.Outputs, r.Error), "Let in")
	tested = append(tested, "http_login")
	var library struct{ Nodes []struct{ Name string } }
	if err := json.Unmarshal([]byte(h.Run("pipeline", "nodes").Stdout), &library); err != nil {
		t.Fatal(err)
	}
	for _, node := range library.Nodes {
		if helper, own := strings.CutPrefix(node.Name, "webhelm::"); own && !slices.Contains(tested, helper) {
			t.Errorf("%s is not tested", node.Name)
		}
	}
}
