package world

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/mafredri/cdp/protocol/dom"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// largeDocument is the number of nodes past which it pays to work out which of them a walk can pass over.
const largeDocument = 3000

// Piece is a part of a document's text, and the frame whose content follows it, if any.
type Piece struct {
	Text  string
	Frame string `json:",omitzero"`
}

// Scope is where a walk begins, with what only CDP can tell of its document.
type Scope struct {
	// Start has no ID for a whole document.
	Start Handle
	census
	presses, drops []dom.BackendNodeID
}

// NewScope prepares a walk.
func NewScope(ctx context.Context, start Handle) (scope Scope, err error) {
	doc := start.Doc
	scope.Start = start
	var listenersErr error
	var listing sync.WaitGroup
	listing.Go(func() { scope.presses, scope.drops, listenersErr = doc.tellListeners(ctx) })
	scope.census, _, err = doc.takeCensus(ctx)
	if err == nil {
		_, err = doc.TellFrames(ctx)
	}
	listing.Wait()
	return scope, cmp.Or(err, listenersErr)
}

// Walk is one pass over a tab's documents that names their controls and gives them refs, for a snapshot or a look.
type Walk struct {
	next        *int
	pageNumbers []int
}

// Walk lets visit number refs. A session has one walk at a time.
func (d *Documents) Walk(ctx context.Context, visit func(*Walk) error) error {
	return d.refs.number(ctx, func(next *int) error { return visit(&Walk{next: next, pageNumbers: []int{}}) })
}

// WalkArgs are the arguments that every walk has, and then its own.
type WalkArgs[A any] struct {
	Within    HandleID            `json:"within"`
	Listeners []dom.BackendNodeID `json:"listeners"`
	Drops     []dom.BackendNodeID `json:"drops"`
	// Next is the next ref, and Skip are numbers that the page uses itself.
	Next  int   `json:"next"`
	Skip  []int `json:"skip"`
	Shape struct {
		Flat  bool `json:"flat"`
		Large bool `json:"large"`
	} `json:"shape"`
	// Named are the roles and names that an earlier attempt lacked.
	Named   [][2]string `json:"named,omitzero"`
	Options A           `json:"options"`
}

// WalkResult is the answer of every walk.
type WalkResult[R any] struct {
	Next int `json:",omitzero"`
	// Found is missing if the walk needs names that only the accessibility tree has.
	Found *R
}

// WalkOperation is an in-page function that walks one document.
type WalkOperation[A, R any] struct {
	op Operation[WalkArgs[A], WalkResult[R]]
}

// DefineWalk is Define for a walk.
func DefineWalk[A, R any](name string) WalkOperation[A, R] {
	return WalkOperation[A, R]{Define[WalkArgs[A], WalkResult[R]](name, Repeatable)}
}

// Call walks one document as a part of w.
func (op WalkOperation[A, R]) Call(ctx context.Context, w *Walk, scope Scope, options A) (found R, err error) {
	doc := scope.Start.Doc
	w.pageNumbers = append(w.pageNumbers, scope.PageNumbers...)
	args := WalkArgs[A]{Within: scope.Start.ID, Listeners: scope.presses, Drops: scope.drops, Next: *w.next, Skip: w.pageNumbers, Options: options}
	args.Shape.Flat, args.Shape.Large = scope.flat, scope.Nodes > largeDocument
	if !scope.flat && len(scope.presses) > 0 {
		if scope.CustomControls, err = askAboutListeners.Call(ctx, doc, listenersArgs{scope.presses}); err != nil {
			return found, err
		}
	}
	if scope.CustomControls > 0 {
		if err := doc.TellInternals(ctx); err != nil {
			return found, err
		}
	}
	result, err := op.op.Call(ctx, doc, args)
	if err == nil && result.Found == nil {
		if args.Named, err = doc.namesFromTree(ctx, scope.Nodes); err != nil {
			return found, err
		}
		result, err = op.op.Call(ctx, doc, args)
	}
	if err == nil {
		*w.next = max(*w.next, result.Next)
		doc.walked.Store(true)
	} else if !errors.Is(err, tab.ErrDocumentGone) {
		*w.next += scope.Nodes + len(w.pageNumbers) // the walk may yet run, and number every node
	}
	return browser.OrZero(result.Found), err
}

var recordFingerprints = Define[None, None]("recordFingerprints")

// BeforeScript lets the last walk finish fingerprinting its refs, since a caller's script may redraw the page.
func (doc *Document) BeforeScript() {
	if doc.walked.Swap(false) {
		recordFingerprints.Send(doc, None{})
	}
}
