package mcp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/e2e/rig"
)

func serveForm(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/projects" { // as much of ChatGPT as list_projects needs
		fmt.Fprint(w, "<!doctype html><main><div data-projects-rows><div data-project-row><span>Research</span>")
		return
	}
	if r.Method == http.MethodPost {
		fmt.Fprintf(w, "<!doctype html><p>Got %s on %s, news %s", r.FormValue("email"), r.FormValue("plan"), r.FormValue("news"))
		return
	}
	fmt.Fprint(w, `<!doctype html><title>Sign up</title><form method=post action=/done>
		<label>Email <input name=email></label><label>Plan <select name=plan><option>Free<option>Team</select></label>
		<label><input type=checkbox name=news> News</label><input type=file id=file aria-label=Photo><button>Join</button></form>`)
}

func script(url string) object {
	return object{"workspaceId": "any", "script": object{"version": "1", "execution": object{"mode": "once"},
		"task": object{"adapter": "generic", "action": "open", "input": object{"url": url}}}}
}

func TestMCP(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.Serve(t, http.HandlerFunc(serveForm))
	h.Setenv("WEBHELM_CHATGPT_URL", site)
	h.Setenv("WEBHELM_WECHAT_URL", site)
	for name, test := range map[string]func(*testing.T, *rig.Home, string){
		"tools": listsTools, "a form and a script": fillsAFormAndRunsAScript, "sessions": keepsToItsSessions,
		"files and URLs": confinesFilesAndURLs, "hosts": limitsHosts, "roots in the newest protocol": asksForRootsInAResult,
		"core tools": listsCoreTools, "looks": addsLooks, "steps": runsSteps, "limits on steps": limitsSteps, "names": takesNames,
	} {
		t.Run(name, func(t *testing.T) { test(t, h, site) })
	}
}

func listsTools(t *testing.T, h *rig.Home, _ string) {
	var raw json.RawMessage
	var list struct {
		Tools []struct {
			Name        string
			Annotations struct{ ReadOnlyHint, DestructiveHint bool }
		}
	}
	connect(t, h).ask("list", nil, &raw)
	_ = json.Unmarshal(raw, &list)
	hints := map[string]string{}
	for _, tool := range list.Tools {
		hints[tool.Name] = fmt.Sprint(tool.Annotations)
	}
	for want, names := range map[string]string{
		"{true false}": "harness_list harness_status snapshot get_text page_info",
		"{false true}": "harness_execute harness_run harness_init harness_start platform_run session_stop click js " +
			"goto_url reload go_back new_tab session_start harness_bootstrap get_table",
		"{false false}": "harness_stop switch_tab",
		"":              "cdp http_get drain_events exec session_exec",
	} {
		for name := range strings.FieldsSeq(names) {
			if hints[name] != want {
				t.Errorf("%s has the hints %q, want %q", name, hints[name], want)
			}
		}
	}
	if len(raw) > 31_000 {
		t.Errorf("the list of %d tools takes %d bytes", len(list.Tools), len(raw))
	}
}

func fillsAFormAndRunsAScript(t *testing.T, h *rig.Home, site string) {
	c := connect(t, h)
	c.call("goto_url", object{"url": site})
	snapshot := c.call("snapshot", nil).text()
	ref := func(name string) string {
		return "[data-ref=" + regexp.MustCompile(`"` + name + `" \[ref=(e\d+)`).FindStringSubmatch(snapshot)[1] + "]"
	}
	c.call("fill_input", object{"selector": ref("Email"), "text": "ada@example.test"})
	c.call("select_option", object{"selector": ref("Plan"), "option": "Team"})
	c.call("set_checked", object{"selector": ref("News"), "checked": true})
	c.call("click", object{"selector": ref("Join")}, site+"/done")
	c.call("get_text", nil, "Got ada@example.test on Team, news on")
	shot := c.call("capture_screenshot", nil).Content[0]
	if _, err := png.Decode(bytes.NewReader(shot.Data)); err != nil || shot.Type != "image" || shot.MimeType != "image/png" {
		t.Errorf("the screenshot is %s %s: %v", shot.Type, shot.MimeType, err)
	}
	c.refused("not_found", "click", object{"selector": "#none", "timeout": 0.1})
	c.refused("invalid_argument", "click", object{"selektor": "#none"})

	c.call("harness_execute", script(site), `"title":"Sign up"`, `"mode":"once"`)
	if rejected := c.call("harness_execute", script("file:///a")).StructuredContent; rejected["code"] != "SCRIPT_INVALID" {
		t.Errorf("a bad script gave %v", rejected)
	}
	c.call("harness_list", object{"workspaceId": "any"}, "script-generic-default")
	c.call("harness_status", object{"name": "script-generic-default"}, `"status":"IDLE"`)
	c.refused("unknown_profile", "harness_run", object{"name": "nobody"})
	c.call("platform_run", object{"platform": "generic", "action": "open", "url": site}, `"title":"Sign up"`, `"closed_tabs":1`)
	c.call("platform_run", object{"platform": "chatgpt", "action": "list_projects"}, `"projects":["Research"]`)
}

func keepsToItsSessions(t *testing.T, h *rig.Home, site string) {
	count := func() int {
		var list struct {
			Count int `json:"session_count"`
		}
		h.JSON(&list, "session", "list")
		return list.Count
	}
	mine, theirs := connect(t, h), connect(t, h)
	first := mine.call("session_start", object{"url": site + "/first"}).StructuredContent["session_id"]
	mine.call("page_info", nil, "/first")
	second := object{"session_id": mine.call("session_start", object{"url": site + "/second"}).StructuredContent["session_id"]}
	mine.call("page_info", second, "/second")
	mine.call("page_info", object{"session_id": first}, "/first")
	theirs.call("page_info", nil, "about:blank")
	theirs.refused("not_owner", "page_info", object{"session_id": first})
	theirs.refused("not_owner", "session_stop", object{"session_id": first})
	theirs.refused("not_owner", "platform_run", object{"platform": "generic", "action": "open", "url": site, "session_id": first})
	mine.call("page_info", nil, "/first")
	mine.call("session_stop", second, `"closed_tabs":1`)
	mine.refused("unknown_session", "page_info", second)
	mine.call("page_info", nil, "/first")

	h.Run("session", "stop", first.(string))
	mine.refused("unknown_session", "page_info", nil)
	third := mine.call("session_start", object{"url": site + "/third"}).StructuredContent["session_id"]
	mine.call("page_info", object{"session_id": third}, "/third")
	mine.call("page_info", nil, "about:blank") // the third is a subagent's, since it was called by its id
	if mine.close(); count() != 1 {
		t.Errorf("%d sessions are left, want only the other connection's", count())
	}
	var pid int
	theirs.ask("pid", nil, &pid)
	if server, err := os.FindProcess(pid); err != nil || server.Kill() != nil {
		t.Fatalf("cannot kill the server: %v", err)
	}
	rig.Eventually(t, "a killed server's session to end", func() bool { return count() == 0 })
}

func confinesFilesAndURLs(t *testing.T, h *rig.Home, site string) {
	c, elsewhere := connect(t, h), filepath.Join(t.TempDir(), "other folder")
	file := filepath.Join(elsewhere, "clip.mp4")
	for _, err := range []error{
		os.Mkdir(elsewhere, 0o700), os.WriteFile(file, []byte("x"), 0o600),
		os.WriteFile(filepath.Join(c.cwd, "own.txt"), nil, 0o600), os.Symlink(file, filepath.Join(c.cwd, "link.mp4")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	c.call("goto_url", object{"url": site})
	c.call("upload_file", object{"selector": "#file", "path": "own.txt"})
	c.refused("not_allowed", "upload_file", object{"selector": "#file", "path": file})
	c.refused("not_allowed", "capture_screenshot", object{"path": filepath.Join(elsewhere, "shot.png")})
	c.refused("not_allowed", "platform_run", object{"platform": "wechat", "action": "post", "config": object{"video": "link.mp4", "desc": "x"}})
	for _, url := range []string{"file://" + file, "chrome://version"} {
		for _, tool := range []string{"goto_url", "new_tab", "session_start"} {
			c.refused("not_allowed", tool, object{"url": url})
		}
		c.refused("not_allowed", "platform_run", object{"platform": "generic", "action": "open", "url": url})
		c.refused("not_allowed", "harness_init", object{"config": object{"name": "p", "adapter": "generic", "browser": object{"startUrl": url}}})
	}
	c.ask("roots", []string{elsewhere}, new(any))
	c.call("upload_file", object{"selector": "#file", "path": file})
	c.ask("roots", []string{}, new(any))
	c.refused("not_allowed", "upload_file", object{"selector": "#file", "path": file})

	config := object{"name": "p", "adapter": "generic", "browser": object{"userDataDir": elsewhere}}
	c.refused("--trust-profiles", "harness_init", object{"config": config})
	c.refused("invalid_argument", "harness_init", object{"config": config, "trust_profiles": true})
	connect(t, h, "--trust-profiles").call("harness_init", object{"config": config}, elsewhere)
}

func limitsHosts(t *testing.T, h *rig.Home, site string) {
	var requests atomic.Int32
	other := rig.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	c := connect(t, h, "--allow", strings.TrimPrefix(site, "http://"))
	c.call("goto_url", object{"url": site})
	c.refused("host_not_allowed", "goto_url", object{"url": other})
	c.refused("host_not_allowed", "platform_run", object{"platform": "generic", "action": "open", "url": other})
	c.refused("host_not_allowed", "harness_execute", script(other))
	c.call("harness_init", object{"config": object{"name": "away", "adapter": "generic", "browser": object{"startUrl": other}}})
	c.refused("host_not_allowed", "harness_bootstrap", object{"name": "away"})
	if requests.Load() != 0 {
		t.Errorf("the other host got %d requests", requests.Load())
	}
}

//nolint:staticcheck // roots are deprecated in that protocol, and still work
func asksForRootsInAResult(t *testing.T, h *rig.Home, _ string) {
	root, goClient := t.TempDir(), sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	goClient.AddRoots(&sdk.Root{URI: "file://" + root})
	session, err := goClient.Connect(t.Context(), &sdk.CommandTransport{Command: h.Command("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for dir, wantError := range map[string]bool{root: false, t.TempDir(): true} {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "capture_screenshot", Arguments: object{"path": filepath.Join(dir, "shot.png")}})
		if err != nil || result.IsError != wantError {
			t.Errorf("a screenshot in %s: %+v, %v", dir, result, err)
		}
	}
}
