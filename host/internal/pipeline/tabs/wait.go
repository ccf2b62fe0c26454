package tabs

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/pause"
)

// NavigationTimeout is how long a page may take to come, as in Puppeteer.
const NavigationTimeout = 30 * time.Second

const pollInterval = 25 * time.Millisecond

// Pause waits for a duration, or until ctx ends.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// poll is for the few conditions that no helper waits for.
func poll(ctx context.Context, failure string, holds func() (bool, error)) error {
	ctx, cancel := pause.WithTimeout(ctx, pause.Unlimited) // for its clock
	defer cancel()
	deadline := pause.Now(ctx).Add(NavigationTimeout)
	for {
		if done, err := holds(); done || err != nil {
			return err
		}
		if pause.Now(ctx).After(deadline) {
			return fault.New(fault.Timeout, "%s within %s", failure, NavigationTimeout)
		}
		if err := Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
}
