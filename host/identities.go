package host

import (
	"cmp"
	"context"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/workspace"
)

func mayManageIdentities(ctx context.Context) error {
	if settings.From(ctx).Confined() {
		return fault.New(fault.NotAllowed, "this client may not manage identities").Then("ask the person to")
	}
	return nil
}

func (d *daemon) listIdentities(ctx context.Context, _ struct{}) (client.IdentityList, error) {
	list := client.IdentityList{Identities: []client.Identity{}}
	if err := mayManageIdentities(ctx); err != nil {
		return list, err
	}
	for _, view := range d.sessions.Identities() {
		list.Identities = append(list.Identities, client.Identity{
			Name: view.Name, Sessions: view.Sessions,
			CreatedAt: view.CreatedAt.UTC().Truncate(time.Millisecond), LastUsedAt: view.LastUsedAt.UTC().Truncate(time.Millisecond),
		})
	}
	return list, nil
}

func (d *daemon) deleteIdentity(ctx context.Context, params struct {
	Name  string `json:"name"`
	Force bool   `json:"force"`
}) (map[string]any, error) {
	if err := cmp.Or(mayManageIdentities(ctx), workspace.CheckIdentity(params.Name)); err != nil {
		return nil, err
	}
	return map[string]any{"name": params.Name, "deleted": true}, d.sessions.DeleteIdentity(ctx, params.Name, params.Force)
}
