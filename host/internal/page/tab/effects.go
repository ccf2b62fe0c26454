package tab

import (
	"net/http"
	"slices"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/input"
	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Download is one that has begun.
type Download struct {
	Filename string `json:"filename"`
}

// BlockedLoad is a document that the session was not allowed to load.
type BlockedLoad struct {
	Err error
	// LoaderID names the load if it was this tab's own, and is "" for a popup's.
	LoaderID string
	InFrame  bool
}

// Blocked is a BlockedLoad with its place among the tab's loads.
type Blocked struct {
	BlockedLoad
	// Commits is how many documents the tab had had by then.
	Commits int
	// ByPage is false for a reload or a step through history.
	ByPage bool
}

// FileChooser is one that the page opened. Node is 0 if no input is behind it.
type FileChooser struct {
	FrameID string
	Node    dom.BackendNodeID
}

// Effects are what has happened since the last action began, apart from the main frame's loads.
type Effects struct {
	PopupsAsked int
	Popups      []string
	// Opening are the addresses of the tabs that the session is opening in Chrome's place.
	Opening []*string
	// DownloadAsked is true when a link, or a response that was not shown, is about to become a download.
	DownloadAsked bool
	Download      *Download
	blocked       []Blocked
	// FramesLoading are the child frames that a link or a form is navigating.
	FramesLoading []cdppage.FrameID
	Chooser       *FileChooser
	// Prompt says which of Chrome's own prompts the page asked for.
	Prompt   string
	DragData *input.DragData
}

// BlockedError returns the error of the last blocked load that counts, or nil.
func (e Effects) BlockedError(counts func(Blocked) bool) error {
	for _, load := range slices.Backward(e.blocked) {
		if counts(load) {
			return load.Err
		}
	}
	return nil
}

// InTab and InFrame choose loads for BlockedError.
func InTab(load Blocked) bool { return !load.InFrame }

func InFrame(load Blocked) bool { return load.InFrame }

// EffectLog gathers Effects.
type EffectLog struct {
	guarded[Effects]
	topID cdppage.FrameID
}

func newEffectLog(topID string, changes *signal) *EffectLog {
	log := &EffectLog{topID: cdppage.FrameID(topID)}
	log.changes = changes
	return log
}

func (l *EffectLog) listen(channel *browser.Channel) {
	browser.On(channel, func(*cdppage.WindowOpenReply) {
		l.Update(func(e *Effects) { e.PopupsAsked++ })
	})
	browser.On(channel, func(event *cdppage.FileChooserOpenedReply) {
		l.Update(func(e *Effects) {
			e.Chooser = &FileChooser{string(event.FrameID), browser.OrZero(event.BackendNodeID)}
		})
	})
	browser.On(channel, func(event *input.DragInterceptedReply) {
		l.Update(func(e *Effects) { e.DragData = &event.Data })
	})
	browser.On(channel, func(event *network.ResponseReceivedReply) {
		if event.Type == network.ResourceTypeDocument && browser.OrZero(event.FrameID) == l.topID {
			// Unless it commits, a response with content becomes a download.
			hasContent := event.Response.Status != http.StatusNoContent && event.Response.Status != http.StatusResetContent
			l.Update(func(e *Effects) { e.DownloadAsked = hasContent })
		}
	})
	browser.On(channel, l.noteRequest)
	browser.On(channel, func(event *cdppage.NavigatedWithinDocumentReply) { l.endFrameLoad(event.FrameID) })
	browser.On(channel, func(event *cdppage.FrameStoppedLoadingReply) { l.endFrameLoad(event.FrameID) })
	browser.On(channel, func(event *cdppage.FrameDetachedReply) { l.endFrameLoad(event.FrameID) })
}

func (l *EffectLog) noteRequest(event *cdppage.FrameRequestedNavigationReply) {
	if !IsWebURL(event.URL) {
		return
	}
	switch event.Disposition {
	case cdppage.ClientNavigationDispositionNewTab, cdppage.ClientNavigationDispositionNewWindow:
		l.Update(func(e *Effects) { e.PopupsAsked = max(e.PopupsAsked, 1) })
	case cdppage.ClientNavigationDispositionCurrentTab:
		byUser := slices.Contains([]cdppage.ClientNavigationReason{
			cdppage.ClientNavigationReasonAnchorClick, cdppage.ClientNavigationReasonFormSubmissionGet, cdppage.ClientNavigationReasonFormSubmissionPost,
		}, event.Reason)
		if byUser && event.FrameID != l.topID {
			l.Update(func(e *Effects) { e.FramesLoading = append(e.FramesLoading, event.FrameID) })
		}
	}
}

func (l *EffectLog) endFrameLoad(frameID cdppage.FrameID) {
	l.Update(func(e *Effects) {
		e.FramesLoading = slices.DeleteFunc(slices.Clone(e.FramesLoading), func(id cdppage.FrameID) bool { return id == frameID })
	})
}

func (l *EffectLog) forgetFrameLoads() { l.Update(func(e *Effects) { e.FramesLoading = nil }) }

// Reset is called as an action begins.
func (l *EffectLog) Reset() { l.Update(func(e *Effects) { *e = Effects{} }) }

// TakeChooser returns the file chooser that has opened, once, or nil.
func (l *EffectLog) TakeChooser() (chooser *FileChooser) {
	l.withLock(func(e *Effects) { chooser, e.Chooser = e.Chooser, nil })
	return chooser
}

// ExpectTab makes the present action wait until done is called, which may be called again.
func (l *EffectLog) ExpectTab(url string) (done func()) {
	l.Update(func(e *Effects) { e.Opening = append(e.Opening, &url) })
	return func() {
		l.Update(func(e *Effects) {
			e.Opening = slices.DeleteFunc(slices.Clone(e.Opening), func(other *string) bool { return other == &url })
		})
	}
}
