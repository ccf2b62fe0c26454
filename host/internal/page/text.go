package page

import (
	"context"
	"strings"
	"time"
)

// piece is a part of a document's text or snapshot, and the frame whose content follows it, if any.
type piece struct{ Text, Frame string }

// Text returns an element's visible text, that of its shadow roots and frames included.
func (r Reader) Text(ctx context.Context, selector string, timeout time.Duration) (text string, err error) {
	finder := r.tab.finder
	err = r.tab.poll(ctx, timeout, func(ctx context.Context) error {
		if _, err := finder.findClosedRoots(ctx); err != nil {
			return err
		}
		chosen, err := finder.choose(ctx, bySelector(selector), false)
		doc := chosen.doc
		if err == nil {
			_, err = doc.tellFrames(ctx)
		}
		var found struct{ Pieces []piece }
		if err == nil {
			_, err = finder.onKnown(ctx, bySelector(selector), "text", nil, &found)
		}
		if err == nil {
			text, err = joinText(ctx, r.tab.frames, found.Pieces)
		}
		return err
	})
	return text, err
}

// joinText puts each frame's text in its place.
func joinText(ctx context.Context, all *frames, pieces []piece) (string, error) {
	ids := make([]string, len(pieces))
	for i, part := range pieces {
		ids[i] = part.Frame
	}
	inner, err := inFrames(ctx, all, ids, func(ctx context.Context, doc *document) (string, error) {
		var found struct{ Pieces []piece }
		_, err := doc.tellFrames(ctx)
		if err == nil {
			err = doc.call(ctx, "pageText", nil, &found)
		}
		if err != nil {
			return "", err
		}
		return joinText(ctx, all, found.Pieces)
	})
	var text strings.Builder
	for i, frameText := range inner {
		text.WriteString(pieces[i].Text + frameText)
	}
	return text.String(), err
}
