package page

import (
	"context"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// tableTimeout bounds the scrolling through a virtual table.
const tableTimeout = 60 * time.Second

// Table returns a table's rows, the header first. If rows are missing, a last row of one cell says why.
func (r Reader) Table(ctx context.Context, selector string, maxRows int, timeout time.Duration) ([][]string, error) {
	t := r.tab
	if t.showsPDF() {
		return nil, fault.New(fault.NotFound, "the tab shows a PDF, which has no tables to select").Then("read it with get_text()")
	}
	var table element
	err := t.poll(ctx, timeout, func(ctx context.Context) (err error) {
		table.doc, err = t.finder.on(ctx, bySelector(selector), "hold", nil, &table)
		if blocked := asObstacle(err); blocked != nil && blocked.Code == fault.NotFound && selector == "table" {
			table.doc, err = t.finder.on(ctx, bySelector("table,[role=table],[role=grid],[role=treegrid]"), "hold", nil, &table)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var found struct {
		Rows [][]string
		// Read counts rows past maxRows too. Total is 0 or less if the table does not say.
		Read, Total int
		TimedOut    bool
	}
	err = t.Run(ctx, tableTimeout+readTimeout, func(ctx context.Context) error {
		if err := t.turn.Acquire(ctx, 1); err != nil { // scrolling must not move the page under an action
			return err
		}
		defer t.turn.Release(1)
		_, err := t.finder.onKnown(ctx, table.locator(), "table", args{"maxRows": maxRows, "budgetMs": tableTimeout.Milliseconds()}, &found)
		return asFault(err)
	})
	count := fmt.Sprintf("%d rows", len(found.Rows))
	if found.Total > len(found.Rows) {
		count = fmt.Sprintf("%d of %d rows", len(found.Rows), found.Total)
	}
	var missing string
	switch {
	case err != nil:
		return nil, err
	case found.Read > maxRows:
		missing = fmt.Sprintf("… cut at %s; raise max_rows for the rest", count)
	case found.TimedOut:
		missing = fmt.Sprintf("… cut at %s after %s of scrolling; filter or sort the table for the rest", count, tableTimeout)
	case found.Total > found.Read:
		missing = fmt.Sprintf("… only %s are on this page; go to the table's next page for the rest", count)
	default:
		return found.Rows, nil
	}
	return append(found.Rows, []string{missing}), nil
}
