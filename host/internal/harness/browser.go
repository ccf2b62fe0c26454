package harness

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// resolve ties a new browser config to its caller: its rights, its folder and its installed browsers.
func (b *browserConfig) resolve(caller settings.Caller, trusted bool) error {
	for _, setting := range []struct {
		key   string
		given bool
	}{
		{"cdpUrl", b.CDPURL != ""}, {"userDataDir", b.UserDataDir != ""}, {"executablePath", b.ExecutablePath != ""}, {"debugPort", b.DebugPort != 0},
	} {
		if setting.given && caller.Confined() && !trusted {
			return fault.New(fault.NotAllowed, "this client may not set browser.%s", setting.key).
				Then("start the MCP server with --trust-profiles, or use `webhelm harness init`")
		}
	}
	for _, path := range []*string{&b.UserDataDir, &b.ExecutablePath} {
		if *path != "" {
			*path = caller.Abs(*path)
		}
	}
	b.Channel = cmp.Or(b.Channel, firstInstalled(caller))
	return caller.CheckURL(cmp.Or(b.StartURL, "about:blank"))
}

func firstInstalled(caller settings.Caller) string {
	for _, channel := range channels() {
		if _, err := browser.Find(caller, channel); err == nil {
			return channel
		}
	}
	return ""
}

func (b browserConfig) executable(caller settings.Caller) (string, error) {
	switch {
	case b.ExecutablePath == "" && b.Channel == firstInstalled(caller):
		return browser.Find(caller, "") // WEBHELM_CHROME stands in for the default channel
	case b.ExecutablePath == "":
		return browser.Find(caller, b.Channel)
	}
	if info, err := os.Stat(b.ExecutablePath); err != nil || info.IsDir() {
		return "", fault.New(fault.BrowserNotFound, "browser.executablePath names %s, which is not a program", b.ExecutablePath).Then("correct the profile")
	}
	return b.ExecutablePath, nil
}

func (h *Harness) userDataDir(config Config) string {
	return cmp.Or(config.Browser.UserDataDir, filepath.Join(h.runner.Home, "profiles", config.Name, "browser-profile"))
}

// launch starts the profile's browser, whose record comes first so that a crash cannot orphan it.
func (h *Harness) launch(ctx context.Context, config Config, spec browser.Spec, bootstrap bool) (err error) {
	caller, dir := settings.From(ctx), h.userDataDir(config)
	spec.Env, spec.OwnFolder = caller.Env, config.Browser.UserDataDir == ""
	if config.Browser.DebugPort != 0 {
		spec.Port = &config.Browser.DebugPort
	}
	spec.Executable, err = config.Browser.executable(caller)
	if err != nil {
		return err
	}
	if err := h.db.PutHarnessBrowser(ctx, store.HarnessBrowser{UserDataDir: dir, Profile: config.Name, Bootstrap: bootstrap}); err != nil {
		return err
	}
	if err = h.runner.Sessions.OpenProfile(ctx, dir, &spec); err != nil {
		_, _ = h.shut(ctx, dir) // it may have started after all
	}
	return err
}

// shut closes the recorded browser on a folder, and reports whether it was running.
func (h *Harness) shut(ctx context.Context, dir string) (bool, error) {
	ctx = context.WithoutCancel(ctx)
	running, err := h.runner.Sessions.CloseProfile(ctx, dir)
	if err != nil {
		return running, err
	}
	if err := h.db.DeleteHarnessBrowser(ctx, dir); err != nil {
		slog.Warn("cannot forget a closed browser", "folder", dir, "error", err)
	}
	return running, nil
}

// claim takes the turn on a folder, and closes a browser that a run left there when its daemon died.
func (h *Harness) claim(ctx context.Context, dir string) (release func(), err error) {
	release, err = h.browsers.take(ctx, dir)
	if err != nil {
		return nil, err
	}
	recorded, err := h.db.HarnessBrowsers(ctx)
	if slices.ContainsFunc(recorded, func(b store.HarnessBrowser) bool { return b.UserDataDir == dir && !b.Bootstrap }) {
		_, err = h.shut(ctx, dir)
	}
	if err != nil {
		release()
	}
	return release, err
}

// recoverBrowsers closes those that runs left, and adopts those that are open for a person to log in.
// It finishes even if the daemon is stopped as soon as it has started.
func (h *Harness) recoverBrowsers() {
	ctx := context.WithoutCancel(h.life)
	recorded, err := h.db.HarnessBrowsers(ctx)
	if err != nil {
		slog.Error("cannot list the harness's browsers", "error", err)
	}
	for _, b := range recorded {
		if release, err := h.claim(ctx, b.UserDataDir); err != nil {
			slog.Error("cannot close a leftover browser", "profile", b.Profile, "error", err)
		} else {
			_ = h.runner.Sessions.OpenProfile(h.life, b.UserDataDir, nil) // it fails if none runs
			release()
		}
	}
}

// withBrowser calls use with the options that start a session in the profile's browser. One that
// is open already stays open, and one that it launches it closes.
func (h *Harness) withBrowser(ctx context.Context, config Config, use func(session.Options) error) error {
	if config.SharedBrowser != nil {
		return use(session.Options{Browser: *config.SharedBrowser})
	}
	if config.Browser.Connection == "cdp" {
		return use(session.Options{Endpoint: config.Browser.CDPURL})
	}
	dir := h.userDataDir(config)
	release, err := h.claim(ctx, dir)
	if err != nil {
		return err
	}
	defer release()
	if _, running := browser.Adopt(ctx, dir); running {
		return use(session.Options{Profile: dir})
	}
	headless := config.Browser.Headless || !browser.HasDisplay(settings.From(ctx))
	if err := h.launch(ctx, config, browser.Spec{Headless: headless, Minimized: config.Browser.StartMinimized}, false); err != nil {
		return err
	}
	defer func() {
		if _, err := h.shut(ctx, dir); err != nil { // the next run tries again, and fails with this
			slog.Error("cannot close a run's browser", "profile", config.Name, "error", err)
		}
	}()
	return use(session.Options{Profile: dir})
}

// Bootstrapped is the result of Bootstrap.
type Bootstrapped struct {
	Status         string `json:"status"`
	Profile        string `json:"profile"`
	Port           int    `json:"port,omitempty"`
	AlreadyRunning *bool  `json:"alreadyRunning,omitempty"`
	Closed         *bool  `json:"closed,omitempty"`
	Warning        string `json:"warning,omitempty"`
}

// Bootstrap opens a visible browser on the profile for a person to log in, or closes it.
func (h *Harness) Bootstrap(ctx context.Context, name, operation string) (Bootstrapped, error) {
	result := Bootstrapped{Status: "ok", Profile: name}
	p, err := h.load(ctx, name)
	switch {
	case err != nil:
	case operation != "" && operation != "open" && operation != "close":
		err = fault.New(fault.InvalidArgument, "%.80q is no operation", operation).Then("use open or close")
	case p.config.Browser.Connection != "managed":
		err = fault.New(fault.Unsupported, "bootstrap needs a managed browser, and %s connects over cdp", name).Then("log in within that browser")
	case operation == "close":
		result.Closed = new(false)
		*result.Closed, err = h.closeBootstrap(ctx, name)
	default:
		err = h.openBootstrap(ctx, p.config, &result)
	}
	return result, err
}

func (h *Harness) openBootstrap(ctx context.Context, config Config, result *Bootstrapped) error {
	caller := settings.From(ctx)
	url, err := h.startURL(ctx, config)
	if err != nil {
		return err
	}
	release, err := h.claim(ctx, h.userDataDir(config))
	if err != nil {
		return err
	}
	defer release()
	process, running := browser.Adopt(ctx, h.userDataDir(config))
	if !running {
		headless := !browser.HasDisplay(caller)
		if headless && caller.Get("WEBHELM_HEADLESS") != "1" {
			return fault.New(fault.Unsupported, "bootstrap opens a window, and there is no display").
				Then("set DISPLAY, or set WEBHELM_HEADLESS=1 and the profile's browser.debugPort to log in through that port")
		}
		if err := h.launch(ctx, config, browser.Spec{Headless: headless, StartURL: url}, true); err != nil {
			return err
		}
		var launched bool
		if process, launched = browser.Adopt(ctx, h.userDataDir(config)); !launched {
			return provider.Gone()
		}
	}
	result.Port, result.AlreadyRunning = process.Port, &running
	if process.Headless {
		result.Warning = "there is no display, so the browser has no window; reach it through the profile's browser.debugPort"
	}
	return nil
}

// startURL returns the page that a bootstrap opens, if the caller may open it.
func (h *Harness) startURL(ctx context.Context, config Config) (string, error) {
	caller, url := settings.From(ctx), config.Browser.StartURL
	if url == "" {
		platform, err := h.runner.Find(ctx, config.Adapter)
		if err != nil {
			return "", err
		}
		url, err = platform.Home(caller.Get)
		if err != nil {
			return "", err
		}
	}
	// The window is no session, so nothing would hold a redirect or a link to the list.
	if hosts, err := workspace.ParseHosts(caller.Allow); err != nil || len(hosts) > 0 && url != "about:blank" {
		return "", cmp.Or(err, hosts.Check(url), error(fault.New(fault.NotAllowed, "allowed hosts cannot be enforced in a bootstrap's window").
			Then("run `webhelm harness bootstrap %s` in a terminal", config.Name)))
	}
	if workspace.Writes(caller.Writes).Limits() && url != "about:blank" {
		return "", fault.New(fault.NotAllowed, "writes cannot be held in a bootstrap's window").Then("run `webhelm harness bootstrap %s` in a terminal", config.Name)
	}
	return url, caller.CheckURL(url)
}

// closeBootstrap goes by the records, since the profile's folder may have been changed meanwhile.
func (h *Harness) closeBootstrap(ctx context.Context, name string) (closed bool, err error) {
	recorded, err := h.db.HarnessBrowsers(ctx)
	for _, b := range recorded {
		if b.Profile != name || !b.Bootstrap {
			continue
		}
		release, err := h.browsers.take(ctx, b.UserDataDir)
		if err != nil {
			return closed, err
		}
		was, err := h.shut(ctx, b.UserDataDir)
		release()
		closed = closed || was
		if err != nil {
			return closed, err
		}
	}
	return closed, err
}
