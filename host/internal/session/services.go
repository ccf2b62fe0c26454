package session

import (
	"context"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/feed"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/identity"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/python"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/secret"
	"github.com/webhelm/webhelm/host/internal/sharing"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Extension is what sessions need from the connected extensions. A browser's
// key is "managed", "identity:NAME" or "personal:NAME".
type Extension interface {
	provider.Extension
	sharing.Extension
}

// services are what all sessions share. Each has a lock of its own.
type services struct {
	home       string
	db         *store.DB
	extension  Extension
	ledger     *sharing.Ledger
	activity   *activity.Log
	album      activity.Album
	secrets    *secret.Vault
	typed      redact.Store
	identities *identity.Folders
	inbox      *inbox.Inbox
	feed       *feed.Feed
	consent    *consent.Book
	python     python.Pool
	tasks      *tasks
	routinesIn func(*Session) helper.Routines
	changes    notify.Listeners[struct{}]
}

// announce tells the listeners that the overview may have changed.
func (s *services) announce() { s.changes.Publish(struct{}{}) }

// tasks owns the background goroutines.
type tasks struct {
	// ctx ends when the manager closes.
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	running sync.WaitGroup
}

func newTasks() *tasks {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &tasks{ctx: ctx, cancel: cancel}
}

// start drops the work once the manager is closing. The next daemon finds it undone in the store.
func (t *tasks) start(work func(context.Context)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() == nil {
		t.running.Go(func() { work(t.ctx) })
	}
}

func (t *tasks) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cancel(daemonStopping())
}

func daemonStopping() error {
	return fault.New(fault.DaemonUnavailable, "the daemon is stopping").Then("run the command again")
}
