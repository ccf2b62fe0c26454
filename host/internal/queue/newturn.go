package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/platforms"
	"github.com/webhelm/webhelm/workspace"
)

const (
	// A queued message does not sit out an answer, which would keep a slot from other threads.
	answerTimeout = 5 * time.Second
	readyTimeout  = 45 * time.Second
	roomTimeout   = 30 * time.Second
)

// InSessions returns the function that delivers each attempt in a session of its own.
func InSessions(r *runner.Runner) func(context.Context, Attempt) {
	return func(ctx context.Context, attempt Attempt) {
		visit, err := r.Open(session.WithAgent(ctx, "chatgpt queue"), session.Options{Browser: attempt.Job.Browser, Wait: roomTimeout})
		if err != nil {
			attempt.Settle(platforms.Receipt{}, err)
			return
		}
		defer visit.Close(ctx)
		visit.BeforeSend = attempt.BeforeSend
		attempt.Settle(attempt.Job.Turn.Send(runner.Pausable(ctx), visit.Hooks(), platforms.Patience{Answer: answerTimeout, Ready: readyTimeout}))
	}
}

// NewTurn is platform.run for chatgpt's new-turn. Every failure is part of the result.
func (q *Queue) NewTurn(ctx context.Context, r *runner.Runner, platform runner.Platform, params runner.Params) runner.Envelope {
	envelope := runner.NewEnvelope(platform, params.Action)
	if params.SessionID != "" {
		envelope.Result["cleanup"] = runner.Cleanup{CallerOwnedSession: true}
	}
	var order platforms.TurnOrder
	var item store.QueueItem
	request, err := params.Request(ctx)
	if err == nil {
		order, err = platforms.ReadTurn(request, params.Mode, params.SessionID != "")
	}
	if err == nil {
		err = checkLimits(settings.From(ctx), order.URL())
	}
	if err == nil && order.Sync {
		item, err = q.sendNow(ctx, r, order, params, &envelope)
	} else if err == nil {
		item, err = q.Add(ctx, order, params.Browser)
	}
	if err == nil && item.Sync && item.State != store.Sent {
		err = fault.New(fault.SubmissionUnverified, "a sync send with this idempotency key was never confirmed").
			Then("look at the conversation, and use a new key to send it again")
	}
	if err != nil {
		return envelope.Conclude(asTurnFailure(fault.From(err)))
	}

	receipt := platforms.Receipt{ThreadURL: order.URL()}
	if item.Receipt != nil {
		_ = json.Unmarshal(item.Receipt, &receipt) // sentMove wrote it
	}
	result := envelope.Result
	result["status"], result["mode"], result["thread_id"], result["project_id"] = "submitted", "new-turn", order.ThreadID, nil
	result["thread_url"], result["user_message_id"], result["verified_by"] = receipt.ThreadURL, receipt.UserMessageID, receipt.VerifiedBy
	if order.ProjectID != "" {
		result["project_id"] = order.ProjectID
	}
	if !item.Sync {
		result["verified_by"], result["queue_id"], result["state"] = "durable-queue", item.ID, item.State
	}
	return envelope.Conclude(nil)
}

// checkLimits refuses at once a message that its session would not be allowed to deliver.
func checkLimits(caller settings.Caller, url string) error {
	hosts, err := workspace.ParseHosts(caller.Allow)
	writes, invalid := workspace.ParseWrites(caller.Writes)
	if writes == workspace.DenyWrites {
		return fault.New(fault.WriteDenied, "sending a message is a write, and writes are denied").Then("tell the person what you would have sent")
	}
	return cmp.Or(err, invalid, hosts.Check(url))
}

// sendNow sends in the caller's session. The message is stored only once Send
// is about to be clicked, so that a failure before that leaves its key unused.
func (q *Queue) sendNow(ctx context.Context, r *runner.Runner, order platforms.TurnOrder, params runner.Params, envelope *runner.Envelope) (store.QueueItem, error) {
	item, err := newItem(ctx, order, "")
	if err != nil {
		return item, err
	}
	if existing, err := q.existing(ctx, order); existing != nil || err != nil {
		return *cmp.Or(existing, &item), err
	}
	visit, err := r.Enter(ctx, params)
	if err != nil {
		return item, err
	}
	defer visit.Close(ctx)
	envelope.WorkspaceSupported = visit.WorkspaceSupported()

	intended := false
	item.Sync, item.State = true, store.Sending
	visit.BeforeSend = func(ctx context.Context) (err error) {
		intended, err = q.db.AddQueueItem(ctx, item)
		if err == nil && !intended {
			err = fault.New(fault.IdempotencyConflict, "another call has just used this idempotency key")
		}
		return err
	}
	limited, cancel := params.Limit(ctx, order.Patience.Answer+lease)
	defer cancel()
	receipt, err := order.Send(limited, visit.Hooks(), order.Patience)
	if intended {
		move := nextMove(Job{}, receipt, err, true)
		q.record(ctx, item.ID, move)
		item.State, item.Receipt = move.To, move.Receipt
	}
	return item, err
}

// asTurnFailure gives a failure of the session or the browser the code by which new-turn knows it.
func asTurnFailure(failure *fault.Error) *fault.Error {
	renamed := *failure
	switch failure.Code {
	case fault.UnknownSession, fault.TabGone, fault.Paused, fault.WorkspaceFull:
		renamed.Code = fault.SessionUnavailable
	case fault.BrowserGone, fault.BrowserUnreachable, fault.BrowserNotFound, fault.BrowserLaunchFailed, fault.ProfileLocked:
		renamed.Code = fault.BrowserUnavailable
	case fault.NavigationFailed:
		renamed.Code = fault.ThreadLoadFailed
	case fault.Timeout:
		renamed.Code = fault.ExecutionTimeout
	case fault.Internal, fault.CDPError, fault.JSError, fault.DialogOpen, fault.TabCrashed, fault.PageUnresponsive:
		renamed.Code = fault.DeliveryFailed
	}
	return &renamed
}
