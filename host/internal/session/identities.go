package session

import (
	"context"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
)

// IdentityView is an identity as it is now.
type IdentityView struct {
	Name                  string
	CreatedAt, LastUsedAt time.Time
	// Sessions are the ids of those that use it.
	Sessions []string
}

// Identities lists them by name.
func (m *Manager) Identities(ctx context.Context) (views []IdentityView, err error) {
	rows, err := m.services.db.Identities(ctx)
	for _, row := range rows {
		views = append(views, IdentityView{row.Name, row.CreatedAt, row.LastUsedAt, m.usersOf(row.Name)})
	}
	return views, err
}

func (m *Manager) usersOf(name string) []string {
	ids := []string{}
	for _, s := range m.all() {
		if s.fixed.Jar.Identity == name && s.ctx.Err() == nil {
			ids = append(ids, s.id)
		}
	}
	return ids
}

// DeleteIdentity ends an identity's logins, in the browser and in the store. With force its sessions are stopped first.
func (m *Manager) DeleteIdentity(ctx context.Context, name string, force bool) error {
	m.deleting.Lock()
	defer m.deleting.Unlock()
	users := m.usersOf(name)
	if len(users) > 0 && !force {
		return fault.New(fault.IdentityBusy, "the identity %s is in use by %s", name, strings.Join(users, ", ")).Then("stop those sessions, or delete it with --force")
	}
	ctx = context.WithoutCancel(ctx)
	for _, id := range users {
		if s, err := m.Get(id); err == nil {
			s.stop(ctx, "its identity was deleted")
		}
	}
	contextID, err := m.services.identities.Delete(ctx, name)
	if err != nil {
		return err
	}
	if contextID == "" {
		return fault.New(fault.UnknownIdentity, "there is no identity %q", name).Then("see `webhelm identity list`")
	}
	b := m.browsers.Use(m.catalog.Restore(provider.ManagedKey))
	defer m.browsers.Release(b)
	b.DisposeJar(ctx, store.Jar{BrowserContextID: contextID, Disposable: true})
	return nil
}
