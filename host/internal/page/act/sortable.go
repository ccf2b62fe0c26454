package act

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// maxMoves is how often an item is dragged. Lists differ in how far it must pass its target,
// so one that is seen to have landed beside its place is moved again from there.
const maxMoves = 3

type moveArgs struct {
	Source world.HandleID `json:"source"`
	Target world.HandleID `json:"target"`
}

type gripArgs struct {
	Source  world.HandleID `json:"source"`
	Attempt int            `json:"attempt"`
}

type moveResult struct {
	At, Wanted           int
	Reordered, Unchanged bool
	// Grip is where to take the item now, unless it has left the list.
	Grip world.HandleID `json:",omitzero"`
}

var (
	// planMove reports whether the drag is a move in a list.
	planMove    = world.Define[moveArgs, bool]("planMove")
	dropOffset  = world.Define[gripArgs, world.Point]("dropOffset")
	dropPoint   = world.Define[world.Point, world.Point]("dropPoint")
	moveOutcome = world.Define[gripArgs, moveResult]("moveOutcome")
)

// moveInList drags an item into its target's place, as inpage/widget/sortable.js has planned.
func (d *drag) moveInList(ctx context.Context, grip world.Handle, target Place) error {
	var outcome moveResult
	for attempt := range maxMoves {
		report, err := d.moveOnce(ctx, grip, attempt)
		if err == nil && !report.replaced {
			outcome, err = moveOutcome.AfterInput(ctx, grip.Doc, gripArgs{Source: grip.ID})
		}
		switch {
		case err != nil || report.replaced || outcome.At == outcome.Wanted:
			return world.IgnoreGone(err)
		case attempt == 0 && !outcome.Reordered: // the target may be a folder or the like
			if err := d.judge(report, target); err != nil || !outcome.Unchanged {
				return err
			}
			d.change.Note = "the item was dropped there, and the list's order did not change; check the effect"
			return nil
		case outcome.Grip == 0:
			return fault.New(fault.OutcomeUnknown, "the item was moved, and is no longer in the list").Then("look() before you repeat it")
		}
		grip.ID = outcome.Grip
	}
	return fault.New(fault.InputRejected, "the item ended in place %d, and not in place %d", outcome.At+1, outcome.Wanted+1).
		Then("the list may not allow that place; drag to a point from get_box() to try another spot")
}

func (d *drag) moveOnce(ctx context.Context, grip world.Handle, attempt int) (report pointerReport, err error) {
	offset, err := dropOffset.Call(ctx, grip.Doc, gripArgs{grip.ID, attempt})
	if err != nil {
		return report, err
	}
	locate := func() (world.Point, error) {
		inFrame, err := dropPoint.Call(ctx, grip.Doc, offset)
		if err != nil {
			return inFrame, err
		}
		inWindow, err := grip.Doc.ToWindow(ctx, inFrame)
		if err != nil {
			return inFrame, err
		}
		return inWindow[0], nil
	}
	to, err := locate()
	if err == nil {
		_, err = d.pickUp(ctx, grip, to)
	}
	if err == nil {
		to, err = locate() // reaching the item may have scrolled
	}
	if err != nil {
		d.abandon()
		return report, err
	}
	return d.letGo(ctx, aimed{Handle: world.Handle{Doc: grip.Doc}, Point: to})
}
