package session

import (
	"context"
	"sync"
	"time"

	"github.com/mafredri/cdp"
	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/target"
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

// sharedBrowser is one browser and the sessions in it. It outlasts its connections.
type sharedBrowser struct {
	services   *services
	key        string
	can        provider.Capabilities
	downloads  *download.Tracker
	connecting *semaphore.Weighted
	changed    notify.Signal

	mu       sync.Mutex
	provider provider.Provider
	// connection is the latest, and may have ended.
	connection  provider.Connection
	connectedAt time.Time
	// dismissed is why the daemon connects no more.
	dismissed error
	// extensionLoaded is closed when this connection's wait for the extension has ended.
	extensionLoaded chan struct{}
	hadExtension    bool
	targets         map[string]*pageTarget
	members         map[string]*tabSet
	popups          *popups
	closer          *closer
	fence           *fence
}

func newSharedBrowser(shared *services, source provider.Provider) *sharedBrowser {
	b := &sharedBrowser{
		services: shared, key: source.Key(), can: source.Capabilities(), provider: source,
		connecting: semaphore.NewWeighted(1), targets: map[string]*pageTarget{}, members: map[string]*tabSet{},
	}
	b.downloads = download.NewTracker(download.Config{Home: shared.home, DB: shared.db, BrowserKey: b.key, Can: b.can, Go: shared.tasks.start})
	b.popups = &popups{browser: b}
	b.closer = &closer{browser: b}
	b.fence = &fence{browser: b}
	return b
}

// update changes the browser under its lock, and then tells waiters and listeners.
func (b *sharedBrowser) update(change func()) {
	defer b.services.announce()
	defer b.changed.Notify()
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// await blocks until holds, which runs under the lock, is true.
func (b *sharedBrowser) await(ctx context.Context, holds func() bool) error {
	return b.changed.Await(ctx, func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		return holds()
	})
}

func (b *sharedBrowser) setProvider(source provider.Provider) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.provider = source
}

func (b *sharedBrowser) currentProvider() provider.Provider {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.provider
}

func (b *sharedBrowser) addMember(member *tabSet) {
	b.update(func() { b.members[member.session.id] = member })
}

func (b *sharedBrowser) removeMember(member *tabSet) {
	b.update(func() {
		delete(b.members, member.session.id)
		b.fence.lowerIfUnusedLocked()
	})
	b.downloads.Forget(member.session.id)
}

func (b *sharedBrowser) hasClosing() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.closer.tabs) > 0 || len(b.closer.jars) > 0
}

// latest returns the last connection, and whether it still stands.
func (b *sharedBrowser) latest() (connection provider.Connection, live bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.connection, b.isLiveLocked()
}

func (b *sharedBrowser) isLiveLocked() bool {
	return b.connection.Conn != nil && b.connection.Conn.Context().Err() == nil
}

// connect returns the connection, made anew if the last one ended.
func (b *sharedBrowser) connect(ctx context.Context) (*browser.Conn, error) { return b.reach(ctx, nil) }

// connectOrLaunch is connect for a new session, which alone may start the browser.
func (b *sharedBrowser) connectOrLaunch(ctx context.Context) (*browser.Conn, error) {
	return b.reach(ctx, b.can.Launch)
}

func (b *sharedBrowser) reach(ctx context.Context, launch func(context.Context) (provider.Connection, error)) (*browser.Conn, error) {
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
	if b.services.tasks.ctx.Err() != nil {
		return nil, daemonStopping()
	}
	conn, err := b.open(ctx, b.currentProvider().Connect)
	if launch != nil && fault.CodeOf(err) == fault.BrowserGone {
		return b.open(ctx, launch)
	}
	return conn, err
}

func (b *sharedBrowser) open(ctx context.Context, dial func(context.Context) (provider.Connection, error)) (*browser.Conn, error) {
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
func (b *sharedBrowser) disconnect(reason error) {
	b.mu.Lock()
	b.dismissed = reason
	conn := b.connection.Conn
	b.mu.Unlock()
	if conn != nil {
		conn.Close(reason)
	}
}

// reconnectAfter connects once more when a connection ends, which tells a browser that has exited from a line that dropped.
func (b *sharedBrowser) reconnectAfter(ctx context.Context, conn *browser.Conn) {
	<-conn.Context().Done()
	b.mu.Lock()
	wanted := b.dismissed == nil
	b.mu.Unlock()
	if wanted {
		_, _ = b.connect(ctx) // the next call tries again, and reports why not
	}
}

// awaitExtension reports whether a new session has the extension.
func (b *sharedBrowser) awaitExtension(ctx context.Context) bool {
	b.mu.Lock()
	loaded, expected := b.extensionLoaded, b.hadExtension
	b.mu.Unlock()
	if loaded != nil {
		select {
		case <-loaded:
		case <-ctx.Done():
		}
	}
	connected := b.services.extension.Connected(b.key)
	if expected && !connected { // Chrome has stopped its worker, and the new tab is starting it
		ctx, cancel := context.WithTimeout(ctx, workerTimeout)
		defer cancel()
		connected = b.services.extension.Await(ctx, b.key)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hadExtension = connected
	return connected
}

// ask makes a browser-level call that stands alone.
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

func productOf(ctx context.Context, conn *browser.Conn) (string, error) {
	version, err := ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (*cdpbrowser.GetVersionReply, error) {
		return c.Browser.GetVersion(ctx)
	})
	if err != nil {
		return "", err
	}
	return version.Product, nil
}

func listTargets(ctx context.Context, conn *browser.Conn) ([]target.Info, error) {
	listed, err := ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (*target.GetTargetsReply, error) {
		return c.Target.GetTargets(ctx, target.NewGetTargetsArgs())
	})
	if err != nil {
		return nil, err
	}
	return listed.TargetInfos, nil
}
