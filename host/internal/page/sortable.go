package page

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
)

// maxMoves is how often an item is dragged. Lists differ in how far it must pass its target,
// so one that is seen to have landed beside its place is moved again from there.
const maxMoves = 3

// moveInList drags an item into its target's place, as inpage/widget/sortable.js has planned.
func (d *drag) moveInList(ctx context.Context, grip element, target Place) error {
	var outcome struct {
		At, Wanted           int
		Reordered, Unchanged bool
		Grip                 string
	}
	for attempt := range maxMoves {
		report, err := d.moveOnce(ctx, grip, attempt)
		if err == nil && !report.replaced {
			err = d.callAfterInput(ctx, grip.doc, "moveOutcome", args{"source": grip.Held}, &outcome)
		}
		switch {
		case err != nil || report.replaced || outcome.At == outcome.Wanted:
			return ignoreGone(err)
		case attempt == 0 && !outcome.Reordered: // the target may be a folder or the like
			if err := d.judge(report, target); err != nil || !outcome.Unchanged {
				return err
			}
			d.change.Note = "the item was dropped there, and the list's order did not change; check the effect"
			return nil
		case outcome.Grip == "":
			return fault.New(fault.OutcomeUnknown, "the item was moved, and is no longer in the list").Then("look() before you repeat it")
		}
		grip.Held = outcome.Grip
	}
	return fault.New(fault.InputRejected, "the item ended in place %d, and not in place %d", outcome.At+1, outcome.Wanted+1).
		Then("the list may not allow that place; drag to a point from get_box() to try another spot")
}

func (d *drag) moveOnce(ctx context.Context, grip element, attempt int) (report pointerReport, err error) {
	var offset point
	if err := grip.doc.call(ctx, "dropOffset", args{"source": grip.Held, "attempt": attempt}, &offset); err != nil {
		return report, err
	}
	locate := func() (point, error) {
		to := make([]point, 1)
		err := grip.doc.call(ctx, "dropPoint", args{"x": offset.X, "y": offset.Y}, &to[0])
		if err == nil {
			err = grip.doc.toWindow(ctx, to)
		}
		return to[0], err
	}
	to, err := locate()
	if err == nil {
		_, err = d.pickUp(ctx, grip.locator(), to)
	}
	if err == nil {
		to, err = locate() // reaching the item may have scrolled
	}
	if err != nil {
		d.abandon()
		return report, err
	}
	return d.letGo(ctx, aimed{element: element{doc: grip.doc}, point: to})
}
