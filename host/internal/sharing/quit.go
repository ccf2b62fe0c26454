package sharing

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
)

const (
	// idleTimeout is how long a browser that nobody needs is kept, for a session that may follow.
	idleTimeout       = 30 * time.Second
	idleCheckInterval = time.Second
)

// Quit closes a browser that webhelm launched, without losing a login: on a full disk it fails, and leaves it running.
func (b *Browser) Quit(ctx context.Context) (wasRunning bool, err error) {
	if b.Connected() {
		if err := b.SaveLogins(ctx); err != nil {
			return true, err
		}
	}
	return b.Discard(ctx)
}

// Discard is Quit for a browser whose logins are not wanted.
func (b *Browser) Discard(ctx context.Context) (wasRunning bool, err error) {
	if b.connecting.Acquire(ctx, 1) != nil {
		return false, context.Cause(ctx)
	}
	defer b.connecting.Release(1)
	if connection, live := b.latest(); live {
		b.fence.prepareToDisconnect()
		connection.Conn.Close(provider.Gone())
	}
	return b.can.Quit(ctx)
}

// quitWhenIdle closes the browser once it has had no session and no page for idleTimeout.
func (b *Browser) quitWhenIdle(conn *browser.Conn) {
	ctx, ticker := conn.Context(), time.NewTicker(idleCheckInterval)
	defer ticker.Stop()
	for since := time.Now(); ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		switch {
		case b.hasPage() || !b.pool.ifUnused(b, func() {}):
			since = time.Now()
		case time.Since(since) > idleTimeout && b.SaveLogins(ctx) == nil:
			b.quitIfUnused(conn)
		}
	}
}

// quitIfUnused makes a session that starts meanwhile wait for the exit, and launch the browser again.
func (b *Browser) quitIfUnused(conn *browser.Conn) {
	if b.connecting.Acquire(conn.Context(), 1) != nil {
		return
	}
	defer b.connecting.Release(1)
	if !b.pool.ifUnused(b, func() { conn.Close(provider.Gone()) }) {
		return
	}
	if _, err := b.can.Quit(context.Background()); err != nil {
		slog.Warn("cannot close an idle browser", "browser", b.key, "error", err)
	}
}

// hasPage reports whether a tab shows anything, as one does that the person has kept or opened.
func (b *Browser) hasPage() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, known := range b.targets {
		if !strings.HasPrefix(known.url, "about:blank") && !strings.HasPrefix(known.url, "chrome://newtab") {
			return true
		}
	}
	return false
}

func (b *Browser) lostSessions() (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, set := range b.sessions {
		if set.owner.Row().State == store.SessionLost {
			count++
		}
	}
	return count
}
