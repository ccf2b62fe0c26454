package sharing

import (
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// coverURL is that of the blank tab which stays in front in a jar's window. Chrome raises
// a window for a click in its front tab, so that must not be an agent's.
const coverURL = "about:blank#agents-work-behind-this-tab"

// openCover opens the cover if the jar has no window yet. Call it before opening a tab in the jar; "" is the profile's.
func (b *Browser) openCover(conn *browser.Conn, contextID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.connection.Headless || contextID == "" && b.can.Folder == "" {
		return
	}
	for _, known := range b.targets {
		if known.browserContextID == contextID || contextID == "" && b.inProfileLocked(known) {
			return
		}
	}
	conn.Browser().Send(backgroundTab(coverURL, contextID))
}

// closeCover closes the cover once the jar's last session has ended, so that no empty window stays.
func (b *Browser) closeCover(contextID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if contextID == "" || !b.isLiveLocked() {
		return
	}
	for _, set := range b.sessions {
		if set.jar.BrowserContextID == contextID && set.owner.Ended() == nil {
			return
		}
	}
	for id, known := range b.targets {
		if known.browserContextID == contextID && known.url == coverURL {
			b.connection.Conn.Browser().Send(target.NewCloseTargetArgs(target.ID(id)))
			delete(b.targets, id) // so that the next session opens another
		}
	}
}
