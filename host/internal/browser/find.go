package browser

import (
	"bytes"
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/process"
	"github.com/webhelm/webhelm/host/internal/settings"
)

type installation struct {
	channel string
	// commands are looked up on PATH, and then in the usual folders.
	commands []string
	macApp   string
	windows  string
}

func installations() []installation {
	return []installation{
		{"chrome", []string{"google-chrome", "google-chrome-stable"}, "Google Chrome", `Google\Chrome\Application\chrome.exe`},
		{"chromium", []string{"chromium", "chromium-browser"}, "Chromium", `Chromium\Application\chrome.exe`},
		{"edge", []string{"microsoft-edge", "microsoft-edge-stable"}, "Microsoft Edge", `Microsoft\Edge\Application\msedge.exe`},
		{"brave", []string{"brave-browser", "brave"}, "Brave Browser", `BraveSoftware\Brave-Browser\Application\brave.exe`},
	}
}

func (i installation) places(system string, caller settings.Caller) (places []string) {
	switch system {
	case "darwin":
		for _, base := range []string{"/", caller.Get("HOME")} {
			places = append(places, filepath.Join(base, "Applications", i.macApp+".app", "Contents", "MacOS", i.macApp))
		}
	case "windows":
		// The MCP SDKs start a server with SYSTEMDRIVE, and without the PROGRAMFILES variables.
		programs := cmp.Or(caller.Get("SYSTEMDRIVE"), "C:") + `\Program Files`
		for _, base := range []string{caller.Get("LOCALAPPDATA"), caller.Get("PROGRAMFILES"), caller.Get("PROGRAMFILES(X86)"), programs, programs + " (x86)"} {
			if base != "" {
				places = append(places, base+`\`+i.windows)
			}
		}
	}
	places = append(places, i.commands...)
	for _, command := range i.commands {
		places = append(places, "/usr/bin/"+command, "/snap/bin/"+command)
	}
	return places
}

// Find returns the program of a channel: chrome, chromium, edge or brave. For
// "" it is WEBHELM_CHROME, or else the first that is installed.
func Find(caller settings.Caller, channel string) (string, error) {
	if chosen := caller.Get("WEBHELM_CHROME"); chosen != "" && channel == "" {
		if path, ok := process.LookPath(caller, chosen); ok {
			return path, nil
		}
		return "", fault.New(fault.BrowserNotFound, "WEBHELM_CHROME names %s, which is not a program", chosen).
			Then("correct it, or unset it to use an installed browser")
	}
	var found []string
	for _, candidate := range installations() {
		if channel != "" && channel != candidate.channel {
			continue
		}
		for _, place := range candidate.places(runtime.GOOS, caller) {
			if path, ok := process.LookPath(caller, place); ok {
				found = append(found, path)
			}
		}
	}
	if found != nil {
		return best(found), nil
	}
	if channel != "" {
		return "", fault.New(fault.BrowserNotFound, "%s is not installed", channel).Then("install it, or choose another channel")
	}
	return "", fault.New(fault.BrowserNotFound, "no Chrome, Chromium, Edge or Brave was found").
		Then("install one (%s), or set WEBHELM_CHROME to its path", howToInstall(runtime.GOOS))
}

func howToInstall(system string) string {
	switch system {
	case "darwin":
		return "brew install --cask google-chrome"
	case "windows":
		return "winget install Google.Chrome"
	}
	return "on Debian: apt-get install chromium"
}

// best is the first program that is no Snap, since a Snap cannot write to the usual state folder.
func best(programs []string) string {
	return programs[max(0, slices.IndexFunc(programs, func(path string) bool { return !isSnap(path) }))]
}

// isSnap also knows the script that Ubuntu installs as chromium-browser.
func isSnap(path string) bool {
	start := readStart(path)
	return strings.HasPrefix(path, "/snap/") || bytes.HasPrefix(start, []byte("#!")) && bytes.Contains(start, []byte("exec /snap/bin/"))
}

// IsBrave goes by the program's name, which is the same on every system.
func IsBrave(program string) bool {
	return strings.HasPrefix(strings.ToLower(filepath.Base(program)), "brave")
}

// HasDisplay reports whether a browser started for caller could show a window.
func HasDisplay(caller settings.Caller) bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || caller.Get("DISPLAY") != "" || caller.Get("WAYLAND_DISPLAY") != ""
}
