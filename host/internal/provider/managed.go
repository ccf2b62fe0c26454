package provider

import (
	"context"
	"log/slog"
	"path/filepath"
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
	defaultPort  = 9222
	// extensionTimeout is how long each way of loading the extension gets.
	extensionTimeout = 6 * time.Second
)

// managed is the Chrome that webhelm launches on its own profile.
type managed struct{ catalog *Catalog }

func (m managed) Key() string { return ManagedKey }
func (m managed) Release()    {}

func (m managed) Capabilities() Capabilities {
	return Capabilities{Launch: m.launch, StaysConnected: true, SharesFiles: true, MakesJars: true, KeepsIdentities: true}
}

func (m managed) Connect(ctx context.Context) (Connection, error) {
	if process, running := browser.Adopt(ctx, m.catalog.profileDir()); running {
		connection, err := m.dial(ctx, process)
		if err == nil {
			return connection, nil
		}
		// A Chrome that is quitting closes its port before it exits.
		if !process.AwaitExit(ctx) {
			return Connection{}, fault.New(fault.BrowserUnreachable, "the managed Chrome (pid %d) runs and does not answer", process.PID).
				Then("quit it, or run `webhelm daemon stop --browser`")
		}
	}
	if ctx.Err() != nil {
		return Connection{}, context.Cause(ctx)
	}
	return Connection{}, Gone()
}

func (m managed) dial(ctx context.Context, process *browser.Process) (Connection, error) {
	socket, err := browser.Dial(ctx, process.Endpoint)
	if err != nil {
		return Connection{}, err
	}
	conn := browser.NewConn(socket, func(error) error { return Gone() })
	return Connection{Conn: conn, Run: socket.URL, Headless: process.Headless, LoadExtension: func() { m.loadExtension(conn) }}, nil
}

func (m managed) launch(ctx context.Context) (Connection, error) {
	spec, err := m.spec(ctx)
	if err != nil {
		return Connection{}, err
	}
	// Others may be waiting for this launch, so it goes on if its caller leaves.
	process, err := browser.Launch(m.catalog.Life, spec)
	if err != nil {
		return Connection{}, err
	}
	slog.Info("launched the managed browser", "pid", process.PID, "port", process.Port, "headless", process.Headless)
	return m.dial(ctx, process)
}

func (m managed) spec(ctx context.Context) (spec browser.Spec, err error) {
	caller, err := settings.Require(ctx)
	if err != nil {
		return spec, err
	}
	spec = browser.Spec{
		UserDataDir: m.catalog.profileDir(), Port: defaultPort, Headless: true,
		Env: append(slices.Clip(caller.Env), installer.ManagedHomeVariable+"="+m.catalog.Home),
	}
	switch strings.ToLower(caller.Get("WEBHELM_HEADLESS")) {
	case "", "0", "false", "no":
		spec.Headless = !browser.HasDisplay(caller)
	}
	port := strings.TrimSpace(caller.Get(portVariable))
	if port != "" {
		spec.Port, err = strconv.Atoi(port)
	}
	if err != nil || spec.Port < 0 || spec.Port > 65535 {
		return spec, fault.New(fault.InvalidArgument, "%s is %.40q", portVariable, port).Then("set it to a port, or to 0 for any free one")
	}
	spec.Executable, err = browser.Find(caller, "")
	if err != nil {
		return spec, err
	}
	spec.ExtensionDir, err = m.catalog.Extension.Prepare(spec.UserDataDir, spec.Executable)
	if err != nil {
		slog.Warn("launching without the extension", "error", err)
	}
	return spec, nil
}

// loadExtension waits for the extension, and loads it through CDP if the
// browser ignored --load-extension, as branded Chrome does.
func (m managed) loadExtension(conn *browser.Conn) {
	await := func(timeout time.Duration) bool {
		ctx, cancel := context.WithTimeout(conn.Context(), timeout)
		defer cancel()
		return m.catalog.Extension.Await(ctx, ManagedKey)
	}
	if !lacksExtension(conn) && await(extensionTimeout/2) {
		return
	}
	slog.Info("loading the extension through DevTools")
	ctx, cancel := context.WithTimeout(conn.Context(), extensionTimeout)
	defer cancel()
	dir, err := m.catalog.Extension.Prepare(m.catalog.profileDir(), "")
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

func (c *Catalog) profileDir() string { return filepath.Join(c.Home, home.Profile) }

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
	if process, running := browser.Adopt(ctx, c.profileDir()); running {
		return State{Running: true, Mode: ManagedKey, Endpoint: process.Endpoint, PID: process.PID, Headless: process.Headless}
	}
	return State{Mode: ManagedKey}
}

// CloseManaged closes the managed Chrome gracefully, which saves its logins.
func (c *Catalog) CloseManaged(ctx context.Context) error {
	if process, running := browser.Adopt(ctx, c.profileDir()); running {
		return process.Close(ctx)
	}
	return nil
}
