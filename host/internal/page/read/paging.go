package read

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// turnGrace is how long a page that shows no sign of work gets to turn, and controlGrace how long its control gets to come back.
	turnGrace    = 3 * time.Second
	controlGrace = 500 * time.Millisecond
	recheck      = 100 * time.Millisecond
)

// pagerState is that of the control that turns the page. The zero value is for one that has gone.
type pagerState struct {
	Usable bool
	Label  string
	// Place is what the pager says of the page that is shown.
	Place string
}

type pagerArgs struct {
	Selector string `json:"selector"`
}

var (
	readPager     = world.DefineOnElement[none, pagerState]("pager")
	pagerSelector = world.DefineOnElement[none, string]("pagerSelector", world.Repeatable)
	nearestPager  = world.DefineOnElement[pagerArgs, int]("nearestPager")
)

// control is the one that turns the page.
type control struct {
	pagerState
	// selector singles it out, and is "" if nothing matches.
	selector string
}

// readPages turns a list from its first page to its end. Once a page has been turned, a failure costs none of the rows.
func (r *tableReader) readPages(ctx context.Context, first tablePage, missing string) ([][]string, string, error) {
	next, err := r.firstControl(ctx)
	if err != nil {
		return nil, "", err
	}
	if next.selector == "" {
		missing = cmp.Or(missing, fmt.Sprintf("nothing matches next=%s, so only this page was read", r.Next))
	}
	start := split(first)
	start.place = next.Place
	list := newPageList(start)
	total := first.Total
	for more := next.Usable; more && missing == "" && len(list.head)+len(list.body) <= r.MaxRows; {
		more, missing, err = r.turn(ctx, list, &next)
		if err != nil && (ctx.Err() != nil || len(list.pages) == 1) {
			return nil, "", err
		}
		if err != nil {
			missing = fmt.Sprintf("stopped after page %d: %v", len(list.pages), err)
		}
	}
	rows := list.rows()
	if len(rows) > r.MaxRows {
		return rows[:r.MaxRows], cutAt(fmt.Sprintf("%d rows", r.MaxRows)), nil
	}
	if missing == "" && total > max(len(rows), first.Read) {
		missing = fmt.Sprintf("only %d of %d rows came; begin at the table's first page for the rest", len(rows), total)
	}
	return rows, missing, nil
}

// firstControl also replaces a ref, which does not outlast its page.
func (r *tableReader) firstControl(ctx context.Context) (control, error) {
	next, err := r.awaitControl(ctx, nil)
	if err != nil || !world.IsRef(r.Next) || !next.Usable {
		return next, err
	}
	err = r.tab.Poll(ctx, r.Timeout, func(ctx context.Context) error {
		durable, _, err := pagerSelector.Call(ctx, r.tab.Docs.Selector(r.Next), none{})
		r.Next = cmp.Or(durable, r.Next)
		return err
	})
	return next, err
}

// awaitControl finds the control. After the last page the selector may match another, which its label gives away.
func (r *tableReader) awaitControl(ctx context.Context, before *control) (next control, err error) {
	err = r.repeat(ctx, controlGrace, func() (bool, error) {
		err := r.tab.Run(ctx, tab.DefaultTimeout, func(ctx context.Context) (err error) {
			next, err = r.findControl(ctx)
			return world.AsFault(err)
		})
		if before != nil && next.Label != before.Label {
			next = control{}
		}
		return next.Usable, err
	})
	return next, err
}

func (r *tableReader) findControl(ctx context.Context) (next control, err error) {
	next.selector = r.Next
	next.pagerState, _, err = readPager.Call(ctx, r.tab.Docs.Selector(r.Next), none{})
	switch fault.CodeOf(world.AsFault(err)) {
	case fault.NotFound:
		return control{}, nil
	case fault.NotVisible:
		return next, nil
	case fault.AmbiguousSelector:
		nth, _, nearErr := nearestPager.Call(ctx, r.table, pagerArgs{r.Next})
		if nearErr == nil && nth >= 0 {
			next.selector = fmt.Sprintf("%s >> nth=%d", r.Next, nth)
			next.pagerState, _, err = readPager.Call(ctx, r.tab.Docs.Selector(next.selector), none{})
		}
	}
	return next, err
}

// repeat tries until done, an error or the end of grace.
func (r *tableReader) repeat(ctx context.Context, grace time.Duration, try func() (done bool, err error)) error {
	for deadline := time.Now().Add(grace); ; {
		last := time.Now().After(deadline)
		if done, err := try(); done || err != nil || last {
			return err
		}
		select {
		case <-time.After(recheck):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// turn presses the control once, and adds what that led to.
func (r *tableReader) turn(ctx context.Context, list *pageList, next *control) (more bool, missing string, err error) {
	began, last := time.Now(), list.last()
	change, err := act.Click(ctx, r.tab, next.selector, act.Press{Button: "left", Clicks: 1}, rowsTimeout)
	if err != nil {
		return false, "", err
	}
	stopped := func(why string) (bool, string, error) {
		list.keepEqual(last, list.equal-list.doubtful)
		return false, fmt.Sprintf("stopped after page %d: %s", len(list.pages), why), nil
	}
	if why := strayed(change); why != "" {
		return stopped(why)
	}
	var found tablePage
	var busy string
	var turned bool
	err = r.repeat(ctx, turnGrace, func() (bool, error) {
		note, err := r.tab.Settle.BeforeStep(ctx, rowsTimeout)
		if busy = cmp.Or(note, busy); err == nil {
			found, err = r.read(ctx)
		}
		now := split(found)
		turned = len(now.body) > 0 && !sameRows(now.body, last.body)
		return found.Unloaded == 0 && (turned || len(now.body) > 0 && now.drawing != last.drawing), err
	})
	// A page that fails to load may leave the old rows, none, or one row with its excuse.
	if why := r.failedSince(began); why != "" && (!turned || spans(split(found).body[0])) {
		return stopped(why)
	}
	if err == nil {
		found, missing, err = r.loadRest(ctx, found)
	}
	if err == nil {
		*next, err = r.awaitControl(ctx, next)
	}
	switch {
	case err != nil && ctx.Err() == nil:
		return stopped(err.Error())
	case err != nil:
		return false, "", err
	case !turned && busy != "":
		return stopped(busy)
	}
	now := split(found)
	now.place = next.Place
	more, why := list.add(now, next.Usable)
	return more, cmp.Or(missing, why), nil
}

// strayed says what a press did in place of turning the page, or "".
func strayed(change act.Change) string {
	switch {
	case change.Status != 0:
		return fmt.Sprintf("the site answered %d for %s", change.Status, bounded.Text(change.URL, 200))
	case change.LoadError != "":
		return "the next page did not load: " + change.LoadError
	case change.Loading != "":
		return fmt.Sprintf("%s was still loading after %s", bounded.Text(change.Loading, 200), rowsTimeout)
	case change.Dialog != nil:
		return "the press opened a dialog; answer it with handle_dialog()"
	case len(change.NewTabs) > 0 || change.Download != nil || change.TabClosed:
		return "the press opened or closed a tab, or began a download; check that next= selects the right control"
	}
	return ""
}

// failedSince names a request for data that has failed, or returns "".
func (r *tableReader) failedSince(began time.Time) string {
	failed := r.tab.Network.Matching(func(request *tab.Request) bool {
		return request.Began.After(began) && request.Failed() && (request.Type == "XHR" || request.Type == "Fetch")
	})
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("the request for %s failed with %s", failed[0].Path(), cmp.Or(failed[0].Error, fmt.Sprint(failed[0].Status)))
}
