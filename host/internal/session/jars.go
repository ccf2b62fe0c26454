package session

import (
	"cmp"
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/sharing"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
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

// registerInJar is register for a new session, which first gets the identity or the browser context that its jar needs.
func (m *Manager) registerInJar(ctx context.Context, row store.Session, b *sharing.Browser) (*Session, error) {
	jar := &row.Settings.Jar
	switch {
	case jar.Identity != "":
		m.deleting.RLock()
		defer m.deleting.RUnlock()
		for _, s := range m.usersOf(jar.Identity) {
			s.renewImport(ctx)
		}
		if err := m.services.identities.Use(jar.Identity); err != nil {
			return nil, err
		}
		return m.register(row, b)
	case !jar.Disposable:
		return m.register(row, b)
	case !b.Can().MakesJars:
		return nil, fault.New(fault.Unsupported, "this browser cannot hold %s", describeJar(*jar)).Then("use the managed browser")
	}
	var err error
	jar.BrowserContextID, row.Settings.BrowserRun, err = b.OpenJar(ctx)
	if refused := browser.AsCDPError(err); refused != nil {
		return nil, fault.New(fault.Unsupported, "this browser cannot hold %s: %v", describeJar(*jar), refused).Then("see whether a policy forbids incognito windows")
	}
	if err != nil {
		return nil, browser.Explain(err)
	}
	s, err := m.register(row, b)
	if err != nil {
		b.DisposeJar(ctx, *jar)
	}
	return s, err
}
