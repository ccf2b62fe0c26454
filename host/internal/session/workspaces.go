package session

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// EnsureWorkspace creates, keeps or resizes a workspace. A nil size, allow or identity, and
// an empty writes, keep what is there. All but the size bind only the sessions that start later.
func (m *Manager) EnsureWorkspace(ctx context.Context, name string, size *int, allow []string, writes string, identity *string) (planned workspace.Workspace, err error) {
	m.editing.Lock()
	defer m.editing.Unlock()
	defer m.services.announce()
	m.services.ledger.Read(func(record *workspace.Ledger) { planned, err = record.Plan(name, size, allow) })
	if err == nil && writes != "" {
		before := planned
		if planned.Writes, err = workspace.ParseWrites(writes); err == nil {
			err = mayLoosen(ctx, before, planned.Writes)
		}
	}
	if err == nil && identity != nil {
		planned.Identity = *identity
		err = checkJar(store.Jar{Identity: *identity})
	}
	if err == nil {
		err = m.services.db.PutWorkspace(context.WithoutCancel(ctx), planned)
	}
	if err == nil {
		m.services.ledger.Update(func(record *workspace.Ledger) { record.Put(planned) })
	}
	return planned, err
}

// CheckWorkspace fails for a name that no workspace has.
func (m *Manager) CheckWorkspace(name string) (err error) {
	m.services.ledger.Read(func(record *workspace.Ledger) { _, err = record.Get(name) })
	return err
}

// Resize sets the capacity of a workspace that exists.
func (m *Manager) Resize(ctx context.Context, name string, capacity int) error {
	if err := m.CheckWorkspace(name); err != nil {
		return err
	}
	_, err := m.EnsureWorkspace(ctx, name, &capacity, nil, "", nil)
	return err
}

// mayLoosen keeps a client that is confined, or whose own writes are limited, from freeing a workspace's.
func mayLoosen(ctx context.Context, w workspace.Workspace, to workspace.Writes) error {
	caller := settings.From(ctx)
	if to.Looser(w.Writes) && (caller.Confined() || workspace.Writes(caller.Writes).Limits()) {
		return fault.New(fault.NotAllowed, "the workspace %s has writes set to %s, which this client may not lift", w.Name, w.Writes).
			Then("ask whoever made the workspace")
	}
	return nil
}

// DeleteWorkspace removes a workspace and returns its clean name. With force its sessions are stopped first.
func (m *Manager) DeleteWorkspace(ctx context.Context, name string, force bool) (string, error) {
	name, err := workspace.CleanName(name)
	if err != nil {
		return "", err
	}
	m.editing.Lock()
	defer m.editing.Unlock()
	defer m.services.announce()
	var doomed workspace.Workspace
	m.services.ledger.Read(func(record *workspace.Ledger) { doomed, _ = record.Get(name) }) // an unknown one has no limit
	if err := mayLoosen(ctx, doomed, workspace.AllowWrites); err != nil {
		return name, err
	}
	for {
		var members []string
		m.services.ledger.Update(func(record *workspace.Ledger) { members, err = record.Sessions(name), record.Delete(name) })
		if err == nil {
			return name, m.services.db.DeleteWorkspace(context.WithoutCancel(ctx), name)
		}
		if !force || fault.CodeOf(err) != fault.WorkspaceBusy {
			return name, err
		}
		for _, id := range members {
			if s, err := m.Get(id); err == nil {
				s.stop(ctx, "its workspace was deleted")
			}
		}
	}
}
