package mcp_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// taking returns the tools that have an argument, in their order. For "" it returns all.
func (c *client) taking(argument string) (names []string) {
	var list struct {
		Tools []struct {
			Name        string
			InputSchema struct{ Properties object }
		}
	}
	c.ask("list", nil, &list)
	for _, tool := range list.Tools {
		if argument == "" || tool.InputSchema.Properties[argument] != nil {
			names = append(names, tool.Name)
		}
	}
	return names
}

func (c *client) listBytes() int {
	var list json.RawMessage
	c.ask("list", nil, &list)
	return len(list)
}

// blocks requires one content block for each text, which it must hold.
func (c *client) blocks(r result, isError bool, texts ...string) {
	c.t.Helper()
	matches := r.IsError == isError && len(r.Content) == len(texts)
	for i := 0; matches && i < len(texts); i++ {
		matches = strings.Contains(r.Content[i].Text, texts[i])
	}
	if !matches {
		c.t.Errorf("want %q with isError %t, got %.2000v", texts, isError, r)
	}
}

func step(helper string, args object) object { return object{"helper": helper, "args": args} }

func steps(list ...object) object { return object{"steps": list} }

func listsCoreTools(t *testing.T, h *rig.Home, _ string) {
	c := connect(t, h, "--tools", "core")
	whole := connect(t, h)
	core, size, all, looking := c.taking(""), c.listBytes(), whole.taking(""), whole.taking("look")
	t.Logf("core: %d tools in %d bytes; all: %d in %d", len(core), size, len(all), whole.listBytes())
	if len(core) > 14 || size >= 8500 || !slices.Contains(core, "goto_url") || !slices.Equal(all[:len(core)], core) {
		t.Errorf("the core list has %d bytes and %v; the whole one has %v", size, core, all)
	}
	if with := c.taking("session_id"); !slices.Equal(with, core) {
		t.Errorf("of the core tools only %v take session_id", with)
	}
	for want, names := range map[bool]string{
		true:  "click fill_input hover scroll goto_url go_back new_tab switch_tab close_tab upload_file js session_start run_steps",
		false: "look snapshot get_text wait_for_text capture_screenshot save_pdf session_stop harness_run",
	} {
		for name := range strings.FieldsSeq(names) {
			if slices.Contains(looking, name) != want || !slices.Contains(all, name) {
				t.Errorf("%s takes look: want %t", name, want)
			}
		}
	}
	if signatures := c.call("describe_helper", nil, "drag(source, target").text(); strings.Contains(signatures, "cdp(") {
		t.Errorf("a helper that the client may not use is among:\n%s", signatures)
	}
	c.call("describe_helper", object{"helper": "scroll"}, "positive scrolls down")
	c.refused("not_allowed", "describe_helper", object{"helper": "cdp"})
	var instructions string
	if c.ask("instructions", nil, &instructions); !strings.Contains(instructions, "run_steps") || !strings.Contains(instructions, "session_id") {
		t.Error(instructions)
	}
	if got := h.Run("mcp", "--tools", "few"); got.Exit != 2 || !strings.Contains(got.Stderr, "core or all") {
		t.Errorf("%+v", got)
	}
}

func addsLooks(t *testing.T, h *rig.Home, site string) {
	missing := object{"selector": "#none", "timeout": 0}
	c := connect(t, h, "--no-look")
	c.blocks(c.try("goto_url", object{"url": site}), false, site)
	c.blocks(c.try("click", missing), true, "not_found")
	c.blocks(c.try("click", object{"selector": "button", "look": true}), false, "/done", "Got")
	c.blocks(c.try("reload", object{"look": "yes"}), true, "look must be true or false")
	started := c.try("session_start", object{"url": site, "look": true})
	if c.blocks(started, false, "session_id", `button "Join"`); !strings.Contains(fmt.Sprint(started.StructuredContent["look"]), `button "Join"`) {
		t.Errorf("a client that reads only the structured content gets %v", started.StructuredContent)
	}

	for _, flags := range [][]string{nil, {"--tools", "core"}} {
		c = connect(t, h, flags...)
		c.blocks(c.try("goto_url", object{"url": site}), false, site, `button "Join"`)
		c.blocks(c.try("fill_input", object{"selector": "[name=email]", "text": "ada@example.test", "look": false}), false, "{}")
		c.blocks(c.try("click", missing), true, "not_found", "ada@example.test")
		c.blocks(c.try("get_text", nil), false, "Email")
	}
}

func runsSteps(t *testing.T, h *rig.Home, site string) {
	c := connect(t, h, "--tools", "core")
	join := step("click", object{"selector": "button"})
	c.blocks(c.try("run_steps", steps(
		step("goto_url", object{"url": site}), step("fill_input", object{"selector": "[name=email]", "text": "ada", "look": false}),
		step("click", object{"selector": "#none", "timeout": 0}), join,
	)), true, "\n3. click failed: not_found: ", `button "Join"`)
	c.blocks(c.try("run_steps", steps(step("hover", object{"selector": "button"}), step("get_text", object{"selector": "[name=email]"}), join)),
		false, "2. get_text: ada\n3. click: {", "Got ada on Free")
	shot := c.try("run_steps", object{"steps": []object{{"helper": "capture_screenshot"}}, "look": false})
	if c.blocks(shot, false, "1 of 1 steps done", ""); shot.Content[len(shot.Content)-1].Type != "image" {
		t.Error("the step's picture is missing")
	}
	c.blocks(c.try("run_steps", steps(step("close_tab", nil))), false, "1 of 1 steps done", "! no look: tab_gone")
	for _, bad := range []any{nil, "click", []object{}, []object{{"args": object{}}}, []object{{"helper": "click", "selector": "a"}}} {
		c.refused("nothing was run", "run_steps", object{"steps": bad})
	}
	c.refused("too_large", "run_steps", steps(slices.Repeat([]object{join}, 101)...))
}

func limitsSteps(t *testing.T, h *rig.Home, site string) {
	c, other := connect(t, h, "--allow", strings.TrimPrefix(site, "http://")), h.For(t).Start(site)
	outside := filepath.Join(t.TempDir(), "shot.png")
	for _, tc := range []struct {
		step object
		code string
	}{
		{step("cdp", object{"method": "Page.reload"}), "not_allowed"},
		{step("http-get", object{"url": site}), "not_allowed"},
		{step("drain_events", nil), "not_allowed"},
		{step("capture_screenshot", object{"path": outside}), "not_allowed"},
		{step("goto_url", object{"url": "file://" + outside}), "not_allowed"},
		{step("goto_url", object{"url": rig.Serve(t, rig.Files(t.TempDir()))}), "host_not_allowed"},
		{step("page_info", object{"session_id": other.ID}), "invalid_argument"},
		{step("harness_list", nil), "unknown_helper"},
	} {
		c.refused("failed: "+tc.code, "run_steps", object{"steps": []object{tc.step}, "look": false})
	}
	c.refused("not_owner", "run_steps", object{"steps": []object{step("page_info", nil)}, "session_id": other.ID})
}

func takesNames(t *testing.T, h *rig.Home, site string) {
	mine, theirs := connect(t, h), connect(t, h)
	named := object{"session_id": "shop"}
	mine.call("session_start", object{"url": site + "/mine", "name": "shop"})
	mine.call("session_start", nil)
	mine.call("page_info", named, "/mine")
	theirs.refused("not_owner", "session_stop", named)
	theirs.refused("exists already", "session_start", object{"name": "shop"})
	theirs.call("page_info", named, "about:blank")
	theirs.call("session_stop", named, `"closed_tabs":1`)
	theirs.refused("invalid_argument", "page_info", object{"session_id": "two words"})
	mine.call("session_stop", named, `"closed_tabs":1`)

	theirs.call("session_start", object{"url": site + "/theirs", "name": "shop"})
	mine.call("session_stop", named, `"closed_tabs":0`)
	mine.call("platform_run", object{"platform": "generic", "action": "open", "url": site + "/again", "session_id": "shop"})
	mine.call("page_info", named, "/again")
	mine.refused("exists already", "session_start", object{"name": "shop"})
	theirs.call("page_info", named, "/theirs")
}
