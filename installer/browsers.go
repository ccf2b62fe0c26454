package installer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// browser says where one browser looks for native hosts on each system.
type browser struct {
	name string
	// linux is under ~/.config, darwin under ~/Library/Application Support, windows under HKCU\Software.
	linux, darwin, windows []string
	// snap and flatpak name the sandboxed packages, which do not look there.
	snap, flatpak string
}

func browsers() []browser {
	return []browser{
		{"Chrome", []string{"google-chrome"}, []string{"Google/Chrome"}, []string{`Google\Chrome`}, "", "com.google.Chrome"},
		{"Chromium", []string{"chromium"}, []string{"Chromium"}, []string{"Chromium"}, "chromium", "org.chromium.Chromium"},
		{"Edge", []string{"microsoft-edge"}, []string{"Microsoft Edge"}, []string{`Microsoft\Edge`}, "", "com.microsoft.Edge"},
		{
			"Brave", []string{"BraveSoftware/Brave-Browser"}, []string{"BraveSoftware/Brave-Browser", "Google/Chrome"},
			[]string{`Google\Chrome`}, "brave", "com.brave.Browser",
		},
	}
}

// Registration is one place where a browser finds the native host.
type Registration struct {
	// Browser is empty for a user data directory that was named.
	Browser  string `json:"browser,omitempty"`
	Manifest string `json:"manifest"`
	// RegistryKey, on Windows, is the key under HKEY_CURRENT_USER that names Manifest.
	RegistryKey string `json:"registry_key,omitempty"`
}

// account is the system and the user that registrations are made for.
type account struct {
	system, home, config string
}

func currentAccount() (account, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return account{}, cannot("find", "the user's home folder", err)
	}
	config := filepath.Join(home, "Library", "Application Support")
	if runtime.GOOS != "darwin" {
		config = cmp.Or(absoluteVariable("CHROME_CONFIG_HOME"), absoluteVariable("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	}
	return account{system: runtime.GOOS, home: home, config: config}, nil
}

func absoluteVariable(name string) string {
	if value := os.Getenv(name); filepath.IsAbs(value) {
		return value
	}
	return ""
}

// registrations lists the default places of every browser in the table.
func (in Installation) registrations(user account) []Registration {
	var all []Registration
	for _, b := range browsers() {
		if user.system == "windows" {
			for _, vendor := range b.windows {
				key := `Software\` + vendor + `\NativeMessagingHosts\` + hostName
				all = append(all, Registration{Browser: b.name, Manifest: in.hostFile(hostName + ".json"), RegistryKey: key})
			}
			continue
		}
		folders := b.linux
		if user.system == "darwin" {
			folders = b.darwin
		}
		for _, folder := range folders {
			all = append(all, Registration{Browser: b.name, Manifest: manifestIn(filepath.Join(user.config, folder))})
		}
	}
	return all
}

func manifestIn(userDataDir string) string {
	return filepath.Join(userDataDir, "NativeMessagingHosts", hostName+".json")
}

// sandboxWarnings explains each browser that is installed as a Snap or a Flatpak.
func sandboxWarnings(user account) []string {
	if user.system != "linux" {
		return nil
	}
	var warnings []string
	warn := func(name, kind string, signs ...string) {
		if slices.ContainsFunc(signs, exists) {
			warnings = append(warnings, fmt.Sprintf("%s is installed as a %s, whose sandbox keeps it from starting webhelm, "+
				"so the extension cannot connect there; install the browser from its .deb or .rpm package", name, kind))
		}
	}
	for _, b := range browsers() {
		if b.snap != "" {
			warn(b.name, "Snap", filepath.Join(user.home, "snap", b.snap), "/snap/bin/"+b.snap)
		}
		warn(b.name, "Flatpak", filepath.Join(user.home, ".var", "app", b.flatpak),
			filepath.Join(user.home, ".local", "share", "flatpak", "app", b.flatpak), "/var/lib/flatpak/app/"+b.flatpak)
	}
	return warnings
}
