package session

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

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

func (m *Manager) profileDir() string { return filepath.Join(m.Home, home.Profile) }

func (m *Manager) dialManaged(ctx context.Context, l *link, launch bool) (*browser.Conn, string, error) {
	process, running := browser.Adopt(ctx, m.profileDir())
	var socket *browser.Socket
	var err error
	if running {
		// A Chrome that is quitting closes its port before it exits.
		if socket, err = browser.Dial(ctx, process.Endpoint); err != nil && !process.AwaitExit(ctx) {
			return nil, "", fault.New(fault.BrowserUnreachable, "the managed Chrome (pid %d) runs and does not answer", process.PID).
				Then("quit it, or run `webhelm daemon stop --browser`")
		}
	}
	if ctx.Err() != nil && socket == nil {
		return nil, "", context.Cause(ctx)
	}
	if socket == nil {
		if m.update(func() { m.loseAll(l) }); !launch {
			return nil, "", browserGone()
		}
		if process, err = m.launchManaged(ctx); err == nil {
			socket, err = browser.Dial(ctx, process.Endpoint)
		}
		if err != nil {
			return nil, "", err
		}
	}
	m.update(func() { l.process = process })
	return browser.NewConn(socket, func(error) error { return browserGone() }), socket.URL, nil
}

func (m *Manager) launchManaged(ctx context.Context) (*browser.Process, error) {
	caller := settings.From(ctx)
	spec := browser.Spec{UserDataDir: m.profileDir(), Port: defaultPort, Env: caller.Env}
	switch strings.ToLower(caller.Get("WEBHELM_HEADLESS")) {
	case "", "0", "false", "no":
		spec.Headless = !browser.HasDisplay(caller)
	default:
		spec.Headless = true
	}
	var err error
	if text := strings.TrimSpace(caller.Get(portVariable)); text != "" {
		if spec.Port, err = strconv.Atoi(text); err != nil || spec.Port < 0 || spec.Port > 65535 {
			return nil, fault.New(fault.InvalidArgument, "%s is %.40q", portVariable, text).Then("set it to a port, or to 0 for any free one")
		}
	}
	if spec.Executable, err = browser.Find(caller, ""); err != nil {
		return nil, err
	}
	if m.Extension != nil {
		spec.Env = append(slices.Clip(spec.Env), installer.ManagedHomeVariable+"="+m.Home)
		if spec.ExtensionDir, err = m.Extension.Prepare(spec.UserDataDir); err != nil {
			slog.Warn("launching without the extension", "error", err)
		}
	}
	// Others may be waiting for this launch, so it goes on if its caller leaves.
	process, err := browser.Launch(m.ctx, spec)
	if err == nil {
		slog.Info("launched the managed browser", "pid", process.PID, "port", process.Port, "headless", process.Headless)
	}
	return process, err
}

// checkExtension waits for the managed Chrome's extension, and loads it through
// CDP if the browser ignored --load-extension, as branded Chrome does.
func (m *Manager) checkExtension(conn *browser.Conn, checked chan<- struct{}) {
	defer close(checked)
	await := func(timeout time.Duration) bool {
		ctx, cancel := context.WithTimeout(conn.Context(), timeout)
		defer cancel()
		return m.Extension.Await(ctx, managedKey)
	}
	if await(extensionTimeout / 2) {
		return
	}
	ctx, cancel := context.WithTimeout(conn.Context(), extensionTimeout)
	defer cancel()
	dir, err := m.Extension.Prepare(m.profileDir())
	if err == nil {
		err = conn.Browser().Call(ctx, "Extensions.loadUnpacked", map[string]string{"path": dir}, nil)
	}
	if err != nil || !await(extensionTimeout) {
		slog.Warn("the extension is not connected", "error", err)
	}
}

// awaitExtension returns a warning if a new session has to do without the extension.
func (m *Manager) awaitExtension(ctx context.Context, l *link) (warning string) {
	m.mu.Lock()
	checked, expected := l.extensionChecked, l.hadExtension
	m.mu.Unlock()
	if checked != nil {
		select {
		case <-checked:
		case <-ctx.Done():
		}
	}
	connected := m.Extension != nil && m.Extension.Connected(l.key)
	if expected && !connected { // Chrome has stopped its worker, and the new tab is starting it
		patience, cancel := context.WithTimeout(ctx, extensionTimeout)
		defer cancel()
		connected = m.Extension.Await(patience, l.key)
	}
	m.mu.Lock()
	l.hadExtension = connected
	m.mu.Unlock()
	if connected {
		return ""
	}
	return "the webhelm extension is not connected in this browser, so there are no tab groups and no popup; ownership and capacity work as usual"
}

// BrowserState describes the browser that a caller's sessions use by default.
type BrowserState struct {
	Running, Headless bool
	Mode, Endpoint    string
	PID               int
}

// Browser launches nothing.
func (m *Manager) Browser(ctx context.Context) BrowserState {
	if endpoint := remoteEndpoint(settings.From(ctx)); endpoint != "" {
		probe, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		socket, err := browser.Dial(probe, endpoint)
		if err == nil {
			socket.Close()
		}
		return BrowserState{Mode: "remote", Endpoint: browser.Redact(endpoint), Running: err == nil}
	}
	probe, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if process, running := browser.Adopt(probe, m.profileDir()); running {
		return BrowserState{Running: true, Mode: managedKey, Endpoint: process.Endpoint, PID: process.PID, Headless: process.Headless}
	}
	return BrowserState{Mode: managedKey}
}

// Ready launches or reaches the caller's default browser, without a tab. It
// returns the browser's key and its name and version.
func (m *Manager) Ready(ctx context.Context) (browserKey, product string, err error) {
	l, err := m.linkFor(ctx, Options{}, false)
	if err != nil {
		return "", "", err
	}
	defer m.releaseLink(l)
	conn, err := m.connect(ctx, l, true)
	if err != nil {
		return l.key, "", err
	}
	m.awaitExtension(ctx, l)
	var version struct{ Product string }
	err = askBrowser(ctx, conn, "Browser.getVersion", nil, &version)
	return l.key, version.Product, err
}

// CloseBrowser stops the managed Chrome's sessions and then the browser, gracefully.
func (m *Manager) CloseBrowser(ctx context.Context) error {
	m.stopWhere(ctx, "its browser was closed", func(s *Session) bool { return s.link.key == managedKey })
	if process, running := browser.Adopt(ctx, m.profileDir()); running {
		return process.Close(ctx)
	}
	return nil
}

// askBrowser makes a browser-level call.
func askBrowser(ctx context.Context, conn *browser.Conn, method string, params, reply any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, browserTimeout,
		fault.New(fault.BrowserUnreachable, "the browser did not answer within %s", browserTimeout).Then("see whether it is suspended or overloaded"))
	defer cancel()
	return browser.Explain(conn.Browser().Call(ctx, method, params, reply))
}
