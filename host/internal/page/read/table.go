package read

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/pause"
)

const (
	// tableTimeout bounds the scrolling through a table.
	tableTimeout = 60 * time.Second
	// rowsTimeout is how long rows get to arrive after a scroll or a press.
	rowsTimeout = 30 * time.Second
)

// TableOptions say which rows to read.
type TableOptions struct {
	Selector string
	// Next selects the control that turns the page or loads more, if it is not "".
	Next    string
	MaxRows int
	// Timeout is how long to wait for the table and the control.
	Timeout time.Duration
}

type tableArgs struct {
	MaxRows  int   `json:"maxRows"`
	BudgetMs int64 `json:"budgetMs"`
}

type tableRow struct {
	Cells []string
	// Heads is true for a row of column headers, wherever it stands.
	Heads, Foot bool
}

// tablePage is all that a table holds before its page is turned.
type tablePage struct {
	Rows []tableRow
	// Read counts rows past maxRows too. Total is 0 or less if the table does not say.
	Read, Total int
	// Unloaded counts the placeholders, which are not among the rows.
	Unloaded int
	TimedOut bool
	// Drawing is another number once the rows have been drawn anew.
	Drawing float64
}

type tableSize struct {
	Height float64
	Rows   int
	Text   string
}

var (
	readTable        = world.DefineOnElement[tableArgs, tablePage]("table")
	sizeOfTable      = world.DefineOnElement[none, tableSize]("tableSize")
	scrollToTableEnd = world.DefineOnElement[none, bool]("scrollToTableEnd")
	scrollTableBack  = world.Define[none, none]("scrollTableBack")
)

// tableReader is one call of Table.
type tableReader struct {
	TableOptions
	tab *page.Tab
	// table is what Selector found last.
	table world.Handle
}

// Table returns a table's rows, the header first. If rows are missing, a last row of one cell says why.
func Table(ctx context.Context, t *page.Tab, options TableOptions) ([][]string, error) {
	if t.ShowsPDF() {
		return nil, fault.New(fault.NotFound, "the tab shows a PDF, which has no tables to select").Then("read it with get_text()")
	}
	r := &tableReader{TableOptions: options, tab: t}
	first, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	first, missing, err := r.loadRest(ctx, first)
	if err != nil {
		return nil, err
	}
	rows := cellsOf(first.Rows)
	if r.Next != "" {
		if rows, missing, err = r.readPages(ctx, first, missing); err != nil {
			return nil, err
		}
	} else if missing == "" && first.Total > first.Read {
		missing = fmt.Sprintf("only %d of %d rows are on this page; give next= the control that turns it", first.Read, first.Total)
	}
	if missing != "" {
		rows = append(rows, []string{"… " + missing})
	}
	return rows, nil
}

func cellsOf(rows []tableRow) [][]string {
	cells := make([][]string, len(rows))
	for i, row := range rows {
		cells[i] = row.Cells
	}
	return cells
}

// find looks for the table afresh, since a page may have replaced it.
func (r *tableReader) find(ctx context.Context) error {
	return r.tab.Poll(ctx, r.Timeout, func(ctx context.Context) (err error) {
		_, r.table, err = world.FindElement.Call(ctx, r.tab.Docs.Selector(r.Selector), none{})
		if blocked := world.AsObstacle(err); blocked != nil && blocked.Code == fault.NotFound && r.Selector == "table" {
			_, r.table, err = world.FindElement.Call(ctx, r.tab.Docs.Selector("table,[role=table],[role=grid],[role=treegrid]"), none{})
		}
		return err
	})
}

// inTurn keeps scrolling from moving the page under an action.
func (r *tableReader) inTurn(ctx context.Context, work func(context.Context) error) error {
	return r.tab.Run(ctx, tableTimeout+rowsTimeout, func(ctx context.Context) error {
		release, err := r.tab.TakeTurn(ctx)
		if err != nil {
			return err
		}
		defer release()
		return world.AsFault(work(ctx))
	})
}

func (r *tableReader) read(ctx context.Context) (found tablePage, err error) {
	if err := r.find(ctx); err != nil {
		return found, err
	}
	err = r.inTurn(ctx, func(ctx context.Context) (err error) {
		found, _, err = readTable.Call(ctx, r.table, tableArgs{r.MaxRows, tableTimeout.Milliseconds()})
		return err
	})
	return found, err
}

// loadRest adds the rows that a table loads when it is scrolled to its end. It also says which are still missing.
func (r *tableReader) loadRest(ctx context.Context, found tablePage) (whole tablePage, missing string, err error) {
	whole = found
	if found.Read <= r.MaxRows && !found.TimedOut {
		var changed bool
		changed, missing, err = r.scrollForMore(ctx, found.Read)
		if changed && err == nil {
			whole, err = r.read(ctx)
		}
	}
	count := fmt.Sprintf("%d rows", len(whole.Rows))
	if whole.Total > len(whole.Rows) {
		count = fmt.Sprintf("%d of %d rows", len(whole.Rows), whole.Total)
	}
	before, after := split(found).body, split(whole).body
	switch {
	case whole.Read > r.MaxRows:
		missing = cutAt(count)
	case whole.TimedOut:
		missing = scrolledTooLong(count)
	case whole.Unloaded > 0:
		missing = fmt.Sprintf("%d rows were still loading, and are left out; read again for them", whole.Unloaded)
	case len(after) > 0 && len(before) > 1 && !slices.Equal(before[0], after[0]) && !slices.ContainsFunc(after, equalTo(before[1])):
		missing = "the table dropped or changed its first rows as it was scrolled; read it in parts, with scroll() between them"
	}
	return whole, missing, err
}

func cutAt(count string) string { return fmt.Sprintf("cut at %s; raise max_rows for the rest", count) }

func scrolledTooLong(count string) string {
	return fmt.Sprintf("cut at %s after %s of scrolling; filter or sort the table for the rest", count, tableTimeout)
}

// scrollForMore scrolls to the table's end for as long as that makes it grow, and then scrolls back.
func (r *tableReader) scrollForMore(ctx context.Context, rows int) (changed bool, missing string, err error) {
	var start, size tableSize
	moved, doc := false, r.table.Doc
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tab.FrameTimeout)
		defer cancel()
		ctx, done := r.tab.Dialogs.WhileUsable(ctx)
		defer done()
		_, _ = scrollTableBack.Call(ctx, doc, none{}) // a document that has gone needs nothing
	}()
	scrolling, cancel := pause.WithTimeout(ctx, tableTimeout)
	defer cancel()
	for round := 0; ; round++ {
		last := size
		err = r.inTurn(ctx, func(ctx context.Context) (err error) {
			if size, _, err = sizeOfTable.Call(ctx, r.table, none{}); err != nil {
				return err
			}
			if round == 0 {
				start = size
			}
			// A virtual table's rows are told by its height.
			enough := max(float64(size.Rows), float64(rows)*size.Height/max(start.Height, 1)/2) > float64(r.MaxRows+1)
			if moved = false; size == last || enough {
				return nil
			}
			defer r.tab.Settle.NoteStep()()
			moved, _, err = scrollToTableEnd.Call(ctx, r.table, none{})
			return err
		})
		if err != nil || !moved {
			virtual := rows > start.Rows
			return size.Height != start.Height || !virtual && size != start, missing, err
		}
		if scrolling.Err() != nil {
			return true, scrolledTooLong("the rows that had loaded"), context.Cause(ctx)
		}
		busy, err := r.tab.Settle.BeforeStep(ctx, rowsTimeout)
		if err == nil {
			err = r.find(ctx)
		}
		if err != nil {
			return false, "", err
		}
		if missing = ""; busy != "" {
			missing = "more rows may be on their way: " + busy
		}
	}
}
