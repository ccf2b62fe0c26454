package read

import (
	"context"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// tableTimeout bounds the scrolling through a virtual table.
const tableTimeout = 60 * time.Second

type tableArgs struct {
	MaxRows  int   `json:"maxRows"`
	BudgetMs int64 `json:"budgetMs"`
}

type tableRows struct {
	Rows [][]string
	// Read counts rows past maxRows too. Total is 0 or less if the table does not say.
	Read, Total int
	TimedOut    bool
}

var readTable = world.DefineOnElement[tableArgs, tableRows]("table")

// Table returns a table's rows, the header first. If rows are missing, a last row of one cell says why.
func Table(ctx context.Context, t *page.Tab, selector string, maxRows int, timeout time.Duration) ([][]string, error) {
	if t.ShowsPDF() {
		return nil, fault.New(fault.NotFound, "the tab shows a PDF, which has no tables to select").Then("read it with get_text()")
	}
	var table world.Handle
	err := t.Poll(ctx, timeout, func(ctx context.Context) (err error) {
		_, table, err = world.FindElement.Call(ctx, t.Docs.Selector(selector), none{})
		if blocked := world.AsObstacle(err); blocked != nil && blocked.Code == fault.NotFound && selector == "table" {
			_, table, err = world.FindElement.Call(ctx, t.Docs.Selector("table,[role=table],[role=grid],[role=treegrid]"), none{})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var found tableRows
	err = t.Run(ctx, tableTimeout+tab.DefaultTimeout, func(ctx context.Context) error {
		release, err := t.TakeTurn(ctx) // scrolling must not move the page under an action
		if err != nil {
			return err
		}
		defer release()
		found, _, err = readTable.Call(ctx, table, tableArgs{maxRows, tableTimeout.Milliseconds()})
		return world.AsFault(err)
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
