// Package activity records what sessions do, without their passwords.
package activity

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/store"
)

const (
	flushDelay     = 250 * time.Millisecond
	maxUnflushed   = 10_000
	pruneEveryRows = 5000
)

// Log tells its listeners of each step at once, and stores steps in batches, off the calls' path.
type Log struct {
	db        *store.DB
	listeners notify.Listeners[store.Step]
	writers   notify.Listeners[string]

	// flushing is taken before mu, and keeps the batches in order.
	flushing   sync.Mutex
	sincePrune int

	mu     sync.Mutex
	queue  []store.Step
	news   []writeNews
	closed bool
}

// writeNews works out something to store of a write, or reports false if there is nothing.
type writeNews func() (store.Write, bool)

// NewLog returns a log, which the caller must close.
func NewLog(db *store.DB) *Log { return &Log{db: db} }

// Listen calls hear with each step, as it will be stored, until stop is called. Hear must not block.
func (l *Log) Listen(hear func(store.Step)) (stop func()) { return l.listeners.Add(hear) }

// ListenToWrites calls hear with a session's id once news of its writes is stored, until stop is called. Hear must not block.
func (l *Log) ListenToWrites(hear func(sessionID string)) (stop func()) { return l.writers.Add(hear) }

// Steps returns all that a session has done so far.
func (l *Log) Steps(ctx context.Context, sessionID string) ([]store.Step, error) {
	l.flush()
	steps, err := l.db.Activity(ctx, sessionID)
	return withWords(steps), err
}

func withWords(steps []store.Step) []store.Step {
	for i, step := range steps {
		if step.Words == "" {
			steps[i].Words = wordsOf(step, nil).Words
		}
	}
	return steps
}

// Prune drops the history that lies past the store's bounds.
func (l *Log) Prune() {
	if err := l.db.PruneHistory(context.Background(), time.Now()); err != nil {
		slog.Warn("cannot prune history", "error", err)
	}
}

// Close stores what is queued. Later steps are dropped.
func (l *Log) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.flush()
}

func (l *Log) add(step store.Step) {
	l.mu.Lock()
	if !l.closed && len(l.queue) < maxUnflushed {
		l.queue = append(l.queue, step)
		l.flushSoonLocked()
	}
	l.mu.Unlock()
	l.listeners.Publish(step)
}

func (l *Log) addNews(news writeNews) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed && len(l.news) < maxUnflushed {
		l.news = append(l.news, news)
		l.flushSoonLocked()
	}
}

func (l *Log) flushSoonLocked() {
	if len(l.queue)+len(l.news) == 1 {
		time.AfterFunc(flushDelay, l.flush)
	}
}

func (l *Log) flush() {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	batch, news := l.queue, l.news
	l.queue, l.news = nil, nil
	l.mu.Unlock()
	if len(batch) > 0 {
		if err := l.db.AddActivity(context.Background(), batch); err != nil {
			slog.Warn("cannot store activity", "steps", len(batch), "error", err)
		}
	}
	l.sincePrune += len(batch) + l.storeWrites(news)
	if l.sincePrune >= pruneEveryRows {
		l.sincePrune = 0
		l.Prune()
	}
}

// flushWrites is flush for a reader of writes alone, which a replay is after each of its steps.
func (l *Log) flushWrites() {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	news := l.news
	l.news = nil
	l.mu.Unlock()
	l.sincePrune += l.storeWrites(news)
}

func (l *Log) storeWrites(news []writeNews) (count int) {
	defer func() {
		if cause := recover(); cause != nil { // a page's request is read here, under a timer with no handler above it
			slog.Error("reading a write panicked", "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	var batch []store.Write
	for _, workOut := range news {
		if w, ok := workOut(); ok {
			batch = append(batch, w)
		}
	}
	if len(batch) == 0 {
		return 0
	}
	if err := l.db.MergeWrites(context.Background(), batch); err != nil {
		slog.Warn("cannot store writes", "writes", len(batch), "error", err)
	}
	for _, w := range batch {
		l.writers.Publish(w.SessionID)
	}
	return len(batch)
}
