package harness

import (
	"context"
	"errors"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
)

// turns is a lock for each key, handed on in the order of asking.
type turns struct{ locks sync.Map }

func (t *turns) take(ctx context.Context, key string) (release func(), err error) {
	stored, _ := t.locks.LoadOrStore(key, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return nil, fault.New(fault.ProfileBusy, "an earlier run still uses %s", key).Then("nothing was done; try again when it has ended")
		}
		return nil, ctx.Err()
	}
}
