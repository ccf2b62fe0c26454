package sharing

import (
	"context"
	"log/slog"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/identity"
	"github.com/webhelm/webhelm/host/internal/store"
)

const (
	// saveInterval is how often an identity with open tabs is saved. Chrome announces no change of a cookie.
	saveInterval = time.Second
	// lastSaveTimeout keeps a browser that does not answer from delaying the daemon's end.
	lastSaveTimeout = 2 * time.Second
)

// OpenJar gives a jar its browser context, and returns the run of the browser that it is in. It may launch the browser.
func (b *Browser) OpenJar(ctx context.Context, jar *store.Jar) (run string, err error) {
	conn, err := b.connectOrLaunch(ctx)
	if err != nil {
		return "", err
	}
	connection, _ := b.latest()
	if jar.Disposable {
		jar.BrowserContextID, err = identity.NewContext(ctx, conn)
	} else {
		jar.BrowserContextID, err = b.pool.config.Identities.Open(ctx, conn, jar.Identity)
	}
	return connection.Run, err
}

// DisposeJarLater has the next sweep end a disposable jar that no session uses.
func (b *Browser) DisposeJarLater(jar store.Jar) {
	b.update(func() { b.closer.addJarLocked(jar) })
}

// DisposeJar ends a disposable jar that no session uses, and waits for that.
func (b *Browser) DisposeJar(ctx context.Context, jar store.Jar) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	b.DisposeJarLater(jar)
	b.closer.finish(ctx, "", jar, 0)
}

// watchStorage follows the localStorage of an identity's tab. Call listen with each of the tab's channels.
// The caller holds tab.attaching.
func (t *Tabs) watchStorage(ctx context.Context, conn *browser.Conn, tab *ownedTab) (listen func(*browser.Channel), err error) {
	name := t.jar.Identity
	if name == "" {
		return func(*browser.Channel) {}, nil
	}
	if !tab.storage.Live() {
		tab.storage, err = t.browser.pool.config.Identities.Watch(ctx, conn, name, tab.TargetID)
	}
	watcher := tab.storage
	return func(channel *browser.Channel) {
		browser.On(channel, func(navigated *cdppage.FrameNavigatedReply) {
			if navigated.Frame.ParentID == nil {
				watcher.Read(navigated.Frame.URL)
			}
		})
	}, err
}

// saveIdentitiesRegularly saves the identities that have tabs, whoever owns those, until the connection ends.
func (b *Browser) saveIdentitiesRegularly(conn *browser.Conn) {
	ctx := conn.Context()
	var open map[string]bool
	anyOpen := func() bool {
		open = b.openIdentitiesLocked()
		return len(open) > 0
	}
	for b.await(ctx, anyOpen) == nil && ctx.Err() == nil {
		select {
		case <-time.After(saveInterval):
		case <-ctx.Done():
		}
		for name := range open {
			b.saveIdentity(ctx, name)
		}
	}
}

func (b *Browser) openIdentitiesLocked() map[string]bool {
	names, open := b.pool.config.Identities.Contexts(), map[string]bool{}
	for _, known := range b.targets {
		if name, ok := names[known.browserContextID]; ok {
			open[name] = true
		}
	}
	return open
}

func (b *Browser) saveIdentity(ctx context.Context, name string) {
	connection, _ := b.latest()
	if name == "" || connection.Conn == nil {
		return
	}
	if err := b.pool.config.Identities.Save(ctx, connection.Conn, name); err != nil {
		slog.Warn("cannot save an identity", "identity", name, "error", err)
	}
}

// SaveIdentities is the last save before the daemon or the browser ends.
func (p *Pool) SaveIdentities(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastSaveTimeout)
	defer cancel()
	for _, b := range p.All() {
		if b.can.KeepsIdentities {
			for _, name := range p.config.Identities.Contexts() {
				b.saveIdentity(ctx, name)
			}
		}
	}
}
