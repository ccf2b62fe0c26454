package tab

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// AnnounceTimeout is how long a navigation or a popup that the page asked for may take to begin.
const AnnounceTimeout = 1500 * time.Millisecond

// Stage is how far a document has loaded.
type Stage int

const (
	committed Stage = iota - 2
	Parsed
	Loaded // a tab that was found as it is counts as loaded
)

// Load is the main frame's present document, and the one on its way.
type Load struct {
	// Asked is where the page wants to go, and started whether Chrome is fetching it.
	Asked       string
	askedLoader string
	askedPost   bool
	Started     bool
	// plainLoader is the last load that was neither a reload nor a step through history.
	plainLoader string
	// Commits counts documents, and moves also changes of address within one.
	Commits, Moves int
	Stage          Stage
	// These describe the present document.
	URL, Loader, MIMEType string
	Unreachable           bool
	// Posted is true when a form was sent to get the document.
	Posted bool
}

// Loads follows the main frame's navigations.
type Loads struct {
	guarded[Load]
	frameID  cdppage.FrameID
	onCommit func(loaderID string)
}

// frameStartedNavigating is newer than the library. Chrome sends it from version 133.
type frameStartedNavigating struct {
	FrameID                       cdppage.FrameID
	URL, LoaderID, NavigationType string
}

func (*frameStartedNavigating) Method() string { return "Page.frameStartedNavigating" }

func newLoads(frameID string, changes *signal, onCommit func(loaderID string)) *Loads {
	l := &Loads{frameID: cdppage.FrameID(frameID), onCommit: onCommit}
	l.changes = changes
	return l
}

func (l *Loads) listen(root *browser.Channel) {
	browser.On(root, func(event *cdppage.FrameRequestedNavigationReply) {
		if IsWebURL(event.URL) && event.Disposition == cdppage.ClientNavigationDispositionCurrentTab {
			l.updateFor(event.FrameID, func(load *Load) { load.Asked = event.URL })
		}
	})
	browser.On(root, func(event *frameStartedNavigating) {
		if event.NavigationType == "sameDocument" || event.NavigationType == "historySameDocument" {
			return
		}
		l.updateFor(event.FrameID, func(load *Load) {
			load.Asked, load.Started, load.askedLoader, load.askedPost = event.URL, true, event.LoaderID, false
			if event.NavigationType == "differentDocument" {
				load.plainLoader = event.LoaderID
			}
		})
	})
	browser.On(root, func(event *network.RequestWillBeSentReply) {
		if event.Type != network.ResourceTypeDocument {
			return
		}
		l.updateFor(browser.OrZero(event.FrameID), func(load *Load) {
			load.askedPost = event.Request.Method == http.MethodPost
			load.Started = load.Started || load.Asked != "" // all that an older Chrome says of a start
		})
	})
	browser.On(root, func(event *cdppage.FrameNavigatedReply) {
		if event.Frame.ID == l.frameID {
			l.commit(event.Frame, event.Type == cdppage.NavigationTypeBackForwardCacheRestore)
		}
	})
	browser.On(root, func(event *cdppage.NavigatedWithinDocumentReply) {
		l.updateFor(event.FrameID, func(load *Load) {
			load.URL = event.URL
			load.Moves++
			if !load.Started {
				load.Asked = ""
			}
		})
	})
	browser.On(root, func(*cdppage.DOMContentEventFiredReply) {
		l.Update(func(load *Load) { load.Stage = max(load.Stage, Parsed) })
	})
	browser.On(root, func(*cdppage.LoadEventFiredReply) {
		l.Update(func(load *Load) { load.Stage = Loaded })
	})
	browser.On(root, func(event *cdppage.FrameStoppedLoadingReply) {
		l.updateFor(event.FrameID, func(load *Load) { load.Asked, load.Started, load.Stage = "", false, Loaded })
	})
}

func (l *Loads) updateFor(frameID cdppage.FrameID, change func(*Load)) {
	if frameID == l.frameID {
		l.Update(change)
	}
}

// noteFound takes in the document that the tab had when it was attached.
func (l *Loads) noteFound(frame cdppage.Frame) {
	if now := l.Get(); frame.ID == l.frameID && now.Started && string(frame.LoaderID) == now.askedLoader {
		l.commit(frame, true) // it committed before Chrome had begun to report
		return
	}
	l.updateFor(frame.ID, func(load *Load) { load.URL, load.MIMEType = addressOf(frame), frame.MimeType })
}

func (l *Loads) commit(frame cdppage.Frame, complete bool) {
	l.onCommit(string(frame.LoaderID))
	l.Update(func(load *Load) {
		*load = Load{
			Commits: load.Commits + 1, Moves: load.Moves + 1, Stage: committed, Posted: load.askedPost,
			URL: addressOf(frame), Loader: string(frame.LoaderID), MIMEType: frame.MimeType, Unreachable: browser.OrZero(frame.UnreachableURL) != "",
		}
		if complete {
			load.Stage = Loaded
		}
	})
}

// NoteAddress takes the browser's word for the address of a page that does not answer.
func (l *Loads) NoteAddress(url string) {
	l.Update(func(load *Load) { load.URL = cmp.Or(load.URL, url) })
}

// abandon records that the navigation under way will bring no document.
func (l *Loads) abandon() {
	l.Update(func(load *Load) { load.Asked, load.Started = "", false })
}

// Mark returns the state to compare with after an action.
func (l *Loads) Mark() (mark Load) {
	l.withLock(func(load *Load) {
		if !load.Started {
			load.Asked = "" // a request that came to nothing must not delay the next action
		}
		mark = *load
	})
	return mark
}

// PendingURL is the address that Chrome is fetching, or "".
func (l *Loads) PendingURL() string {
	if now := l.Get(); now.Started {
		return now.Asked
	}
	return ""
}

// IsWebURL is true of an address that loads a document, unlike about: or mailto:.
func IsWebURL(url string) bool {
	return strings.HasPrefix(url, "http") || strings.HasPrefix(url, "file:") || strings.HasPrefix(url, "blob:")
}

// AwaitParsed gives a document that has only just come a moment to have its content.
func (t *Tab) AwaitParsed(ctx context.Context) {
	_ = t.AwaitFor(ctx, AnnounceTimeout, func() bool { return t.Loads.Get().Stage >= Parsed })
}

// ShowsPDF reports whether the document is in Chrome's PDF viewer.
func (t *Tab) ShowsPDF() bool { return t.Loads.Get().MIMEType == "application/pdf" }
