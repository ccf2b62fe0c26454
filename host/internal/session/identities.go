package session

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/identity"
)

// IdentityView is an identity as it is now.
type IdentityView struct {
	identity.Identity
	// Sessions are the ids of those that use it.
	Sessions []string
}

// Identities lists them by name.
func (m *Manager) Identities() (views []IdentityView) {
	for _, each := range m.services.identities.List() {
		views = append(views, IdentityView{each, idsOf(m.usersOf(each.Name))})
	}
	return views
}

func (m *Manager) usersOf(name string) []*Session {
	return slices.DeleteFunc(m.all(), func(s *Session) bool { return s.fixed.Jar.Identity != name || s.ctx.Err() != nil })
}

func idsOf(sessions []*Session) []string {
	ids := []string{}
	for _, s := range sessions {
		ids = append(ids, s.id)
	}
	return ids
}

// DeleteIdentity closes an identity's browser and removes its profile. With force its sessions are stopped first.
func (m *Manager) DeleteIdentity(ctx context.Context, name string, force bool) error {
	m.deleting.Lock()
	defer m.deleting.Unlock()
	users := m.usersOf(name)
	switch {
	case !m.services.identities.Exists(name):
		return fault.New(fault.UnknownIdentity, "there is no identity %q", name).Then("see `webhelm identity list`")
	case len(users) > 0 && !force:
		return fault.New(fault.IdentityBusy, "the identity %s is in use by %s", name, strings.Join(idsOf(users), ", ")).Then("stop those sessions, or delete it with --force")
	}
	ctx = context.WithoutCancel(ctx)
	for _, s := range users {
		s.stop(ctx, "its identity was deleted")
	}
	b := m.browsers.Use(m.catalog.Managed(name))
	defer m.browsers.Release(b)
	if _, err := b.Discard(ctx); err != nil {
		return err
	}
	return m.services.identities.Delete(name)
}

// renewImport passes on the cookies of a session that an earlier release started, whose identity is still a browser context.
func (s *Session) renewImport(ctx context.Context) {
	jar, tabs := s.fixed.Jar, s.tabs.IDs()
	if jar.Identity == "" || jar.BrowserContextID == "" || len(tabs) == 0 {
		return
	}
	tab, err := s.tabs.Page(ctx, tabs[0])
	if err == nil {
		err = s.services.identities.RenewImport(ctx, jar.Identity, tab.Channel())
	}
	if err != nil {
		slog.Warn("cannot read an identity's newest cookies", "identity", jar.Identity, "error", err)
	}
}
