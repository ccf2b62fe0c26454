package queue

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/platforms"
)

const (
	maxDeliveries = 4
	// lease bounds a claim. After it the intent to send can no longer be stored.
	lease = 120 * time.Second
	// storeRetry is the wait after the database has failed.
	storeRetry = 5 * time.Second
	// idleCheck catches up with the wall clock after the machine has slept.
	idleCheck = time.Minute
)

// dispatch starts a delivery for each thread whose turn has come.
func (q *Queue) dispatch(ctx context.Context) {
	slots := make(chan struct{}, maxDeliveries)
	for {
		var due <-chan time.Time
		if wait, err := q.claimDue(ctx, slots); err != nil && ctx.Err() == nil {
			slog.Error("cannot read the queue", "error", err)
			due = time.After(storeRetry)
		} else if wait > 0 {
			due = time.After(min(wait, idleCheck))
		}
		select {
		case <-ctx.Done():
			return
		case <-q.changed:
		case <-due:
		}
	}
}

// claimDue returns how long it is until the next item is due, or 0 if only a change can bring one.
func (q *Queue) claimDue(ctx context.Context, slots chan struct{}) (time.Duration, error) {
	heads, err := q.db.QueueHeads(ctx)
	if err != nil {
		return 0, err
	}
	for _, head := range heads {
		if wait := time.Until(head.ReadyAt); wait > 0 || len(slots) == cap(slots) {
			return max(wait, 0), nil
		}
		item, err := q.db.QueueItem(ctx, head.ID)
		if err != nil {
			return 0, err
		}
		claim := store.QueueMove{From: []store.QueueState{store.Queued, store.Waiting}, To: store.Checking, LastError: item.LastError}
		if claimed, err := q.db.MoveQueueItem(ctx, head.ID, claim); err != nil {
			return 0, err
		} else if !claimed {
			continue
		}
		slots <- struct{}{}
		q.workers.Go(func() {
			q.attempt(ctx, *item)
			<-slots
			q.notify()
		})
	}
	return 0, nil
}

func (q *Queue) attempt(ctx context.Context, item store.QueueItem) {
	job, intended := jobOf(item), false
	settle := func(receipt platforms.Receipt, err error) {
		move := nextMove(job, receipt, err, intended)
		if move.To == store.Waiting && ctx.Err() != nil {
			move.DueAt, move.LastError = time.Time{}, "" // the daemon is stopping, and the next need not wait
		}
		q.record(ctx, item.ID, move)
	}
	if whole, ok := q.secrets.Load(item.ID); ok {
		job.Caller = whole.(settings.Caller)
	} else if len(job.Withheld) > 0 {
		settle(platforms.Receipt{}, fault.New(fault.SecretMissing, "%s holds a secret, so it did not outlast the daemon", strings.Join(job.Withheld, " and ")).
			Then("set it, and resolve the item with --retry"))
		return
	}
	leased, cancel := context.WithTimeout(settings.With(ctx, job.Caller), lease)
	defer cancel()
	q.deliver(leased, Attempt{Job: job, Settle: settle, BeforeSend: func(ctx context.Context) (err error) {
		if err := leased.Err(); err != nil {
			return err
		}
		intended, err = q.db.MoveQueueItem(ctx, item.ID, store.QueueMove{From: []store.QueueState{store.Checking}, To: store.Sending})
		if err == nil && !intended {
			err = fault.New(fault.DeliveryFailed, "the item's claim was lost")
		}
		return err
	}})
}

// nextMove says where an attempt leaves its item. Intended means that Send may have been clicked.
func nextMove(job Job, receipt platforms.Receipt, err error, intended bool) store.QueueMove {
	inHand := []store.QueueState{store.Checking, store.Sending}
	if err == nil {
		return sentMove(job, receipt, inHand...)
	}
	move := store.QueueMove{From: inHand, LastError: fault.From(err).Error()}
	switch {
	case intended:
		move.To = store.Uncertain
	case needsPerson(fault.CodeOf(err)), session.PersonStopped(err):
		move.To = store.Blocked
	default:
		move.To, move.DueAt = store.Waiting, time.Now().Add(job.Pause)
	}
	return move
}

// needsPerson reports whether trying again cannot help until someone has acted.
func needsPerson(code fault.Code) bool {
	switch code {
	case fault.AuthenticationRequired, fault.ChallengeRequired, fault.ThreadLoadFailed, fault.ThreadRedirectMismatch,
		fault.ConversationTooLong, fault.HostNotAllowed, fault.SecretMissing, fault.InvalidArgument:
		return true
	}
	return false
}

func sentMove(job Job, receipt platforms.Receipt, from ...store.QueueState) store.QueueMove {
	now := time.Now()
	encoded, _ := json.Marshal(struct { // strings and a time
		platforms.Receipt
		SentAt time.Time `json:"sent_at"`
	}{receipt, now.UTC()})
	return store.QueueMove{From: from, To: store.Sent, DueAt: now.Add(job.Pause), Receipt: encoded}
}

// record stores an outcome, and keeps trying until ctx ends. One that is never
// stored is recovered by the next daemon, as if this one had crashed.
func (q *Queue) record(ctx context.Context, id string, move store.QueueMove) {
	for {
		_, err := q.db.MoveQueueItem(context.WithoutCancel(ctx), id, move)
		if err == nil {
			if move.To == store.Sent {
				q.secrets.Delete(id)
			}
			q.notify()
			return
		}
		slog.Error("cannot store a queue item's state", "item", id, "state", move.To, "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(storeRetry):
		}
	}
}
