package session

import (
	"context"
	"time"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
)

// follow starts to listen to a new connection, and reconciles the record with what the browser holds.
func (b *sharedBrowser) follow(ctx context.Context, connection provider.Connection) error {
	root := connection.Conn.Browser()
	jars := map[string]bool{"": true}
	b.update(func() {
		clear(b.targets)
		for _, member := range b.members {
			jars[member.session.fixed.Jar.BrowserContextID] = true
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

// reconcileLocked runs in order with the browser's events.
func (b *sharedBrowser) reconcileLocked(connection provider.Connection, infos []target.Info) {
	conn := connection.Conn
	if b.dismissed != nil {
		conn.Close(b.dismissed)
		return
	}
	if b.services.tasks.ctx.Err() != nil {
		conn.Close(daemonStopping())
		return
	}
	b.connection, b.connectedAt = connection, time.Now()
	b.fence.resetLocked(conn)
	b.downloads.Resume(conn.Context())
	b.services.tasks.start(func(ctx context.Context) { b.reconnectAfter(ctx, conn) })
	if b.can.KeepsIdentities {
		b.services.tasks.start(func(context.Context) { b.keepSaving(conn) })
	}
	if connection.LoadExtension != nil {
		loaded := make(chan struct{})
		b.extensionLoaded = loaded
		b.services.tasks.start(func(context.Context) {
			defer close(loaded)
			connection.LoadExtension()
		})
	}
	for _, info := range infos {
		b.noteTargetLocked(info)
	}
	for _, member := range b.members {
		member.reconcileLocked()
	}
	b.popups.adoptAllLocked()
	b.closer.sweepLocked()
}

// noteExitLocked records that the browser has exited.
func (b *sharedBrowser) noteExitLocked() {
	for _, member := range b.members {
		// One that has not had a tab yet may be about to launch the next browser.
		if member.session.snapshot().State != store.SessionStarting || len(member.owned) > 0 {
			member.loseLocked()
		}
	}
	b.closer.forgetAllLocked()
	b.downloads.Abandon()
}

// reconcileLocked drops the tabs that closed while nobody watched, and attaches to the others.
func (t *tabSet) reconcileLocked() {
	found := 0
	for id := range t.owned {
		if t.browser.targets[id] != nil {
			found++
		}
	}
	run := t.session.snapshot().Settings.BrowserRun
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
func (t *tabSet) loseLocked() {
	if t.session.markLost() {
		t.leaveLocked()
	}
}
