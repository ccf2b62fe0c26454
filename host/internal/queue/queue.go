// Package queue delivers messages to ChatGPT threads: in order, across
// restarts, and never twice.
package queue

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/durations"
	"github.com/webhelm/webhelm/platforms"
)

const (
	pauseVariable = "WEBHELM_QUEUE_PAUSE_SECONDS"
	defaultPause  = 60 * time.Second
	previewChars  = 80
)

// Job is all that is needed to deliver a message later.
type Job struct {
	Turn    platforms.Turn `json:"turn"`
	Browser string         `json:"browser,omitempty"`
	// Pause is how long a sent item holds its thread, and a failed check waits.
	Pause  time.Duration   `json:"pause"`
	Caller settings.Caller `json:"caller"`
	// Withheld names the browser settings that were too secret to store.
	Withheld []string `json:"withheld,omitempty"`
}

// Attempt is one try at delivering a job.
type Attempt struct {
	Job Job
	// BeforeSend must succeed before Send is clicked.
	BeforeSend func(ctx context.Context) error
	// Settle takes the outcome, exactly once, as soon as it is known.
	Settle func(platforms.Receipt, error)
}

// Queue is safe for concurrent use.
type Queue struct {
	db      *store.DB
	deliver func(ctx context.Context, attempt Attempt)
	changed chan struct{}
	stop    context.CancelFunc
	workers sync.WaitGroup
	// secrets holds, by item id, the whole settings.Caller of a job that has withheld some.
	secrets sync.Map
}

// Open recovers the stored queue and delivers it until Close.
func Open(ctx context.Context, db *store.DB, deliver func(context.Context, Attempt)) (*Queue, error) {
	interrupted := fault.New(fault.SubmissionUnverified, "the daemon ended while this was being sent").
		Then("look at the conversation, then resolve the item")
	if err := db.RecoverQueue(ctx, time.Now(), interrupted.Error()); err != nil {
		return nil, err
	}
	q := &Queue{db: db, deliver: deliver, changed: make(chan struct{}, 1)}
	ctx, q.stop = context.WithCancel(ctx)
	q.workers.Go(func() { q.dispatch(ctx) })
	return q, nil
}

// Close returns when every delivery has settled.
func (q *Queue) Close() {
	q.stop()
	q.workers.Wait()
}

func (q *Queue) notify() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

func newItem(ctx context.Context, order platforms.TurnOrder, browser string) (store.QueueItem, error) {
	caller, err := settings.Require(ctx)
	if err != nil {
		return store.QueueItem{}, err
	}
	job := Job{Turn: order.Turn, Browser: browser, Pause: defaultPause, Caller: caller.Storable(), Withheld: withheld(caller, browser)}
	if text := caller.Get(pauseVariable); text != "" {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || !(seconds > 0 && seconds <= 86400) {
			return store.QueueItem{}, fault.New(fault.InvalidArgument, "%s is %q", pauseVariable, text).Then("give seconds, above 0 and at most 86400")
		}
		job.Pause = durations.Seconds(seconds)
	}
	encoded, err := json.Marshal(job)
	return store.QueueItem{
		ID: uuid.NewString(), Key: order.IdempotencyKey, ThreadID: order.ThreadID, State: store.Queued, CreatedAt: time.Now(), Job: encoded,
	}, err
}

// withheld names the unstorable settings that say which browser to use.
func withheld(caller settings.Caller, browser string) (names []string) {
	for _, name := range caller.Withheld() {
		if name == "BU_CDP_WS" || name == "BU_CDP_URL" || name == "SELENIUM_REMOTE_URL" && browser == "grid" {
			names = append(names, name)
		}
	}
	return names
}

func jobOf(item store.QueueItem) (job Job) {
	_ = json.Unmarshal(item.Job, &job) // newItem wrote it
	return job
}

// Add stores a message for delivery, or returns the item that has its key.
func (q *Queue) Add(ctx context.Context, order platforms.TurnOrder, browser string) (store.QueueItem, error) {
	item, err := newItem(ctx, order, browser)
	if err != nil {
		return item, err
	}
	if len(jobOf(item).Withheld) > 0 {
		q.secrets.Store(item.ID, settings.From(ctx))
	}
	defer q.notify()
	if added, err := q.db.AddQueueItem(ctx, item); added {
		return item, nil
	} else if q.secrets.Delete(item.ID); err != nil {
		return item, err
	}
	existing, err := q.existing(ctx, order)
	if err != nil {
		return item, err
	}
	return *existing, nil
}

// existing returns the item that has the order's key, or nil.
func (q *Queue) existing(ctx context.Context, order platforms.TurnOrder) (*store.QueueItem, error) {
	item, err := q.db.QueueItemByKey(ctx, order.IdempotencyKey)
	if item == nil || err != nil {
		return nil, err
	}
	if turn := jobOf(*item).Turn; turn.ThreadID != order.ThreadID || turn.ProjectID != order.ProjectID || turn.Message != order.Message {
		return nil, fault.New(fault.IdempotencyConflict, "the idempotency key %.100q was used for another message or thread", order.IdempotencyKey).
			Then("give each message a key of its own")
	}
	return item, nil
}

// Item is a queued message as users see it.
type Item struct {
	ID        string           `json:"id"`
	ThreadID  string           `json:"thread_id"`
	State     store.QueueState `json:"state"`
	Attempts  int              `json:"attempts"`
	CreatedAt time.Time        `json:"created_at"`
	Receipt   json.RawMessage  `json:"receipt"`
	// Preview is the start of the message, by which to look for it in the thread.
	Preview       string    `json:"preview"`
	LastError     string    `json:"last_error,omitempty"`
	NextAttemptAt time.Time `json:"next_attempt_at,omitzero"`
}

func describe(stored store.QueueItem) Item {
	item := Item{
		ID: stored.ID, ThreadID: stored.ThreadID, State: stored.State, Attempts: stored.Attempts,
		CreatedAt: stored.CreatedAt, Receipt: stored.Receipt, LastError: stored.LastError,
	}
	message := []rune(jobOf(stored).Turn.Message)
	item.Preview = string(message[:min(len(message), previewChars)])
	if stored.State == store.Waiting && stored.DueAt.After(time.Now()) {
		item.NextAttemptAt = stored.DueAt
	}
	return item
}

// List returns the unfinished items in order, or all of them.
func (q *Queue) List(ctx context.Context, all bool) ([]Item, error) {
	stored, err := q.db.QueueItems(ctx, all)
	items := make([]Item, len(stored))
	for i := range stored {
		items[i] = describe(stored[i])
	}
	return items, err
}

// Resolve settles an uncertain or blocked item as "sent", "retry" or "cancel".
// An item that still waits may be cancelled too.
func (q *Queue) Resolve(ctx context.Context, id, resolution string) (Item, error) {
	item, err := q.db.QueueItem(ctx, id)
	if err != nil {
		return Item{}, err
	}
	if item == nil {
		return Item{}, fault.New(fault.UnknownQueueItem, "the queue has no item %.80q", id).Then("see `webhelm platform queue list`")
	}
	job := jobOf(*item)
	move := store.QueueMove{From: []store.QueueState{store.Uncertain, store.Blocked}}
	switch resolution {
	case "sent":
		move = sentMove(job, platforms.Receipt{ThreadURL: job.Turn.URL(), VerifiedBy: "resolved"}, move.From...)
	case "retry":
		move.To = store.Waiting
		q.supplySecrets(settings.From(ctx), id, job)
	case "cancel":
		move.From, move.To = append(move.From, store.Queued, store.Waiting), store.Cancelled
	default:
		return Item{}, fault.New(fault.InvalidArgument, "%.80q is no resolution", resolution).Then("use sent, retry or cancel")
	}
	moved, err := q.db.MoveQueueItem(ctx, id, move)
	if err == nil {
		item, err = q.db.QueueItem(context.WithoutCancel(ctx), id)
	}
	q.notify()
	if err != nil {
		return Item{}, err
	}
	if !moved {
		return Item{}, fault.New(fault.NotAllowed, "the item is %s", item.State).Then("only an UNCERTAIN or BLOCKED item is resolved")
	}
	return describe(*item), nil
}

// supplySecrets completes a job's settings with the resolving caller's, if that has them all.
func (q *Queue) supplySecrets(from settings.Caller, id string, job Job) {
	for _, name := range job.Withheld {
		if from.Get(name) == "" {
			return
		}
		job.Caller.Env = append(job.Caller.Env, name+"="+from.Get(name))
	}
	if len(job.Withheld) > 0 {
		q.secrets.Store(id, job.Caller)
	}
}
