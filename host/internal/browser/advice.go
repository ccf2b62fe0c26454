package browser

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Each function here takes the system as runtime.GOOS names it.

const (
	// oldestSupported is the first Chrome to say when a navigation starts. The extension's manifest names it too.
	oldestSupported = 133
	// Branded Chrome from firstClosed to lastClosed ignores --load-extension, and loads one only over the pipe.
	firstClosed, lastClosed = 142, 148

	// debuggingForbidden is what Chrome prints under a policy, before it goes on without debugging.
	debuggingForbidden = "remote debugging is disallowed"

	snapAdvice = "a Snap cannot write to hidden folders or start webhelm's host; install the .deb of Chrome, Edge or Brave, or set WEBHELM_CHROME"
)

// launchAdvice is for a browser that printed output, and did not start.
func launchAdvice(system, executable string, output []byte) string {
	says := func(text string) bool { return bytes.Contains(output, []byte(text)) }
	switch {
	case isSnap(executable):
		return snapAdvice
	case says(debuggingForbidden):
		return "the policy RemoteDebuggingAllowed forbids it (" + policies(system) + "); ask whoever manages this computer, or use --browser personal"
	case says("No usable sandbox") || says("Failed to move to new namespace") || says("SUID sandbox helper"):
		return "its sandbox needs user namespaces or its setuid helper: install the browser from its .deb or .rpm (on Debian, with chromium-sandbox), " +
			"and give a container a seccomp profile that allows namespaces"
	case says("error while loading shared libraries"):
		return "install the browser with the system's package manager, which brings its libraries"
	case system == "linux":
		return "check that DISPLAY works or set WEBHELM_HEADLESS=1, and that no other browser uses the profile"
	}
	return "check that no other browser uses the profile, and that no policy forbids remote debugging (" + policies(system) + ")"
}

// ExtensionAdvice is for a managed browser whose extension, which is in extensionDir, has not connected.
func ExtensionAdvice(system, executable, product, extensionDir string) string {
	byHand := "load " + extensionDir + " on chrome://extensions, with developer mode on"
	switch version := majorVersion(product); {
	case isSnap(executable):
		return snapAdvice
	case version >= firstClosed && version <= lastClosed:
		return "Google Chrome " + strconv.Itoa(version) + " loads no extension over a debugging port: unset BROWSER_WORKSPACE_CDP_PORT, update it, or " + byHand
	}
	return byHand + "; if that is refused or changes nothing, look for a policy on extensions or native messaging (" + policies(system) + ")"
}

// CheckVersion fails for a browser in which sessions work only in part.
func CheckVersion(product string) error {
	if version := majorVersion(product); version != 0 && version < oldestSupported {
		return fault.New(fault.Unsupported, "%s does not say when a navigation starts, so an action may return before the page that it asked for", product).
			Then("update it to version %d or later", oldestSupported)
	}
	return nil
}

// StalledDrawing is what to try when a page answers and sends no picture.
func StalledDrawing(system string) string {
	if system == "darwin" {
		return "macOS may stop drawing a minimised or hidden window: restore the browser's, which can stay behind others, or set WEBHELM_HEADLESS=1"
	}
	return "try again, or take a smaller picture"
}

func policies(system string) string {
	switch system {
	case "darwin":
		return "chrome://policy lists them; they come from the profiles in System Settings"
	case "windows":
		return `chrome://policy lists them; they come from Software\Policies in the registry`
	}
	return "chrome://policy lists them; they come from /etc/opt/chrome/policies or /etc/chromium/policies"
}

// majorVersion reads a product such as Chrome/156.0.1.2. It is 0 for any other text.
func majorVersion(product string) int {
	_, version, _ := strings.Cut(product, "/")
	major, _, _ := strings.Cut(version, ".")
	number, _ := strconv.Atoi(major)
	return number
}
