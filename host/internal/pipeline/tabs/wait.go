package tabs

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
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
	deadline := time.Now().Add(NavigationTimeout)
	for {
		if done, err := holds(); done || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fault.New(fault.Timeout, "%s within %s", failure, NavigationTimeout)
		}
		if err := Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
}
