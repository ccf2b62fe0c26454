package page

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// walkTimeout bounds the walk of a page that is known to answer, however large.
const walkTimeout = 2 * time.Minute

// Refs numbers a session's refs. A number is stored as used before anyone sees it.
type Refs struct {
	// Reserve stores that numbers below limit may have been given out.
	Reserve func(limit int) error

	turn  chan struct{}
	next  int
	limit int
}

const refBlock = 1000

// NewRefs continues after the limit that was last reserved.
func NewRefs(limit int, reserve func(limit int) error) *Refs {
	return &Refs{Reserve: reserve, turn: make(chan struct{}, 1), next: max(limit, 1), limit: limit}
}

// number lets one walk at a time advance the next number.
func (r *Refs) number(ctx context.Context, walk func(next *int) error) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := walk(&r.next); err != nil || r.next <= r.limit {
		return err
	}
	if err := r.Reserve(r.next + refBlock); err != nil {
		return err
	}
	r.limit = r.next + refBlock
	return nil
}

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

type lastSnapshot struct {
	doc *document
	// byExtent holds the last text for each WithText, Within and Frame.
	byExtent map[SnapshotOptions]string
}

// Snapshot lists the page's controls, and gives each a ref.
func (t *Tab) Snapshot(ctx context.Context, options SnapshotOptions) (string, error) {
	var text string
	var top *document
	for attempt := 0; ; attempt++ {
		var start element
		var seen inventory
		err := t.read(ctx, readTimeout, func(ctx context.Context) error {
			return t.retry(ctx, readTimeout/2, func() (err error) {
				top = t.top()
				if start, err = t.snapshotStart(ctx, options); err == nil {
					seen, err = t.takeInventory(ctx, start.doc)
				}
				return err
			})
		})
		replaced := false
		if err == nil {
			err = t.run(ctx, walkTimeout, func(ctx context.Context) error {
				return t.config.Refs.number(ctx, func(next *int) (err error) {
					text, err = (&snapshotWalk{Tab: t, withText: options.WithText, next: next}).frame(ctx, start, seen)
					replaced = errors.Is(err, errDocumentGone)
					return asFault(err)
				})
			})
		}
		if err == nil {
			return t.present(top, text, options), nil
		}
		if !replaced || attempt == 3 {
			return "", err
		}
	}
}

func (t *Tab) snapshotStart(ctx context.Context, options SnapshotOptions) (start element, err error) {
	if options.Within != "" {
		start.doc, err = t.onElement(ctx, options.Within, "hold", nil, &start)
		return start, err
	}
	if start.doc = t.documentOf(options.Frame); start.doc == nil {
		start.doc = t.top()
	}
	return start, nil
}

func (t *Tab) present(top *document, text string, options SnapshotOptions) string {
	extent := SnapshotOptions{WithText: options.WithText, Within: options.Within, Frame: options.Frame}
	t.mu.Lock()
	if t.last.doc != top || len(t.last.byExtent) > 8 {
		t.last = lastSnapshot{top, map[SnapshotOptions]string{}}
	}
	previous, compared := t.last.byExtent[extent]
	t.last.byExtent[extent] = text
	t.mu.Unlock()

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
	presses, drops []int
}

func (t *Tab) takeInventory(ctx context.Context, doc *document) (seen inventory, err error) {
	var listenersErr error
	var listing sync.WaitGroup
	listing.Go(func() { seen.presses, seen.drops, listenersErr = t.tellListeners(ctx, doc) })
	if seen.census, _, err = t.takeCensus(ctx, doc); err == nil {
		_, err = t.tellFrames(ctx, doc)
	}
	listing.Wait()
	if err == nil {
		err = listenersErr
	}
	return seen, err
}

type snapshotWalk struct {
	*Tab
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
	doc.enableAccessibility()
	if !seen.ComputedNames {
		named, err := w.namesFromTree(ctx, doc, request, seen.Nodes)
		if err != nil {
			return "", err
		}
		request["named"] = named
	}
	var walked struct {
		Text string
		Next int
	}
	if err := w.call(ctx, doc, "snapshot", request, &walked); err != nil {
		if !errors.Is(err, errDocumentGone) {
			*w.next += seen.Nodes + len(w.pageNumbers) // the walk may yet run, and number every node
		}
		return "", err
	}
	*w.next = walked.Next
	return w.spliceFrames(ctx, walked.Text)
}

// enableAccessibility is put off until a snapshot needs it, since it slows large pages.
// Without a live tree, Chrome would build one for each name.
func (doc *document) enableAccessibility() {
	doc.mu.Lock()
	defer doc.mu.Unlock()
	if !doc.accessible {
		doc.accessible = true
		doc.channel.SendNamed("Accessibility.enable", nil)
		doc.channel.SendNamed("Accessibility.getRootAXNode", map[string]string{"frameId": doc.frameID})
	}
}

const frameMark = "\x01"

func (w *snapshotWalk) spliceFrames(ctx context.Context, text string) (string, error) {
	if !strings.Contains(text, frameMark) {
		return text, nil
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		head, frameID, isFrame := strings.Cut(strings.TrimSuffix(line, "\n"), frameMark)
		if !isFrame {
			out.WriteString(line)
			continue
		}
		inner, err := w.childFrame(ctx, frameID)
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err != nil:
			out.WriteString(head + " (not readable now)\n")
		case inner != "":
			out.WriteString(head + "\n")
			indent := strings.Repeat(" ", indentOf(head)+2)
			for innerLine := range strings.Lines(inner) {
				out.WriteString(indent + innerLine)
			}
		}
	}
	return out.String(), nil
}

func (w *snapshotWalk) childFrame(ctx context.Context, frameID string) (string, error) {
	doc := w.documentOf(frameID)
	if doc == nil {
		return "", browser.ErrDetached
	}
	patience, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	seen, err := w.takeInventory(patience, doc)
	if err != nil {
		return "", err
	}
	return w.frame(ctx, element{doc: doc}, seen)
}
