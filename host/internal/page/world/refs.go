package world

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Refs numbers a session's refs. A number is stored as used before anyone sees it.
type Refs struct {
	// reserve stores that numbers below limit may have been given out.
	reserve func(limit int) error

	turn  *semaphore.Weighted
	next  int
	limit int
}

const refBlock = 1000

// NewRefs continues after the limit that was last reserved.
func NewRefs(limit int, reserve func(limit int) error) *Refs {
	return &Refs{reserve: reserve, turn: semaphore.NewWeighted(1), next: max(limit, 1), limit: limit}
}

// number lets one walk at a time advance the next number.
func (r *Refs) number(ctx context.Context, walk func(next *int) error) error {
	if r.turn.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer r.turn.Release(1)
	if err := walk(&r.next); err != nil || r.next <= r.limit {
		return err
	}
	if err := r.reserve(r.next + refBlock); err != nil {
		return err
	}
	r.limit = r.next + refBlock
	return nil
}
