package host

import (
	"context"
	"os"
	"path/filepath"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/internal/version"
)

type stopParams struct {
	Browser bool `json:"browser"`
}

func (d *daemon) stopDaemon(ctx context.Context, params stopParams) (struct{}, error) {
	if params.Browser {
		// The daemon stays too, to have the logins saved once there is room.
		if err := d.sessions.SaveLogins(ctx); err != nil {
			return struct{}{}, err
		}
	}
	// The marker keeps the extension from starting the next daemon. A full disk must not prevent the stop.
	_ = os.WriteFile(filepath.Join(d.home, home.StopMarker), nil, 0o600)
	defer d.stop()
	if params.Browser {
		d.queue.Close() // or its next delivery would launch the browser again
		return struct{}{}, d.sessions.CloseBrowsers(context.WithoutCancel(ctx))
	}
	return struct{}{}, nil
}

// retire makes way for a newer binary's daemon, if that loses nothing.
func (d *daemon) retire(context.Context, struct{}) (struct{}, error) {
	atStake := d.sessions.AtStake()
	if atStake == "" && d.server.Running() > 1+int(d.watchers.Load()) {
		atStake = "another call is running"
	}
	if atStake != "" {
		return struct{}{}, fault.New(fault.VersionMismatch, "an older daemon (%s) is running, and was not replaced because %s", version.Build(), atStake).
			Then("run `webhelm daemon stop`, which keeps every tab, and then this command again")
	}
	d.stop()
	return struct{}{}, nil
}
