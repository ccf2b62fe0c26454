package page

import (
	"context"
	"runtime"
	"time"

	"github.com/mafredri/cdp/protocol/emulation"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

const (
	captureTimeout = 60 * time.Second
	// elementTimeout is how long a screenshot waits for its element.
	elementTimeout = 5 * time.Second
	// maxPicturePixels is the longest side that Chrome paints; a taller page is scaled to fit.
	maxPicturePixels = 16000
	maxViewport      = 10000
)

// ScreenshotOptions say what a picture shows.
type ScreenshotOptions struct {
	// Format is png, jpeg or webp.
	Format string
	// Selector limits the picture to an element.
	Selector string
	// Full takes in what the page, or the element, shows only after scrolling.
	Full bool
	// Refs labels each control with its ref.
	Refs bool
	// MaxSide bounds the longer side, in pixels, if it is not 0.
	MaxSide int
}

// box is a rectangle in CSS pixels.
type box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

func (b box) moved(x, y float64) box { return box{b.X + x, b.Y + y, b.Width, b.Height} }

// clipped returns the part that lies in area, and whether there is one.
func (b box) clipped(area box) (box, bool) {
	x, y := max(b.X, area.X), max(b.Y, area.Y)
	part := box{x, y, min(b.X+b.Width, area.X+area.Width) - x, min(b.Y+b.Height, area.Y+area.Height) - y}
	return part, part.Width > 0 && part.Height > 0
}

// shot is the taking of one screenshot.
type shot struct {
	ScreenshotOptions
	tab *Tab
	// changed are the documents that were scrolled, or whose panes were grown.
	changed []*document
	// cut is true if a pane was too long to show whole.
	cut bool
}

// Screenshot returns a picture, and leaves the page as it was.
func (r Reader) Screenshot(ctx context.Context, options ScreenshotOptions) (picture []byte, err error) {
	s := &shot{ScreenshotOptions: options, tab: r.tab}
	defer s.restore(ctx)
	var subject *box
	switch {
	case s.Selector != "":
		err = r.tab.poll(ctx, elementTimeout, func(ctx context.Context) (err error) {
			subject, err = s.reveal(ctx)
			return err
		})
	case s.Full:
		err = r.tab.poll(ctx, readTimeout, func(ctx context.Context) error {
			_, err := s.growPanes(ctx, r.tab.frames.top())
			return err
		})
	}
	var refs []int
	if err == nil && s.Refs {
		refs, err = r.currentRefs(ctx)
	}
	var window windowInfo
	if err == nil {
		err = r.tab.poll(ctx, readTimeout, func(ctx context.Context) error { return r.tab.frames.top().call(ctx, "pageInfo", nil, &window) })
	}
	if err != nil {
		return nil, err
	}
	err = r.tab.Run(ctx, captureTimeout, func(ctx context.Context) (err error) {
		picture, err = s.take(ctx, window, subject, refs)
		return err
	})
	if fault.CodeOf(err) == fault.Timeout && r.tab.loads.pendingURL() == "" {
		err = fault.New(fault.Timeout, "the browser drew no picture within %s", captureTimeout).Then("%s", browser.StalledDrawing(runtime.GOOS))
	}
	return picture, err
}

type windowInfo struct {
	Info
	Density float64
}

// take works in the window's coordinates, in which the page begins above and left of 0 once it is scrolled.
func (s *shot) take(ctx context.Context, window windowInfo, subject *box, refs []int) ([]byte, error) {
	area := box{Width: window.W, Height: window.H}
	if subject != nil {
		area = *subject
	} else if s.Full {
		area = box{-window.SX, -window.SY, max(window.PW, 1), max(window.PH, 1)}
	}
	labels, err := s.labels(ctx, area, refs)
	if err != nil {
		return nil, err
	}
	maxSide := s.MaxSide
	if maxSide == 0 || maxSide > maxPicturePixels {
		maxSide = maxPicturePixels
	}
	scale := min(1, float64(maxSide)/(max(area.Width, area.Height)*window.Density))
	request := cdppage.NewCaptureScreenshotArgs().SetFormat(s.Format)
	if area.X < 0 || area.Y < 0 || area.X+area.Width > window.W || area.Y+area.Height > window.H {
		request.SetCaptureBeyondViewport(true)
	}
	if s.Full || subject != nil || scale < 1 {
		request.SetClip(cdppage.Viewport{X: area.X + window.SX, Y: area.Y + window.SY, Width: max(area.Width, 1), Height: max(area.Height, 1), Scale: scale})
	}
	taken, err := s.tab.root.Typed().Page.CaptureScreenshot(ctx, request)
	if err != nil {
		return nil, err
	}
	picture := taken.Data
	if len(labels) > 0 {
		err = s.tab.frames.top().call(ctx, "drawLabels", args{"picture": taken.Data, "format": s.Format, "width": area.Width, "labels": labels}, &picture)
	}
	return picture, err
}

// reveal brings the element into view, and returns its box in the top window.
func (s *shot) reveal(ctx context.Context) (*box, error) {
	var target element
	doc, err := s.tab.finder.on(ctx, bySelector(s.Selector), "hold", nil, &target)
	if err != nil {
		return nil, err
	}
	s.changed = append(s.changed, doc)
	for inner := doc; inner.parent() != nil; inner = inner.parent() {
		s.changed = append(s.changed, inner.parent())
		if err := inner.parent().call(ctx, "rememberFrame", args{"frame": inner.frameID}, nil); err != nil {
			return nil, err
		}
	}
	var found struct {
		box
		Cut bool
	}
	if _, err := s.tab.finder.onKnown(ctx, locator{target.Held, doc.frameID}, "pictureBox", args{"full": s.Full}, &found); err != nil {
		return nil, err
	}
	s.cut = found.Cut
	for inner := doc; inner.parent() != nil; inner = inner.parent() {
		var frame box
		if err := inner.parent().call(ctx, "frameBox", args{"frame": inner.frameID}, &frame); err != nil {
			return nil, err
		}
		found.box = found.moved(frame.X, frame.Y)
	}
	return &found.box, nil
}

// growPanes makes a document's large panes and frames as tall as their content. It returns how much its window then hides.
func (s *shot) growPanes(ctx context.Context, doc *document) (hidden float64, err error) {
	var ids []string
	children, err := doc.tellFrames(ctx)
	if err == nil && len(children) > 0 {
		err = doc.call(ctx, "mainFrames", nil, &ids)
	}
	if err != nil {
		return 0, err
	}
	inFrames := map[string]float64{}
	for _, id := range ids {
		if inner := s.tab.frames.document(id); inner != nil {
			limited, cancel := context.WithTimeout(ctx, frameTimeout)
			inFrames[id], _ = s.growPanes(limited, inner) // a frame that does not answer keeps its size
			cancel()
		}
	}
	s.changed = append(s.changed, doc)
	var grown struct {
		Hidden float64
		Cut    bool
	}
	err = doc.call(ctx, "growPanes", args{"inFrames": inFrames}, &grown)
	s.cut = s.cut || grown.Cut
	return grown.Hidden, err
}

// restore also runs for a caller that has gone. The outermost document goes first, since it sizes the others.
func (s *shot) restore(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), frameTimeout)
	defer cancel()
	ctx, done := s.tab.dialogs.whileUsable(ctx)
	defer done()
	for i := len(s.changed) - 1; i >= 0; i-- {
		_ = s.changed[i].call(ctx, "restorePage", nil, nil) // a document that has gone needs nothing
	}
}

// SetViewport sizes this tab alone, and not the window that it shares.
func (t *Tab) SetViewport(ctx context.Context, width, height int) error {
	if min(width, height) < 1 || max(width, height) > maxViewport {
		return fault.New(fault.InvalidArgument, "a viewport cannot be %d by %d", width, height).Then("give sizes from 1 to %d", maxViewport)
	}
	return t.poll(ctx, readTimeout, func(ctx context.Context) error {
		if err := t.root.Typed().Emulation.SetDeviceMetricsOverride(ctx, emulation.NewSetDeviceMetricsOverrideArgs(width, height, 0, false)); err != nil {
			return err
		}
		return t.frames.top().call(ctx, "nextFrame", nil, nil)
	})
}
