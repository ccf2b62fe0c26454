package pause

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

// Unlimited is the timeout of work whose context already has a limit.
const Unlimited = 100 * 365 * 24 * time.Hour

// WithTimeout is context.WithTimeout for a limit that stands still during a pause, for up to Max.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return WithLimit(ctx, 0, timeout, nil)
}

// WithLimit bounds ctx by the caller's own timeout, which runs on during a pause, or if that is zero
// by the usual one, which stands still. If the time is up during a pause, the cause is Error.
func WithLimit(ctx context.Context, own, usual time.Duration, cause error) (context.Context, context.CancelFunc) {
	l := &limit{outer: limitOf(ctx), cause: cmp.Or(cause, context.DeadlineExceeded)}
	if own == 0 {
		l.patience = Max
	}
	l.Context, l.cancel = context.WithCancelCause(ctx)
	ended, release := context.WithCancel(l.Context)
	timeout := cmp.Or(own, usual)
	l.mu.Lock()
	l.ended, l.due, l.timer = ended, time.Now().Add(timeout), time.AfterFunc(timeout, l.expire)
	l.mu.Unlock()
	if g := gateOf(ctx); g != nil {
		g.add(l)
	}
	if timeout <= 0 {
		l.expire()
	}
	return l, func() {
		l.cancel(nil)
		release()
		l.timer.Stop()
	}
}

// limit is a context whose deadline moves, which those of the standard library cannot do.
type limit struct {
	context.Context
	cancel context.CancelCauseFunc
	// ended gives the limit a Done channel of its own. Derived contexts then ask Err why it ended.
	ended    context.Context
	outer    *limit
	cause    error
	patience time.Duration

	// mu is taken under a gate's.
	mu    sync.Mutex
	timer *time.Timer
	due   time.Time
	// shut counts its gates that are paused, and shutAt is when the first of them was.
	shut   int
	shutAt time.Time
	// why is the cause with which it ends while they are.
	why     error
	stood   time.Duration
	expired error
}

type limitKey struct{}

func limitOf(ctx context.Context) *limit {
	l, _ := ctx.Value(limitKey{}).(*limit)
	return l
}

func (l *limit) Value(key any) any {
	if key == (limitKey{}) {
		return l
	}
	return l.Context.Value(key)
}

func (l *limit) Done() <-chan struct{} { return l.ended.Done() }

func (l *limit) Err() error {
	err := l.ended.Err()
	if err == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.expired != nil && errors.Is(context.Cause(l.Context), l.expired) {
		return context.DeadlineExceeded
	}
	return err
}

// AfterFunc spares each derived context a goroutine.
func (l *limit) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(l.ended, f) }

// note hears that one of its gates was paused or resumed.
func (l *limit) note(paused bool, why error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if paused {
		l.shut, l.why = l.shut+1, why
	} else {
		l.shut--
	}
	switch {
	case paused && l.shut == 1:
		l.shutAt = time.Now()
		l.timer.Reset(time.Until(l.due) + l.patience)
	case l.shut == 0:
		l.stood += min(time.Since(l.shutAt), Max)
		l.due = l.due.Add(min(time.Since(l.shutAt), l.patience))
		l.timer.Reset(time.Until(l.due))
	}
}

func (l *limit) expire() {
	l.mu.Lock()
	if l.expired == nil {
		l.expired = l.cause
		if l.shut > 0 {
			l.expired = l.why
		}
	}
	cause := l.expired
	l.mu.Unlock()
	l.cancel(cause)
}

// Now is the time on a clock that stands still during the pauses that ctx's innermost limit has seen.
// It is for loops that poll until a deadline. Compare only times that were read from the same context.
func Now(ctx context.Context) time.Time {
	l := limitOf(ctx)
	if l == nil {
		return time.Now()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	stood := l.stood
	if l.shut > 0 {
		stood += min(time.Since(l.shutAt), Max)
	}
	return time.Now().Add(-stood)
}
