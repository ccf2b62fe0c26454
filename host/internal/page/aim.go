package page

import "context"

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// aimed is an element and where the pointer reaches it, in the top window.
type aimed struct {
	element
	point
	Scrolled bool
	// around are the documents through which the pointer passes, each with a monitor if one was asked for.
	around []*document
}

// aim waits for nothing: it fails with the obstacle that it meets.
func (a *action) aim(ctx context.Context, where locator, needs args) (aimed, error) {
	if err := a.checkpoint(ctx); err != nil {
		return aimed{}, err
	}
	target, err := a.aimOnce(ctx, where, needs)
	if mayPass(err) && target.doc != nil && asObstacle(err).doc != target.doc {
		// The element is clear in its own frame and not in the page around it. Scrolling moves them all.
		needs["recentre"] = true
		defer delete(needs, "recentre")
		return a.aimOnce(ctx, where, needs)
	}
	return target, err
}

func (a *action) aimOnce(ctx context.Context, where locator, needs args) (target aimed, err error) {
	target.doc, err = a.tab.finder.on(ctx, where, "aim", needs, &target)
	if err != nil {
		return target, err
	}
	for inner := target.doc; inner.frameID != a.tab.id; {
		outer := inner.parent()
		if outer == nil {
			return target, errDocumentGone
		}
		through := args{"frame": inner.frameID, "x": target.X, "y": target.Y, "monitor": needs["monitor"], "scrolled": target.Scrolled}
		if err := outer.call(ctx, "throughFrame", through, &target.point); err != nil {
			a.disarm(target)
			return target, err
		}
		target.around, inner = append(target.around, outer), outer
	}
	return target, nil
}

// disarm removes the pointer monitors. Nobody waits for it, so it also works behind a dialog.
func (a *action) disarm(target aimed) {
	for _, doc := range append(target.around, target.doc) {
		doc.send("disarm", nil)
	}
}
