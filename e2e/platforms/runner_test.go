package platforms_test

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/webhelm/webhelm/e2e/rig"
)

// addPlatform writes a platform whose actions are the files, each named by its stem.
func addPlatform(t *testing.T, dir, name string, files map[string]string) {
	t.Helper()
	manifest := "platform: " + name + "\nstatus: migrated_unverified\nlast_verified: null\nverification: {status: migrated_unverified}\nactions:\n"
	for file, content := range files {
		manifest += fmt.Sprintf("  %s: %s\n", strings.TrimSuffix(file, filepath.Ext(file)), file)
		write(t, filepath.Join(dir, name, file), content)
	}
	write(t, filepath.Join(dir, name, "manifest.yaml"), manifest)
}

func TestRunner(t *testing.T) {
	t.Parallel()
	h, dir := newHome(t, rig.Headless), t.TempDir()
	h.Setenv("WEBHELM_PLATFORM_DIR", dir)
	examples := filepath.Join(rig.Root(), "examples", "platforms")
	page := rig.Serve(t, http.FileServer(http.Dir(examples))) + "/guestbook/guestbook.html"
	addPlatform(t, dir, "demo", map[string]string{
		"echo_back.py": "import sys\nprint('out')\nprint('err', file=sys.stderr)\nnew_tab()\n{'config': config, 'big': str(config['big'])}",
		"crash.py":     "print('so far')\nraise ValueError('no')",
		"hang.py":      "open(config['flag'], 'w').close()\nwait(600)",
		"title.py":     "page_info()['title']",
	})
	noSessions := func(u user) { u.t.Helper(); u.run("session", "list").ok().has(object{"session_count": 0}) }

	t.Run("list and profile", func(t *testing.T) {
		u := as(t, h)
		u.run("platform", "list").ok().has(object{"": []string{"chatgpt", "demo", "generic", "routines", "wechat-channels"}})
		u.run("platform", "profile", "demo").ok().has(object{"": object{"platform": "demo"}})
		u.run("platform", "profile", "wechat").ok().has(object{"display_name": "WeChat Channels", "media.video.max_size_gb": 20, "status": nil})
		u.run("platform", "profile", "../demo").fails("unknown_platform")
		u.run("platform", "run", "demo", "nope").fails("unknown_action", "echo-back")
	})
	t.Run("a script", func(t *testing.T) {
		u, config := as(t, h), object{"text": "''' \"\\n {x} 😀", "big": int64(1<<53 + 1)}
		started := u.run("session", "start").ok()
		u.run("session", "stop", started.text("session_id")).ok()
		grouped := started.at("workspace_supported")
		u.platform("demo", "echo_back", config).ok().has(object{"platform": "demo", "action": "echo-back", "workspace_supported": grouped, "result": object{
			"ok": true, "value": object{"config": config, "big": "9007199254740993"}, "stdout": "out\n", "stderr": "err\n", "cleanup": object{"closed_tabs": 2},
		}})
		u.platform("demo", "title", []int{1}).fails("invalid_config")
		noSessions(u)
	})
	t.Run("a failure, a timeout and Ctrl-C all clean up", func(t *testing.T) {
		u, flag := as(t, h), filepath.Join(t.TempDir(), "running")
		u.platform("demo", "crash", nil).fails("python_error").has(object{"result.ok": false, "result.stdout": "so far\n", "result.cleanup.closed_tabs": 1})
		cmd := u.begin(object{"flag": flag}, "platform", "run", "demo", "hang", "--config", "-")
		rig.Eventually(t, "the action to run", func() bool { _, err := os.Stat(flag); return err == nil })
		_ = cmd.Process.Signal(os.Interrupt)
		u.finish(cmd).fails("cancelled")
		u.platform("demo", "hang", object{"flag": flag}, "--timeout", "0.5").fails("timeout")
		noSessions(u)
	})
	t.Run("a borrowed session stays", func(t *testing.T) {
		u := as(t, h)
		id := u.session("--url", page)
		u.platform("demo", "title", nil, "--session-id", id).ok().has(object{"result.value": "Guestbook", "result.cleanup": object{"caller_owned_session": true}})
		u.run("session", "call", id, "page_info").ok().has(object{"url": page})
	})
	t.Run("generic open", func(t *testing.T) {
		u := as(t, h)
		u.run("platform", "run", "generic", "open", "--url", page).ok().
			has(object{"result": object{"ok": true, "url": page, "title": "Guestbook", "cleanup": object{"closed_tabs": 1}}})
		u.platform("generic", "open", object{"url": page}, "--allow", "shop.test").fails("host_not_allowed")
		u.platform("generic", "open", object{"url": "file:///nothing"}).fails("invalid_config", "url")
		noSessions(u)
	})
	t.Run("the example", func(t *testing.T) {
		u := as(t, h, "WEBHELM_PLATFORM_DIR="+examples)
		u.platform("gb", "post", object{"name": "Ada", "text": "Hello", "tags": "one, two", "publish": true}, "--url", page).ok().
			has(object{"result.value": object{"published": true, "entries": "Ada: Hello #one #two"}})
		u.platform("gb", "post", object{"name": "Ada", "text": "Hello"}, "--url", page).ok().has(object{"result.value.published": false})
		u.platform("gb", "post", object{"text": "Hello", "tags": "a,b,c,d"}).fails("invalid_config", "name: is required", "tags: has 4 items")
	})
	t.Run("files as editors save them", func(t *testing.T) {
		for name, save := range map[string]func(string) string{
			"bom-crlf": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			"utf-16": func(text string) string {
				encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
				return string(encoded)
			},
		} {
			addPlatform(t, dir, name, map[string]string{"say.py": save("word = config['word']\nword + '字'\n")})
			manifest := filepath.Join(dir, name, "manifest.yaml")
			clean, _ := os.ReadFile(manifest)
			write(t, manifest, save(string(clean)))
			config := write(t, filepath.Join(dir, "config.json"), save("{\n\"word\": \"漢\"\n}\n"))
			as(t, h).run("platform", "run", name, "say", "--config", config).ok().has(object{"result.value": "漢字"})
			profile := write(t, filepath.Join(dir, "profile.json"), save("{\"name\": \"p\",\n\"adapter\": \"generic\", \"defaultAction\": \"漢\"}"))
			as(t, h).run("harness", "init", profile).ok().has(object{"config.defaultAction": "漢"})
		}
	})
	t.Run("a syntax error gives its place", func(t *testing.T) {
		u, broken := as(t, h), write(t, filepath.Join(dir, "broken.json"), "{\n  \"a\": 1,\n}")
		for _, args := range [][]string{{"platform", "run", "demo", "title", "--config"}, {"harness", "init"}, {"harness", "execute"}} {
			u.run(append(args, broken)...).fails("invalid_argument", "line 3, column 1")
		}
		write(t, filepath.Join(dir, "typo", "manifest.yaml"), "platform: typo\n  status: verified\n")
		u.run("platform", "profile", "typo").fails("invalid_manifest", "line 2, column 9")
		equal(t, "list warns and goes on", strings.Contains(u.run("platform", "list").ok().stderr, "typo"), true)
	})
}
