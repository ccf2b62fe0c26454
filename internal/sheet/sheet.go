// Package sheet reads a CSV file as spreadsheets save it.
package sheet

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/webhelm/webhelm/host/fault"
)

const (
	// MaxRows bounds the rows below the header.
	MaxRows = 10_000
	// separators are in order of preference.
	separators = ",;\t|"
)

// Sheet is a header and the rows below it that are not empty.
type Sheet struct {
	Header []string
	Rows   []Row
}

// Row has one cell for each column of the header, without the space around it.
type Row struct {
	// Number is the one that a spreadsheet shows beside the row.
	Number int
	Cells  []string
}

// Key is equal for names that differ only in case, spaces, _ and -.
func Key(name string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsSpace(char) || char == '_' || char == '-' {
			return -1
		}
		return unicode.ToLower(char)
	}, name)
}

// Parse reads decoded text. Its first row that is not empty is the header. Name is used in errors.
func Parse(name, text string) (Sheet, error) {
	text, separator, skipped := separatorOf(text)
	reader := newReader(text, separator)
	var sheet Sheet
	for number, lastLine := 0, 0; ; {
		cells, err := reader.Read()
		var syntax *csv.ParseError
		switch {
		case errors.Is(err, io.EOF) && len(sheet.Rows) == 0:
			return sheet, fault.New(fault.InvalidArgument, "%s has no rows below a header", name).Then("name the columns in its first line, and add a line for each run")
		case errors.Is(err, io.EOF):
			return sheet, sheet.checkTotal(name)
		case errors.As(err, &syntax):
			return sheet, fault.New(fault.InvalidArgument, "%s has a stray or unclosed quote at line %d", name, syntax.StartLine+skipped).
				Then(`put that cell in quotes and double those inside it, as in "a 5"" nail"`)
		case err != nil:
			return sheet, err
		}
		// The reader passes over blank lines, which a spreadsheet counts, and a cell may hold line breaks, which it does not.
		line, _ := reader.FieldPos(0)
		number += line - lastLine
		lastLine = line + strings.Count(strings.Join(cells, ""), "\n")
		if err := sheet.add(name, Row{number, cells}); err != nil {
			return sheet, err
		}
	}
}

func (s *Sheet) add(name string, row Row) error {
	for i, cell := range row.Cells {
		row.Cells[i] = strings.TrimSpace(cell)
	}
	given, filled := len(row.Cells), len(row.Cells)
	for filled > 0 && row.Cells[filled-1] == "" {
		filled--
	}
	switch {
	case filled == 0:
	case s.Header == nil:
		s.Header = row.Cells[:filled]
	case filled > len(s.Header):
		return fault.New(fault.InvalidArgument, "row %d of %s has %d cells, and the header %.80q has %d", row.Number, name, filled, s.Header, len(s.Header)).
			Then("put a cell that holds the separator in quotes, and remove any title above the header")
	case given < len(s.Header):
		return fault.New(fault.InvalidArgument, "row %d of %s has %d of the header's %d cells", row.Number, name, given, len(s.Header)).
			Then("complete or remove that row; an empty cell needs its separator too")
	case slices.EqualFunc(row.Cells[:filled], s.Header, strings.EqualFold):
		return fault.New(fault.InvalidArgument, "row %d of %s repeats the header", row.Number, name).Then("remove that row")
	case len(s.Rows) == MaxRows:
		return fault.New(fault.TooLarge, "%s has over %d rows", name, MaxRows).Then("split the file")
	default:
		s.Rows = append(s.Rows, Row{row.Number, row.Cells[:len(s.Header)]})
	}
	return nil
}

// checkTotal refuses a last row that sums the others up, since it would be run like them.
func (s *Sheet) checkTotal(name string) error {
	last := s.Rows[len(s.Rows)-1]
	label := Key(strings.TrimSuffix(cmp.Or(last.Cells...), ":"))
	if len(s.Rows) == 1 || len(s.Header) == 1 || !slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, label) {
		return nil
	}
	return fault.New(fault.InvalidArgument, "row %d of %s looks like a total", last.Number, name).Then("remove it, or move it up if it is a row like the others")
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, !unicode.IsSpace(separator)
	return reader
}

// separatorOf takes Excel's "sep=;" line off the text. Without one, the separator is that which cuts the header into the most cells.
func separatorOf(text string) (rest string, separator rune, skippedLines int) {
	first, rest, _ := strings.Cut(text, "\n")
	if named, found := strings.CutPrefix(strings.ToLower(strings.Trim(first, `" `)), "sep="); found && named != "" {
		separator, _ = utf8.DecodeRuneInString(named)
		return rest, separator, 1
	}
	most := 0
	for _, candidate := range separators {
		if header, _ := newReader(strings.TrimLeft(text, " \t\n"), candidate).Read(); len(header) > most {
			most, separator = len(header), candidate
		}
	}
	if most == 0 {
		separator = ','
	}
	return text, separator, 0
}
