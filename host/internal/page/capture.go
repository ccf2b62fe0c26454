package page

import (
	"context"
	"time"

	"github.com/mafredri/cdp/protocol/emulation"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
)

const (
	captureTimeout = 60 * time.Second
	// maxPicturePixels is the longest side that Chrome paints; a taller page is scaled to fit.
	maxPicturePixels = 16000
	maxViewport      = 10000
)

// Screenshot returns a picture of the window, or of the whole page, whose
// longer side is at most maxSide pixels if that is not 0.
func (r Reader) Screenshot(ctx context.Context, format string, full bool, maxSide int) (picture []byte, err error) {
	request := cdppage.NewCaptureScreenshotArgs().SetFormat(format)
	var window struct {
		Info
		Density float64
	}
	if err := r.tab.poll(ctx, readTimeout, func(ctx context.Context) error { return r.tab.frames.top().call(ctx, "pageInfo", nil, &window) }); err != nil {
		return nil, err
	}
	area := cdppage.Viewport{X: window.SX, Y: window.SY, Width: window.W, Height: window.H}
	if full {
		area = cdppage.Viewport{Width: max(window.PW, 1), Height: max(window.PH, 1)}
		request.SetCaptureBeyondViewport(true)
	}
	if maxSide == 0 || maxSide > maxPicturePixels {
		maxSide = maxPicturePixels
	}
	area.Scale = min(1, float64(maxSide)/(max(area.Width, area.Height)*window.Density))
	if full || area.Scale < 1 {
		request.SetClip(area)
	}
	err = r.tab.Run(ctx, captureTimeout, func(ctx context.Context) error {
		shot, err := r.tab.root.Typed().Page.CaptureScreenshot(ctx, request)
		if err == nil {
			picture = shot.Data
		}
		return err
	})
	return picture, err
}

// PDF prints the page.
func (r Reader) PDF(ctx context.Context) (document []byte, err error) {
	err = r.tab.read(ctx, captureTimeout, func(ctx context.Context) error {
		printed, err := r.tab.root.Typed().Page.PrintToPDF(ctx, cdppage.NewPrintToPDFArgs().SetPrintBackground(true))
		if err == nil {
			document = printed.Data
		}
		return err
	})
	return document, err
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
