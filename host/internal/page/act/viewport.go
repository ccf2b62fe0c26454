package act

import (
	"context"

	"github.com/mafredri/cdp/protocol/emulation"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

const maxViewport = 10000

var nextFrame = world.Define[none, none]("nextFrame")

// SetViewport sizes this tab alone, and not the window that it shares.
func SetViewport(ctx context.Context, t *page.Tab, width, height int) error {
	if min(width, height) < 1 || max(width, height) > maxViewport {
		return fault.New(fault.InvalidArgument, "a viewport cannot be %d by %d", width, height).Then("give sizes from 1 to %d", maxViewport)
	}
	return t.Poll(ctx, tab.DefaultTimeout, func(ctx context.Context) error {
		if err := t.Channel().Typed().Emulation.SetDeviceMetricsOverride(ctx, emulation.NewSetDeviceMetricsOverrideArgs(width, height, 0, false)); err != nil {
			return err
		}
		return errorOf(nextFrame.Call(ctx, t.Docs.Top(), none{}))
	})
}
