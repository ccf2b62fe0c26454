package page

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/accessibility"
	"github.com/mafredri/cdp/protocol/dom"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// walkTimeout bounds the walk of a page that is known to answer, however large.
const walkTimeout = 2 * time.Minute

// SnapshotOptions narrow a snapshot.
type SnapshotOptions struct {
	WithText bool
	Within   string
	Find     string
	Changes  bool
	MaxChars int
	// Frame starts the snapshot at a frame in place of the top document.
	Frame string
}

// snapshotHistory keeps the last snapshots of the present document, for changes=True.
type snapshotHistory struct {
	mu  sync.Mutex
	doc *document
	// byExtent holds the last text for each WithText, Within and Frame.
	byExtent map[SnapshotOptions]string
}

func (h *snapshotHistory) swap(top *document, options SnapshotOptions, text string) (previous string, known bool) {
	extent := SnapshotOptions{WithText: options.WithText, Within: options.Within, Frame: options.Frame}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.doc != top || len(h.byExtent) > 8 {
		h.doc, h.byExtent = top, map[SnapshotOptions]string{}
	}
	previous, known = h.byExtent[extent]
	h.byExtent[extent] = text
	return previous, known
}

// Snapshot lists the page's controls, and gives each a ref.
func (r Reader) Snapshot(ctx context.Context, options SnapshotOptions) (string, error) {
	var text string
	var top *document
	for attempt := 0; ; attempt++ {
		var start element
		var seen inventory
		err := r.tab.read(ctx, readTimeout, func(ctx context.Context) error {
			return retry(ctx, readTimeout/2, func() (err error) {
				top = r.tab.frames.top()
				if start, err = r.snapshotStart(ctx, options); err == nil {
					seen, err = start.doc.takeInventory(ctx)
				}
				return err
			})
		})
		replaced := false
		if err == nil {
			err = r.tab.Run(ctx, walkTimeout, func(ctx context.Context) error {
				return r.tab.config.Refs.number(ctx, func(next *int) (err error) {
					text, err = (&snapshotWalk{frames: r.tab.frames, withText: options.WithText, next: next}).frame(ctx, start, seen)
					replaced = errors.Is(err, errDocumentGone)
					return asFault(err)
				})
			})
		}
		if err == nil {
			return r.present(top, text, options), nil
		}
		if !replaced || attempt == 3 {
			return "", err
		}
	}
}

func (r Reader) snapshotStart(ctx context.Context, options SnapshotOptions) (start element, err error) {
	if options.Within != "" {
		start.doc, err = r.tab.finder.on(ctx, bySelector(options.Within), "hold", nil, &start)
		return start, err
	}
	start.doc = cmp.Or(r.tab.frames.document(options.Frame), r.tab.frames.top())
	return start, nil
}

func (r Reader) present(top *document, text string, options SnapshotOptions) string {
	previous, compared := r.tab.snapshots.swap(top, options, text)
	empty := "(no controls)"
	if options.Changes && compared {
		text, empty = changedLines(previous, text), "(no changes)"
	}
	if options.Find != "" {
		text, empty = matchingLines(text, options.Find), "(no line matches)"
	}
	if text == "" {
		return empty
	}
	return cutLines(strings.TrimSuffix(text, "\n"), options.MaxChars)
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

type snapshotWalk struct {
	frames      *frames
	withText    bool
	next        *int
	pageNumbers []int
}

// frame returns the lines of one document, with those of its frames spliced in.
func (w *snapshotWalk) frame(ctx context.Context, start element, seen inventory) (string, error) {
	doc := start.doc
	w.pageNumbers = append(w.pageNumbers, seen.PageNumbers...)
	request := args{
		"within": start.Held, "withText": w.withText, "listeners": seen.presses, "drops": seen.drops,
		"next": *w.next, "skip": append([]int{}, w.pageNumbers...),
	}
	doc.startAccessibility()
	if !seen.ComputedNames {
		named, err := doc.namesFromTree(ctx, request, seen.Nodes)
		if err != nil {
			return "", err
		}
		request["named"] = named
	}
	var walked struct {
		Pieces []piece
		Next   int
	}
	if err := doc.call(ctx, "snapshot", request, &walked); err != nil {
		if !errors.Is(err, errDocumentGone) {
			*w.next += seen.Nodes + len(w.pageNumbers) // the walk may yet run, and number every node
		}
		return "", err
	}
	*w.next = walked.Next
	return w.spliceFrames(ctx, walked.Pieces)
}

// startAccessibility is put off until a snapshot needs it, since it slows large pages.
// Without a live tree, Chrome would build one for each name.
func (doc *document) startAccessibility() {
	doc.enableAccessibility.Do(func() {
		doc.channel.Send(browser.AccessibilityEnable)
		doc.channel.Send(accessibility.NewGetRootAXNodeArgs().SetFrameID(cdppage.FrameID(doc.frameID)))
	})
}

// spliceFrames puts each frame's lines under its own line, which is a piece by itself.
func (w *snapshotWalk) spliceFrames(ctx context.Context, pieces []piece) (string, error) {
	var out strings.Builder
	for _, part := range pieces {
		if part.Frame == "" {
			out.WriteString(part.Text)
			continue
		}
		inner, err := w.childFrame(ctx, part.Frame)
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err != nil:
			out.WriteString(part.Text + " (not readable now)\n")
		case inner != "":
			out.WriteString(part.Text + "\n")
			indent := strings.Repeat(" ", indentOf(part.Text)+2)
			for line := range strings.Lines(inner) {
				out.WriteString(indent + line)
			}
		}
	}
	return out.String(), nil
}

func (w *snapshotWalk) childFrame(ctx context.Context, frameID string) (string, error) {
	doc := w.frames.document(frameID)
	if doc == nil {
		return "", browser.ErrDetached
	}
	limited, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	seen, err := doc.takeInventory(limited)
	if err != nil {
		return "", err
	}
	return w.frame(ctx, element{doc: doc}, seen)
}
