package host

import (
	"context"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/internal/provider"
)

func (d *daemon) ensureWorkspace(ctx context.Context, params struct {
	Name     string   `json:"name"`
	Size     *int     `json:"size"`
	Allow    []string `json:"allow"`
	Writes   string   `json:"writes"`
	Identity *string  `json:"identity"`
}) (client.Workspace, error) {
	if err := mayManageIdentities(ctx); err != nil && params.Identity != nil {
		return client.Workspace{}, err
	}
	ensured, err := d.sessions.EnsureWorkspace(ctx, params.Name, params.Size, params.Allow, params.Writes, params.Identity)
	return client.Workspace{
		Name: ensured.Name, PoolSize: ensured.Capacity, MaxCapacity: ensured.Capacity, Initialized: true,
		WorkspaceSupported: d.extensions.Connected(provider.KeyOf(ensured.Identity)),
		Allow:              ensured.Allow, Writes: string(ensured.Writes), Identity: ensured.Identity,
	}, err
}

func (d *daemon) deleteWorkspace(ctx context.Context, params struct {
	Name  string `json:"name"`
	Force bool   `json:"force"`
}) (map[string]any, error) {
	name, err := d.sessions.DeleteWorkspace(ctx, params.Name, params.Force)
	return map[string]any{"name": name, "deleted": true}, err
}
