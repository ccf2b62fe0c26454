package look

import (
	"context"
	"slices"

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
func CurrentRefs(ctx context.Context, t *page.Tab) ([]int, error) {
	var listed outline
	_, err := walk(ctx, t, "", "", func(ctx context.Context, w walker, scope world.Scope) (err error) {
		listed, err = w.snapshot(ctx, scope, snapshotArgs{})
		return err
	})
	return listed.lines.Refs(), err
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
	blotLines(t, listed.lines)
	return present(t, top, listed, options), nil
}

// outline is a document's lines.
type outline struct {
	Pieces []world.Piece
	// lines are the pieces with their frames.
	lines view.Outline
	// LeftOut is how many more there are, which the budget spared the page from naming.
	LeftOut int `json:",omitzero"`
	// Earlier are the lines that the last snapshot's budget left out, less those that have changed.
	Earlier string `json:",omitzero"`
}

func present(t *page.Tab, top *world.Document, listed outline, options SnapshotOptions) string {
	lines, empty := listed.lines, "(no controls)"
	extent := view.Extent{WithText: options.WithText, Within: options.Within, Frame: options.Frame}
	t.History.Lock()
	earlier := t.History.Of(top.Number).Snapshots
	if len(earlier) > maxExtents {
		clear(earlier)
	}
	previous, compared := earlier[extent]
	earlier[extent] = lines
	t.History.Unlock()
	if options.Changes && compared {
		lines, empty = lines.Since(slices.Concat(previous, view.ParseOutline(t.Typed.ForPage().Unremembered().Blot(listed.Earlier)))), "(no changes)"
	}
	if options.Find != "" {
		lines, empty = lines.Find(options.Find), "(no line matches)"
	}
	if len(lines) == 0 {
		return empty
	}
	return view.CutOutline(lines.String(), options.MaxChars, listed.LeftOut)
}

// snapshot returns the lines of one document, with those of its frames spliced in.
func (w walker) snapshot(ctx context.Context, scope world.Scope, given snapshotArgs) (outline, error) {
	own, err := snapshotDocument.Call(ctx, w.Walk, scope, given)
	if err != nil {
		return own, err
	}
	for _, piece := range own.Pieces {
		own.lines = append(own.lines, view.ParseOutline(piece.Text)...)
		if piece.Frame != "" {
			own.lines[len(own.lines)-1].Frame = piece.Frame
		}
	}
	read := func(scope world.Scope) ([]view.Line, error) {
		inner, err := w.snapshot(ctx, scope, snapshotArgs{WithText: given.WithText})
		return inner.lines, err
	}
	own.lines, err = w.spliceFrames(ctx, own.lines, read, func(_ string, err error) string {
		if err != nil {
			return "(not readable now)"
		}
		return ""
	})
	return own, err
}
