package helper

import (
	"bytes"
	"context"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/settings"
)

func getTable(ctx context.Context, tab *page.Tab, a struct {
	Selector string `json:"selector" default:"\"table\"" log:"selector" obvious:"true" help:"a table or grid, or an element that holds one"`
	MaxRows  int    `json:"max_rows" default:"1000" obvious:"true" help:"cut here, and say so in one more row"`
	Next     string `json:"next" default:"null" log:"selector" help:"its Next or Load more control, pressed until the list ends"`
	Path     string `json:"path" default:"null" log:"target" help:"also write this CSV file"`
}) (rows [][]string, err error) {
	if a.MaxRows < 1 {
		return nil, fault.New(fault.InvalidArgument, "max_rows is %d", a.MaxRows).Then("give a positive number")
	}
	if a.Path != "" {
		if a.Path, err = settings.From(ctx).Path(a.Path); err != nil {
			return nil, err
		}
	}
	rows, line, err := whenSettled(ctx, tab, settleWait, func() ([][]string, error) {
		return read.Table(ctx, tab, read.TableOptions{Selector: a.Selector, Next: a.Next, MaxRows: a.MaxRows, Timeout: elementWait})
	})
	blotter := tab.Typed.ForPage()
	for _, row := range rows {
		for i, cell := range row {
			row[i] = blotter.Blot(cell) // the file is for the agent too
		}
	}
	if line != "" {
		rows = append(rows, []string{line})
	}
	if err == nil && a.Path != "" {
		err = save(a.Path, asCSV(rows))
	}
	return rows, err
}

// asCSV begins with a byte order mark, without which Excel does not read UTF-8.
func asCSV(rows [][]string) []byte {
	number := regexp.MustCompile(`^[-+]\p{Sc}?[.,]?\d[\d.,]*([eE][-+]?\d+)? ?[%\p{Sc}]?$`)
	file := bytes.NewBufferString("\ufeff")
	writer := csv.NewWriter(file)
	writer.UseCRLF = true
	for _, row := range rows {
		row = slices.Clone(row)
		for i, cell := range row {
			// A spreadsheet would run it as a formula. An apostrophe keeps it text.
			if strings.IndexAny(cell, "=+-@\t\r＝＋－＠") == 0 && cell != "-" && !number.MatchString(cell) {
				row[i] = "'" + cell
			}
		}
		if len(row) == 1 && row[0] == "" { // readers skip an empty line
			writer.Flush()
			file.WriteString(`""`)
		}
		_ = writer.Write(row) // a buffer does not fail
	}
	writer.Flush()
	return file.Bytes()
}
