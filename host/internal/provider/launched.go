package provider

import (
	"context"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/extensions"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/installer"
)

const (
	portVariable = "BROWSER_WORKSPACE_CDP_PORT"
	// extensionTimeout is how long each way of loading the extension gets.
	extensionTimeout = 6 * time.Second
)

// launched is a Chrome that webhelm starts on a profile: the managed one, an identity's or a harness profile's.
type launched struct {
	catalog  *Catalog
	key, dir string
	identity string
	// spec says how to start it. It is nil for a harness profile's, unless the harness asks for it.
	spec func(ctx context.Context) (browser.Spec, error)
}

// Managed returns the Chrome of an identity, or with "" the one that sessions share.
func (c *Catalog) Managed(identity string) Provider {
	l := launched{catalog: c, key: KeyOf(identity), dir: home.ProfileOf(c.Home, identity), identity: identity}
	l.spec = l.managedSpec
	return l
}

// Profile returns the Chrome on a harness profile's folder. It can be launched only with a spec.
func (c *Catalog) Profile(dir string, spec *browser.Spec) Provider {
	l := launched{catalog: c, key: profilePrefix + dir, dir: dir}
	if spec != nil {
		l.spec = func(context.Context) (browser.Spec, error) { return *spec, nil }
	}
	return l
}

// KeyOf returns the key of an identity's Chrome, or with "" of the one that sessions share.
func KeyOf(identity string) string {
	if identity == "" {
		return ManagedKey
	}
	return identityPrefix + identity
}

// IsManaged reports whether a key is that of the shared Chrome or of an identity's.
func IsManaged(key string) bool { return key == ManagedKey || strings.HasPrefix(key, identityPrefix) }

func (l launched) Key() string { return l.key }
func (l launched) Release()    {}

func (l launched) Capabilities() Capabilities {
	can := Capabilities{Quit: l.quit, Folder: l.dir, QuitsWhenIdle: l.identity != "", StaysConnected: true, SharesFiles: true, MakesJars: true}
	if l.spec != nil {
		can.Launch = l.launch
	}
	return can
}

// adopt finds the browser, if it runs and is this daemon's to use.
func (l launched) adopt(ctx context.Context) (process *browser.Process, running bool) {
	process, running = browser.Adopt(ctx, l.dir)
	return process, running && !l.catalog.abandoned()
}

func (c *Catalog) abandoned() bool { return c.HomeGone != nil && c.HomeGone() }

func (l launched) Connect(ctx context.Context) (Connection, error) {
	if process, running := l.adopt(ctx); running {
		conn, err := process.Connect(ctx, Gone())
		if err == nil {
			return l.connection(process, conn), nil
		}
		// A Chrome that is quitting stops answering before it exits.
		if !process.AwaitExit(ctx) {
			return Connection{}, fault.New(fault.BrowserUnreachable, "Chrome (pid %d) runs and does not answer", process.PID).
				Then("quit it, or run `webhelm daemon stop --browser`")
		}
	}
	if ctx.Err() != nil {
		return Connection{}, context.Cause(ctx)
	}
	return Connection{}, Gone()
}

func (l launched) connection(process *browser.Process, conn *browser.Conn) Connection {
	connection := Connection{Conn: conn, Run: process.Run(), Headless: process.Headless, Profile: process.FirstProfile}
	if IsManaged(l.key) {
		connection.LoadExtension = func() { l.loadExtension(conn) }
	}
	return connection
}

func (l launched) launch(ctx context.Context) (Connection, error) {
	if l.catalog.abandoned() {
		return Connection{}, Gone()
	}
	spec, err := l.spec(ctx)
	if err != nil {
		return Connection{}, err
	}
	spec.UserDataDir = l.dir
	// Others may be waiting for this launch, so it goes on if its caller leaves.
	if l.identity != "" {
		if err := l.catalog.Import(l.catalog.Life, spec); err != nil {
			return Connection{}, err
		}
	}
	process, conn, err := browser.Launch(l.catalog.Life, spec, Gone())
	if err != nil {
		return Connection{}, err
	}
	slog.Info("launched a browser", "browser", l.key, "pid", process.PID, "port", process.Port, "headless", process.Headless)
	return l.connection(process, conn), nil
}

func (l launched) quit(ctx context.Context) (wasRunning bool, err error) {
	process, running := l.adopt(context.WithoutCancel(ctx))
	if !running {
		return false, nil
	}
	return true, process.Close(ctx)
}

func (l launched) managedSpec(ctx context.Context) (spec browser.Spec, err error) {
	caller, err := settings.Require(ctx)
	if err != nil {
		return spec, err
	}
	spec = browser.Spec{
		Headless: true, OwnFolder: true, NoWindow: l.identity != "", CacheInside: l.identity != "",
		Env: append(slices.Clip(caller.Env), installer.ManagedHomeVariable+"="+l.catalog.Home, installer.ManagedIdentityVariable+"="+l.identity),
	}
	switch strings.ToLower(caller.Get("WEBHELM_HEADLESS")) {
	case "", "0", "false", "no":
		spec.Headless = !browser.HasDisplay(caller)
	}
	// An identity gets none. It could take the port at which a program expects the shared Chrome.
	if given := strings.TrimSpace(caller.Get(portVariable)); given != "" && l.identity == "" {
		port, err := strconv.Atoi(given)
		if err != nil || port < 0 || port > 65535 {
			return spec, fault.New(fault.InvalidArgument, "%s is %.40q", portVariable, given).Then("unset it, or set it to a port, or to 0 for any free one")
		}
		spec.Port = &port
	}
	spec.Executable, err = browser.Find(caller, "")
	if err != nil {
		return spec, err
	}
	spec.ExtensionDir, err = l.catalog.Extension.Prepare(l.dir, spec.Executable)
	if err != nil {
		slog.Warn("launching without the extension", "error", err)
	}
	return spec, nil
}

// loadExtension waits for the extension, and loads it through CDP if the
// browser ignored --load-extension, as branded Chrome does.
func (l launched) loadExtension(conn *browser.Conn) {
	await := func(timeout time.Duration) bool {
		ctx, cancel := context.WithTimeout(conn.Context(), timeout)
		defer cancel()
		return l.catalog.Extension.Await(ctx, l.key)
	}
	if !lacksExtension(conn) && await(extensionTimeout/2) {
		return
	}
	slog.Info("loading the extension through DevTools")
	ctx, cancel := context.WithTimeout(conn.Context(), extensionTimeout)
	defer cancel()
	dir, err := l.catalog.Extension.Prepare(l.dir, "")
	if err == nil {
		_, err = conn.Browser().Typed().Extensions.LoadUnpacked(ctx, extensions.NewLoadUnpackedArgs(dir))
	}
	if err != nil || !await(extensionTimeout) {
		slog.Warn("the extension is not connected", "error", err)
	}
}

// lacksExtension is false also for a browser too old to say.
func lacksExtension(conn *browser.Conn) bool {
	ctx, cancel := context.WithTimeout(conn.Context(), extensionTimeout)
	defer cancel()
	type listed struct{ ID string }
	var reply struct{ Extensions []listed }
	err := conn.Browser().Send(browser.ExtensionsGetExtensions).Wait(ctx, &reply)
	return err == nil && !slices.Contains(reply.Extensions, listed{installer.ExtensionID})
}

// State describes a browser.
type State struct {
	Running, Headless bool
	Mode, Endpoint    string
	PID               int
}

// Default describes the browser that the caller's sessions use unless they name one. It launches nothing.
func (c *Catalog) Default(ctx context.Context) State {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if process, running := browser.Adopt(ctx, home.ProfileOf(c.Home, "")); running {
		return State{Running: true, Mode: ManagedKey, Endpoint: process.Endpoint, PID: process.PID, Headless: process.Headless}
	}
	return State{Mode: ManagedKey}
}
