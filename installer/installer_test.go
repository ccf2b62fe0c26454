//go:build !windows

package installer

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/webhelm/webhelm"
	"github.com/webhelm/webhelm/host/fault"
)

const storeID = "abcdefghijklmnopabcdefghijklmnop"

// newInstallation has awkward paths, and a binary that prints what a launcher gave it.
func newInstallation(t *testing.T) (in Installation, userHome string) {
	userHome = filepath.Join(t.TempDir(), `it's "my" $HOME é`)
	t.Setenv("HOME", userHome)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("CHROME_CONFIG_HOME", "")
	in = Installation{Home: filepath.Join(userHome, "state"), Binary: filepath.Join(userHome, "bin", "webhelm"), Files: webhelm.Files()}
	must(t, writeIfChanged(in.Binary, []byte("#!/bin/sh\nprintf '%s|' \"$WEBHELM_HOME\" \"$WEBHELM_MANAGED_HOME\" \"$@\"\n"), 0o755))
	return in, userHome
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readJSON[T any](t *testing.T, path string) (value T) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, json.Unmarshal(content, &value))
	return value
}

func install(t *testing.T, in Installation, options Options) Result {
	t.Helper()
	result, err := in.Install(options)
	must(t, err)
	return result
}

func TestExtensionIDFollowsFromTheKey(t *testing.T) {
	key, err := base64.StdEncoding.DecodeString(readJSON[struct{ Key string }](t, "../manifest.json").Key)
	must(t, err)
	sum := sha256.Sum256(key)
	var id []byte
	for _, b := range sum[:16] {
		id = append(id, 'a'+b>>4, 'a'+b&15)
	}
	if string(id) != ExtensionID {
		t.Errorf("the key gives %s, not %s", id, ExtensionID)
	}
}

func TestUnpackUpgradesAndRepairs(t *testing.T) {
	in, _ := newInstallation(t)
	unpack := func(files map[string]string) string {
		source := fstest.MapFS{"manifest.json": {Data: []byte(`{"version":"1.2.3"}`)}}
		for name, content := range files {
			source["extension/"+name] = &fstest.MapFile{Data: []byte(content)}
		}
		in.Files = source
		must(t, in.Unpack())
		return readJSON[struct{ Version string }](t, filepath.Join(in.Root(), "manifest.json")).Version
	}
	worker := filepath.Join(in.Root(), "extension", "worker.js")
	first := unpack(map[string]string{"worker.js": "1", "old.js": "1"})
	second := unpack(map[string]string{"worker.js": "2"})
	if first == second || !strings.HasPrefix(second, "1.2.3.") || exists(filepath.Join(in.Root(), "extension", "old.js")) {
		t.Errorf("versions %s then %s; want a change, and old.js gone", first, second)
	}
	before, err := os.Stat(worker)
	must(t, err)
	again := unpack(map[string]string{"worker.js": "2"})
	if after, _ := os.Stat(worker); again != second || !os.SameFile(before, after) {
		t.Error("a current extension was written again")
	}
	must(t, os.WriteFile(worker, nil, 0o644))
	unpack(map[string]string{"worker.js": "2"})
	if content, _ := os.ReadFile(worker); string(content) != "2" {
		t.Errorf("a damaged file holds %q", content)
	}
}

func TestLaunchersCarryTheHomeWithoutAnEnvironment(t *testing.T) {
	in, userHome := newInstallation(t)
	personal, managed := filepath.Join(userHome, "personal"), filepath.Join(userHome, "managed")
	install(t, in, Options{UserDataDir: personal})
	must(t, in.RegisterManaged(managed))
	for dir, want := range map[string]string{personal: in.Home + "|inherited|origin|", managed: in.Home + "|" + in.Home + "|origin|"} {
		launch := exec.Command(readJSON[hostManifest](t, manifestIn(dir)).Path, "origin")
		launch.Env = []string{ManagedHomeVariable + "=inherited"}
		if got, err := launch.Output(); err != nil || string(got) != want {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
	if exists(filepath.Join(userHome, ".config")) {
		t.Error("a named folder also registered the default ones")
	}
}

func TestWindowsLauncherKeepsPercentSigns(t *testing.T) {
	script := Installation{Home: `C:\100% & co`, Binary: `C:\a b\webhelm.exe`}.launcherScript("windows", false)
	if want := "set \"WEBHELM_HOME=C:\\100%% & co\"\r\n\"C:\\a b\\webhelm.exe\" %*\r\n"; !strings.HasSuffix(script, want) {
		t.Errorf("got %q", script)
	}
}

func TestTheTableCoversEachSystem(t *testing.T) {
	for system, want := range map[string][]string{
		"linux":   {"/c/google-chrome", "/c/chromium", "/c/microsoft-edge", "/c/BraveSoftware/Brave-Browser"},
		"darwin":  {"/c/Google/Chrome", "/c/Chromium", "/c/Microsoft Edge", "/c/BraveSoftware/Brave-Browser", "/c/Google/Chrome"},
		"windows": {`Software\Google\Chrome`, `Software\Chromium`, `Software\Microsoft\Edge`, `Software\Google\Chrome`},
	} {
		var got []string
		for _, place := range (Installation{}).registrations(account{system: system, config: "/c"}) {
			if system == "windows" {
				got = append(got, strings.TrimSuffix(place.RegistryKey, `\NativeMessagingHosts\com.webhelm.host`))
			} else {
				got = append(got, strings.TrimSuffix(place.Manifest, "/NativeMessagingHosts/com.webhelm.host.json"))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", system, got, want)
		}
	}
}

func TestInstallRepeatsAndUninstallUndoesIt(t *testing.T) {
	in, userHome := newInstallation(t)
	install(t, in, Options{ExtensionID: storeID, UserDataDir: filepath.Join(userHome, "profile")})
	result := install(t, in, Options{})
	if again := install(t, in, Options{}); !slices.Equal(again.Registered, result.Registered) || again.LegacyName != result.LegacyName {
		t.Errorf("got %v, then %v", result, again)
	}
	want := []string{"chrome-extension://" + ExtensionID + "/", "chrome-extension://" + storeID + "/"}
	if got := readJSON[hostManifest](t, result.Registered[0].Manifest).AllowedOrigins; !slices.Equal(got, want) {
		t.Errorf("origins %v, want %v", got, want)
	}
	if in.Admit(want[1]) != nil || fault.CodeOf(in.Admit("chrome-extension://"+strings.Repeat("a", 32)+"/")) != fault.NotAllowed {
		t.Error("the host does not admit exactly the installed ids")
	}
	if !sameFile(filepath.Join(userHome, "bin", "browser-workspace"), in.Binary) {
		t.Error("browser-workspace does not lead to the binary")
	}

	other := Installation{Home: filepath.Join(userHome, "other"), Binary: in.Binary}
	if removed, err := other.Uninstall(""); len(removed) > 0 || err != nil {
		t.Errorf("another installation removed %v: %v", removed, err)
	}
	_, err := in.Uninstall("")
	must(t, err)
	must(t, filepath.WalkDir(userHome, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != in.Binary && !strings.HasPrefix(path, in.Home) && !strings.HasPrefix(path, other.Home) {
			t.Errorf("%s was left behind", path)
		}
		return err
	}))
	if removed, err := in.Uninstall(""); len(removed) > 0 || err != nil || in.Admit(want[1]) == nil {
		t.Errorf("a second uninstall removed %v (%v), or the store id is still admitted", removed, err)
	}
}

func TestInstallKeepsAnotherProgramOfTheLegacyName(t *testing.T) {
	in, userHome := newInstallation(t)
	theirs := filepath.Join(userHome, "bin", "browser-workspace")
	must(t, os.WriteFile(theirs, []byte("theirs"), 0o755))
	result := install(t, in, Options{})
	_, err := in.Uninstall("")
	must(t, err)
	if content, _ := os.ReadFile(theirs); string(content) != "theirs" || !strings.Contains(strings.Join(result.Warnings, ""), "another program") {
		t.Errorf("it holds %q; warnings %q", content, result.Warnings)
	}
}

func TestInstallExplainsBadInput(t *testing.T) {
	in, _ := newInstallation(t)
	for options, want := range map[Options]fault.Code{
		{ExtensionID: "*"}:                     fault.InvalidArgument,
		{ExtensionID: storeID[:31] + "z"}:      fault.InvalidArgument,
		{ExtensionID: "a/" + storeID[:30]}:     fault.InvalidArgument,
		{UserDataDir: in.Binary + "/a folder"}: fault.FileError,
	} {
		if _, err := in.Install(options); fault.CodeOf(err) != want {
			t.Errorf("%+v: got %v, want %s", options, err, want)
		}
	}
}

func TestSandboxedBrowsersAreExplained(t *testing.T) {
	user := account{system: "linux", home: t.TempDir()}
	must(t, os.MkdirAll(filepath.Join(user.home, "snap", "brave"), 0o700))
	must(t, os.MkdirAll(filepath.Join(user.home, ".var", "app", "com.microsoft.Edge"), 0o700))
	warnings := strings.Join(sandboxWarnings(user), "\n")
	if !strings.Contains(warnings, "Brave is installed as a Snap") || !strings.Contains(warnings, "Edge is installed as a Flatpak") {
		t.Errorf("got %q", warnings)
	}
}

func TestSkillGoesInAFolderOfItsName(t *testing.T) {
	in, userHome := newInstallation(t)
	want := filepath.Join(userHome, "skills", "webhelm")
	for _, dir := range []string{filepath.Dir(want), want} {
		if got, err := in.InstallSkill(dir); got != want || err != nil || !exists(filepath.Join(want, "SKILL.md")) {
			t.Errorf("%s: got %s and %v", dir, got, err)
		}
	}
}
