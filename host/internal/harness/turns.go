package harness

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/fault"
)

// turns is a lock for each key, handed on in the order of asking.
type turns struct{ locks sync.Map }

func (t *turns) take(ctx context.Context, key string) (release func(), err error) {
	stored, _ := t.locks.LoadOrStore(key, semaphore.NewWeighted(1))
	lock := stored.(*semaphore.Weighted)
	err = lock.Acquire(ctx, 1)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New(fault.ProfileBusy, "an earlier run still uses %s", key).Then("nothing was done; try again when it has ended")
	}
	if err != nil {
		return nil, err
	}
	return func() { lock.Release(1) }, nil
}
