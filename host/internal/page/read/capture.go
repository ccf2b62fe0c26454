package read

import (
	"context"
	"runtime"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/look"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

const (
	captureTimeout = 60 * time.Second
	// elementTimeout is how long a screenshot waits for its element.
	elementTimeout = 5 * time.Second
	// maxPicturePixels is the longest side that Chrome paints; a taller page is scaled to fit.
	maxPicturePixels = 16000
	repaintAfter     = 2 * time.Second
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

type frameArgs struct {
	Frame string `json:"frame"`
}

type pictureArgs struct {
	Full bool `json:"full"`
}

type pictured struct {
	world.Box
	Cut bool
}

type growArgs struct {
	// InFrames is how much of its content each child frame hides.
	InFrames map[string]float64 `json:"inFrames"`
}

type grown struct {
	Hidden float64
	Cut    bool
}

var (
	pictureBox    = world.DefineOnElement[pictureArgs, pictured]("pictureBox")
	rememberFrame = world.Define[frameArgs, none]("rememberFrame")
	frameBox      = world.Define[frameArgs, world.Box]("frameBox")
	mainFrames    = world.Define[none, []string]("mainFrames")
	growPanes     = world.Define[growArgs, grown]("growPanes")
	repaint       = world.Define[none, none]("repaint")
	restorePage   = world.Define[none, none]("restorePage")
)

// shot is the taking of one screenshot.
type shot struct {
	ScreenshotOptions
	tab *page.Tab
	// changed are the documents that were scrolled, or whose panes were grown.
	changed []*world.Document
	// cut is true if a pane was too long to show whole.
	cut bool
}

// Screenshot returns a picture, and leaves the page as it was.
func Screenshot(ctx context.Context, t *page.Tab, options ScreenshotOptions) (picture []byte, err error) {
	s := &shot{ScreenshotOptions: options, tab: t}
	defer s.restore(ctx)
	var subject *world.Box
	switch {
	case s.Selector != "":
		err = t.Poll(ctx, elementTimeout, func(ctx context.Context) (err error) {
			subject, err = s.reveal(ctx)
			return err
		})
	case s.Full:
		err = t.Poll(ctx, tab.DefaultTimeout, func(ctx context.Context) error {
			_, err := s.growPanes(ctx, t.Docs.Top())
			return err
		})
	}
	var refs []int
	if err == nil && s.Refs {
		refs, err = look.CurrentRefs(ctx, t)
	}
	var window world.Window
	if err == nil {
		window, err = windowOf(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	err = t.Run(ctx, captureTimeout, func(ctx context.Context) error {
		return withSecretsCovered(ctx, t, func() (err error) {
			picture, err = s.take(ctx, window, subject, refs)
			return err
		})
	})
	if fault.CodeOf(err) == fault.Timeout && t.Loads.PendingURL() == "" {
		err = fault.New(fault.Timeout, "the browser drew no picture within %s", captureTimeout).Then("%s", browser.StalledDrawing(runtime.GOOS))
	}
	return picture, err
}

// take works in the window's coordinates, in which the page begins above and left of 0 once it is scrolled.
func (s *shot) take(ctx context.Context, window world.Window, subject *world.Box, refs []int) ([]byte, error) {
	area := world.Box{Width: window.W, Height: window.H}
	if subject != nil {
		area = *subject
	} else if s.Full {
		area = world.Box{X: -window.SX, Y: -window.SY, Width: max(window.PW, 1), Height: max(window.PH, 1)}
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
	stop := s.keepPainting(ctx)
	taken, err := s.tab.Channel().Typed().Page.CaptureScreenshot(ctx, request)
	stop()
	if err != nil {
		return nil, err
	}
	picture := taken.Data
	if len(labels) > 0 {
		picture, err = drawLabels.Call(ctx, s.tab.Docs.Top(), drawArgs{taken.Data, s.Format, area.Width, labels})
	}
	return picture, err
}

// keepPainting asks for new frames while a picture is slow to come. Chrome may drop the frame of a very tall one,
// and then waits for the next, which a page at rest never paints.
func (s *shot) keepPainting(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-time.After(repaintAfter):
				_, _ = repaint.Call(ctx, s.tab.Docs.Top(), none{}) // the picture's own call reports a failure
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}

// reveal brings the element into view, and returns its box in the top window.
func (s *shot) reveal(ctx context.Context) (*world.Box, error) {
	_, target, err := world.FindElement.Call(ctx, s.tab.Docs.Selector(s.Selector), none{})
	if err != nil {
		return nil, err
	}
	doc := target.Doc
	s.changed = append(s.changed, doc)
	for inner := doc; inner.Parent() != nil; inner = inner.Parent() {
		s.changed = append(s.changed, inner.Parent())
		if _, err := rememberFrame.Call(ctx, inner.Parent(), frameArgs{inner.FrameID}); err != nil {
			return nil, err
		}
	}
	found, _, err := pictureBox.Call(ctx, target, pictureArgs{s.Full})
	if err != nil {
		return nil, err
	}
	s.cut = found.Cut
	for inner := doc; inner.Parent() != nil; inner = inner.Parent() {
		frame, err := frameBox.Call(ctx, inner.Parent(), frameArgs{inner.FrameID})
		if err != nil {
			return nil, err
		}
		found.Box = found.Moved(frame.X, frame.Y)
	}
	return &found.Box, nil
}

// growPanes makes a document's large panes and frames as tall as their content. It returns how much its window then hides.
func (s *shot) growPanes(ctx context.Context, doc *world.Document) (hidden float64, err error) {
	var ids []string
	children, err := doc.TellFrames(ctx)
	if err == nil && len(children) > 0 {
		ids, err = mainFrames.Call(ctx, doc, none{})
	}
	if err != nil {
		return 0, err
	}
	inFrames := map[string]float64{}
	for _, id := range ids {
		if inner := s.tab.Docs.Of(id); inner != nil {
			limited, cancel := context.WithTimeout(ctx, tab.FrameTimeout)
			inFrames[id], _ = s.growPanes(limited, inner) // a frame that does not answer keeps its size
			cancel()
		}
	}
	s.changed = append(s.changed, doc)
	grown, err := growPanes.Call(ctx, doc, growArgs{inFrames})
	s.cut = s.cut || grown.Cut
	return grown.Hidden, err
}

// restore also runs for a caller that has gone. The outermost document goes first, since it sizes the others.
func (s *shot) restore(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tab.FrameTimeout)
	defer cancel()
	ctx, done := s.tab.Dialogs.WhileUsable(ctx)
	defer done()
	for i := len(s.changed) - 1; i >= 0; i-- {
		_, _ = restorePage.Call(ctx, s.changed[i], none{}) // a document that has gone needs nothing
	}
}
