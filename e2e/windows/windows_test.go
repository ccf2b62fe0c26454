//go:build wine

package windows_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

const form = `<!doctype html><meta charset=utf-8><title>Form</title>
<label>Name <input id=who></label><button onclick="document.title = who.value">Save</button>`

// The scenes share one prefix, since making it takes longer than most of them.
func TestWindows(t *testing.T) {
	m := newMachine(t)
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, form) }))
	for _, scene := range []struct {
		name string
		play func(m machine, site string)
	}{
		{"daemon", daemon},
		{"install", install},
		{"sessions", sessions},
		{"python", python},
		{"secrets", secrets},
		{"admin", admin},
		{"foreign pipe", foreignPipe},
		{"personal", personal},
		{"mcp", mcp},
	} {
		t.Run(scene.name, func(t *testing.T) { scene.play(m.in(t), site) })
	}
}

func daemon(m machine, _ string) {
	var statuses [4]client.Status
	var callers sync.WaitGroup
	for i := range statuses {
		callers.Go(func() {
			if result := m.Run("status"); json.Unmarshal([]byte(result.Stdout), &statuses[i]) != nil {
				m.T.Errorf("status: %+v", result)
			}
		})
	}
	callers.Wait()
	first := statuses[0]
	for _, status := range statuses {
		if status.Daemon.PID != first.Daemon.PID {
			m.T.Errorf("first calls made the daemons %d and %d", first.Daemon.PID, status.Daemon.PID)
		}
	}
	if !strings.HasPrefix(first.Daemon.Socket, `\\.\pipe\webhelm-`) || !strings.HasPrefix(first.Root, appData+`\webhelm`) {
		m.T.Errorf("status: %+v", first)
	}
	if !m.alive(first.Daemon.PID) {
		m.T.Error("the daemon ended with its caller")
	}
	m.Must("daemon", "stop")
	rig.Eventually(m.T, "the daemon has ended", func() bool { return !m.alive(first.Daemon.PID) })
}

func install(m machine, _ string) {
	vendors := []string{`Google\Chrome`, "Chromium", `Microsoft\Edge`}
	legacy := strings.Replace(binary, "webhelm.exe", "browser-workspace.exe", 1)
	m.Must("install")
	m.Must("install")
	for _, vendor := range vendors {
		if manifest, err := os.ReadFile(m.path(m.registered(vendor))); !strings.Contains(string(manifest), "webhelm-host.bat") {
			m.T.Errorf("%s's manifest: %s %v", vendor, manifest, err)
		}
	}
	if help := m.must(m.command("wine", legacy, "--help")); !strings.Contains(help, "browser-workspace") {
		m.T.Errorf("the legacy name's help:\n%s", help)
	}
	m.Must("uninstall")
	for _, vendor := range vendors {
		if manifest := m.registered(vendor); manifest != "" {
			m.T.Errorf("%s still has %s", vendor, manifest)
		}
	}
	if _, err := os.Stat(m.path(legacy)); err == nil {
		m.T.Error("the legacy name is still there")
	}
}

func sessions(m machine, site string) {
	s := m.Start(site)
	for _, call := range [][]string{{"fill_input", "#who", `Zoë "東京"`}, {"click", "text=Save"}} {
		if result := s.Call(call...); result.Exit != 0 {
			m.T.Fatalf("%v: %+v", call, result)
		}
	}
	const title = `print(js("document.title"))`
	s.Expect(title, `Zoë "東京"`)
	s.Expect(`print(Path(capture_screenshot("ö.png")).read_bytes()[1:4], Path(capture_screenshot()).exists())`, "b'PNG' True")
	rig.Eventually(m.T, "the extension has connected through the launcher", func() bool { return m.Status().Extension.Connected })
	if result := m.Run("doctor"); result.Exit != 0 {
		m.T.Errorf("doctor: %+v", result)
	}

	before := m.Status()
	m.kill(before.Daemon.PID)
	s.Expect(title, `Zoë "東京"`)
	if after := m.Status().Browser; !after.Running || after.PID != before.Browser.PID {
		m.T.Errorf("the browser was %+v, and is %+v", before.Browser, after)
	}
	rig.Eventually(m.T, "the extension has connected again", func() bool { return m.Status().Extension.Connected })
}

func python(m machine, site string) {
	s := m.Start(site)
	s.Expect("import subprocess, sys; kept = 'é'; print(sys.platform)", "win32")
	s.Expect(`subprocess.run(["cmd.exe", "/c", "echo child"]); None`, "child")
	s.Fails("1 / 0", "python_error")
	for _, endless := range []string{"while True: pass", "time.sleep(600)", "js('new Promise(() => {})')"} {
		if result := s.Try(endless, "--timeout", "1"); result.Code() != "timeout" || !strings.Contains(result.Stderr, "variables are kept") {
			m.T.Errorf("%s: %+v", endless, result)
		}
	}
	s.Expect("print(kept)", "é")

	for _, end := range []func(){
		func() { s.Fails("os._exit(3)", "python_died") },
		func() { m.kill(m.Status().Daemon.PID) },
		func() { m.Must("session", "stop", s.ID) },
	} {
		var pids []int
		s.Decode(`import subprocess, sys
[os.getpid(), subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid]`, &pids)
		if !m.alive(pids[1]) {
			m.T.Fatal("the script's child did not start")
		}
		end()
		rig.Eventually(m.T, "Python and its child have ended", func() bool { return !m.alive(pids[0]) && !m.alive(pids[1]) })
	}
}

func secrets(m machine, site string) {
	host := strings.TrimPrefix(site, "http://")
	stored := m.Command("secret", "set", "stored", "--for", host)
	stored.Stdin = strings.NewReader("hunter-two\r\n")
	m.must(stored)
	m.Must("secret", "set", "printed", "--for", host, "--command", `python.exe -c "print('a b c d')"`)
	s := m.Start(site)
	for name, length := range map[string]string{"stored": "10", "printed": "7"} {
		s.Expect(fmt.Sprintf(`fill_secret("#who", %q); js("who.value.length")`, name), length)
	}
}

func admin(m machine, _ string) {
	const script = `
const [helper, webhelm] = process.argv.slice(1);
const { ensureWorkspace, deleteWorkspace } = await import(require('node:url').pathToFileURL(helper));
const made = await ensureWorkspace('Shop', 3);
require('node:child_process').execFileSync(webhelm, ['daemon', 'stop']);
const kept = await ensureWorkspace('Shop');
console.log(process.platform, made.poolSize, kept.poolSize, (await deleteWorkspace('Shop')).deleted, await deleteWorkspace('Harness').catch((e) => e.code));`
	// Node cannot write to a pipe of Linux's, so Python gives it one of Windows'.
	const piped = `import subprocess as s, sys; print(s.run(sys.argv[1:], input="", text=True, stdout=s.PIPE, stderr=s.STDOUT).stdout)`
	got := m.python("-c", piped, "node.exe", "-e", "(async () => {"+script+"})()", m.Status().AdminHelper, binary)
	if want := "win32 3 3 true not_allowed"; got != want {
		m.T.Errorf("got %s\nwant %s", got, want)
	}
}

// foreignPipe has a pipe with the daemon's name belong to someone else. Wine has one
// user, but lets a program name any owner.
func foreignPipe(m machine, _ string) {
	script, _ := filepath.Abs("testdata/foreign_pipe.py")
	status := m.Status()
	var seen struct {
		Errors   []string
		Received int
	}
	output := m.python(onZ(script), binary, status.Daemon.Socket, status.AdminHelper)
	if json.Unmarshal([]byte(output), &seen) != nil || len(seen.Errors) != 3 || seen.Received != 0 {
		m.T.Fatal(output)
	}
	for _, failure := range seen.Errors {
		if !strings.Contains(failure, "not_allowed") || !strings.Contains(failure, "belongs to another user, S-1-5-21-1-2-3-1001") {
			m.T.Errorf("got %q", failure)
		}
	}
	m.Status()
}

// personal sends all of a session's CDP through the launcher, in messages of every size.
func personal(m machine, site string) {
	m.Must("install")
	browser := m.LaunchPersonal(m.path(m.Status().Extension.Path))
	m.T.Cleanup(browser.Quit)
	if err := m.bridge(browser.Profile); err != nil {
		m.T.Fatal(err)
	}
	browser.Allow(m.Home)
	s := m.Start(site, "--browser", "personal")
	s.Expect(`fill_input("#who", "Zoë"); click("text=Save"); print(js("document.title"))`, "Zoë")
	s.Expect(`all(js(json.dumps(text)) == text for text in ["é" * size for size in [*range(0, 300, 7), 400_000]])`, "true")
}

func mcp(m machine, site string) {
	const killOnClose, breakawayOK = 0x2000, 0x800
	script, _ := filepath.Abs("testdata/mcp_client.py")
	for _, job := range []struct {
		name                   string
		flags                  int
		startedFirst, outlives bool
	}{
		{"a job that allows breakaway", killOnClose | breakawayOK, false, true},
		{"the Python SDK's job", killOnClose, false, false},
		{"the Python SDK's job, with the daemon started first", killOnClose, true, true},
	} {
		m.Must("daemon", "stop", "--browser")
		if job.startedFirst {
			m.Status()
		}
		var seen struct {
			Page   string
			Status client.Status
			Exit   int
		}
		output := m.python(onZ(script), binary, site, fmt.Sprint(job.flags))
		if json.Unmarshal([]byte(output), &seen) != nil || !strings.Contains(seen.Page, "Save") || seen.Exit != 0 || !seen.Status.Browser.Running {
			m.T.Fatalf("in %s: %s", job.name, output)
		}
		for _, pid := range []int{seen.Status.Daemon.PID, seen.Status.Browser.PID} {
			rig.Eventually(m.T, fmt.Sprintf("alive(%d) is %v after %s", pid, job.outlives, job.name),
				func() bool { return m.alive(pid) == job.outlives })
		}
		m.Start(site).Expect(`print(js("document.title"))`, "Form")
	}
}
