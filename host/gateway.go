package host

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/settings"
)

func (d *daemon) sessionEndpoint(ctx context.Context, params struct {
	SessionID string `json:"session_id"`
	NewTabs   bool   `json:"new_tabs"`
}) (map[string]string, error) {
	target, err := d.sessions.Borrow(ctx, params.SessionID)
	if err != nil {
		return nil, err
	}
	url, err := d.gateway.URL(target, settings.From(ctx), params.NewTabs)
	return map[string]string{"ws_url": url}, err
}
