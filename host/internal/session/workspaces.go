package session

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/workspace"
)

// EnsureWorkspace creates, keeps or resizes a workspace. A nil size or allow
// keeps what is there. A new list of hosts binds the sessions that start later.
func (m *Manager) EnsureWorkspace(ctx context.Context, name string, size *int, allow []string) (workspace.Workspace, error) {
	m.admin.Lock()
	defer m.admin.Unlock()
	m.mu.Lock()
	planned, err := m.ledger.Plan(name, size, allow)
	m.mu.Unlock()
	if err == nil {
		err = m.DB.PutWorkspace(context.WithoutCancel(ctx), planned)
	}
	if err == nil {
		m.update(func() { m.ledger.Put(planned) })
	}
	return planned, err
}

// DeleteWorkspace removes a workspace and returns its clean name. With force its sessions are stopped first.
func (m *Manager) DeleteWorkspace(ctx context.Context, name string, force bool) (string, error) {
	name, err := workspace.CleanName(name)
	if err != nil {
		return "", err
	}
	m.admin.Lock()
	defer m.admin.Unlock()
	for {
		var members []string
		m.update(func() { members, err = m.ledger.Sessions(name), m.ledger.Delete(name) })
		if err == nil {
			return name, m.DB.DeleteWorkspace(context.WithoutCancel(ctx), name)
		}
		if !force || fault.CodeOf(err) != fault.WorkspaceBusy {
			return name, err
		}
		for _, id := range members {
			if s, err := m.Get(id); err == nil {
				m.stop(ctx, s, "its workspace was deleted")
			}
		}
	}
}
