package sharing

import (
	"context"
	"sync"
	"time"

	"github.com/mafredri/cdp"
	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/download"
	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/provider"
)

const (
	// browserTimeout bounds a call that the browser answers without asking any page.
	browserTimeout = 15 * time.Second
	// workerTimeout is how long Chrome may take to start the extension's worker again.
	workerTimeout = 6 * time.Second
)

// Browser is one browser and the tabs that sessions own in it. It outlasts its connections.
type Browser struct {
	pool       *Pool
	key        string
	can        provider.Capabilities
	downloads  *download.Tracker
	connecting *semaphore.Weighted
	changed    notify.Signal
	saver      loginSaver

	mu       sync.Mutex
	provider provider.Provider
	// connection is the latest, and may have ended.
	connection  provider.Connection
	connectedAt time.Time
	// disconnected is the reason why no new connection is made, or nil.
	disconnected error
	// extensionLoaded is closed when this connection has loaded the extension, or failed to.
	extensionLoaded chan struct{}
	hadExtension    bool
	targets         map[string]*pageTarget
	// sessions has each session's tabs, by its id.
	sessions map[string]*Tabs
	popups   *popups
	closer   *closer
	fence    *fence
}

func newBrowser(pool *Pool, source provider.Provider) *Browser {
	b := &Browser{
		pool: pool, key: source.Key(), can: source.Capabilities(), provider: source,
		connecting: semaphore.NewWeighted(1), targets: map[string]*pageTarget{}, sessions: map[string]*Tabs{},
	}
	b.downloads = download.NewTracker(download.Config{Home: pool.config.Home, DB: pool.config.DB, BrowserKey: b.key, Can: b.can, Go: pool.config.Go})
	b.popups = &popups{browser: b}
	b.closer = &closer{browser: b}
	b.fence = &fence{browser: b}
	return b
}

// Key is the provider's, such as "managed" or "personal:NAME".
func (b *Browser) Key() string { return b.key }

// Can says what the browser can do.
func (b *Browser) Can() provider.Capabilities { return b.can }

// Downloads follows the browser's downloads.
func (b *Browser) Downloads() *download.Tracker { return b.downloads }

// Connected reports whether the daemon has a connection to the browser now.
func (b *Browser) Connected() bool {
	_, live := b.latest()
	return live
}

// Headless reports whether the browser had no window at its latest connection.
func (b *Browser) Headless() bool {
	connection, _ := b.latest()
	return connection.Headless
}

// update changes the browser under its lock, and then tells waiters and listeners.
func (b *Browser) update(change func()) {
	defer b.pool.config.OnChange()
	defer b.changed.Notify()
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// await blocks until condition, which runs under the lock, is true.
func (b *Browser) await(ctx context.Context, condition func() bool) error {
	return b.changed.Await(ctx, func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		return condition()
	})
}

func (b *Browser) setProvider(source provider.Provider) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.provider = source
}

func (b *Browser) currentProvider() provider.Provider {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.provider
}

func (b *Browser) hasClosing() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.closer.tabs) > 0 || len(b.closer.jars) > 0
}

// latest returns the last connection, and whether it is still open.
func (b *Browser) latest() (connection provider.Connection, live bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.connection, b.isLiveLocked()
}

func (b *Browser) isLiveLocked() bool {
	return b.connection.Conn != nil && b.connection.Conn.Context().Err() == nil
}

// Connect returns the connection, made anew if the last one ended.
func (b *Browser) Connect(ctx context.Context) (*browser.Conn, error) {
	return b.ensureConnected(ctx, nil)
}

// connectOrLaunch is Connect for a new session, which alone may start the browser.
func (b *Browser) connectOrLaunch(ctx context.Context) (*browser.Conn, error) {
	return b.ensureConnected(ctx, b.currentProvider().Capabilities().Launch)
}

func (b *Browser) ensureConnected(ctx context.Context, launch func(context.Context) (provider.Connection, error)) (*browser.Conn, error) {
	if connection, live := b.latest(); live {
		return connection.Conn, nil
	}
	if b.connecting.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer b.connecting.Release(1)
	if connection, live := b.latest(); live {
		return connection.Conn, nil
	}
	if err := context.Cause(b.pool.config.Life); err != nil {
		return nil, err
	}
	conn, err := b.open(ctx, b.currentProvider().Connect)
	if launch != nil && fault.CodeOf(err) == fault.BrowserGone {
		return b.open(ctx, launch)
	}
	return conn, err
}

func (b *Browser) open(ctx context.Context, dial func(context.Context) (provider.Connection, error)) (*browser.Conn, error) {
	connection, err := dial(ctx)
	if err == nil {
		err = b.follow(ctx, connection)
		if err == nil {
			return connection.Conn, nil
		}
		connection.Conn.Close(err)
	}
	if fault.CodeOf(err) == fault.BrowserGone {
		b.update(b.noteExitLocked)
	}
	return nil, err
}

// disconnect ends the connection for good. The browser keeps running.
func (b *Browser) disconnect(reason error) {
	b.fence.prepareToDisconnect()
	b.mu.Lock()
	b.disconnected = reason
	conn := b.connection.Conn
	b.mu.Unlock()
	if conn != nil {
		conn.Close(reason)
	}
}

// reconnectAfter connects once more when a connection ends. That shows whether the browser has exited, or only the connection dropped.
func (b *Browser) reconnectAfter(ctx context.Context, conn *browser.Conn) {
	<-conn.Context().Done()
	b.mu.Lock()
	wanted := b.disconnected == nil
	b.mu.Unlock()
	if wanted {
		_, _ = b.Connect(ctx) // the next call tries again, and reports why not
	}
}

// AwaitExtension reports whether the extension is connected. It waits if the extension is loading or restarting.
func (b *Browser) AwaitExtension(ctx context.Context) bool {
	b.mu.Lock()
	loaded, expected := b.extensionLoaded, b.hadExtension
	b.mu.Unlock()
	if loaded != nil {
		select {
		case <-loaded:
		case <-ctx.Done():
		}
	}
	connected := b.pool.config.Extension.Connected(b.key)
	if expected && !connected { // Chrome has stopped its worker, and the new tab is starting it
		ctx, cancel := context.WithTimeout(ctx, workerTimeout)
		defer cancel()
		connected = b.pool.config.Extension.Await(ctx, b.key)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hadExtension = connected
	return connected
}

// ask makes one browser-level call, with a timeout.
func ask[R any](ctx context.Context, conn *browser.Conn, call func(context.Context, *cdp.Client) (R, error)) (R, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, browserTimeout,
		fault.New(fault.BrowserUnreachable, "the browser did not answer within %s", browserTimeout).Then("see whether it is suspended or overloaded"))
	defer cancel()
	reply, err := call(ctx, conn.Browser().Typed())
	if err != nil && conn.Context().Err() != nil {
		return reply, context.Cause(conn.Context())
	}
	return reply, browser.Explain(browser.Cause(ctx, err))
}

// Ready launches or reaches the browser, and waits for its extension.
func (b *Browser) Ready(ctx context.Context) error {
	_, err := b.connectOrLaunch(ctx)
	if err == nil {
		b.AwaitExtension(ctx)
	}
	return err
}

// Product asks for the browser's name and version.
func (b *Browser) Product(ctx context.Context) (string, error) {
	conn, err := b.Connect(ctx)
	if err != nil {
		return "", err
	}
	return productOf(ctx, conn)
}

func productOf(ctx context.Context, conn *browser.Conn) (string, error) {
	version, err := ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (*cdpbrowser.GetVersionReply, error) {
		return c.Browser.GetVersion(ctx)
	})
	if err != nil {
		return "", err
	}
	return version.Product, nil
}
