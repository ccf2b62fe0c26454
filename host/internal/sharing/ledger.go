package sharing

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/workspace"
)

// Ledger makes the workspace ledger safe for concurrent use. Capacity spans browsers, so this
// is the one daemon-wide record that a CDP reader changes, when a popup opens or a tab closes.
type Ledger struct {
	changed notify.Signal

	mu     sync.Mutex
	record *workspace.Ledger
}

// NewLedger returns a ledger of the stored workspaces, with no sessions.
func NewLedger(workspaces ...workspace.Workspace) *Ledger {
	return &Ledger{record: workspace.NewLedger(workspaces...)}
}

func (l *Ledger) withLock(use func(*workspace.Ledger)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	use(l.record)
}

// Read runs look under the lock. It must change nothing.
func (l *Ledger) Read(look func(*workspace.Ledger)) { l.withLock(look) }

// Update runs change under the lock, and then wakes the calls that wait for a place.
func (l *Ledger) Update(change func(*workspace.Ledger)) {
	l.withLock(change)
	l.changed.Notify()
}

func (l *Ledger) join(sessionID, name string) (err error) {
	l.Update(func(record *workspace.Ledger) { err = record.Join(sessionID, name) })
	return err
}

func (l *Ledger) leave(sessionID string) (places []workspace.Tab) {
	l.Update(func(record *workspace.Ledger) { places = record.Leave(sessionID) })
	return places
}

// reserve takes a place in the session's workspace, queueing for up to wait. The caller releases it, also on failure.
func (l *Ledger) reserve(ctx context.Context, place workspace.Tab, wait time.Duration) error {
	l.Update(func(record *workspace.Ledger) { record.Enqueue(place.Session, place.Nonce) })
	queueing, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var refused error
	// On a timeout, the last refusal says more than the wait's own error.
	_ = l.changed.Await(queueing, func() bool {
		l.withLock(func(record *workspace.Ledger) { refused = record.Claim(place.Nonce) })
		return refused == nil
	})
	return cmp.Or(context.Cause(ctx), refused)
}

func (l *Ledger) bind(place workspace.Tab) (bound bool) {
	l.Update(func(record *workspace.Ledger) { bound = record.Bind(place.Nonce, place.TargetID) })
	return bound
}

func (l *Ledger) admit(place workspace.Tab) (admitted bool) {
	l.Update(func(record *workspace.Ledger) { admitted = record.Admit(place) })
	return admitted
}

func (l *Ledger) release(nonce string) {
	l.Update(func(record *workspace.Ledger) { record.Release(nonce) })
}

func (l *Ledger) tabs(sessionID string) (places []workspace.Tab) {
	l.withLock(func(record *workspace.Ledger) { places = record.Tabs(sessionID) })
	return places
}
