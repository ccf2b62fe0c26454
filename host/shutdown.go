package host

import (
	"context"
	"os"
	"path/filepath"

	"github.com/webhelm/webhelm/host/internal/home"
)

type stopParams struct {
	Browser bool `json:"browser"`
}

func (d *daemon) stopDaemon(ctx context.Context, params stopParams) (struct{}, error) {
	// The marker keeps the extension from starting the next daemon. A full disk must not prevent the stop.
	_ = os.WriteFile(filepath.Join(d.home, home.StopMarker), nil, 0o600)
	d.stop()
	return struct{}{}, nil
}
