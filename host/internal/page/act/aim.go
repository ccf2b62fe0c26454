package act

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

type aimArgs struct {
	// Enabled refuses a disabled element, and Recentre scrolls even one that is in view.
	Enabled  bool `json:"enabled"`
	Recentre bool `json:"recentre"`
	// Monitor arms a pointer monitor, which with Dragging allows a release elsewhere.
	Monitor  bool `json:"monitor"`
	Dragging bool `json:"dragging"`
	// Press accepts a button that is too small for any pointer.
	Press bool `json:"press"`
	// Reveal aims at the "holder" of a concealed element instead, or at the "row" that the element is in.
	Reveal string `json:"reveal"`
}

type aimResult struct {
	world.Point
	Scrolled bool
	TooSmall bool `json:",omitzero"`
}

type throughFrameArgs struct {
	world.Point
	Frame    string `json:"frame"`
	Monitor  bool   `json:"monitor"`
	Scrolled bool   `json:"scrolled"`
}

var (
	aimAt        = world.DefineOnElement[aimArgs, aimResult]("aim", world.BeforeInput)
	activate     = world.DefineOnElement[none, none]("activate")
	throughFrame = world.Define[throughFrameArgs, world.Point]("throughFrame")
	disarm       = world.Define[none, none]("disarm")
)

// aimed is an element and where the pointer reaches it, in the top window.
type aimed struct {
	world.Handle
	world.Point
	scrolled, tooSmall bool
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

// aimRevealing is aim for an element that may show only on hover: it then hovers over its container first.
func (a *action) aimRevealing(ctx context.Context, where world.Locator, needs aimArgs) (aimed, error) {
	target, err := a.aim(ctx, where, needs)
	if !world.MayPass(err) {
		return target, err
	}
	holder, reveal := where, "holder"
	switch scope, scoped := world.ScopeOf(where); world.AsObstacle(err).Code {
	case fault.NotVisible, fault.Covered:
	case fault.NotFound: // a script may build a row's buttons when the pointer comes
		if !scoped {
			return target, err
		}
		holder, reveal = scope, "row"
	default:
		return target, err
	}
	over, holderErr := a.aimOnce(trace.With(ctx, &trace.Trace{}), holder, aimArgs{Reveal: reveal})
	if holderErr != nil {
		return target, err
	}
	sent := a.sent
	err = a.input(ctx, mouse("mouseMoved", over.Point))
	a.sent = sent // a hover can be repeated
	if err != nil {
		return aimed{}, err
	}
	return a.aim(ctx, where, needs)
}

func (a *action) aimOnce(ctx context.Context, where world.Locator, needs aimArgs) (aimed, error) {
	inFrame, found, err := aimAt.Call(ctx, where, needs)
	if err != nil {
		return aimed{}, err
	}
	target := aimed{Handle: found, Point: inFrame.Point, scrolled: inFrame.Scrolled, tooSmall: inFrame.TooSmall}
	for inner := found.Doc; !inner.IsTop() && !target.tooSmall; {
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
