package session

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/identity"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

const (
	// saveInterval is how often an identity with open tabs is saved. Chrome announces no change of a cookie.
	saveInterval = time.Second
	// lastSaveTimeout keeps a browser that does not answer from holding up the daemon's end.
	lastSaveTimeout = 2 * time.Second
)

// chooseJar settles what the start, its caller and its workspace ask for. The jar has no browser context yet.
func chooseJar(options Options, caller settings.Caller, chosen workspace.Workspace) (store.Jar, error) {
	asked := store.Jar{Identity: options.Identity, Disposable: options.Isolated}
	given := store.Jar{Identity: caller.Identity, Disposable: caller.Isolated}
	bound := store.Jar{Identity: chosen.Identity}
	if err := cmp.Or(checkJar(asked), checkJar(given)); err != nil {
		return store.Jar{}, err
	}
	var shared store.Jar
	if chosen.Name == workspace.Default { // which a confined client is in without choosing it
		given = cmp.Or(given, bound)
	}
	jar := cmp.Or(asked, given, bound)
	switch {
	case bound != shared && jar != bound:
		return jar, fault.New(fault.NotAllowed, "the sessions of the workspace %q use %s", chosen.Name, describeJar(bound)).Then("ask for no other, or use another workspace")
	case jar != given && (given != shared || caller.Confined()):
		return jar, fault.New(fault.NotAllowed, "this client was given %s, and may not use %s", describeJar(given), describeJar(jar)).
			Then("ask the person to start the client with that one")
	case jar != shared && options.Offered:
		return jar, fault.New(fault.Unsupported, "an offered tab has the person's logins, so it cannot join %s", describeJar(jar)).Then("start on a new tab")
	}
	return jar, nil
}

func checkJar(jar store.Jar) error {
	switch {
	case jar.Identity == "":
		return nil
	case jar.Disposable:
		return fault.New(fault.InvalidArgument, "an isolated session has no identity").Then("ask for one of the two")
	}
	return workspace.CheckIdentity(jar.Identity)
}

func describeJar(jar store.Jar) string {
	switch {
	case jar.Disposable:
		return "an isolated cookie jar"
	case jar.Identity != "":
		return "the identity " + jar.Identity
	}
	return "the shared cookie jar"
}

// registerInJar is register for a new session, which first gets the browser context that its jar needs.
func (m *Manager) registerInJar(ctx context.Context, row store.Session, b *sharedBrowser) (*Session, error) {
	jar := &row.Settings.Jar
	switch {
	case *jar == store.Jar{}:
		return m.register(row, b)
	case !b.can.MakesJars, jar.Identity != "" && !b.can.KeepsIdentities:
		return nil, fault.New(fault.Unsupported, "this browser cannot hold %s", describeJar(*jar)).Then("use the managed browser")
	}
	m.deleting.RLock()
	defer m.deleting.RUnlock()
	conn, err := b.connectOrLaunch(ctx)
	if err != nil {
		return nil, err
	}
	connection, _ := b.latest()
	row.Settings.BrowserRun = connection.Run
	if jar.Disposable {
		jar.BrowserContextID, err = identity.NewContext(ctx, conn)
	} else {
		jar.BrowserContextID, err = m.services.identities.Open(ctx, conn, jar.Identity)
	}
	if refused := browser.AsCDPError(err); refused != nil {
		return nil, fault.New(fault.Unsupported, "this browser cannot hold %s: %v", describeJar(*jar), refused).Then("see whether a policy forbids incognito windows")
	}
	if err != nil {
		return nil, browser.Explain(err)
	}
	s, err := m.register(row, b)
	if err != nil {
		b.dispose(ctx, *jar)
	}
	return s, err
}

// dispose ends a disposable jar that no session has.
func (b *sharedBrowser) dispose(ctx context.Context, jar store.Jar) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	b.update(func() { b.closer.addJarLocked(jar) })
	b.closer.finish(ctx, "", jar, 0)
}

// watchStorage follows the localStorage of an identity's tab. It returns what listens for new pages on the tab's channels.
// The caller holds tab.attaching.
func (t *tabSet) watchStorage(ctx context.Context, conn *browser.Conn, tab *ownedTab) (listen func(*browser.Channel), err error) {
	name := t.session.fixed.Jar.Identity
	if name == "" {
		return func(*browser.Channel) {}, nil
	}
	if !tab.storage.Live() {
		tab.storage, err = t.browser.services.identities.Watch(ctx, conn, name, tab.TargetID)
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

// keepSaving saves the identities that have tabs, whoever owns those, until the connection ends.
func (b *sharedBrowser) keepSaving(conn *browser.Conn) {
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

func (b *sharedBrowser) openIdentitiesLocked() map[string]bool {
	names, open := b.services.identities.Contexts(), map[string]bool{}
	for _, known := range b.targets {
		if name, ok := names[known.browserContextID]; ok {
			open[name] = true
		}
	}
	return open
}

func (b *sharedBrowser) saveIdentity(ctx context.Context, name string) {
	connection, _ := b.latest()
	if name == "" || connection.Conn == nil {
		return
	}
	if err := b.services.identities.Save(ctx, connection.Conn, name); err != nil {
		slog.Warn("cannot save an identity", "identity", name, "error", err)
	}
}

// saveIdentities is the last save before the daemon or the browser ends.
func (m *Manager) saveIdentities(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastSaveTimeout)
	defer cancel()
	for _, b := range m.allBrowsers() {
		if b.can.KeepsIdentities {
			for _, name := range m.services.identities.Contexts() {
				b.saveIdentity(ctx, name)
			}
		}
	}
}
