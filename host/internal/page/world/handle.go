package world

import (
	"context"
	"errors"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// Locator names the element of an operation. It is a Handle, or comes from Documents.Selector.
type Locator interface {
	run(ctx context.Context, asked request, result any) (Handle, error)
}

// HandleID is a handle as the in-page code knows it. It has no meaning in another document, and 0 is none.
type HandleID int

// Handle is an element that an earlier step of the same action found. Calls on it go only to its own document.
type Handle struct {
	Doc *Document
	ID  HandleID
}

// Handle completes an id that an operation in this document returned.
func (doc *Document) Handle(id HandleID) Handle { return Handle{doc, id} }

// Check returns a final obstacle once the element's document has gone.
func (h Handle) Check() error {
	if !h.Doc.IsCurrent() {
		return newGoneElement()
	}
	return nil
}

func (h Handle) run(ctx context.Context, asked request, result any) (Handle, error) {
	if err := h.Check(); err != nil {
		return Handle{}, err
	}
	asked.Handle = h.ID
	_, err := h.Doc.send(asked).wait(ctx, result)
	if errors.Is(err, tab.ErrDocumentGone) {
		err = newGoneElement()
	}
	if err != nil {
		return Handle{}, err
	}
	return h, nil
}

// goneElement is a final obstacle, since no retry can find the element again.
// It is also tab.ErrDocumentGone, which after input may be that input's effect.
type goneElement struct{ *Obstacle }

func newGoneElement() error {
	return goneElement{&Obstacle{Code: fault.NotFound, Cause: "the element left with its page or frame", Next: "look() again", Final: true}}
}

func (g goneElement) Unwrap() []error { return []error{g.Obstacle, tab.ErrDocumentGone} }

// FindElement only finds its element.
var FindElement = DefineOnElement[None, None]("find")
