package page

import (
	"context"
	"strings"
	"sync"
)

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
	given := args{"withText": options.WithText, "changes": options.Changes, "baseline": options.Within == ""}
	if options.Find == "" && options.Within == "" && !options.Changes {
		given["budget"] = options.MaxChars
	}
	var listed outline
	top, err := r.walk(ctx, options.Within, options.Frame, func(ctx context.Context, w *walk, start element, found inventory) (err error) {
		listed, err = w.snapshot(ctx, start, found, given)
		return err
	})
	if err != nil {
		return "", err
	}
	return r.present(top, listed, options), nil
}

// outline is a document's lines.
type outline struct {
	text string
	// LeftOut is how many more there are, which the budget spared the page from naming.
	LeftOut int
	// Earlier are the lines that the last snapshot's budget left out, less those that have changed.
	Earlier string
}

func (r Reader) present(top *document, listed outline, options SnapshotOptions) string {
	text, empty := listed.text, "(no controls)"
	previous, compared := r.tab.snapshots.swap(top, options, text)
	if options.Changes && compared {
		text, empty = changedLines(previous+listed.Earlier, text), "(no changes)"
	}
	if options.Find != "" {
		text, empty = matchingLines(text, options.Find), "(no line matches)"
	}
	if text == "" {
		return empty
	}
	return cutLines(strings.TrimSuffix(text, "\n"), options.MaxChars, listed.LeftOut)
}

// snapshot returns the lines of one document, with those of its frames spliced in.
func (w *walk) snapshot(ctx context.Context, start element, found inventory, given args) (outline, error) {
	var own struct {
		Pieces []piece
		outline
		numbering
	}
	err := w.run(ctx, start, found, "snapshot", given, &own, &own.numbering)
	if err == nil {
		own.text, err = w.spliceFrames(ctx, own.Pieces, args{"withText": given["withText"]})
	}
	return own.outline, err
}

// spliceFrames puts each frame's lines under its own line, which is a piece by itself.
func (w *walk) spliceFrames(ctx context.Context, pieces []piece, given args) (string, error) {
	var out strings.Builder
	for _, part := range pieces {
		if part.Frame == "" {
			out.WriteString(part.Text)
			continue
		}
		var inner outline
		doc, found, err := w.enter(ctx, part.Frame)
		if err == nil {
			inner, err = w.snapshot(ctx, element{doc: doc}, found, given)
		}
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err != nil:
			out.WriteString(part.Text + " (not readable now)\n")
		case inner.text != "":
			out.WriteString(part.Text + "\n")
			indent := strings.Repeat(" ", indentOf(part.Text)+2)
			for line := range strings.Lines(inner.text) {
				out.WriteString(indent + line)
			}
		}
	}
	return out.String(), nil
}
