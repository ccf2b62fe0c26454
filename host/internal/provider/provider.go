// Package provider puts every kind of browser behind one interface: one that webhelm launches,
// a person's own, a remote one and one from a Selenium Grid.
package provider

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// Browser keys, and the prefixes of those that name one of several. Keys are stored with sessions.
const (
	ManagedKey     = "managed"
	identityPrefix = "identity:"
	profilePrefix  = "profile:"
	personalPrefix = "personal:"
	remotePrefix   = "remote:"
	gridPrefix     = "grid:"
)

// Provider reaches one browser. Connect is called by one goroutine at a time.
type Provider interface {
	// Key is the same for all providers of one browser.
	Key() string
	Capabilities() Capabilities
	// Connect fails with browser_gone if the browser has exited.
	Connect(ctx context.Context) (Connection, error)
	// Release is called once, when the daemon has no more use for the browser.
	Release()
}

// Capabilities say what a browser can do. But for Launch, they never change.
type Capabilities struct {
	// Launch starts the browser after Connect has found it gone. It is nil if webhelm cannot.
	Launch func(ctx context.Context) (Connection, error)
	// Quit closes a browser that webhelm launched, once the connection to it has been closed. It is nil for any other.
	Quit func(ctx context.Context) (wasRunning bool, err error)
	// QuitsWhenIdle is set if nobody needs the browser once it has no session and no page.
	QuitsWhenIdle bool
	// Folder is the user data folder of a browser that webhelm launched, whose logins it sees saved.
	Folder string
	// StaysConnected is set if the daemon follows the browser even while no session uses it.
	StaysConnected bool
	// Disposable is set if the browser ends, with all its tabs, when it is released or the daemon dies.
	Disposable bool
	// SharesFiles is set if the browser reads and writes this machine's files.
	SharesFiles bool
	// KeepsDownloads is set if the browser's own settings decide where downloads go.
	KeepsDownloads bool
	// Relayed is set if it is reached through the extension, which can intercept tabs but not the browser.
	Relayed bool
	// MakesJars is set if a session can have a cookie jar other than the default one.
	MakesJars bool
	// Transfer is set if files can be copied to and from a browser that shares none.
	Transfer Transfer
}

// Transfer copies files between this machine and a browser's.
type Transfer interface {
	// Upload copies a local file there, and returns its path on that machine.
	Upload(ctx context.Context, path string) (string, error)
	// Download copies a file that the browser has saved to a local path.
	Download(ctx context.Context, filename, path string) error
}

// Connection is a new connection, and what is known of the browser at its other end.
type Connection struct {
	Conn *browser.Conn
	// Run names this run of the browser, if it can be told from the next.
	Run string
	// Headless is set if the browser is known to have no window.
	Headless bool
	// Profile is the browser context of the profile that sessions use, if that is known. The person may open others.
	Profile string
	// LoadExtension, if set, returns once the extension has connected or cannot be expected to.
	LoadExtension func()
}

// Extension is what providers need from the connected extensions.
type Extension interface {
	// Prepare readies a profile before a managed Chrome is launched on it.
	Prepare(userDataDir, program string) (extensionDir string, err error)
	// Await waits until the browser's extension is connected or ctx ends.
	Await(ctx context.Context, browserKey string) bool
	// Personal opens a connection to the named personal browser, or to the only one.
	Personal(ctx context.Context, name string) (browserKey string, transport browser.Transport, err error)
}

// Catalog makes providers.
type Catalog struct {
	// Life ends with the daemon. A launch lasts that long even if its caller leaves.
	Life context.Context
	Home string
	// HomeGone, if set, reports whether Home has been deleted. What is at its path then is another daemon's.
	HomeGone  func() bool
	Extension Extension
	Borrow    func(ctx context.Context) (Lease, error)
	// Import puts the logins that an earlier release stored into an identity's profile, before its launch.
	Import func(ctx context.Context, spec browser.Spec) error
}

// Choice is what a new session asks of its browser.
type Choice struct {
	// Browser is "managed", "personal", "personal:NAME" or "grid".
	Browser string
	// Endpoint is a ws:// or http:// CDP address to use in place of Browser.
	Endpoint string
	// Profile is the folder of a harness profile whose running browser to use in place of Browser.
	Profile string
	// Identity names the Chrome to use in place of the shared one. No other kind of browser has identities.
	Identity string
}

// Choose picks the browser for a new session of the caller in ctx.
func (c *Catalog) Choose(ctx context.Context, choice Choice) (Provider, error) {
	byDefault := choice.Browser == "" || choice.Browser == ManagedKey
	if choice.Endpoint == "" && choice.Profile == "" && byDefault {
		choice.Endpoint = remoteEndpoint(settings.From(ctx))
	}
	if err := choice.Check(); err != nil {
		return nil, err
	}
	kind, name, _ := strings.Cut(choice.Browser, ":")
	switch {
	case choice.Profile != "":
		return c.Profile(choice.Profile, nil), nil
	case choice.Endpoint != "":
		return &remote{key: remoteKey(choice.Endpoint), endpoint: choice.Endpoint}, nil
	case byDefault:
		return c.Managed(choice.Identity), nil
	case kind == "personal":
		key, probe, err := c.Extension.Personal(ctx, name)
		if err != nil {
			return nil, err
		}
		probe.Close()
		return personal{key, c.Extension}, nil
	}
	lease, err := c.Borrow(ctx)
	if err != nil {
		return nil, err
	}
	return grid{gridPrefix + rand.Text(), lease}, nil
}

// Check refuses a choice that no browser could ever meet.
func (c Choice) Check() error {
	byDefault, isNamed := c.Browser == "" || c.Browser == ManagedKey, c.Endpoint != "" || c.Profile != ""
	kind, _, _ := strings.Cut(c.Browser, ":")
	switch {
	case c.Identity != "" && (!byDefault || isNamed):
		return fault.New(fault.Unsupported, "this browser cannot hold the identity %s", c.Identity).Then("use the managed browser")
	case !isNamed && !byDefault && kind != "personal" && c.Browser != "grid":
		return fault.New(fault.InvalidArgument, "%.60q is not a kind of browser", c.Browser).Then("use managed, personal, personal:NAME or grid")
	}
	return nil
}

// Restore returns the provider of a key that an earlier daemon stored.
func (c *Catalog) Restore(key string) Provider {
	switch {
	case key == ManagedKey:
		return c.Managed("")
	case strings.HasPrefix(key, identityPrefix):
		return c.Managed(strings.TrimPrefix(key, identityPrefix))
	case strings.HasPrefix(key, profilePrefix):
		return c.Profile(strings.TrimPrefix(key, profilePrefix), nil)
	case strings.HasPrefix(key, remotePrefix):
		return &remote{key: key}
	case strings.HasPrefix(key, personalPrefix):
		return personal{key, c.Extension}
	}
	return returned{key}
}

// Gone is the error of every call on a browser that has exited.
func Gone() error {
	return fault.New(fault.BrowserGone, "the session's browser has exited, and its tabs with it").
		Then("start a new session; saved logins are still there")
}
