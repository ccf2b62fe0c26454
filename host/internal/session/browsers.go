package session

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// Browser describes the browser that the caller's sessions use by default. It launches nothing.
func (m *Manager) Browser(ctx context.Context) provider.State {
	remote, ok := provider.RemoteOf(settings.From(ctx))
	if !ok {
		return m.catalog.Default(ctx)
	}
	b, inUse := m.browsers.Find(remote.Key)
	state := provider.State{Mode: "remote", Endpoint: remote.Endpoint, Running: inUse && b.Connected()}
	if !state.Running {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, err := remote.Probe(ctx)
		state.Running = err == nil
	}
	return state
}

// Ready launches or reaches the caller's default browser, without a tab. It
// returns the browser's key and its name and version. It makes no new connection to a remote browser.
func (m *Manager) Ready(ctx context.Context) (browserKey, product string, err error) {
	if remote, ok := provider.RemoteOf(settings.From(ctx)); ok {
		if b, inUse := m.browsers.Find(remote.Key); inUse && b.Connected() {
			product, err = b.Product(ctx)
		} else {
			product, err = remote.Probe(ctx)
		}
		return remote.Key, product, err
	}
	source, err := m.catalog.Choose(ctx, provider.Choice{})
	if err != nil {
		return "", "", err
	}
	b := m.browsers.Use(source)
	defer m.browsers.Release(b)
	if err = b.Ready(ctx); err == nil {
		product, err = b.Product(ctx)
	}
	return b.Key(), product, err
}

// CloseBrowser stops the managed Chrome's sessions and then the browser, gracefully.
func (m *Manager) CloseBrowser(ctx context.Context) error {
	m.stopWhere(ctx, "its browser was closed", func(s *Session) bool { return s.browser.Key() == provider.ManagedKey })
	m.browsers.SaveIdentities(ctx)
	return m.catalog.CloseManaged(ctx)
}

// AdoptPopup gives a tab to the session that owns its opener, as the extension saw it.
func (m *Manager) AdoptPopup(browserKey, openerTargetID, targetID string) {
	if b, ok := m.browsers.Find(browserKey); ok {
		b.AdoptPopup(openerTargetID, targetID)
	}
}

// ReleaseTab gives up a tab that the person has taken.
func (m *Manager) ReleaseTab(browserKey, targetID string) {
	if b, ok := m.browsers.Find(browserKey); ok {
		b.NoteTaken(targetID)
	}
}
