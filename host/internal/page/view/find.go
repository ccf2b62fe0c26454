package view

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// sectionStart is how many lines come along with a heading that matches.
const sectionStart = 6

// maxLabel is the longest line that is taken for the label of the next.
const maxLabel = 40

var ref = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[e\d+`) })

func fold(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(text, `\"`, `"`)), " "))
}

// Find selects the rows that contain a text, in any case and spacing. If there are none, it takes the text for what
// else a model may mean: alternatives that | separates, each of words in any order, or a regular expression.
func (p *Page) Find(text string) Selection {
	pattern, err := regexp.Compile("(?i)" + text)
	text = fold(text)
	found := p.rowsWith(func(line string) bool { return strings.Contains(line, text) })
	if !found.Empty() {
		return found
	}
	isPattern := err == nil && !pattern.MatchString("")
	alternatives := strings.Split(text, "|")
	return p.rowsWith(func(line string) bool {
		return isPattern && pattern.MatchString(line) || slices.ContainsFunc(alternatives, func(words string) bool { return containsAll(line, words) })
	})
}

func containsAll(text, words string) bool {
	wanted := strings.Fields(words)
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) })
}

func (p *Page) rowsWith(matches func(text string) bool) Selection {
	found := Selection{page: p, wanted: make([]bool, len(p.lines)), headings: true}
	for i, line := range p.lines {
		// A search for a number must not find refs.
		if !matches(fold(ref().ReplaceAllString(line.Text, "["))) {
			continue
		}
		from, to := i, p.end[i]
		if row := p.rowOf(i); row != none {
			from, to = row, p.end[row]
		} else if line.Level > 0 {
			for to < len(p.lines) && to <= i+sectionStart && p.heading[to] == i {
				to = p.end[to]
			}
		} else if p.isLabel(i) {
			to++ // a label's value or control is often on the next line
		}
		for at := from; at < to; at++ {
			found.wanted[at] = true
		}
	}
	return found
}

func (p *Page) isLabel(at int) bool {
	if line := p.lines[at]; at+1 == len(p.lines) || len(line.Text) > maxLabel || ref().MatchString(line.Text) {
		return false
	}
	next := p.lines[at+1]
	return next.Depth == p.lines[at].Depth && !next.Row && next.Level == 0
}

// Mentions reports whether a look's text has every word of a message.
func Mentions(text, message string) bool { return containsAll(fold(text), fold(message)) }
