// Package view chooses what a look or a snapshot shows of a page's lines: all that fits a budget,
// what contains a text, or what has changed. It does no I/O.
package view

import "slices"

// Line belongs to the nearest line above it that is less deep.
type Line struct {
	Depth    int
	Text     string
	InWindow bool
	// Level is a heading's, and 0 for other lines.
	Level int `json:",omitzero"`
	// Row marks the first line of a row or a card.
	Row bool `json:",omitzero"`
	// Frame names the frame whose lines belong under this one.
	Frame string `json:",omitzero"`

	// StandsFor is not 0 in a placeholder: a line without text, in place of about so many that the
	// page did not lay out since they lie past the budget. Size is a high guess at their characters.
	StandsFor, Size int `json:",omitzero"`
	// Changed says of a placeholder that what it stands for is new or different.
	Changed bool `json:",omitzero"`
	// Old marks a line that a placeholder stood for at the last look, and has not changed.
	Old bool `json:",omitzero"`
}

const none = -1

// Page is a page's lines, with how they belong together.
type Page struct {
	lines []Line
	// parent and heading are the line that each belongs to and the heading above it, or none.
	parent, heading []int
	// end is the line after the last that belongs to each.
	end []int
	// shown marks the lines that a look has shown.
	shown []bool
}

// New takes lines over.
func New(lines []Line) *Page {
	n := len(lines)
	p := &Page{lines: lines, parent: make([]int, n), heading: make([]int, n), end: make([]int, n), shown: make([]bool, n)}
	var open, headings []int
	for i, line := range lines {
		for len(open) > 0 && lines[last(open)].Depth >= line.Depth {
			p.end[last(open)] = i
			open = open[:len(open)-1]
		}
		// A heading in a card or a dialog does not reach past it.
		headings = slices.DeleteFunc(headings, func(at int) bool {
			return lines[at].Depth > line.Depth || lines[at].Row && lines[at].Depth == line.Depth || line.Level > 0 && lines[at].Level >= line.Level
		})
		p.parent[i], p.heading[i] = last(open), last(headings)
		open = append(open, i)
		if line.Level > 0 {
			headings = append(headings, i)
		}
	}
	for _, at := range open {
		p.end[at] = n
	}
	return p
}

func last(indexes []int) int {
	if len(indexes) == 0 {
		return none
	}
	return indexes[len(indexes)-1]
}

// rowOf returns the first line of the innermost row that contains a line, or none.
func (p *Page) rowOf(at int) int {
	for at != none && !p.lines[at].Row {
		at = p.parent[at]
	}
	return at
}

// Selection is some of a page's lines.
type Selection struct {
	page   *Page
	wanted []bool
	// urgent, if set, marks the lines to keep before all others.
	urgent []bool
	// headings has rows shown under their heading too. Other lines always are.
	headings bool
	// known are the controls that an earlier look has shown.
	known map[string]bool
}

// All selects every line.
func (p *Page) All() Selection {
	return Selection{page: p, wanted: slices.Repeat([]bool{true}, len(p.lines))}
}

// Empty reports whether no line is selected.
func (s Selection) Empty() bool { return !slices.Contains(s.wanted, true) }
