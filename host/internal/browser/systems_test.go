package browser

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
)

func TestEachSystemsFlags(t *testing.T) {
	for system, want := range map[string]string{"linux": "--password-store=basic", "windows": "--do-not-de-elevate", "darwin": "--no-first-run"} {
		args := Spec{}.arguments(system, false)
		if !slices.Contains(args, want) {
			t.Errorf("%s lacks %s", system, want)
		}
		for _, warnedOf := range []string{"--no-sandbox", "--enable-blink-features"} {
			if strings.Contains(strings.Join(args, " "), warnedOf) {
				t.Errorf("on %s, %s raises a warning bar", system, warnedOf)
			}
		}
	}
}

func TestChromeGetsAUTF8Locale(t *testing.T) {
	for given, want := range map[string]string{"LANG=C": "LC_CTYPE=C.UTF-8", "LC_ALL=C": "LC_ALL=C.UTF-8", "LANG=de_DE.utf8": "LANG=de_DE.utf8"} {
		if env := (Spec{Env: []string{given}}).environment("linux"); env[len(env)-1] != want {
			t.Errorf("%s gave %s", given, env)
		}
	}
}

func TestWhereEachSystemKeepsChrome(t *testing.T) {
	// All that the MCP SDKs pass on, of what could lead there.
	bare := settings.Caller{Env: []string{"SYSTEMDRIVE=D:", "HOME=/Users/ada"}}
	for system, want := range map[string]string{
		"windows": `D:\Program Files (x86)\Google\Chrome\Application\chrome.exe`,
		"darwin":  "/Users/ada/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		"linux":   "/usr/bin/google-chrome",
	} {
		if places := installations()[0].places(system, bare); !slices.Contains(places, want) {
			t.Errorf("%s: %q", system, places)
		}
	}
}

func TestASnapIsTheLastChoice(t *testing.T) {
	dir := t.TempDir()
	for name, script := range map[string]string{"chromium-browser": `exec /snap/bin/chromium "$@"`, "brave-browser": "true"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	snap, plain := filepath.Join(dir, "chromium-browser"), filepath.Join(dir, "brave-browser")
	if got := best([]string{snap, plain}); got != plain {
		t.Errorf("chose %s", got)
	}
	if got := best([]string{snap}); got != snap || !strings.Contains(launchAdvice("linux", snap, nil), "Snap") {
		t.Errorf("chose %q, with the advice %q", got, launchAdvice("linux", snap, nil))
	}
}

func TestAMacTakesALockWithAnotherHostname(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("on-another-network-123", filepath.Join(dir, "SingletonLock")); err != nil {
		t.Fatal(err)
	}
	if err := claimProfile("linux", dir); fault.CodeOf(err) != fault.ProfileLocked {
		t.Errorf("on Linux the folder may be shared: got %v", err)
	}
	if err := claimProfile("darwin", dir); err != nil {
		t.Error(err)
	}
}

func TestAdviceSuitsTheFailureAndTheSystem(t *testing.T) {
	for _, c := range [][2]string{
		{launchAdvice("linux", "chrome", []byte("FATAL: No usable sandbox!")), "user namespaces"},
		{launchAdvice("linux", "chrome", []byte("Missing X server")), "DISPLAY"},
		{launchAdvice("windows", "chrome", []byte("DevTools remote debugging is disallowed by the system admin.")), `Software\Policies`},
		{launchAdvice("darwin", "chrome", nil), "System Settings"},
		{ExtensionAdvice("darwin", "chrome", "Chrome/145.0.1.2", "/x"), "update it, or load /x"},
		{ExtensionAdvice("linux", "chrome", "Chrome/149.0.1.2", "/x"), "/etc/opt/chrome/policies"},
		{ExtensionAdvice("linux", "/snap/bin/chromium", "Chrome/156.0.1.2", "/x"), "Snap"},
		{StalledDrawing("darwin"), "minimised"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("%q does not mention %q", c[0], c[1])
		}
	}
	if CheckVersion("Chrome/132.0.1.2") == nil || CheckVersion("Edg/133.0.1.2") != nil || CheckVersion("") != nil {
		t.Error("only versions before 133 are too old")
	}
}

func TestLeakChecksAreTurnedOffUnlessChosen(t *testing.T) {
	const chosen = `{"profile": {"password_manager_leak_detection": true}}`
	for before, after := range map[string]string{
		`{"n":13400000000000001,"profile":{"name":"é"}}`: `{"n":13400000000000001,"profile":{"name":"é","password_manager_leak_detection":false}}`,
		chosen: chosen, `{"cut`: `{"cut`, `null`: `null`,
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "Default", "Preferences")
		if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(before), 0o600), turnOffLeakChecks(dir)); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != after {
			t.Errorf("%s became %s", before, got)
		}
	}
}

func TestTabsAreForgottenUnlessThePersonWantsThemBack(t *testing.T) {
	dir := t.TempDir()
	files := fstest.MapFS{
		"Default/Sessions/Session_1": {}, "Default/Sessions_Encrypted/Tabs_1": {}, "Default/Session Storage/LOG": {},
		"Chosen/Sessions/Session_1": {}, "Chosen/Preferences": {Data: []byte(`{"session":{"restore_on_startup":1}}`)},
	}
	if err := errors.Join(os.CopyFS(dir, files), forgetTabs(dir)); err != nil {
		t.Fatal(err)
	}
	if left, _ := fs.Glob(os.DirFS(dir), "*/*/*"); !slices.Equal(left, []string{"Chosen/Sessions/Session_1", "Default/Session Storage/LOG"}) {
		t.Errorf("there is %q", left)
	}
}

func TestOnlyAWindowWithoutAFixedPortHidesWebdriver(t *testing.T) {
	for _, c := range []struct {
		spec  Spec
		hides bool
	}{{Spec{}, true}, {Spec{Port: new(0)}, true}, {Spec{Port: new(9222)}, false}, {Spec{Headless: true}, false}} {
		args := c.spec.arguments("linux", false)
		if slices.Contains(args, "--disable-blink-features=AutomationControlled") != c.hides || slices.Contains(args, "--test-type") != c.hides {
			t.Errorf("%+v gave %q", c.spec, args)
		}
	}
}
