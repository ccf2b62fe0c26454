package host

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/secret"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// vault is for the person, and not for a confined client.
func (d *daemon) vault(ctx context.Context) (*secret.Vault, error) {
	if settings.From(ctx).Confined() {
		return nil, fault.New(fault.NotAllowed, "this client may not manage secrets").Then("ask the person to run `webhelm secret`")
	}
	return d.sessions.Secrets(), nil
}

func (d *daemon) setSecret(ctx context.Context, params secret.Definition) (secret.Info, error) {
	vault, err := d.vault(ctx)
	if err != nil {
		return secret.Info{}, err
	}
	return vault.Set(params, settings.From(ctx).Cwd)
}

func (d *daemon) listSecrets(ctx context.Context, _ struct{}) (map[string]any, error) {
	vault, err := d.vault(ctx)
	if err != nil {
		return nil, err
	}
	list, err := vault.List()
	return map[string]any{"secrets": list}, err
}

func (d *daemon) deleteSecret(ctx context.Context, params struct {
	Name string `json:"name"`
}) (map[string]any, error) {
	vault, err := d.vault(ctx)
	if err != nil {
		return nil, err
	}
	return map[string]any{"name": params.Name, "deleted": true}, vault.Delete(params.Name)
}
