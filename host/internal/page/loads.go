package page

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

type loadStage int

const (
	committed loadStage = iota - 2
	parsed
	loaded // a tab that was found as it is counts as loaded
)

type loadState struct {
	// asked is where the page wants to go, and started whether Chrome is fetching it.
	asked       string
	askedLoader string
	askedPost   bool
	started     bool
	// plainLoader is the last load that was neither a reload nor a step through history.
	plainLoader string
	// commits counts documents, and moves also changes of address within one.
	commits, moves int
	stage          loadStage
	// These describe the present document.
	url, loader, mimeType string
	unreachable           bool
	// posted is true when a form was sent to get the document.
	posted bool
}

// loads follows the main frame's navigations.
type loads struct {
	guarded[loadState]
	frameID  cdppage.FrameID
	onCommit func(loaderID string)
}

// frameStartedNavigating is newer than the library. Chrome sends it from version 133.
type frameStartedNavigating struct {
	FrameID                       cdppage.FrameID
	URL, LoaderID, NavigationType string
}

func (*frameStartedNavigating) Method() string { return "Page.frameStartedNavigating" }

func newLoads(frameID string, changes *signal, onCommit func(loaderID string)) *loads {
	l := &loads{frameID: cdppage.FrameID(frameID), onCommit: onCommit}
	l.changes = changes
	return l
}

func (l *loads) listen(root *browser.Channel) {
	browser.On(root, func(event *cdppage.FrameRequestedNavigationReply) {
		if isWebURL(event.URL) && event.Disposition == cdppage.ClientNavigationDispositionCurrentTab {
			l.updateFor(event.FrameID, func(load *loadState) { load.asked = event.URL })
		}
	})
	browser.On(root, func(event *frameStartedNavigating) {
		if event.NavigationType == "sameDocument" || event.NavigationType == "historySameDocument" {
			return
		}
		l.updateFor(event.FrameID, func(load *loadState) {
			load.asked, load.started, load.askedLoader, load.askedPost = event.URL, true, event.LoaderID, false
			if event.NavigationType == "differentDocument" {
				load.plainLoader = event.LoaderID
			}
		})
	})
	browser.On(root, func(event *network.RequestWillBeSentReply) {
		if event.Type != network.ResourceTypeDocument {
			return
		}
		l.updateFor(orZero(event.FrameID), func(load *loadState) {
			load.askedPost = event.Request.Method == http.MethodPost
			load.started = load.started || load.asked != "" // all that an older Chrome says of a start
		})
	})
	browser.On(root, func(event *cdppage.FrameNavigatedReply) {
		if event.Frame.ID == l.frameID {
			l.commit(event.Frame, event.Type == cdppage.NavigationTypeBackForwardCacheRestore)
		}
	})
	browser.On(root, func(event *cdppage.NavigatedWithinDocumentReply) {
		l.updateFor(event.FrameID, func(load *loadState) {
			load.url = event.URL
			load.moves++
			if !load.started {
				load.asked = ""
			}
		})
	})
	browser.On(root, func(*cdppage.DOMContentEventFiredReply) {
		l.update(func(load *loadState) { load.stage = max(load.stage, parsed) })
	})
	browser.On(root, func(*cdppage.LoadEventFiredReply) {
		l.update(func(load *loadState) { load.stage = loaded })
	})
	browser.On(root, func(event *cdppage.FrameStoppedLoadingReply) {
		l.updateFor(event.FrameID, func(load *loadState) { load.asked, load.started, load.stage = "", false, loaded })
	})
}

func (l *loads) updateFor(frameID cdppage.FrameID, change func(*loadState)) {
	if frameID == l.frameID {
		l.update(change)
	}
}

// noteFound takes in the document that the tab had when it was attached.
func (l *loads) noteFound(frame cdppage.Frame) {
	if now := l.get(); frame.ID == l.frameID && now.started && string(frame.LoaderID) == now.askedLoader {
		l.commit(frame, true) // it committed before Chrome had begun to report
		return
	}
	l.updateFor(frame.ID, func(load *loadState) { load.url, load.mimeType = addressOf(frame), frame.MimeType })
}

func (l *loads) commit(frame cdppage.Frame, complete bool) {
	l.onCommit(string(frame.LoaderID))
	l.update(func(load *loadState) {
		*load = loadState{
			commits: load.commits + 1, moves: load.moves + 1, stage: committed, posted: load.askedPost,
			url: addressOf(frame), loader: string(frame.LoaderID), mimeType: frame.MimeType, unreachable: orZero(frame.UnreachableURL) != "",
		}
		if complete {
			load.stage = loaded
		}
	})
}

// noteAddress takes the browser's word for the address of a page that does not answer.
func (l *loads) noteAddress(url string) {
	l.update(func(load *loadState) { load.url = cmp.Or(load.url, url) })
}

// abandon records that the navigation under way will bring no document.
func (l *loads) abandon() {
	l.update(func(load *loadState) { load.asked, load.started = "", false })
}

// mark returns the state to compare with after an action.
func (l *loads) mark() (mark loadState) {
	l.read(func(load *loadState) {
		if !load.started {
			load.asked = "" // a request that came to nothing must not hold up the next action
		}
		mark = *load
	})
	return mark
}

// pendingURL is the address that Chrome is fetching, or "".
func (l *loads) pendingURL() string {
	if now := l.get(); now.started {
		return now.asked
	}
	return ""
}

func isWebURL(url string) bool {
	return strings.HasPrefix(url, "http") || strings.HasPrefix(url, "file:") || strings.HasPrefix(url, "blob:")
}
