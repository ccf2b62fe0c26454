package page

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/dom"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// walkTimeout bounds the walk of a page that is known to answer, however large.
const walkTimeout = 2 * time.Minute

// largeDocument is the number of nodes past which it pays to work out which of them a walk can pass over.
const largeDocument = 3000

// maxWalks is how often a walk begins again because its document was replaced.
const maxWalks = 4

// walk is one pass over a tab's documents that names their controls and gives them refs, for a snapshot or a look.
type walk struct {
	frames      *frames
	next        *int
	pageNumbers []int
}

// numbering is the part of an in-page walk's answer that says which ref is next.
type numbering struct {
	Next int
	// Unnamed is true, and all else missing, if the walk needs names that only the tree has.
	Unnamed bool
}

// walk has visit walk from an element, a frame or else the top document. It returns the top document that it saw.
func (r Reader) walk(ctx context.Context, within, frameID string, visit func(context.Context, *walk, element, inventory) error) (top *document, err error) {
	t := r.tab
	for range maxWalks {
		var start element
		var found inventory
		err = t.read(ctx, readTimeout, func(ctx context.Context) error {
			return retry(ctx, readTimeout/2, func() (err error) {
				t.awaitParsed(ctx)
				top = t.frames.top()
				start = element{doc: cmp.Or(t.frames.document(frameID), top)}
				if within != "" {
					start.doc, err = t.finder.on(ctx, bySelector(within), "hold", nil, &start)
				}
				if err == nil {
					found, err = start.doc.takeInventory(ctx)
				}
				return err
			})
		})
		if err != nil {
			return nil, err
		}
		replaced := false
		err = t.Run(ctx, walkTimeout, func(ctx context.Context) error {
			return t.config.Refs.number(ctx, func(next *int) error {
				err := visit(ctx, &walk{frames: t.frames, next: next}, start, found)
				replaced = errors.Is(err, errDocumentGone)
				return asFault(err)
			})
		})
		if !replaced {
			break
		}
	}
	return top, err
}

// run has one document walked by an in-page operation, whose answer holds numbered.
func (w *walk) run(ctx context.Context, start element, found inventory, operation string, given args, answer any, numbered *numbering) error {
	doc := start.doc
	w.pageNumbers = append(w.pageNumbers, found.PageNumbers...)
	request := args{"within": start.Held, "listeners": found.presses, "drops": found.drops, "next": *w.next, "skip": append([]int{}, w.pageNumbers...)}
	request["shape"] = args{"flat": found.flat, "large": found.Nodes > largeDocument}
	maps.Copy(request, given)
	if found.CustomControls > 0 {
		if err := doc.tellInternals(ctx); err != nil {
			return err
		}
	}
	err := doc.call(ctx, operation, request, answer)
	if err == nil && numbered.Unnamed {
		if request["named"], err = doc.namesFromTree(ctx, found.Nodes); err != nil {
			return err
		}
		err = doc.call(ctx, operation, request, answer)
	}
	if err == nil {
		*w.next = numbered.Next
		doc.walked.Store(true)
	} else if !errors.Is(err, errDocumentGone) {
		*w.next += found.Nodes + len(w.pageNumbers) // the walk may yet run, and number every node
	}
	return err
}

// enter prepares the walk of a child frame.
func (w *walk) enter(ctx context.Context, frameID string) (*document, inventory, error) {
	doc := w.frames.document(frameID)
	if doc == nil {
		return nil, inventory{}, browser.ErrDetached
	}
	ctx, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	found, err := doc.takeInventory(ctx)
	return doc, found, err
}

// inventory is what a walk needs to know of its document from CDP.
type inventory struct {
	census
	presses, drops []dom.BackendNodeID
}

func (doc *document) takeInventory(ctx context.Context) (seen inventory, err error) {
	var listenersErr error
	var listing sync.WaitGroup
	listing.Go(func() { seen.presses, seen.drops, listenersErr = doc.tellListeners(ctx) })
	seen.census, _, err = doc.takeCensus(ctx)
	if err == nil {
		_, err = doc.tellFrames(ctx)
	}
	listing.Wait()
	if err == nil {
		err = listenersErr
	}
	return seen, err
}
