// Package page puts one tab's parts together. The packages act, look, read and wait do their work on its Tab.
package page

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/settle"
	"github.com/webhelm/webhelm/host/internal/page/shim"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/view"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/host/internal/redact"
)

// Config is what a tab shares with the other tabs of its session.
type Config struct {
	tab.Config
	Shims    shim.Config
	Refs     *world.Refs
	Typed    *redact.Typed
	Handover *Handover
	// Worlds are those of the attachment before this one, if any.
	Worlds world.Worlds
}

// Tab is safe for concurrent use. Its actions take turns; reads and waits do not.
type Tab struct {
	*tab.Tab
	Docs    *world.Documents
	Shims   *shim.Set
	Settle  *settle.Tracker
	Typed   *redact.Typed
	Typing  Typing
	History view.History

	turn *semaphore.Weighted
}

// Attach opens a CDP session on a tab. It does not wait for the page, which may be stuck.
func Attach(ctx context.Context, conn *browser.Conn, targetID string, config Config) (*Tab, error) {
	root, err := conn.Attach(ctx, targetID)
	if err != nil {
		return nil, err
	}
	t, handover := &Tab{Typed: cmp.Or(config.Typed, &redact.Typed{}), turn: semaphore.NewWeighted(1)}, cmp.Or(config.Handover, &Handover{})
	config.OnEvent = handover.route(t, config.OnEvent)
	t.Tab = tab.New(root, targetID, config.Config)
	t.Docs = world.NewDocuments(t.Tab, config.Refs, config.Worlds)
	t.Shims = shim.NewSet(t.Tab, t.Docs, config.Shims)
	t.Settle = settle.NewTracker(t.Tab, t.Docs)
	t.Typing.store = t.Typed
	handover.yieldOnPause(t)
	t.Start(ctx, tab.Hooks{OnCommit: t.Settle.NoteCommit, OnRenderer: func(channel *browser.Channel) {
		t.Shims.Listen(channel)
		handover.watch(channel, t.Typed)
	}})
	return t, nil
}

// Detach lets go of the tab, and fails its calls with reason.
func (t *Tab) Detach(reason error) {
	t.Shims.Release()
	t.Tab.Detach(reason)
}

// Doze stops painting a tab that nobody is using, and gives the person Chrome's own behaviour back.
func (t *Tab) Doze() {
	t.Tab.Doze()
	t.Shims.Release()
}

// Yield is tab.Tab's, and also leaves passkeys to a caller that brings an authenticator.
func (t *Tab) Yield(method string, params json.RawMessage) (needed bool) {
	if method == "WebAuthn.enable" {
		t.Shims.LeavePasskeys()
	}
	return t.Tab.Yield(method, params)
}

// TakeTurn waits until no other call is sending input to the tab, or scrolling it.
func (t *Tab) TakeTurn(ctx context.Context) (release func(), err error) {
	if t.turn.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { t.turn.Release(1) }, nil
}

// Poll repeats an attempt that sends no input, until it meets no obstacle or the time is up.
func (t *Tab) Poll(ctx context.Context, timeout time.Duration, attempt func(context.Context) error) error {
	return t.Watch(ctx, timeout, func(ctx context.Context) error {
		return world.Retry(ctx, timeout, func() error { return attempt(ctx) })
	})
}
