package session

import (
	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// coverURL is that of the blank tab which stays in front in a jar's window. Chrome raises
// a window for a click in its front tab, so that must not be an agent's.
const coverURL = "about:blank#agents-work-behind-this-tab"

// openCover comes before a tab is opened in a jar, in case that makes its window.
func (b *sharedBrowser) openCover(conn *browser.Conn, contextID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.connection.Headless {
		return
	}
	for _, known := range b.targets {
		if known.browserContextID == contextID {
			return
		}
	}
	conn.Browser().Send(target.NewCreateTargetArgs(coverURL).SetBackground(true).SetBrowserContextID(cdpbrowser.ContextID(contextID)))
}

// closeCover runs when a session has ended, and leaves no empty window behind a jar's last one.
func (b *sharedBrowser) closeCover(contextID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if contextID == "" || !b.isLiveLocked() {
		return
	}
	for _, member := range b.members {
		if member.session.fixed.Jar.BrowserContextID == contextID && member.session.ctx.Err() == nil {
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
