package host

import (
	"context"
	"path/filepath"

	"github.com/webhelm/webhelm/host/internal/grid"
	"github.com/webhelm/webhelm/host/internal/provider"
)

// openGrid returns how sessions borrow a browser from a Selenium Grid.
func (d *daemon) openGrid() func(context.Context) (provider.Lease, error) {
	pool := grid.Open(filepath.Join(d.home, "grid"))
	d.onClose(pool.Close)
	return func(ctx context.Context) (provider.Lease, error) {
		lease, err := pool.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		return lease, nil
	}
}
