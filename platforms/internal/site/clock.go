package site

import (
	"context"
	"time"
)

// Clock measures an action's time limits. The daemon's stands still while the person has paused the session.
type Clock struct {
	Now         func(context.Context) time.Time
	WithTimeout func(context.Context, time.Duration) (context.Context, context.CancelFunc)
}

type clockKey struct{}

// WithClock has the actions under ctx use a clock in place of the wall's.
func WithClock(ctx context.Context, clock Clock) context.Context {
	return context.WithValue(ctx, clockKey{}, clock)
}

// Now reads the clock of ctx.
func Now(ctx context.Context) time.Time {
	if clock, ok := ctx.Value(clockKey{}).(Clock); ok {
		return clock.Now(ctx)
	}
	return time.Now()
}

// WithTimeout is context.WithTimeout on the clock of ctx.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if clock, ok := ctx.Value(clockKey{}).(Clock); ok {
		return clock.WithTimeout(ctx, timeout)
	}
	return context.WithTimeout(ctx, timeout)
}
