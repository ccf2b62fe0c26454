package session

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/workspace"
)

// ledger makes the workspace ledger safe for concurrent use. Capacity spans browsers, so this
// is the one daemon-wide record that a CDP reader changes, when a popup opens or a tab closes.
type ledger struct {
	changed notify.Signal

	mu     sync.Mutex
	record *workspace.Ledger
}

func (l *ledger) read(look func(*workspace.Ledger)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	look(l.record)
}

func (l *ledger) update(change func(*workspace.Ledger)) {
	l.read(change)
	l.changed.Notify()
}

func (l *ledger) join(sessionID, name string) (err error) {
	l.update(func(record *workspace.Ledger) { err = record.Join(sessionID, name) })
	return err
}

func (l *ledger) leave(sessionID string) (held []workspace.Tab) {
	l.update(func(record *workspace.Ledger) { held = record.Leave(sessionID) })
	return held
}

// claim takes a place in the session's workspace, queueing for up to wait. The caller releases it, also on failure.
func (l *ledger) claim(ctx context.Context, place workspace.Tab, wait time.Duration) error {
	l.update(func(record *workspace.Ledger) { record.Enqueue(place.Session, place.Nonce) })
	queueing, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var refused error
	// On a timeout, the last refusal says more than the wait's own error.
	_ = l.changed.Await(queueing, func() bool {
		l.read(func(record *workspace.Ledger) { refused = record.Claim(place.Nonce) })
		return refused == nil
	})
	return cmp.Or(context.Cause(ctx), refused)
}

func (l *ledger) bind(place workspace.Tab) (held bool) {
	l.update(func(record *workspace.Ledger) { held = record.Bind(place.Nonce, place.TargetID) })
	return held
}

func (l *ledger) admit(place workspace.Tab) (admitted bool) {
	l.update(func(record *workspace.Ledger) { admitted = record.Admit(place) })
	return admitted
}

func (l *ledger) release(nonce string) {
	l.update(func(record *workspace.Ledger) { record.Release(nonce) })
}

func (l *ledger) tabs(sessionID string) (held []workspace.Tab) {
	l.read(func(record *workspace.Ledger) { held = record.Tabs(sessionID) })
	return held
}
