// Package settings carries the caller's directory, environment and limits
// with each request, so that nothing depends on who started the daemon.
package settings

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Caller is what a request knows of the process that made it. A daemon
// refuses a field that it does not know, so each is left out when it is empty.
type Caller struct {
	Cwd string `json:"cwd,omitempty"`
	// Env holds KEY=value entries, as os.Environ does.
	Env []string `json:"env,omitempty"`
	// Workspace is that of every session started for this caller.
	Workspace string `json:"workspace,omitempty"`
	// Allow limits the hosts of every session started for this caller.
	Allow []string `json:"allow,omitempty"`
	// Writes is the loosest setting that those sessions may have.
	Writes string `json:"writes,omitempty"`
	// Roots, when set, confines the caller: its files stay inside these
	// folders, and it loads only web URLs.
	Roots []string `json:"roots,omitempty"`
	// Folder stands in for the disk of a caller on another machine. It confines
	// the caller, whose relative paths start there and who can name no file outside.
	Folder string `json:"folder,omitempty"`
	// Identity is that of every session started for this caller.
	Identity string `json:"identity,omitempty"`
	// Isolated gives each of those sessions an empty cookie jar of its own.
	Isolated bool `json:"isolated,omitempty"`
	// Record keeps a picture of each of their steps.
	Record bool `json:"record,omitempty"`
	// Downloads is the folder for the files that its routines download.
	Downloads string `json:"downloads,omitempty"`

	// missing marks what From returns for a context without a caller.
	missing bool
}

// Current describes this process.
func Current() Caller {
	cwd, _ := os.Getwd() // a deleted directory leaves only absolute paths usable
	return Caller{Cwd: cwd, Env: os.Environ()}
}

type contextKey struct{}

var errNoCaller = errors.New("the call has no caller")

// With returns a context that carries caller.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, contextKey{}, caller)
}

// Require returns the caller that ctx carries. Work that starts on someone's behalf begins with it.
func Require(ctx context.Context) (Caller, error) {
	caller := From(ctx)
	if caller.missing {
		return caller, errNoCaller
	}
	return caller, nil
}

// From is Require for code that runs after it. A missing caller is confined
// and has no environment, and every path and URL fails for it.
func From(ctx context.Context) Caller {
	if caller, ok := ctx.Value(contextKey{}).(Caller); ok {
		return caller
	}
	return Caller{missing: true}
}

// InWorkspace returns the caller with the workspace that one call names, if any. It must be the caller's own.
func (c Caller) InWorkspace(name string) (Caller, error) {
	own, named := strings.TrimSpace(c.Workspace), strings.TrimSpace(name)
	if own != "" && named != "" && own != named {
		return c, fault.New(fault.NotAllowed, "this client works in the workspace %.80s, and not in %.80s", own, named).Then("leave the workspace out")
	}
	c.Workspace = cmp.Or(own, named)
	return c, nil
}

// Get returns an environment variable of the caller's, or "".
func (c Caller) Get(key string) string {
	for _, entry := range slices.Backward(c.Env) {
		name, value, _ := strings.Cut(entry, "=")
		if name == key || runtime.GOOS == "windows" && strings.EqualFold(name, key) {
			return value
		}
	}
	return ""
}

// Storable returns the caller with only the variables that are known to hold
// no secret, for queued and scheduled work.
func (c Caller) Storable() Caller {
	kept := c
	kept.Env = nil
	for _, entry := range c.Env {
		name, value, _ := strings.Cut(entry, "=")
		if isStorable(strings.ToUpper(name), value) {
			kept.Env = append(kept.Env, entry)
		}
	}
	return kept
}

// Withheld names the variables that Storable drops although webhelm's own
// behaviour depends on them.
func (c Caller) Withheld() []string {
	var names []string
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "BU_CDP_WS", "BU_CDP_URL", "SELENIUM_REMOTE_URL"} {
		if value := c.Get(name); value != "" && !isStorable(name, value) {
			names = append(names, name)
		}
	}
	return names
}

func isStorable(name, value string) bool {
	switch name {
	case "PATH", "PATHEXT", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "TMP",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS",
		"SYSTEMROOT", "SYSTEMDRIVE", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)",
		"VIRTUAL_ENV", "PYTHONPATH", "AGENT_MODEL", "OPENAI_DEFAULT_MODEL", "OPENAI_DEFAULT_GENERATE_MODEL",
		"WEBHELM_HOME", "WEBHELM_CHROME", "WEBHELM_PYTHON", "WEBHELM_HEADLESS", "WEBHELM_PLATFORM_DIR",
		"BROWSER_WORKSPACE_CDP_PORT", "BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS":
		return true
	case "BU_CDP_WS", "BU_CDP_URL", "SELENIUM_REMOTE_URL", "OPENAI_BASE_URL", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY":
		return !URLHoldsSecret(value)
	}
	return strings.HasPrefix(name, "WEBHELM_") && strings.HasSuffix(name, "_URL") && !URLHoldsSecret(value)
}

// URLHoldsSecret reports whether a URL has credentials or a query, where
// hosted browsers put their keys.
func URLHoldsSecret(url string) bool {
	return strings.ContainsAny(url, "@?")
}

// Abs resolves path against the caller's directory and home.
func (c Caller) Abs(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && c.Get("HOME") != "" {
		return filepath.Join(c.Get("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Cwd, path)
}
