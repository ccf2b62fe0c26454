package sharing

import (
	"context"
	"time"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
)

// follow starts to listen to a new connection, and reconciles the record with the browser's tabs.
func (b *Browser) follow(ctx context.Context, connection provider.Connection) error {
	root := connection.Conn.Browser()
	jars := map[string]bool{"": true}
	b.update(func() {
		clear(b.targets)
		for _, set := range b.sessions {
			jars[set.jar.BrowserContextID] = true
		}
	})
	b.listen(connection.Conn)
	root.Send(target.NewSetDiscoverTargetsArgs(true).SetFilter(target.Filter{{Type: new("page")}}))
	for id := range jars {
		root.Send(b.downloads.Behavior(id))
	}
	listed := browser.Then(root, target.NewGetTargetsArgs(), func(reply *target.GetTargetsReply, err error) {
		if err == nil {
			b.update(func() { b.reconcileLocked(connection, reply.TargetInfos) })
		}
	})
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	return browser.Explain(listed.Wait(ctx, nil))
}

// reconcileLocked runs on the connection's reader, so no event is handled between the listing and this.
func (b *Browser) reconcileLocked(connection provider.Connection, infos []target.Info) {
	conn := connection.Conn
	if b.disconnected != nil {
		conn.Close(b.disconnected)
		return
	}
	if err := context.Cause(b.pool.config.Life); err != nil {
		conn.Close(err)
		return
	}
	b.connection, b.connectedAt = connection, time.Now()
	b.fence.resetLocked(conn)
	b.downloads.Resume(conn.Context())
	b.pool.config.Go(func(ctx context.Context) { b.reconnectAfter(ctx, conn) })
	if b.can.Folder != "" {
		b.pool.config.Go(func(context.Context) { b.saveLoginsRegularly(conn) })
	}
	if b.can.QuitsWhenIdle {
		b.pool.config.Go(func(context.Context) { b.quitWhenIdle(conn) })
	}
	if connection.LoadExtension != nil {
		loaded := make(chan struct{})
		b.extensionLoaded = loaded
		b.pool.config.Go(func(context.Context) {
			defer close(loaded)
			connection.LoadExtension()
		})
	}
	for _, info := range infos {
		b.noteTargetLocked(info)
	}
	for _, set := range b.sessions {
		set.reconcileLocked()
	}
	b.popups.adoptAllLocked()
	b.closer.sweepLocked()
}

// noteExitLocked records that the browser has exited.
func (b *Browser) noteExitLocked() {
	for _, set := range b.sessions {
		// A session that is starting and has no tab yet may be about to launch the next browser.
		if set.owner.Row().State != store.SessionStarting || len(set.owned) > 0 {
			set.loseLocked()
		}
	}
	b.closer.forgetAllLocked()
	b.downloads.Abandon()
}

// reconcileLocked drops the tabs that closed while there was no connection, and attaches to the others.
func (t *Tabs) reconcileLocked() {
	found := 0
	for id := range t.owned {
		if t.browser.targets[id] != nil {
			found++
		}
	}
	run := t.owner.Row().Settings.BrowserRun
	if found == 0 && run != "" && run != t.browser.connection.Run {
		t.loseLocked()
		return
	}
	for id, tab := range t.owned {
		if t.browser.targets[id] == nil {
			t.dropLocked(tab, closedByOthers)
		} else {
			t.attachSoon(tab)
		}
	}
}

// loseLocked ends a session whose browser has exited, and frees its capacity.
func (t *Tabs) loseLocked() {
	if t.owner.MarkLost() {
		t.dropAllLocked()
	}
}

// RestoreTab takes up a tab that an earlier daemon stored. Its session, if that goes on, has joined already.
func (b *Browser) RestoreTab(tab store.Tab) {
	b.update(func() {
		set := b.sessions[tab.Session]
		switch {
		case tab.GivenUp && set != nil:
			set.noteDepartureLocked(tab.TargetID, takenByPerson)
		case tab.GivenUp:
			b.pool.forgetTab(tab.Nonce)
		case set != nil && tab.TargetID != "" && b.pool.config.Ledger.admit(tab.Tab):
			set.addLocked(tab.Tab).lent = tab.Lent
			set.restored = true
		case tab.Lent:
			b.pool.forgetTab(tab.Nonce) // the extension returns it to the person
		default:
			b.closer.addLocked(tab.Tab)
		}
	})
}
