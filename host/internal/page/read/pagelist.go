package read

import (
	"slices"
	"strings"
)

const (
	// maxDoubtful is how many presses in a row may draw the same rows again, with no sign of another page.
	maxDoubtful = 2
	// maxEqualPages bounds a pager that counts on for ever over its last page.
	maxEqualPages = 10
)

// sheet is one page of a list, in its parts.
type sheet struct {
	head, body, foot [][]string
	// drawing is tablePage's, and place is pagerState's.
	drawing float64
	place   string
}

// split leaves out the headers that a long table repeats among its rows.
func split(found tablePage) sheet {
	s := sheet{drawing: found.Drawing}
	for _, row := range found.Rows {
		switch {
		case row.Foot:
			s.foot = append(s.foot, row.Cells)
		case row.Heads && len(s.body) == 0 && (len(s.head) == 0 || !spans(row.Cells)):
			s.head = append(s.head, row.Cells)
		case !row.Heads || !slices.ContainsFunc(s.head, func(head []string) bool { return repeats(row.Cells, head) }):
			s.body = append(s.body, row.Cells)
		}
	}
	return s
}

// spans reports whether a row is one cell across, as a group's title is.
func spans(cells []string) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(cell string) bool { return cell != cells[0] })
}

// repeats allows for the sorting marks and menus that only the first header has.
func repeats(cells, head []string) bool {
	balance := 0
	for i, cell := range cells {
		if cell != "" && strings.Contains(head[i], cell) {
			balance++
		} else if cell != "" {
			balance--
		}
	}
	return balance > 0
}

func equalTo(row []string) func([]string) bool {
	return func(other []string) bool { return slices.Equal(row, other) }
}

func sameRows(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }

// pageList joins the pages of a list, and decides when it has ended.
type pageList struct {
	head, body, foot [][]string
	// pages are those that were read, the present one last.
	pages []sheet
	// grows is true for a list that adds rows to those that it shows.
	grows bool
	// equal counts the latest pages that had the rows of the one before. They are held back until it is clear that
	// they were pages of their own. For the last doubtful of them, the pager gave no sign of that.
	equal, doubtful int
}

func newPageList(first sheet) *pageList {
	return &pageList{head: first.head, body: slices.Clone(first.body), foot: first.foot, pages: []sheet{first}}
}

func (l *pageList) last() sheet { return l.pages[len(l.pages)-1] }

// add takes what a press led to. It reports whether to press again, and if not, why rows may be missing.
func (l *pageList) add(s sheet, canTurn bool) (more bool, missing string) {
	last := l.last()
	l.pages = append(l.pages, s)
	switch {
	case len(s.body) == 0:
		l.keepEqual(last, l.equal)
		return false, ""
	case len(last.body) > 0 && len(s.body[0]) != len(last.body[0]) && len(l.head) > 0 && !sameRows(s.head, l.head):
		l.keepEqual(last, l.equal-l.doubtful)
		return false, "the next page has other columns; read it by itself"
	case sameRows(s.body, last.body):
		return l.addEqual(s, last, canTurn)
	}
	l.keepEqual(last, l.equal)
	if len(s.body) > len(last.body) && len(last.body) > 0 && sameRows(s.body[:len(last.body)], last.body) {
		l.body, l.foot, l.grows = append(l.body, s.body[len(last.body):]...), s.foot, true
		return canTurn, ""
	}
	if l.grows && len(s.body) > len(last.body) { // it has also changed or sorted the rows that it had
		l.body, l.foot = slices.Clone(s.body), s.foot
		return canTurn, ""
	}
	wrapped := func(seen sheet) bool { return seen.place == s.place && sameRows(seen.body, s.body) }
	if canTurn && slices.ContainsFunc(l.pages[:len(l.pages)-1], wrapped) {
		return false, ""
	}
	l.body = append(l.body, s.body...)
	for _, row := range s.foot {
		if !slices.ContainsFunc(l.foot, equalTo(row)) {
			l.foot = append(l.foot, row)
		}
	}
	return canTurn, ""
}

func (l *pageList) addEqual(s, last sheet, canTurn bool) (more bool, missing string) {
	counted, redrawn := s.place != "" && s.place != last.place, s.drawing != last.drawing
	if l.grows || !counted && !redrawn {
		l.keepEqual(last, l.equal-l.doubtful)
		return false, ""
	}
	l.equal++
	if l.doubtful++; counted || !canTurn {
		l.doubtful = 0
	}
	switch {
	case l.equal > maxEqualPages:
		return false, "the pager goes on counting over the same rows, which are given once; check whether the list ends here"
	case !canTurn || l.doubtful >= maxDoubtful:
		l.keepEqual(last, l.equal-l.doubtful)
		return false, ""
	}
	return true, ""
}

// keepEqual adds so many of the pages that were held back, and forgets the others.
func (l *pageList) keepEqual(s sheet, pages int) {
	l.body = append(l.body, slices.Repeat(s.body, pages)...)
	l.equal, l.doubtful = 0, 0
}

func (l *pageList) rows() [][]string { return slices.Concat(l.head, l.body, l.foot) }
