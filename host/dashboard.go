package host

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/settings"
)

func (d *daemon) openDashboard(ctx context.Context, params struct {
	Port int `json:"port"`
}) (map[string]string, error) {
	d.board.caller.Store(new(settings.From(ctx)))
	url, err := d.dashboard.URL(params.Port)
	return map[string]string{"url": url}, err
}
