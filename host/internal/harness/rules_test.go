package harness

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
)

const aUUID = `"0a1b2c3d-0000-4000-8000-00000000000f"`

func open(t *testing.T) *Harness {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("WEBHELM_PLATFORM_DIR", dir)
	db, err := store.Open(t.Context(), filepath.Join(dir, "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	h, err := Open(t.Context(), db, &runner.Runner{Home: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close(); db.Close() })
	return h
}

// edited applies edits such as `a.b=1; c=` to a JSON object. An empty value removes the key.
func edited(t *testing.T, base, edits string) json.RawMessage {
	t.Helper()
	root := runner.Decode(json.RawMessage(base)).(map[string]any)
	for edit := range strings.SplitSeq(edits, "; ") {
		path, value, _ := strings.Cut(edit, "=")
		object, keys := root, strings.Split(path, ".")
		for _, key := range keys[:len(keys)-1] {
			if object[key] == nil {
				object[key] = map[string]any{}
			}
			object = object[key].(map[string]any)
		}
		if value == "" {
			delete(object, keys[len(keys)-1])
		} else if object[keys[len(keys)-1]] = json.RawMessage(value); !json.Valid([]byte(value)) {
			t.Fatalf("%s is not JSON", value)
		}
	}
	encoded, _ := json.Marshal(root)
	return encoded
}

func text(chars int) string { return `"` + strings.Repeat("x", chars) + `"` }

func TestRejections(t *testing.T) {
	const (
		once     = `"version": "1", "execution": {"mode": "once"}`
		opening  = `{` + once + `, "task": {"adapter": "generic", "action": "open", "input": {"url": "http://shop.test/"}}}`
		listing  = `{` + once + `, "task": {"adapter": "chatgpt", "action": "list_projects"}}`
		sending  = `{` + once + `, "task": {"adapter": "chatgpt", "action": "trigger", "input": {"prompt": "hi"}, "target": {"project": {"mode": "none"}, "conversation": {"mode": "new"}}}}`
		cleaning = `{` + once + `, "task": {"adapter": "chatgpt", "action": "cleanup", "target": {"project": {"mode": "existing", "name": "P"}}}}`
		interval = `execution.mode="interval"; execution.intervalMinutes=0.5; execution.id="a"`
		existing = `task.target.project.mode="existing"; task.target.project.name=`
	)
	h := open(t)
	for _, tc := range []struct{ base, edits, code, paths string }{
		{opening, `task.target=7; task.retention.maxConversations=1000; task.input.waitForSelector="a"`, "", ""},
		{opening, interval + `; execution.intervalMinutes=10080; execution.runOnStart=false`, "", ""},
		{listing, `task.input={}; authorization.destructive=false`, "", ""},
		{sending, existing + text(256) + `; task.retention.maxConversations=1; task.input.prompt=` + text(200_000), "", ""},
		{sending, `task.target.conversation.mode="reuse"; task.target.conversation.id=` + aUUID, "", ""},
		{cleaning, `task.input.apply=false`, "", ""},
		{cleaning, `task.input.apply=true; authorization.destructive=true`, "", ""},

		{opening, `version=1`, scriptInvalid, "version"},
		{opening, `version=; execution=; task=`, scriptInvalid, "execution task version"},
		{opening, `version="2"; execution.mode="daily"; task.adapter="nobody"; task.action=""`, scriptInvalid, "execution.mode task.action version"},
		{opening, `a=1; execution.b=1; authorization.c=1; task.d=1; task.retention.e=1; task.retention.maxConversations=1`, scriptInvalid,
			"a authorization.c execution.b task.d task.retention.e"},
		{opening, `execution.id="a"; execution.intervalMinutes=1`, scriptInvalid, "execution.id execution.intervalMinutes"},
		{opening, interval + `; execution.intervalMinutes=`, scriptInvalid, "execution.intervalMinutes"},
		{opening, interval + `; execution.intervalMinutes=0; execution.id=".."; execution.runOnStart=1`, scriptInvalid,
			"execution.id execution.intervalMinutes execution.runOnStart"},
		{opening, interval + `; execution.intervalMinutes=10080.5`, scriptInvalid, "execution.intervalMinutes"},
		{opening, `authorization.destructive="true"; task.input=[]; task.adapter=` + text(65), scriptInvalid, "authorization.destructive task.adapter task.input"},
		{opening, `authorization=null`, scriptInvalid, "authorization"},
		{opening, `task.retention={}`, scriptInvalid, "task.retention.maxConversations"},
		{opening, `task.retention.maxConversations=1.5`, scriptInvalid, "task.retention.maxConversations"},
		{opening, `task.retention.maxConversations=1001`, scriptInvalid, "task.retention.maxConversations"},

		{opening, interval + `; execution.id=; task.adapter="nobody"`, scriptInvalid, "execution.id"},
		{opening, `task.adapter="nobody"; task.action="nothing"`, scriptUnsupported, "task.adapter"},
		{opening, `task.action="trigger"; task.input={}`, scriptUnsupported, "task.action"},
		{listing, `task.action="new-turn"`, scriptUnsupported, "task.action"},
		{cleaning, interval + `; task.target=`, scriptUnsupported, "task.action"},

		{opening, `task.input=`, scriptInvalid, "task.input.url"},
		{opening, `task.input.url="file:///a"; task.input.waitForSelector=""; task.input.x=1`, scriptInvalid, "task.input.url task.input.waitForSelector task.input.x"},
		{opening, `task.adapter="wechat-channels"; task.action="post"`, scriptInvalid, "task.input.desc task.input.video"},
		{listing, `task.input.x=1`, scriptInvalid, "task.input.x"},
		{sending, `task.target=; task.input=`, scriptInvalid, "task.target"},
		{sending, `task.target={}`, scriptInvalid, "task.target.conversation task.target.project"},
		{sending, `task.target.project.name="P"; task.target.conversation.id=` + aUUID, scriptInvalid, "task.target.conversation.id task.target.project.name"},
		{sending, existing + `; task.target.conversation.mode="reuse"`, scriptInvalid, "task.target.conversation.id task.target.project.name"},
		{sending, existing + text(257) + `; task.target.project.requiredSourceName=""`, scriptInvalid, "task.target.project.name task.target.project.requiredSourceName"},
		{sending, `task.target.conversation.mode="reuse"; task.target.conversation.id="7"`, scriptInvalid, "task.target.conversation.id"},
		{sending, `task.input.prompt=""; task.retention.maxConversations=3`, scriptInvalid, "task.input.prompt"},
		{sending, `task.input.prompt=` + text(200_001), scriptInvalid, "task.input.prompt"},
		{cleaning, `task.target.project.mode="none"; task.input.apply=true`, scriptInvalid, "task.target.project.mode"},
		{cleaning, `task.target.conversation.mode="new"; task.target.project.requiredSourceName="a"`, scriptInvalid,
			"task.target.conversation task.target.project.requiredSourceName"},
		{cleaning, `task.input.apply="true"`, scriptInvalid, "task.input.apply"},

		{sending, `task.retention.maxConversations=3`, scriptInvalid, "task.retention"},
		{cleaning, `task.input.apply=true`, scriptAuthRequired, "authorization.destructive"},
		{cleaning, `task.input.apply=true; authorization.destructive=false`, scriptAuthRequired, "authorization.destructive"},
	} {
		raw := edited(t, tc.base, tc.edits)
		if _, rejection := parseScript(runner.Decode(raw), h.catalog(asCaller(t))); rejection == nil || tc.code == "" {
			if rejection != nil || tc.code != "" {
				t.Errorf("%.200s: got %+v, want %q", tc.edits, rejection, tc.code)
			}
			continue
		}
		result, err := h.Execute(asCaller(t), raw)
		if err != nil {
			t.Fatal(err)
		}
		var paths []string
		for _, issue := range result.(*Rejection).Issues {
			paths = append(paths, issue.Path)
		}
		if slices.Sort(paths); result.(*Rejection).Code != tc.code || strings.Join(paths, " ") != tc.paths {
			t.Errorf("%.200s: got %+v, want %s at %s", tc.edits, result, tc.code, tc.paths)
		}
	}
	result, _ := h.Execute(asCaller(t), json.RawMessage(`[]`))
	if got, _ := json.Marshal(result); string(got) != `{"status":"rejected","code":"SCRIPT_INVALID","issues":[{"path":"","reason":"must be an object"}]}` {
		t.Errorf("a list as the script: got %s", got)
	}
	if names, _ := h.List(t.Context()); len(names) > 0 {
		t.Errorf("rejected scripts made the profiles %v", names)
	}
}

const profileBase = `{"name": "p", "adapter": "chatgpt"}`

func TestConfigRules(t *testing.T) {
	const project = `adapterConfig.project.enabled=true; adapterConfig.project.name="P"; `
	h := open(t)
	for _, tc := range []struct {
		prefix, key string
		good, bad   []string
	}{
		{"", "name", []string{`"A-z_0.9"`, `"..."`, text(64)}, []string{``, `""`, `"."`, `".."`, `"a/b"`, `"a b"`, `"é"`, text(65), `7`}},
		{"", "adapter", []string{`"generic"`, `"wechat"`}, []string{``, `"nobody"`}},
		{"", "defaultAction", []string{text(64)}, []string{`""`, text(65)}},
		{"", "browser", []string{`null`}, []string{`"chrome"`}},
		{"", "browser.engine", []string{`"chromium"`}, []string{`"firefox"`}},
		{"", "browser.channel", []string{`"chrome"`, `"edge"`, `"brave"`, `"chromium"`}, []string{`"opera"`}},
		{"", "browser.headless", []string{`false`}, []string{`"false"`}},
		{"", "browser.startMinimized", []string{`false`}, []string{`0`}},
		{"", "browser.connection", []string{`"managed"`}, []string{`"remote"`}},
		{`browser.connection="cdp"; `, "browser.cdpUrl", []string{`"ws://browser.test/a"`}, []string{``, `"9222"`}},
		{"", "browser.executablePath", []string{`"/a/Google Chrome"`, `"C:\\a\\MSEdge.exe"`, `"/a/google-chrome-stable"`}, []string{`"/a/sh"`, `"/a/chrome.sh"`, `""`}},
		{"", "browser.userDataDir", []string{`"data"`}, []string{`""`}},
		{"", "browser.debugPort", []string{`1024`, `65535`}, []string{`1023`, `65536`, `2000.5`, `"2000"`}},
		{"", "browser.startUrl", []string{`"http://shop.test"`, `"about:blank"`}, []string{`"shop.test"`, `"--flag"`, `"http://"`}},
		{"", "schedule.type", []string{`"manual"`}, []string{`"cron"`}},
		{`schedule.type="interval"; `, "schedule.intervalMinutes", []string{`0.01`, `10080`}, []string{``, `0`, `10081`}},
		{"", "schedule.runOnStart", []string{`false`}, []string{`"no"`}},
		{"", "runPolicy.leaseMinutes", []string{`0.5`, `10080`}, []string{`0`, `10081`, `1e999`}},
		{"", "runPolicy.busyRetryMinutes", []string{`0.5`, `1440`}, []string{`-1`, `1441`}},
		{"", "lifecycle.resumePolicy", []string{`"manual"`}, []string{`"never"`}},
		{"", "adapterConfig", []string{`{}`}, []string{`[]`}},
		{`adapter="generic"; `, "adapterConfig", []string{`{"any": 1}`}, []string{`"x"`}},
		{project, "adapterConfig.project.name", []string{text(256)}, []string{``, `""`, text(257)}},
		{project, "adapterConfig.project.requiredSourceName", []string{text(256)}, []string{`""`, text(257)}},
		{"", "adapterConfig.project.requiredSourceName", nil, []string{`"a.md"`}},
		{`adapterConfig.conversation.newChatEachRun=false; `, "adapterConfig.conversation.conversationId", []string{aUUID}, []string{``, `"7"`}},
		{`adapterConfig.cleanup.maxConversations=3; `, "adapterConfig.cleanup.enabled", []string{`false`}, []string{`true`}},
		{project + `adapterConfig.cleanup.enabled=true; `, "adapterConfig.cleanup.maxConversations", []string{`1`, `1000`}, []string{``, `0`, `1001`, `1.5`}},
		{"", "adapterConfig.trigger.prompt", []string{text(200_000)}, []string{`""`, text(200_001)}},
	} {
		for _, value := range tc.good {
			if _, err := h.Init(asCaller(t), edited(t, profileBase, tc.prefix+tc.key+"="+value), false); err != nil {
				t.Errorf("%s=%.80s: %v", tc.key, value, err)
			}
		}
		before, _ := h.db.HarnessProfiles(t.Context())
		for _, value := range tc.bad {
			_, err := h.Init(asCaller(t), edited(t, profileBase, tc.prefix+tc.key+"="+value), false)
			if err == nil || !strings.HasPrefix(err.Error(), "invalid_config: "+tc.key+": ") {
				t.Errorf("%s=%.80s: got %v", tc.key, value, err)
			}
		}
		after, _ := h.db.HarnessProfiles(t.Context())
		if !slices.EqualFunc(before, after, func(a, b store.HarnessProfile) bool { return string(a.Config) == string(b.Config) }) {
			t.Errorf("a bad %s changed a profile", tc.key)
		}
	}
}

func TestConfigDefaults(t *testing.T) {
	result, err := open(t).Init(asCaller(t), edited(t, profileBase, `browser.channel="edge"; browser.skin=1; extra=1; adapterConfig.trigger.promt="x"`), false)
	got, _ := json.Marshal(result)
	want := `{"status":"ok","profile":"p","config":{"name":"p","adapter":"chatgpt","defaultAction":"trigger",` +
		`"browser":{"engine":"chromium","channel":"edge","headless":true,"startMinimized":true,"connection":"managed"},` +
		`"schedule":{"type":"manual","runOnStart":true},"runPolicy":{"leaseMinutes":50,"busyRetryMinutes":5},"lifecycle":{"resumePolicy":"automatic"},` +
		`"adapterConfig":{"cleanup":{"enabled":false},"conversation":{"newChatEachRun":true},"project":{"enabled":false},"trigger":{}}},` +
		`"warnings":["dropped the unknown key extra","dropped the unknown key browser.skin","dropped the unknown key adapterConfig.trigger.promt"]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestConfinedCallerNeedsTrust(t *testing.T) {
	h := open(t)
	ctx := settings.With(t.Context(), settings.Caller{Cwd: t.TempDir(), Roots: []string{t.TempDir()}})
	for edit, whenTrusted := range map[string]fault.Code{
		`browser.cdpUrl="http://browser.test"`: "", `browser.userDataDir="data"`: "", `browser.executablePath="chrome"`: "", `browser.debugPort=2000`: "",
		`browser.startUrl="file:///a"`: fault.NotAllowed, `browser.startUrl="chrome://version"`: fault.NotAllowed,
	} {
		_, untrusted := h.Init(ctx, edited(t, profileBase, edit), false)
		_, trusted := h.Init(ctx, edited(t, profileBase, edit), true)
		if fault.CodeOf(untrusted) != fault.NotAllowed || fault.CodeOf(trusted) != whenTrusted {
			t.Errorf("%s: got %v, and when trusted %v", edit, untrusted, trusted)
		}
	}
}

func TestScriptKeepsTheProfilesBrowser(t *testing.T) {
	h := open(t)
	if _, err := h.Init(asCaller(t), edited(t, profileBase, `browser.debugPort=2000; browser.headless=false`), false); err != nil {
		t.Fatal(err)
	}
	_, err := h.Execute(asCaller(t), json.RawMessage(`{"version": "1", "execution": {"mode": "interval", "id": "p", "intervalMinutes": 600, "runOnStart": false},
		"task": {"adapter": "generic", "action": "open", "input": {"url": "http://shop.test/"}}}`))
	status, _ := h.Status(t.Context(), "p")
	if c := status.Config; err != nil || c.Adapter != "generic" || c.DefaultAction != "open" || c.Browser.DebugPort != 2000 || c.Browser.Headless {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := h.Init(asCaller(t), json.RawMessage(profileBase), false); err != nil {
		t.Fatal(err)
	}
	if p, _ := h.load(t.Context(), "p"); len(p.Supervisor) > 0 {
		t.Error("a manual schedule kept its supervisor")
	}
}

func asCaller(t *testing.T) context.Context { return settings.With(t.Context(), settings.Current()) }
