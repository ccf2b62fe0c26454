package sharing

import (
	"encoding/json"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/download"
)

// pageTarget is a tab of the browser, whoever owns it.
type pageTarget struct {
	id, openerID, browserContextID string
	url, title, firstURL           string
	seen                           time.Time
}

func orEmpty[S ~string](optional *S) string {
	if optional == nil {
		return ""
	}
	return string(*optional)
}

func (b *Browser) noteTargetLocked(info target.Info) {
	if info.Type != "page" || orEmpty(info.Subtype) != "" {
		return
	}
	id := string(info.TargetID)
	known := b.targets[id]
	if known == nil {
		known = &pageTarget{id: id, seen: time.Now()}
		b.targets[id] = known
	}
	known.openerID, known.browserContextID = orEmpty(info.OpenerID), orEmpty(info.BrowserContextID)
	known.url, known.title = info.URL, info.Title
	if known.firstURL == "" {
		known.firstURL = info.URL
	}
}

// ownedLocked returns a tab that one of the browser's sessions owns, or nil.
func (b *Browser) ownedLocked(targetID string) *ownedTab {
	for _, set := range b.sessions {
		if tab, ok := set.owned[targetID]; ok {
			return tab
		}
	}
	return nil
}

// on handles one of the browser's events under its lock. Handle gets the event as Chrome sent it too, to pass it on.
func on[E any](b *Browser, conn *browser.Conn, handle func(*E, browser.Event)) {
	method := browser.MethodOf(new(E))
	conn.Browser().Listen(func(event browser.Event) {
		if event.Method == method {
			decoded := browser.Decode[E](event)
			b.update(func() { handle(decoded, event) })
		}
	})
}

func (b *Browser) listen(conn *browser.Conn) {
	on(b, conn, func(created *target.CreatedReply, event browser.Event) {
		b.noteTargetLocked(created.TargetInfo)
		if b.connection.Conn == conn { // on a new connection, reconcileLocked adopts the popups
			b.popups.adoptByOpenerLocked(string(created.TargetInfo.TargetID))
			b.popups.adoptExpectedLocked()
		}
		b.tellOwnerLocked(created.TargetInfo.TargetID, event)
	})
	on(b, conn, func(changed *target.InfoChangedReply, event browser.Event) {
		b.noteTargetLocked(changed.TargetInfo)
		if b.connection.Conn == conn {
			b.popups.adoptExpectedLocked()
		}
		b.tellOwnerLocked(changed.TargetInfo.TargetID, event)
	})
	on(b, conn, b.onDestroyedLocked)
	on(b, conn, func(crashed *target.CrashedReply, event browser.Event) {
		tab := b.ownedLocked(string(crashed.TargetID))
		if tab != nil && tab.page != nil {
			tab.page.NoteCrash()
		}
		b.tellOwnerLocked(crashed.TargetID, event)
	})
	on(b, conn, func(detached *target.DetachedFromTargetReply, event browser.Event) {
		for _, set := range b.sessions {
			set.clients.NoteDetached(string(detached.SessionID), event)
		}
	})
	on(b, conn, b.onDownloadBeginLocked)
	on(b, conn, b.onDownloadProgressLocked)
}

func (b *Browser) tellOwnerLocked(targetID target.ID, event browser.Event) {
	tab := b.ownedLocked(string(targetID))
	if tab != nil {
		tab.set.clients.Broadcast(event)
	}
}

func (b *Browser) onDestroyedLocked(destroyed *target.DestroyedReply, event browser.Event) {
	id := string(destroyed.TargetID)
	delete(b.targets, id)
	b.closer.noteClosedLocked(id)
	tab := b.ownedLocked(id)
	if tab != nil {
		tab.set.dropLocked(tab, closedByOthers)
		tab.set.clients.Broadcast(event)
	}
}

func (b *Browser) onDownloadBeginLocked(begun *cdpbrowser.DownloadWillBeginReply, event browser.Event) {
	frameID := string(begun.FrameID)
	for id, set := range b.sessions {
		tab := set.findLocked(frameID)
		// A popup that was opened only for a download may have closed already.
		departure := set.departureLocked(frameID)
		if tab == nil && (departure == "" || staysOpen(departure)) {
			continue
		}
		filename := b.downloads.Begin(begun.GUID, begun.SuggestedFilename, id)
		if tab != nil && tab.page != nil {
			tab.page.NoteDownload(filename)
		}
		if tab != nil && tab.opener != nil {
			tab.opener.NoteDownload(filename)
		}
		set.clients.Broadcast(event)
		return
	}
	b.downloads.Begin(begun.GUID, begun.SuggestedFilename, "")
}

func (b *Browser) onDownloadProgressLocked(progress *download.Progress, event browser.Event) {
	tell := func(browser.Event) {}
	if owner, ok := b.sessions[b.downloads.Owner(progress.GUID)]; ok {
		tell = owner.clients.Broadcast
	}
	switch progress.State {
	case "completed":
		// The session hears of it once the file is in its final place.
		b.downloads.Complete(progress.GUID, progress.FilePath, func(path string) {
			progress.FilePath = path
			event.Params, _ = json.Marshal(progress) // decoded a moment ago
			tell(event)
		})
	case "canceled":
		b.downloads.Cancel(progress.GUID)
		tell(event)
	default:
		tell(event)
	}
}

// RefreshTitles asks the browser for its tabs' titles, since it does not announce every change. It does not wait.
func (b *Browser) RefreshTitles() {
	connection, live := b.latest()
	if !live {
		return
	}
	browser.Then(connection.Conn.Browser(), target.NewGetTargetsArgs(), func(reply *target.GetTargetsReply, err error) {
		if err != nil {
			return
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, info := range reply.TargetInfos {
			if known := b.targets[string(info.TargetID)]; known != nil {
				known.title = info.Title
			}
		}
	})
}
