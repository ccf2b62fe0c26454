package session

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// useBrowser is paired with releaseBrowser.
func (m *Manager) useBrowser(source provider.Provider) *sharedBrowser {
	m.mu.Lock()
	defer m.mu.Unlock()
	b := m.browsers[source.Key()]
	if b == nil {
		b = newSharedBrowser(m.services, source)
		m.browsers[b.key] = b
	} else {
		b.setProvider(source) // the newer one may know an address that was not stored
	}
	m.users[b]++
	return b
}

// releaseBrowser lets go of a browser that no session uses, unless it has tabs left to close.
func (m *Manager) releaseBrowser(b *sharedBrowser) {
	m.mu.Lock()
	m.users[b]--
	unused := m.users[b] == 0 && !b.can.StaysConnected && (b.can.Disposable || !b.hasClosing())
	if unused {
		delete(m.browsers, b.key)
		delete(m.users, b)
	}
	m.mu.Unlock()
	if unused {
		b.disconnect(fault.New(fault.Cancelled, "no session uses this browser"))
		b.downloads.Abandon()
		b.currentProvider().Release()
	}
}

func (m *Manager) findBrowser(key string) (*sharedBrowser, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	b, ok := m.browsers[key]
	return b, ok
}

func (m *Manager) allBrowsers() []*sharedBrowser {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.browsers))
}

// Browser describes the browser that the caller's sessions use by default. It launches nothing.
func (m *Manager) Browser(ctx context.Context) provider.State {
	remote, ok := provider.RemoteOf(settings.From(ctx))
	if !ok {
		return m.catalog.Default(ctx)
	}
	state := provider.State{Mode: "remote", Endpoint: remote.Endpoint, Running: m.liveConn(remote.Key) != nil}
	if !state.Running {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, err := remote.Probe(ctx)
		state.Running = err == nil
	}
	return state
}

// liveConn returns the connection that sessions have to a browser, or nil.
func (m *Manager) liveConn(key string) *browser.Conn {
	if b, ok := m.findBrowser(key); ok {
		if connection, live := b.latest(); live {
			return connection.Conn
		}
	}
	return nil
}

// Ready launches or reaches the caller's default browser, without a tab. It
// returns the browser's key and its name and version. It makes no new connection to a remote browser.
func (m *Manager) Ready(ctx context.Context) (browserKey, product string, err error) {
	if remote, ok := provider.RemoteOf(settings.From(ctx)); ok {
		if conn := m.liveConn(remote.Key); conn != nil {
			product, err = productOf(ctx, conn)
		} else {
			product, err = remote.Probe(ctx)
		}
		return remote.Key, product, err
	}
	source, err := m.catalog.Choose(ctx, provider.Choice{})
	if err != nil {
		return "", "", err
	}
	b := m.useBrowser(source)
	defer m.releaseBrowser(b)
	conn, err := b.connectOrLaunch(ctx)
	if err != nil {
		return b.key, "", err
	}
	b.awaitExtension(ctx)
	product, err = productOf(ctx, conn)
	return b.key, product, err
}

// CloseBrowser stops the managed Chrome's sessions and then the browser, gracefully.
func (m *Manager) CloseBrowser(ctx context.Context) error {
	m.stopWhere(ctx, "its browser was closed", func(s *Session) bool { return s.browser.key == provider.ManagedKey })
	m.saveIdentities(ctx)
	return m.catalog.CloseManaged(ctx)
}

// AdoptPopup gives a tab to the session that owns its opener, as the extension saw it.
func (m *Manager) AdoptPopup(browserKey, openerTargetID, targetID string) {
	if b, ok := m.findBrowser(browserKey); ok {
		b.popups.adoptReported(openerTargetID, targetID)
	}
}

// ReleaseTab gives up a tab that the person has taken.
func (m *Manager) ReleaseTab(browserKey, targetID string) {
	if b, ok := m.findBrowser(browserKey); ok {
		b.giveToPerson(targetID, takenByPerson)
	}
}
