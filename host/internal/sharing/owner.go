package sharing

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/gate"
	"github.com/webhelm/webhelm/host/internal/intercept"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/rawcdp"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// Owner is a session as its browser sees it. Row, Ended, MarkLost and NoteUnheard are called under the
// browser's lock, so they must not block or call this package.
type Owner interface {
	// Row is the session as it is now. Its id, jar and allowed hosts never change.
	Row() store.Session
	// Ended returns why the session has ended, or nil.
	Ended() error
	// MarkLost ends the session because its browser has exited. It reports false if the session had ended before.
	MarkLost() bool
	// NoteUnheard says that Chrome has opened a tab for one of the session's pages, whose first requests no gate held.
	NoteUnheard()
	// SetBrowserRun stores which run of the browser the session's tabs are in.
	SetBrowserRun(run string) error
	// CheckURL refuses a document that the session may not load.
	CheckURL(ctx context.Context, url string) error
	// PageConfig is the session's part of a tab's configuration. Its OnAttach must be set.
	PageConfig(tabID string) page.Config
}

// Join adds a session to the browser and to its workspace. Clients get the browser's events about its tabs.
func (b *Browser) Join(owner Owner, clients *rawcdp.Group, writes *gate.Gate) (*Tabs, error) {
	row := owner.Row()
	if row.State != store.SessionLost { // a lost session takes no place, and its workspace may be gone
		if err := b.pool.config.Ledger.join(row.ID, row.Workspace); err != nil {
			return nil, err
		}
	}
	t := &Tabs{
		browser: b, owner: owner, clients: clients, owned: map[string]*ownedTab{},
		sessionID: row.ID, jar: row.Settings.Jar, allow: row.Settings.Allow, gate: writes,
	}
	b.update(func() { b.sessions[row.ID] = t })
	return t, nil
}

// Stop frees the places of a session that has ended, and fails the calls on its tabs.
// The caller then calls closeTabs, which closes all but the lent ones and returns how many it saw close.
// If the browser cannot be reached, they are closed when it can.
func (t *Tabs) Stop() (closeTabs func(context.Context) (closed int)) {
	b := t.browser
	var places []workspace.Tab
	b.update(func() {
		places = t.dropAllLocked()
		b.closer.addLocked(places...)
		b.closer.addJarLocked(t.jar)
	})
	return func(ctx context.Context) (closed int) {
		if len(places) > 0 || t.jar.Disposable {
			closed = b.closer.finish(ctx, t.sessionID, t.jar, countOpened(places, t.sessionID))
		}
		b.closeCover(t.jar.BrowserContextID)
		if closed == len(places) {
			_ = b.pool.config.DB.DeleteTabs(context.WithoutCancel(ctx), t.sessionID) // the next daemon drops rows whose tabs are gone
		}
		return closed
	}
}

// Leave takes a stopped session out of the browser.
func (t *Tabs) Leave() {
	b := t.browser
	b.update(func() {
		delete(b.sessions, t.sessionID)
		if t.reach() != intercept.Nothing {
			b.fence.lowerSoonLocked()
		}
	})
	b.downloads.Forget(t.sessionID)
}
