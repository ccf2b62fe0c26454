package host

import "context"

func (d *daemon) openDashboard(_ context.Context, params struct {
	Port int `json:"port"`
}) (map[string]string, error) {
	url, err := d.dashboard.URL(params.Port)
	return map[string]string{"url": url}, err
}
