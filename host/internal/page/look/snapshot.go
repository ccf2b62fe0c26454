package look

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/view"
	"github.com/webhelm/webhelm/host/internal/page/world"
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

type snapshotArgs struct {
	WithText bool `json:"withText"`
	Changes  bool `json:"changes"`
	// Baseline makes this the snapshot that the next with Changes is compared with.
	Baseline bool `json:"baseline"`
	// Budget, in characters, spares the page from naming what would be cut.
	Budget int `json:"budget,omitzero"`
}

// maxExtents bounds the snapshots of one document that are kept for changes=True.
const maxExtents = 8

var snapshotDocument = world.DefineWalk[snapshotArgs, outline]("snapshot")

// CurrentRefs gives the controls their refs as a snapshot does, without becoming the last snapshot.
func CurrentRefs(ctx context.Context, t *page.Tab) (refs []int, err error) {
	var listed outline
	_, err = walk(ctx, t, "", "", func(ctx context.Context, w walker, scope world.Scope) (err error) {
		listed, err = w.snapshot(ctx, scope, snapshotArgs{})
		return err
	})
	for _, match := range regexp.MustCompile(`\[ref=e(\d{1,9})\]`).FindAllStringSubmatch(listed.text, -1) {
		number, _ := strconv.Atoi(match[1]) // it is all digits
		refs = append(refs, number)
	}
	return refs, err
}

// Snapshot lists the page's controls, and gives each a ref.
func Snapshot(ctx context.Context, t *page.Tab, options SnapshotOptions) (string, error) {
	given := snapshotArgs{WithText: options.WithText, Changes: options.Changes, Baseline: options.Within == ""}
	if options.Find == "" && options.Within == "" && !options.Changes {
		given.Budget = options.MaxChars
	}
	var listed outline
	top, err := walk(ctx, t, options.Within, options.Frame, func(ctx context.Context, w walker, scope world.Scope) (err error) {
		listed, err = w.snapshot(ctx, scope, given)
		return err
	})
	if err != nil {
		return "", err
	}
	return present(t, top, listed, options), nil
}

// outline is a document's lines.
type outline struct {
	Pieces []world.Piece
	// text is the pieces with their frames.
	text string
	// LeftOut is how many more there are, which the budget spared the page from naming.
	LeftOut int `json:",omitzero"`
	// Earlier are the lines that the last snapshot's budget left out, less those that have changed.
	Earlier string `json:",omitzero"`
}

func present(t *page.Tab, top *world.Document, listed outline, options SnapshotOptions) string {
	text, empty := listed.text, "(no controls)"
	extent := view.Extent{WithText: options.WithText, Within: options.Within, Frame: options.Frame}
	t.History.Lock()
	earlier := t.History.Of(top.Number).Snapshots
	if len(earlier) > maxExtents {
		clear(earlier)
	}
	previous, compared := earlier[extent]
	earlier[extent] = text
	t.History.Unlock()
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
func (w walker) snapshot(ctx context.Context, scope world.Scope, given snapshotArgs) (outline, error) {
	own, err := snapshotDocument.Call(ctx, w.Walk, scope, given)
	if err == nil {
		own.text, err = w.spliceFrames(ctx, own.Pieces, snapshotArgs{WithText: given.WithText})
	}
	return own, err
}

// spliceFrames puts each frame's lines under its own line, which is a piece by itself.
func (w walker) spliceFrames(ctx context.Context, pieces []world.Piece, given snapshotArgs) (string, error) {
	var out strings.Builder
	for _, part := range pieces {
		if part.Frame == "" {
			out.WriteString(part.Text)
			continue
		}
		var inner outline
		scope, err := w.enter(ctx, part.Frame)
		if err == nil {
			inner, err = w.snapshot(ctx, scope, given)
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
