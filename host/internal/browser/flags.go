package browser

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/internal/settings"
)

// DebuggingFlag begins the flag that every browser which webhelm launches has, for a port or for the pipe.
const DebuggingFlag = "--remote-debugging-"

// Chrome ignores a feature name that it does not know.
const enabledFeatures = "" +
	// It gives pages computedRole and computedName. As --enable-blink-features it would raise a warning bar.
	"ComputedAccessibilityInfo," +
	// Otherwise a frame joins another tab's renderer for its site.
	"DisableProcessReuse"

const disabledFeatures = "" +
	// Tabs that shared a process would share each other's endless loops and dialogs.
	"ProcessPerSiteUpToMainFrameThreshold," +
	// These put a paint between an input and the check of its effect.
	"DeferRendererTasksAfterInput,UrgentMainFrameForInput,UrgentMainFrameForMouseMove," +
	// It rebuilds the tab's compositor for each document.
	"RenderDocument," +
	// These call Google in spite of --disable-background-networking.
	"NetworkTimeServiceQuerying,AutofillServerCommunication," +
	// Sessions need the first profile, also while only another has a window.
	"DestroyProfileOnBrowserClose," +
	"BackForwardCache,DisableLoadExtensionCommandLineSwitch,Translate,MediaRouter,OptimizationHints"

// unseenFeatures keep a renderer for the address bar's list, which nobody opens in a headless browser.
const unseenFeatures = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"

// arguments takes the system as runtime.GOOS names it.
func (s Spec) arguments(system string, root bool) []string {
	disabled := disabledFeatures
	if s.Headless {
		disabled += "," + unseenFeatures
	}
	args := []string{
		"--user-data-dir=" + s.UserDataDir,
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
		"--disable-background-networking", "--disable-sync", "--disable-quic",
		// Chrome refuses this port itself. --disable-component-update would also turn off what it came with, such as Widevine.
		"--component-updater=url-source=http://127.0.0.1:9",
		"--allow-pre-commit-input", // otherwise a new document drops input until its first paint
		"--disable-hang-monitor", "--log-level=3",
		"--renderer-process-limit=10000", // past its limit, Chrome has tabs share renderers
		"--enable-features=" + enabledFeatures, "--disable-features=" + disabled,
		"--window-size=1280,900",
		"--restore-last-session",                  // it keeps the cookies that have no expiry; see forgetTabs
		"--enable-aggressive-domstorage-flushing", // localStorage is written after 1 s, not 5
	}
	if s.Port != nil {
		args = append(args, DebuggingFlag+"port="+strconv.Itoa(*s.Port))
	} else {
		args = append(args, DebuggingFlag+"pipe", "--enable-unsafe-extension-debugging") // some versions load an extension only with the second
	}
	// Unless it has a fixed port, Chrome sets navigator.webdriver, and sites then refuse a person's sign-in.
	hidesWebdriver := !s.Headless && OrZero(s.Port) == 0
	if hidesWebdriver {
		args = append(args, "--disable-blink-features=AutomationControlled")
	}
	if s.OwnFolder {
		args = append(args, "--profile-directory=Default")
	}
	if root {
		args = append(args, "--no-sandbox")
	}
	if root || hidesWebdriver {
		args = append(args, "--test-type") // it hides the warning bar about either flag
	}
	switch system {
	case "linux":
		// With a keyring, cookies saved from a desktop are unreadable from cron or SSH.
		args = append(args, "--password-store=basic")
	case "windows":
		// Otherwise Chrome in an Administrator's shell, and Edge, start a second process and leave.
		args = append(args, "--do-not-de-elevate", "--edge-skip-compat-layer-relaunch")
	}
	switch {
	case s.Headless:
		args = append(args, "--headless=new", "--disable-gpu", "--animation-duration-scale=0") // the last is for the tab strip, not for pages
	case s.Minimized:
		args = append(args, "--start-minimized")
	}
	if s.ExtensionDir != "" {
		args = append(args, "--load-extension="+s.ExtensionDir)
	}
	if s.CacheInside {
		args = append(args, "--disk-cache-dir="+s.UserDataDir)
	}
	if s.NoWindow && !s.Headless {
		return append(args, "--no-startup-window")
	}
	if s.StartURL == "" || strings.HasPrefix(s.StartURL, "-") {
		return append(args, "about:blank")
	}
	return append(args, s.StartURL)
}

// environment gives Chrome a UTF-8 locale on Linux. Without one it silently drops files whose names are not ASCII.
func (s Spec) environment(system string) []string {
	get := settings.Caller{Env: s.Env}.Get
	locale := strings.ToLower(cmp.Or(get("LC_ALL"), get("LC_CTYPE"), get("LANG")))
	switch {
	case system != "linux" || s.Env == nil || strings.Contains(locale, "utf"):
		return s.Env
	case get("LC_ALL") != "":
		return append(slices.Clip(s.Env), "LC_ALL=C.UTF-8")
	}
	return append(slices.Clip(s.Env), "LC_CTYPE=C.UTF-8")
}
