package page

import (
	"net/http"
	"slices"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/input"
	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// BlockedLoad is a document that the session was not allowed to load.
type BlockedLoad struct {
	Err error
	// LoaderID names the load if it was this tab's own, and is "" for a popup's.
	LoaderID string
	InFrame  bool
}

type blockedLoad struct {
	BlockedLoad
	// commits is how many documents the tab had had by then.
	commits int
	// byPage is false for a reload or a step through history.
	byPage bool
}

type fileChooser struct {
	frameID string
	node    dom.BackendNodeID
}

// effects are what has happened since the last action began, apart from the main frame's loads.
type effects struct {
	popupsAsked int
	popups      []string
	// opening are the tabs that the session is opening in Chrome's place.
	opening []*NewTab
	// downloadAsked is true when a link, or a response that was not shown, is about to become a download.
	downloadAsked bool
	download      *Download
	blocked       []blockedLoad
	// framesLoading are the child frames that a link or a form is navigating.
	framesLoading []cdppage.FrameID
	chooser       *fileChooser
	// prompt says which of Chrome's own prompts the page asked for.
	prompt   string
	dragData *input.DragData
}

// blockedError returns the error of the last blocked load that counts, or nil.
func (e effects) blockedError(counts func(blockedLoad) bool) error {
	for _, load := range slices.Backward(e.blocked) {
		if counts(load) {
			return load.Err
		}
	}
	return nil
}

func inTab(load blockedLoad) bool   { return !load.InFrame }
func inFrame(load blockedLoad) bool { return load.InFrame }

type effectLog struct {
	guarded[effects]
	topID cdppage.FrameID
}

func newEffectLog(topID string, changes *signal) *effectLog {
	log := &effectLog{topID: cdppage.FrameID(topID)}
	log.changes = changes
	return log
}

func (l *effectLog) listen(channel *browser.Channel) {
	browser.On(channel, func(*cdppage.WindowOpenReply) {
		l.update(func(e *effects) { e.popupsAsked++ })
	})
	browser.On(channel, func(event *cdppage.FileChooserOpenedReply) {
		l.update(func(e *effects) {
			e.chooser = &fileChooser{string(event.FrameID), orZero(event.BackendNodeID)}
		})
	})
	browser.On(channel, func(event *input.DragInterceptedReply) {
		l.update(func(e *effects) { e.dragData = &event.Data })
	})
	browser.On(channel, func(event *network.ResponseReceivedReply) {
		if event.Type == network.ResourceTypeDocument && orZero(event.FrameID) == l.topID {
			// Unless it commits, a response with content becomes a download.
			hasContent := event.Response.Status != http.StatusNoContent && event.Response.Status != http.StatusResetContent
			l.update(func(e *effects) { e.downloadAsked = hasContent })
		}
	})
	browser.On(channel, l.noteRequest)
	browser.On(channel, func(event *cdppage.NavigatedWithinDocumentReply) { l.endFrameLoad(event.FrameID) })
	browser.On(channel, func(event *cdppage.FrameStoppedLoadingReply) { l.endFrameLoad(event.FrameID) })
	browser.On(channel, func(event *cdppage.FrameDetachedReply) { l.endFrameLoad(event.FrameID) })
}

func (l *effectLog) noteRequest(event *cdppage.FrameRequestedNavigationReply) {
	if !isWebURL(event.URL) {
		return
	}
	switch event.Disposition {
	case cdppage.ClientNavigationDispositionNewTab, cdppage.ClientNavigationDispositionNewWindow:
		l.update(func(e *effects) { e.popupsAsked = max(e.popupsAsked, 1) })
	case cdppage.ClientNavigationDispositionCurrentTab:
		byUser := slices.Contains([]cdppage.ClientNavigationReason{
			cdppage.ClientNavigationReasonAnchorClick, cdppage.ClientNavigationReasonFormSubmissionGet, cdppage.ClientNavigationReasonFormSubmissionPost,
		}, event.Reason)
		if byUser && event.FrameID != l.topID {
			l.update(func(e *effects) { e.framesLoading = append(e.framesLoading, event.FrameID) })
		}
	}
}

func (l *effectLog) endFrameLoad(frameID cdppage.FrameID) {
	l.update(func(e *effects) {
		e.framesLoading = slices.DeleteFunc(slices.Clone(e.framesLoading), func(id cdppage.FrameID) bool { return id == frameID })
	})
}

func (l *effectLog) forgetFrameLoads() { l.update(func(e *effects) { e.framesLoading = nil }) }

func (l *effectLog) reset() { l.update(func(e *effects) { *e = effects{} }) }

func (l *effectLog) takeChooser() (chooser *fileChooser) {
	l.read(func(e *effects) { chooser, e.chooser = e.chooser, nil })
	return chooser
}
