package view

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// What left a page is named by its first few lines, each cut short.
const (
	goneExamples = 3
	goneLength   = 36
	// maxPairs bounds the search for the new form of each line that is gone.
	maxPairs   = 10_000
	fewChanges = 12
	// minElided is the least saving for which known controls are left out of a line.
	minElided = 40
)

// Comparison says what else counts as a change, and what does not.
type Comparison struct {
	// Scrolled also selects the lines that have come into the window unseen.
	Scrolled bool
	// Messages are expected to leave, which is then no news.
	Messages []string
	// Gone are lines that have left the page, and that the earlier page had only placeholders for.
	Gone []string
}

// Since selects what is new, different or moved. Gone names what left.
func (p *Page) Since(before *Page, how Comparison) (changed Selection, gone string) {
	changed = Selection{page: p, wanted: make([]bool, len(p.lines)), urgent: make([]bool, len(p.lines)), known: before.shownControls()}
	earlier := align(before, p)
	kept := make([]bool, len(before.lines))
	var added []string
	for i, was := range earlier {
		switch line := p.lines[i]; {
		case line.StandsFor > 0:
			changed.wanted[i] = line.Changed
		case line.Old:
			changed.wanted[i] = how.Scrolled && line.InWindow
		case was == none:
			changed.wanted[i], changed.urgent[i] = true, true
			added = append(added, line.Text)
		default:
			kept[was] = true
			p.shown[i] = before.shown[was]
			changed.wanted[i] = how.Scrolled && !p.shown[i] && line.InWindow && !before.lines[was].InWindow
		}
	}
	if len(added) > fewChanges { // a few matter wherever they are
		clear(changed.urgent)
	}
	left := slices.Clone(how.Gone)
	for i, line := range before.lines {
		if !kept[i] && line.StandsFor == 0 && !slices.ContainsFunc(how.Messages, func(message string) bool { return Mentions(message, gist(line.Text)) }) {
			left = append(left, line.Text)
		}
	}
	return changed, describeGone(withoutSuccessors(left, added))
}

// shownControls returns each control that a look has shown, as it was written.
func (p *Page) shownControls() map[string]bool {
	controls := map[string]bool{}
	for i, line := range p.lines {
		if p.shown[i] {
			for _, written := range control().FindAllString(line.Text, -1) {
				controls[written] = true
			}
		}
	}
	return controls
}

// withoutKnown replaces with … the buttons and fields of a changed line that are as they were.
// Links and text stay, and so does a line's first control, since they say which row this is.
func withoutKnown(line string, known map[string]bool) string {
	if len(known) == 0 {
		return line
	}
	var out strings.Builder
	end, elided := 0, false
	for i, at := range control().FindAllStringIndex(line, -1) {
		between, written := line[end:at[0]], line[at[0]:at[1]]
		end = at[1]
		kind := role().FindStringSubmatch(written)
		drop := known[written] && i > 0 && kind != nil && kind[1] != "link"
		switch {
		case drop && elided && strings.Trim(between, " |") == "":
		case drop:
			out.WriteString(between + "…")
		default:
			out.WriteString(between + written)
		}
		elided = drop
	}
	if end-out.Len() < minElided {
		return line
	}
	return out.String() + line[end:]
}

// align returns for each line of now the same line of before, or none.
func align(before, now *Page) []int {
	// Only lines on both sides can match, and leaving the others out keeps the comparison small.
	oldAt, oldTexts := before.sharedWith(now, func(Line) bool { return true })
	newAt, newTexts := now.sharedWith(before, func(line Line) bool { return !line.Old })
	earlier := slices.Repeat([]int{none}, len(now.lines))
	o, n := 0, 0
	for _, edit := range append(lcs.DiffLines(oldTexts, newTexts), lcs.Diff{Start: len(oldTexts)}) {
		for ; o < edit.Start; o, n = o+1, n+1 {
			earlier[newAt[n]] = oldAt[o]
		}
		o, n = edit.End, edit.ReplEnd
	}
	return earlier
}

func (p *Page) sharedWith(other *Page, counts func(Line) bool) (indexes []int, texts []string) {
	present := map[string]bool{}
	for _, line := range other.lines {
		present[line.Text] = true
	}
	for i, line := range p.lines {
		if present[line.Text] && line.StandsFor == 0 && counts(line) {
			indexes, texts = append(indexes, i), append(texts, line.Text)
		}
	}
	return indexes, texts
}

// withoutSuccessors drops each line that is shown in a new form. A new line stands for one old line at most.
func withoutSuccessors(left, added []string) []string {
	if len(left)*len(added) > maxPairs {
		return slices.DeleteFunc(left, func(line string) bool { return slices.Contains(added, line) })
	}
	return slices.DeleteFunc(left, func(line string) bool {
		at := slices.IndexFunc(added, func(other string) bool { return isAlike(line, other) })
		if at >= 0 {
			added = slices.Delete(added, at, at+1)
		}
		return at >= 0
	})
}

func isAlike(old, now string) bool {
	for _, mark := range ref().FindAllString(old, -1) {
		if strings.Contains(now, mark+" ") || strings.Contains(now, mark+"]") {
			return true
		}
	}
	if !ref().MatchString(old) && withoutDigits(old) == withoutDigits(now) { // a counter or a clock
		return true
	}
	words, others := strings.Fields(gist(old)), strings.Fields(gist(now))
	shared := len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(others, word) }))
	return 4*shared >= 3*max(len(words), len(others)) || len(words) == len(others) && len(words) > 1 && shared == len(words)-1
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

var control = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[e\d+(?: [\w-]+)?(?: "((?:[^"\\]|\\.)*)")?(?:[^\]\["]|"(?:[^"\\]|\\.)*"|\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\])*\]`)
})

// gist is a line's own text, or else its controls' names. It offers no ref.
func gist(line string) string {
	text := strings.Trim(control().ReplaceAllString(line, ""), " |#")
	if len(text) < 4 {
		text = strings.Trim(control().ReplaceAllString(line, "$1"), " |#")
	}
	return strings.Join(strings.Fields(text), " ")
}

func describeGone(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	examples := goneExamples
	if len(lines) > goneExamples {
		examples = 1
	}
	var named []string
	for _, line := range lines {
		if text := gist(line); text != "" && len(named) < examples {
			named = append(named, Cut(text, goneLength))
		}
	}
	if rest := len(lines) - len(named); rest > 0 {
		named = append(named, "+"+plural(rest, "line"))
	}
	return strings.Join(named, "; ")
}
