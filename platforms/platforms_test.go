package platforms

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
)

const minimal = `platform: demo
status: migrated_unverified
last_verified: null
actions: {post: post.py, look_up: look.py}
verification: {status: migrated_unverified, last_verified: null, evidence: none}
`

func request(t *testing.T, config string) Request {
	t.Helper()
	r := Request{Getenv: func(string) string { return "" }, Path: func(path string) (string, error) { return path, nil }}
	if err := json.Unmarshal([]byte(config), &r.Args); err != nil {
		t.Fatal(err)
	}
	return r
}

// wantError requires err to contain the text, or for "" to be nil.
func wantError(t *testing.T, input string, err error, text string) {
	t.Helper()
	if text == "" && err != nil || text != "" && (err == nil || !strings.Contains(err.Error(), text)) {
		t.Errorf("%.200s: got %v, want %q", input, err, text)
	}
}

func TestImportsOnlyFault(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dependency := range strings.FieldsSeq(string(listed)) {
		own, isOwn := strings.CutPrefix(dependency, "github.com/webhelm/webhelm")
		if dependency == "os/exec" || isOwn && own != "/host/fault" && !strings.HasPrefix(own, "/platforms") {
			t.Errorf("platforms depends on %s", dependency)
		}
	}
}

func TestBuiltinsClaimNoVerification(t *testing.T) {
	var names []string
	for _, p := range Builtin() {
		names = append(names, p.Name)
		if p.manifest["status"] != "migrated_unverified" || p.manifest["last_verified"] != nil {
			t.Errorf("%s claims %v", p.Name, p.manifest["status"])
		}
		for action := range p.actions {
			if err := p.Offers(action); err != nil && !p.IsTurn(action) {
				t.Error(err)
			}
		}
	}
	if want := []string{"chatgpt", "generic", "wechat-channels"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestManifestRules(t *testing.T) {
	without := func(key string) string { return strings.Replace(minimal, key+":", "other:", 1) }
	for text, want := range map[string]string{
		minimal: "",
		"---\n# a comment\n" + minimal + "side_effects: [any]\nflows: [a]\ncapabilities: [b]\n": "",
		minimal + "flows: {a: {status: verified, evidence: x}}\ncapabilities: {b: yes}\n":       "",
		"":    "is empty",
		"- a": "must be an object",
		strings.Replace(minimal, "demo", "../demo", 1): "platform: must be",
		without("platform"):                            "platform: is required",
		without("status"):                              "status: is required",
		without("last_verified"):                       "last_verified: is required",
		without("actions"):                             "actions: is required",
		without("verification"):                        "verification: is required",
		strings.Replace(minimal, "migrated_unverified", "works", 1):                          "status: must be",
		strings.NewReplacer("migrated_unverified", "verified", "none", "~").Replace(minimal): "verification.evidence: is required",
		strings.Replace(minimal, "post.py", "../post.py", 1):                                 "actions.post: must be",
		strings.Replace(minimal, "post.py", "/post.py", 1):                                   "actions.post: must be",
		strings.Replace(minimal, "post:", "look-up:", 1):                                     "listed twice",
		minimal + "flows: {a: {status: fine}}":                                               "flows.a.status",
		minimal + "capabilities: {a: maybe}":                                                 "capabilities.a",
		minimal + "fields: {a: {type: number}}":                                              "fields.a.type",
		minimal + "fields: {a: {max_chars: many}}":                                           "fields.a.max_chars",
		minimal + "notes:\n\t- tabbed\n":                                                     "line 7, column 1",
		minimal + "notes: \"open\nmore: 1\n":                                                 "from line 6, column 8",
		minimal + "platform: again\n":                                                        "line 6, column 1",
	} {
		_, err := Parse("m.yaml", text)
		wantError(t, text, err, want)
	}
}

func TestProfileKeepsWhatWasWritten(t *testing.T) {
	p, err := Parse("m.yaml", minimal+"notes: [2026-10-01]\nmedia: {1080: &on yes, quoted: 'yes'}\nprovenance: x\n")
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(p.Profile())
	if want := `{"media":{"1080":true,"quoted":"yes"},"notes":["2026-10-01"],"platform":"demo"}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFieldRules(t *testing.T) {
	p, err := Parse("m.yaml", minimal+`media: {images: {max_count: 2}}
fields:
  title: {type: string, required: true, min_chars: 2, max_chars: 4}
  body: {type: string, max_chars_including_tags: 8}
  tags: {type: string_list, max_count: 3, max_chars_each: 3, max_total_chars: 6}
  publish: {type: boolean, default: false}
  seen_by: {type: enum, values: [all, me], default: me}
  pin: {type: boolean, implemented: false}
  status: {type: operation, cli: status}
`)
	if err != nil {
		t.Fatal(err)
	}
	for config, want := range map[string]string{
		`{"title": "四个字😀", "pin": false, "extra": 1}`:   "",
		`{"title": "ab", "body": "12345", "tags": "a"}`: "",
		`{}`:                 "title: is required",
		`{"title": " "}`:     "title: is required",
		`{"title": 12}`:      "title: must be a string",
		`{"title": "a"}`:     "needs at least 2",
		`{"title": "abcde"}`: "the limit is 4",
		`{"title": "ab", "body": "123456", "tags": ["a"]}`:   "9 characters with the tags",
		`{"title": "ab", "tags": "a, b,c，d"}`:                "has 4 items",
		`{"title": "ab", "tags": ["abcd"]}`:                  "the limit for each is 3",
		`{"title": "ab", "tags": ["abc", "abc", "a"]}`:       "7 characters in all",
		`{"title": "ab", "tags": [1]}`:                       "tags: must be a list of strings",
		`{"title": "ab", "publish": "false"}`:                "publish: must be true or false",
		`{"title": "ab", "seen_by": "you"}`:                  "one of all, me",
		`{"title": "ab", "pin": true}`:                       "pin: is not implemented",
		`{"title": "ab", "images": "a.png, b.png, c.png"}`:   "has 3 images",
		`{"title": "ab", "images": ["a.png", "b", "c.png"]}`: "has 3 images",
	} {
		_, err := p.Prepare("post", request(t, config))
		wantError(t, config, err, want)
		_, err = p.Prepare("look_up", request(t, config))
		wantError(t, config, err, "")
	}

	action, _ := p.Prepare("post", request(t, `{"title": "ab", "tags": "a, b,"}`))
	if want := (map[string]any{"title": "ab", "tags": []any{"a", "b"}, "publish": false, "seen_by": "me"}); !reflect.DeepEqual(action.Config, want) {
		t.Errorf("the action gets %v, want %v", action.Config, want)
	}
	refusing := request(t, `{"images": ["a.png"]}`)
	refusing.Path = func(string) (string, error) { return "", fault.New(fault.NotAllowed, "outside") }
	_, err = p.Prepare("look-up", refusing)
	wantError(t, "a refused image", err, "not_allowed")
}

func TestWeChatConfig(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.MP4", "a.mov"} {
		if err := os.WriteFile(filepath.Join(".", name), []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	wechat, long := Builtin()[2], strings.Repeat("字", 1000)
	for config, want := range map[string]string{
		`{"video": "a.MP4", "desc": "` + long + `", "title": "一二三四五六"}`: "",
		`{"desc": "x"}`:                                                    "video: is required",
		`{"video": "b.mp4", "desc": "x"}`:                                  "is not a file",
		`{"video": "a.mov", "desc": "x"}`:                                  "must be an mp4",
		`{"video": "a.MP4"}`:                                               "desc: is required",
		`{"video": "a.MP4", "desc": "` + long + `!"}`:                      "the limit is 1000",
		`{"video": "a.MP4", "desc": "x", "title": "一二三四五"}`:                "at least 6",
		`{"video": "a.MP4", "desc": "x", "title": "12345678901234567"}`:    "the limit is 16",
		`{"video": "a.MP4", "desc": "x", "publish": "yes", "title": null}`: "publish: must be",
	} {
		_, err := wechat.Prepare("post", request(t, config))
		wantError(t, config, err, want)
	}
	for config, want := range map[string]string{
		`{"operation": "status", "desc": "x"}`:    "",
		`{"operation": "status"}`:                 "post_id: is required",
		`{"operation": "delete", "post_id": "1"}`: "operation: must be",
	} {
		_, err := wechat.Prepare("manage", request(t, config))
		wantError(t, config, err, want)
	}
}

func TestTurnRules(t *testing.T) {
	for _, tc := range []struct {
		extra, flag string
		inSession   bool
		want        string
	}{
		{``, "", false, ""},
		{`,"mode": "async", "project_id": null`, "async", false, ""},
		{`,"mode": "sync"`, "", true, ""},
		{``, "sync", true, ""},
		{`,"mode": "SYNC"`, "", true, "mode: must be"},
		{`,"mode": true`, "", false, "mode: must be"},
		{`,"mode": null`, "", false, "mode: must be"},
		{`,"mode": ""`, "", false, "mode: must be"},
		{``, "later", false, "mode: must be"},
		{`,"sync": false`, "", false, "sync: is not a key"},
		{`,"sync": null`, "", false, "sync: is not a key"},
		{`,"mode": "async"`, "sync", true, "--mode says sync"},
		{`,"mode": "sync"`, "", false, "add --session-id"},
		{``, "", true, "leave out --session-id"},
		{`,"session_id": "s"`, "", false, "leave out --session-id"},
		{`,"message": " \n"`, "", false, "message: must not be"},
		{`,"message": null`, "", false, "message: is required"},
		{`,"thread_id": "local-chatgpt:1"`, "", false, "invalid_thread_id"},
		{`,"thread_id": null`, "", false, "invalid_thread_id"},
		{`,"project_id": "../x"`, "", false, "project_id: must be"},
		{`,"wait_timeout": -1`, "", false, "wait_timeout: must be"},
	} {
		config := `{"thread_id": "0A1B2C3D-0000-4000-8000-00000000000F", "message": "hi"` + tc.extra + `}`
		order, err := ReadTurn(request(t, config), tc.flag, tc.inSession)
		wantError(t, config+" --mode "+tc.flag, err, tc.want)
		if err == nil && (order.Sync != tc.inSession || order.IdempotencyKey == "" || order.Patience.Answer.Seconds() != 300 ||
			order.ThreadID != "0a1b2c3d-0000-4000-8000-00000000000f") {
			t.Errorf("%s: got %+v", config, order)
		}
	}
}

func TestOriginOverride(t *testing.T) {
	for value, want := range map[string]string{
		"http://127.0.0.1:81/x/": "http://127.0.0.1:81/",
		"127.0.0.1:81":           "",
		"http://a:b@127.0.0.1":   "",
	} {
		home, err := Builtin()[0].Home(func(string) string { return value })
		if (err != nil) != (want == "") || err == nil && home != want {
			t.Errorf("%s: got %s, %v; want %q", value, home, err, want)
		}
	}
}
