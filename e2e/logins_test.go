package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

// holders lists the files under dir that hold a text.
func holders(dir, text string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths
}

// chromeProcesses returns those of the home's browsers whose command line has a text.
func chromeProcesses(h *rig.Home, text string) (pids []int) {
	for pid, command := range h.Processes() {
		if strings.Contains(command, "--user-data-dir="+h.Dir) && strings.Contains(command, text) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// asInstalled makes a home whose Chromium has none of the tests' flags, and so no port of theirs.
func asInstalled(t *testing.T, mode rig.Mode) *rig.Home {
	h := rig.NewHome(t, mode)
	h.Setenv("WEBHELM_CHROME", rig.Chromium(t))
	return h
}

func expectNoPort(t *testing.T, h *rig.Home) {
	t.Helper()
	table, _ := os.ReadFile("/proc/net/tcp")
	table6, _ := os.ReadFile("/proc/net/tcp6")
	listening := map[string]string{}
	for line := range strings.Lines(string(table) + string(table6)) {
		if row := strings.Fields(line); row[3] == "0A" {
			listening["socket:["+row[9]+"]"] = row[1]
		}
	}
	if len(listening) == 0 {
		t.Error("the test cannot see its own site's port")
	}
	for pid, command := range h.Processes() {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, descriptor := range descriptors {
			if held, _ := os.Readlink(descriptor); listening[held] != "" {
				t.Errorf("%.80s listens on %s", command, listening[held])
			}
		}
	}
}

// awaitSaved waits until a site's cookie and localStorage are on disk. Chrome by itself writes cookies only every 30 s.
func awaitSaved(t *testing.T, profile, cookieName, item string) {
	t.Helper()
	rig.Within(t, 25*time.Second, "the login is on disk", func() bool {
		cookies, _ := os.ReadFile(filepath.Join(profile, "Default", "Cookies"))
		journal, _ := os.ReadFile(filepath.Join(profile, "Default", "Cookies-journal"))
		return bytes.Contains(cookies, []byte(cookieName)) && len(journal) == 0 && len(holders(filepath.Join(profile, "Default", "Local Storage"), item)) > 0
	})
}

func TestALoginOutlastsEveryCrash(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	h, site := asInstalled(t, rig.Headless), rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "left-open" {
			requests.Add(1)
		}
		(&accounts{}).ServeHTTP(w, r)
	}))
	profile := filepath.Join(h.Dir, "chrome-profile")
	s := h.Start(site + "/in?as=marmalade")
	expectUser(s, "marmalade")
	s.Exec(`goto_url('` + site + `/me?left-open'); js("document.cookie = 'lastofall=1'")`)
	expectNoPort(t, h)
	awaitSaved(t, profile, "lastofall", "marmalade")

	// A daemon dies in the middle of a message. The marker keeps the extension from starting the next one first.
	if err := os.WriteFile(filepath.Join(h.Dir, "daemon.stopped"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	h.KillDaemon()
	if err := os.WriteFile(filepath.Join(profile, "webhelm-browser.in"), []byte(`{"id":7,"method":"Browser.cl`), 0); err != nil {
		t.Fatal(err)
	}
	expectUser(s, "marmalade")

	saveNow := func() { h.Must("session", "stop", h.Start("").ID) }
	saveNow()
	for _, pid := range chromeProcesses(h, "network.mojom.NetworkService") {
		rig.Kill(t, pid)
	}
	rig.Eventually(t, "the new network process has the cookie", func() bool {
		return s.Try(`js("fetch('/me.txt').then(reply => reply.text())")`).Stdout == "marmalade\n"
	})

	saveNow()
	rig.Kill(t, h.Status().Browser.PID)
	s.Fails("js('1')", "browser_gone")
	s = h.Start(site + "/me")
	expectUser(s, "marmalade")

	s.Exec(`goto_url('` + site + `/in?as=bob'); assert wait_for_text('ready')`)
	h.Must("daemon", "stop", "--browser")
	expectUser(h.Start(site+"/me"), "bob")
	if requests.Load() != 1 {
		t.Errorf("the tab that was open at the crash was loaded %d times", requests.Load())
	}
}

func TestWindowsAreOrdinaryAndSessionsKeepTheirProfile(t *testing.T) {
	t.Parallel()
	told := make(chan string, 9)
	h, site := asInstalled(t, rig.Headed), rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/ask":
			fmt.Fprint(w, `<!doctype html><script>fetch('/tell?webdriver=' + navigator.webdriver)</script>`)
		case "/tell":
			told <- r.URL.RawQuery
		default:
			(&accounts{}).ServeHTTP(w, r)
		}
	}))
	expectOrdinary := func(what string) {
		rig.Eventually(t, what+" has loaded the page", func() bool { return len(told) > 0 })
		if got := <-told; got != "webdriver=false" {
			t.Errorf("%s says %s", what, got)
		}
	}
	s := h.Start(site + "/ask")
	expectOrdinary("the managed Chrome")
	s.Exec(`goto_url('` + site + `/in?as=ada')`)

	if result := rig.Finish(h.Chromium("--user-data-dir="+filepath.Join(h.Dir, "chrome-profile"), "--profile-directory=Profile 1", site+"/ask")); result.Exit != 0 {
		t.Fatalf("opening a second profile: %+v", result)
	}
	expectOrdinary("the second profile")
	rig.Eventually(t, "the second profile counts as a personal browser", func() bool { return len(h.Status().PersonalBrowsers) == 1 })
	expectUser(h.Start(site+"/me"), "ada")
	h.KillDaemon()
	expectUser(h.Start(site+"/me"), "ada")
	h.Must("daemon", "stop", "--browser")
	expectUser(h.Start(site+"/me"), "ada")
	h.Must("daemon", "stop", "--browser")

	create := h.Command("harness", "init", "-")
	create.Stdin = strings.NewReader(`{"name": "p", "adapter": "generic", "browser": {"startUrl": "` + site + `/ask"}}`)
	if result := rig.Finish(create); result.Exit != 0 {
		t.Fatal(result)
	}
	h.Must("harness", "bootstrap", "p")
	expectOrdinary("a harness profile")
	expectNoPort(t, h)
	h.Must("harness", "bootstrap", "p", "--close")
}

func TestALoginOnAFullDisk(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.Serve(t, &accounts{})
	identities := filepath.Join(h.Dir, "identities")
	if err := os.MkdirAll(identities, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mount("tmpfs", identities, "tmpfs", 0, "size=48m,mode=700"); err != nil {
		t.Skip("only root can make a small disk:", err)
	}
	h.OnClose(func() { _ = syscall.Unmount(identities, syscall.MNT_DETACH) })
	filler := filepath.Join(identities, "filler")
	t.Cleanup(func() { os.Remove(filler) })

	start := func() *rig.Session { return h.Start(site+"/me", "--identity", "ada") }
	s, other := start(), start()
	if os.WriteFile(filler, make([]byte, 48<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	// Clearing cookies makes Chrome try to write at once, and drop what it could not.
	s.Exec(`js("document.cookie = 'user=marmalade; Max-Age=9999'"); cdp('Storage.clearDataForOrigin', origin='http://none.test', storageTypes='cookies')`)
	var stopped client.Stopped
	h.JSON(&stopped, "session", "stop", other.ID)
	if result := h.Run("daemon", "stop", "--browser"); result.Code() != "disk_full" || !strings.Contains(stopped.Warning, "disk") {
		t.Errorf("session stop said %+v, and daemon stop %+v", stopped, result)
	}
	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	h.Must("daemon", "stop", "--browser")
	start().Expect(`js('document.title')`, "marmalade")
}
