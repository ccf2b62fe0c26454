package page

import (
	"context"
	"time"
)

// Box is a rectangle in the tab's window, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// WindowBox returns where an element is. It does not scroll, so the box may lie outside the window.
func (m Mouse) WindowBox(ctx context.Context, selector string, timeout time.Duration) (box Box, err error) {
	err = m.tab.poll(ctx, timeout, func(ctx context.Context) error {
		doc, err := m.tab.finder.on(ctx, bySelector(selector), "windowBox", nil, &box)
		if err != nil {
			return err
		}
		corners := []point{{box.X, box.Y}, {box.X + box.Width, box.Y}, {box.X, box.Y + box.Height}, {box.X + box.Width, box.Y + box.Height}}
		if err := doc.toWindow(ctx, corners); err != nil {
			return err
		}
		from, to := corners[0], corners[0]
		for _, corner := range corners {
			from, to = point{min(from.X, corner.X), min(from.Y, corner.Y)}, point{max(to.X, corner.X), max(to.Y, corner.Y)}
		}
		box = Box{from.X, from.Y, to.X - from.X, to.Y - from.Y}
		return nil
	})
	return box, err
}

// toWindow carries points of a document out through its frames to the tab's window.
func (doc *document) toWindow(ctx context.Context, points []point) error {
	for inner := doc; inner.frameID != doc.frames.topID; {
		outer := inner.parent()
		if outer == nil {
			return errDocumentGone
		}
		if err := outer.call(ctx, "pointsOutOfFrame", args{"frame": inner.frameID, "points": points}, &points); err != nil {
			return err
		}
		inner = outer
	}
	return nil
}
