// Package world runs webhelm's in-page code, which lives in an isolated world of each document.
// It types the calls to that code, and finds elements across frames.
package world

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/runtime"
	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// Documents are those of one tab's frames.
type Documents struct {
	tab  *tab.Tab
	refs *Refs
	// inherited never changes.
	inherited Worlds
	// deposited gives the root renderer's documents the in-page code.
	deposited sync.Once

	// The lock of the tab's frames is taken under this one.
	mu      sync.Mutex
	byFrame map[string]*Document
}

// NewDocuments takes the worlds of the tab's last attachment, if it had one.
func NewDocuments(t *tab.Tab, refs *Refs, inherited Worlds) *Documents {
	return &Documents{tab: t, refs: refs, inherited: inherited, byFrame: map[string]*Document{}}
}

// Of returns a frame's present document, or nil if the frame is gone.
func (d *Documents) Of(frameID string) *Document {
	d.mu.Lock()
	defer d.mu.Unlock()
	frame := d.tab.Frames.Frame(frameID)
	if frame.Document == 0 {
		return nil
	}
	if known := d.byFrame[frameID]; known != nil && known.Number == frame.Document {
		return known
	}
	maps.DeleteFunc(d.byFrame, func(_ string, known *Document) bool { return !known.IsCurrent() })
	doc := &Document{FrameID: frameID, Number: frame.Document, all: d, channel: frame.Channel, installing: semaphore.NewWeighted(1)}
	d.byFrame[frameID] = doc
	return doc
}

// Top returns the top frame's document.
func (d *Documents) Top() *Document { return d.Of(d.tab.ID()) }

// Used lists the child frames whose documents have had input.
func (d *Documents) Used() (ids []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, doc := range d.byFrame {
		if id != d.tab.ID() && doc.hadInput.Load() && doc.IsCurrent() {
			ids = append(ids, id)
		}
	}
	return ids
}

// InFrames works in several frames at once. One that goes away or does not
// answer gives a zero value, so that an advertisement cannot fail its page.
func InFrames[T any](ctx context.Context, all *Documents, ids []string, work func(context.Context, *Document) (T, error)) ([]T, error) {
	limited, cancel := context.WithTimeout(ctx, tab.FrameTimeout)
	defer cancel()
	results, failures := make([]T, len(ids)), make([]error, len(ids))
	var working sync.WaitGroup
	for i, id := range ids {
		if doc := all.Of(id); doc != nil {
			working.Go(func() { results[i], failures[i] = work(limited, doc) })
		}
	}
	working.Wait()
	for _, err := range failures {
		if blocked := AsObstacle(err); blocked != nil && blocked.Final {
			return nil, err
		}
	}
	return results, context.Cause(ctx)
}

// Document is one load of a frame, and webhelm's isolated world in it.
type Document struct {
	FrameID string
	// Number tells it from the tab's other documents.
	Number int
	// PDFPages is the text of a PDF, once it has been read.
	PDFPages atomic.Pointer[[]string]

	all     *Documents
	channel *browser.Channel

	// installing guards the two fields after it, which do not change once the world exists.
	installing *semaphore.Weighted
	context    runtime.ExecutionContextID
	api        runtime.RemoteObjectID
	// madeWorld is set once Chrome has named the world, which may be before the api is in it.
	madeWorld atomic.Pointer[runtime.ExecutionContextID]

	enableDOM, enableAccessibility sync.Once
	// treeIsLive is set once Chrome has been asked to keep an accessibility tree.
	treeIsLive atomic.Bool
	// mayHaveRoots is set while the last census found signs of shadow roots.
	mayHaveRoots atomic.Bool
	hadInput     atomic.Bool
	// walked is set by a walk, which may leave refs to be fingerprinted later.
	walked atomic.Bool

	// mu is never held across a round trip.
	mu sync.Mutex
	// toldFrames and toldListeners are those that the world knows of. The maps are replaced, never changed.
	toldFrames    map[string]bool
	toldListeners map[dom.BackendNodeID]bool
	// uncounted is how many nodes Chrome's count had over the world's, after the last search for closed roots.
	uncounted int
	// mainDocument is the page's own `document`, as an object of the context mainWorld.
	mainDocument runtime.RemoteObjectID
	mainWorld    string
}

// Channel is the CDP session that serves the document.
func (doc *Document) Channel() *browser.Channel { return doc.channel }

// IsTop reports whether the document belongs to the top frame.
func (doc *Document) IsTop() bool { return doc.FrameID == doc.all.tab.ID() }

// Parent returns the document that contains this one's frame, or nil.
func (doc *Document) Parent() *Document { return doc.all.Of(doc.frame().Parent) }

// IsCurrent is false once the frame has another document, or is gone.
func (doc *Document) IsCurrent() bool { return doc.frame().Document == doc.Number }

// NoteInput records that an action has sent input here.
func (doc *Document) NoteInput() { doc.hadInput.Store(true) }

func (doc *Document) frame() tab.Frame { return doc.all.tab.Frames.Frame(doc.FrameID) }

func (doc *Document) childFrames() []string {
	return doc.all.tab.Frames.Matching(func(inner *tab.Frame) bool { return inner.Parent == doc.FrameID })
}

// UntilReplaced ends with tab.ErrDocumentGone as soon as a navigation has begun, since Chrome answers no call during one.
func (doc *Document) UntilReplaced(ctx context.Context) (context.Context, func()) {
	t := doc.all.tab
	racing, cancel := context.WithCancelCause(ctx)
	go func() {
		if t.Await(racing, func() bool { return t.Loads.Get().Started || !doc.IsCurrent() }) == nil {
			cancel(tab.ErrDocumentGone)
		}
	}()
	return racing, func() { cancel(nil) }
}

// goneMessages are the many ways in which Chrome says that a document is no more.
var goneMessages = []string{
	"Cannot find context", "context was destroyed", "navigated or closed", "No frame", "Frame with the given", "Could not find object",
	"Promise was collected", "Cannot find default execution context", "uniqueContextId not found", "Not attached to an active page",
	"Session with given id not found", "Execution was terminated",
}

// explain turns the error of a call on the document into tab.ErrDocumentGone, or into the reason for which ctx ended.
func (doc *Document) explain(ctx context.Context, err error) error {
	t := doc.all.tab
	if errors.Is(err, browser.ErrDetached) && doc.channel != t.Channel() {
		return tab.ErrDocumentGone
	}
	refused := browser.AsCDPError(err)
	if refused == nil || !slices.ContainsFunc(goneMessages, func(phrase string) bool { return strings.Contains(refused.Message, phrase) }) {
		return browser.Cause(ctx, err)
	}
	if strings.Contains(refused.Message, "find") { // document.open() replaces the world with no navigation to announce it
		t.Frames.Renew(doc.FrameID, doc.Number)
	}
	return tab.ErrDocumentGone
}
