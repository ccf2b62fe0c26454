package world

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// Point is a place in a window, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Box is a rectangle in a window, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Moved returns the box at an offset.
func (b Box) Moved(x, y float64) Box { return Box{b.X + x, b.Y + y, b.Width, b.Height} }

// Clipped returns the part that lies in area, and whether there is one.
func (b Box) Clipped(area Box) (Box, bool) {
	x, y := max(b.X, area.X), max(b.Y, area.Y)
	part := Box{x, y, min(b.X+b.Width, area.X+area.Width) - x, min(b.Y+b.Height, area.Y+area.Height) - y}
	return part, part.Width > 0 && part.Height > 0
}

// Contains includes the edges.
func (b Box) Contains(at Point) bool {
	return at.X >= b.X && at.Y >= b.Y && at.X <= b.X+b.Width && at.Y <= b.Y+b.Height
}

// Info is the page's address, title, window, scroll position and size.
type Info struct {
	URL   string  `json:"url"`
	Title string  `json:"title"`
	W     float64 `json:"w"`
	H     float64 `json:"h"`
	SX    float64 `json:"sx"`
	SY    float64 `json:"sy"`
	PW    float64 `json:"pw"`
	PH    float64 `json:"ph"`
}

// Window adds the number of a picture's pixels in one CSS pixel.
type Window struct {
	Info
	Density float64
}

// PageInfo describes a document's window.
var PageInfo = Define[None, Window]("pageInfo")

type framePoints struct {
	Frame  string  `json:"frame"`
	Points []Point `json:"points"`
}

var (
	pointsOutOfFrame = Define[framePoints, []Point]("pointsOutOfFrame")
	windowBox        = DefineOnElement[None, Box]("windowBox")
)

// ToWindow carries points of a document out through its frames to the tab's window.
func (doc *Document) ToWindow(ctx context.Context, points ...Point) (_ []Point, err error) {
	for inner := doc; !inner.IsTop(); {
		outer := inner.Parent()
		if outer == nil {
			return nil, tab.ErrDocumentGone
		}
		if points, err = pointsOutOfFrame.Call(ctx, outer, framePoints{inner.FrameID, points}); err != nil {
			return nil, err
		}
		inner = outer
	}
	return points, nil
}

// BoxOf returns where an element is in the tab's window. It does not scroll, so the box may lie outside.
func BoxOf(ctx context.Context, where Locator) (Box, error) {
	box, found, err := windowBox.Call(ctx, where, None{})
	if err != nil {
		return Box{}, err
	}
	right, bottom := box.X+box.Width, box.Y+box.Height
	corners, err := found.Doc.ToWindow(ctx, Point{box.X, box.Y}, Point{right, box.Y}, Point{box.X, bottom}, Point{right, bottom})
	if err != nil {
		return Box{}, err
	}
	from, to := corners[0], corners[0]
	for _, corner := range corners {
		from, to = Point{min(from.X, corner.X), min(from.Y, corner.Y)}, Point{max(to.X, corner.X), max(to.Y, corner.Y)}
	}
	return Box{from.X, from.Y, to.X - from.X, to.Y - from.Y}, nil
}
