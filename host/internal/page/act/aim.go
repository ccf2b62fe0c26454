package act

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

type aimArgs struct {
	// Enabled refuses a disabled element, and Recentre scrolls even one that is in view.
	Enabled  bool `json:"enabled"`
	Recentre bool `json:"recentre"`
	// Monitor arms a pointer monitor, which with Dragging allows a release elsewhere.
	Monitor  bool `json:"monitor"`
	Dragging bool `json:"dragging"`
}

type aimResult struct {
	world.Point
	Scrolled bool
}

type throughFrameArgs struct {
	world.Point
	Frame    string `json:"frame"`
	Monitor  bool   `json:"monitor"`
	Scrolled bool   `json:"scrolled"`
}

var (
	aimAt        = world.DefineOnElement[aimArgs, aimResult]("aim", world.BeforeInput)
	throughFrame = world.Define[throughFrameArgs, world.Point]("throughFrame")
	disarm       = world.Define[none, none]("disarm")
)

// aimed is an element and where the pointer reaches it, in the top window.
type aimed struct {
	world.Handle
	world.Point
	scrolled bool
	// around are the documents through which the pointer passes, each with a monitor if one was asked for.
	around []*world.Document
}

// aim waits for nothing: it fails with the obstacle that it meets.
func (a *action) aim(ctx context.Context, where world.Locator, needs aimArgs) (aimed, error) {
	if err := a.checkpoint(ctx); err != nil {
		return aimed{}, err
	}
	target, err := a.aimOnce(ctx, where, needs)
	if world.MayPass(err) && target.Doc != nil {
		// The element is clear in its own frame and not in the page around it. Scrolling moves them all.
		needs.Recentre = true
		return a.aimOnce(ctx, where, needs)
	}
	return target, err
}

func (a *action) aimOnce(ctx context.Context, where world.Locator, needs aimArgs) (aimed, error) {
	inFrame, found, err := aimAt.Call(ctx, where, needs)
	if err != nil {
		return aimed{}, err
	}
	target := aimed{Handle: found, Point: inFrame.Point, scrolled: inFrame.Scrolled}
	for inner := found.Doc; !inner.IsTop(); {
		outer := inner.Parent()
		if outer == nil {
			return target, tab.ErrDocumentGone
		}
		if target.Point, err = throughFrame.Call(ctx, outer, throughFrameArgs{target.Point, inner.FrameID, needs.Monitor, target.scrolled}); err != nil {
			target.disarm()
			return target, err
		}
		target.around, inner = append(target.around, outer), outer
	}
	return target, nil
}

// disarm removes the pointer monitors. Nobody waits for it, so it also works behind a dialog.
func (target aimed) disarm() {
	for _, doc := range append(target.around, target.Doc) {
		disarm.Send(doc, none{})
	}
}
