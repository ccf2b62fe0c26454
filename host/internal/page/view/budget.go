package view

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// longRun is how many rows in a run may be folded.
	longRun = 8
	// foldShare is the part of the budget past which the rows of a run that are out of the window are folded.
	foldShare = 4
	// sampleShare is the part of the budget that the rows in the window get in a run that is folded.
	sampleShare = 4
	// contextLength bounds a line that only says where another is.
	contextLength = 90
)

// Budget says how much may be shown.
type Budget struct {
	Chars int
	// Fill spends it all. Otherwise long runs of rows outside the window are folded, although they might fit.
	Fill bool
}

// Lines are taken in this order.
type rank int

const (
	inWindow rank = iota
	rowInWindow
	outside
	rowOutside
	folded
)

// Render returns the selected lines that fit the budget, each under those that it belongs to, and says what is left out.
func (s Selection) Render(budget Budget) string {
	order, ranks := s.order(budget)
	for room := budget.Chars; ; {
		taken := s.take(order, ranks, room)
		text := s.write(taken, budget.Chars)
		over := utf8.RuneCountInString(text) - budget.Chars
		if over <= 0 || room <= 0 {
			for at := range taken {
				s.page.shown[at] = s.page.shown[at] || s.wanted[at]
			}
			return Cut(text, budget.Chars)
		}
		room -= over // the notices took room of their own
	}
}

// order lists the selected lines, those to keep first. Of the lines outside the window, those below it lead.
func (s Selection) order(budget Budget) (order []int, ranks []rank) {
	lines := s.page.lines
	ranks = make([]rank, len(lines))
	for i, line := range lines {
		if !line.InWindow {
			ranks[i] = outside
		}
		if s.wanted[i] {
			order = append(order, i)
		}
	}
	inRun := make([]bool, len(lines))
	for i := range lines {
		if lines[i].Row && !inRun[i] {
			s.rankRun(i, ranks, inRun, budget)
		}
	}
	for i, urgent := range s.urgent {
		if urgent {
			ranks[i] = inWindow
		}
	}
	top := slices.IndexFunc(lines, func(line Line) bool { return line.InWindow && line.Level > 0 })
	distance := func(at int) int {
		if at < top && ranks[at] >= outside {
			return len(lines) + top - at
		}
		return at
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(ranks[a], ranks[b]), cmp.Compare(distance(a), distance(b)))
	})
	return order, ranks
}

// rankRun ranks the long run of rows that begins at a line, if one does.
func (s Selection) rankRun(first int, ranks []rank, inRun []bool, budget Budget) {
	p := s.page
	continues := func(at int) bool {
		return at < len(p.lines) && p.lines[at].Row && p.lines[at].Depth == p.lines[first].Depth
	}
	rows, alike, unset, end, unseen := 0, 0, 0, first, 0
	makes := map[string]int{}
	for ; continues(end); end = p.end[end] {
		inRun[end] = true
		rows++
		if p.lines[end].StandsFor > 0 {
			unset++
			continue
		}
		roles := p.rolesIn(end)
		makes[roles]++
		alike = max(alike, makes[roles])
	}
	if rows < longRun || 3*alike < 2*(rows-unset) { // such as the sections of a form
		return
	}
	for at := first; at < end; at++ {
		if s.wanted[at] && !p.lines[at].InWindow {
			unseen += len(p.lines[at].Text) + p.lines[at].Size
		}
	}
	// Once most of a list has to be searched anyway, a sample of it serves as well as a window full.
	folds, sample := !budget.Fill && unseen > budget.Chars/foldShare, 0
	for at := first; at < end; at++ {
		inRun[at] = true
		startsRow := p.lines[at].Depth == p.lines[first].Depth
		switch {
		case folds && sample > budget.Chars/sampleShare && (startsRow || ranks[p.parent[at]] == folded):
			ranks[at] = folded
		case p.lines[at].InWindow:
			ranks[at] = rowInWindow
			if s.wanted[at] {
				sample += len(p.lines[at].Text)
			}
		case folds && at >= p.end[first]:
			ranks[at] = folded
		default:
			ranks[at] = rowOutside
		}
	}
}

var role = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[e\d+ ([a-z]+)`) })

// rolesIn names the kinds of control in a row, by which rows are told to be similar.
func (p *Page) rolesIn(row int) string {
	var roles []string
	for _, line := range p.lines[row:p.end[row]] {
		for _, match := range role().FindAllStringSubmatch(line.Text, -1) {
			roles = append(roles, match[1])
		}
	}
	slices.Sort(roles)
	return strings.Join(slices.Compact(roles), " ")
}

// take returns the text of each line that fits, and of the lines that say where it is.
func (s Selection) take(order []int, ranks []rank, room int) map[int]string {
	taken := map[int]string{}
	full := folded
	for _, at := range order {
		if ranks[at] == folded || ranks[at] == full {
			continue
		}
		if s.page.lines[at].StandsFor > 0 {
			full = ranks[at]
			continue
		}
		needed, cost := map[int]string{}, 0
		for _, line := range append(s.context(at), at) {
			if _, has := taken[line]; !has {
				needed[line] = s.textOf(line)
				cost += s.page.lines[line].Depth + utf8.RuneCountInString(needed[line]) + 1
			}
		}
		if over := cost - room; over > 0 {
			// The rest of this rank is left out too, so that what is shown has few holes.
			full = ranks[at]
			kept := utf8.RuneCountInString(needed[at]) - over
			if kept < 2*contextLength {
				continue
			}
			needed[at], cost = Cut(needed[at], kept), room
		}
		for line, text := range needed {
			taken[line] = text
		}
		room -= cost
	}
	return taken
}

func (s Selection) textOf(at int) string {
	if s.wanted[at] {
		return withoutKnown(s.page.lines[at].Text, s.known)
	}
	if line := s.page.lines[at]; line.Row {
		return Cut(line.Text, 2*contextLength)
	}
	return Cut(s.page.lines[at].Text, contextLength)
}

// context lists the lines that say where a line is.
func (s Selection) context(at int) (lines []int) {
	p := s.page
	if s.headings || p.rowOf(at) == none && p.lines[at].Level == 0 {
		if heading := p.heading[at]; heading != none {
			lines = append(lines, heading)
		}
	}
	for outer := p.parent[at]; outer != none; outer = p.parent[outer] {
		if p.lines[outer].StandsFor == 0 {
			lines = append(lines, outer)
		}
	}
	return lines
}

func (s Selection) write(taken map[int]string, limit int) string {
	var out []string
	var omitted, rows, depth, total int
	var about string
	endGap := func() {
		if omitted == 0 {
			return
		}
		what := about + plural(omitted, "more line")
		if about == "" && (rows*2 >= omitted || rows >= longRun/2) {
			what = plural(rows, "more row")
		}
		out = append(out, strings.Repeat(" ", depth)+"… "+what)
		omitted, rows, about = 0, 0, ""
	}
	for i, line := range s.page.lines {
		text, isTaken := taken[i]
		if s.wanted[i] {
			total += line.Depth + utf8.RuneCountInString(line.Text) + 1 + line.Size
		}
		switch {
		case isTaken:
			endGap()
			out = append(out, strings.Repeat(" ", line.Depth)+text)
		case s.wanted[i]:
			if omitted == 0 {
				depth = line.Depth
			}
			omitted += max(line.StandsFor, 1)
			if line.StandsFor > 0 && !line.Row {
				about = "about "
			}
			if line.Row && line.Depth == depth {
				rows++
			}
		}
	}
	endGap()
	for i, wanted := range s.wanted {
		if wanted && (taken[i] != s.textOf(i) || s.page.lines[i].StandsFor > 0) {
			out = append(out, advice(total, limit))
			break
		}
	}
	return strings.Join(out, "\n")
}

func advice(total, limit int) string {
	// Room is left for the notices around the lines.
	if needed := (total/1000 + 2) * 1000; needed > limit {
		return fmt.Sprintf("! for the rest: find=, within=, or all=True, max_chars=%d", needed)
	}
	return "! for the rest: find=, within= or all=True"
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Cut keeps at most limit characters, the mark of the cut included.
func Cut(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
}
