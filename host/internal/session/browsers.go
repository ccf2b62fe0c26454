package session

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/sharing"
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

// CloseBrowsers stops the sessions of the managed Chrome and of identities, and then closes those browsers gracefully.
func (m *Manager) CloseBrowsers(ctx context.Context) error {
	m.stopWhere(ctx, "its browser was closed", func(s *Session) bool { return provider.IsManaged(s.browser.Key()) })
	var quits errgroup.Group
	for _, b := range m.browsers.All() { // Recover has added those that no session uses
		if provider.IsManaged(b.Key()) {
			quits.Go(func() error {
				_, err := b.Quit(ctx)
				return err
			})
		}
	}
	return quits.Wait()
}

// SaveLogins has each of those browsers write its cookies now. It fails if a full disk prevents that.
func (m *Manager) SaveLogins(ctx context.Context) (err error) {
	for _, b := range m.useRunningManaged(ctx) {
		err = cmp.Or(err, b.SaveLogins(ctx))
		m.browsers.Release(b)
	}
	return err
}

// useRunningManaged returns the managed Chrome and the identities' browsers that run, also those that no session uses.
func (m *Manager) useRunningManaged(ctx context.Context) (running []*sharing.Browser) {
	sources := []provider.Provider{m.catalog.Managed("")}
	for _, each := range m.services.identities.List() {
		sources = append(sources, m.catalog.Managed(each.Name))
	}
	for _, source := range sources {
		if _, runs := browser.Adopt(ctx, source.Capabilities().Folder); runs {
			running = append(running, m.browsers.Use(source))
		}
	}
	return running
}

// OpenProfile reaches the browser on a harness profile's folder, and has its logins saved from then on.
// If none runs it launches one, given a spec.
func (m *Manager) OpenProfile(ctx context.Context, dir string, spec *browser.Spec) error {
	b := m.browsers.Use(m.catalog.Profile(dir, spec))
	defer m.browsers.Release(b)
	return b.Ready(ctx)
}

// CloseProfile closes that browser gracefully.
func (m *Manager) CloseProfile(ctx context.Context, dir string) (wasRunning bool, err error) {
	b := m.browsers.Use(m.catalog.Profile(dir, nil))
	defer m.browsers.Release(b)
	return b.Quit(ctx)
}

// SaveLogins is Manager.SaveLogins for the session's own jar.
func (s *Session) SaveLogins(ctx context.Context) error {
	if s.fixed.Jar.Disposable {
		return nil
	}
	return s.browser.SaveLogins(ctx)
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
