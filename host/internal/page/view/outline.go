package view

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Outline is a snapshot's lines. Unlike a look's, each has one control at most, and their order is no news.
type Outline []Line

const indent = "  "

// ParseOutline reads indented lines.
func ParseOutline(text string) (lines Outline) {
	for line := range strings.Lines(text) {
		own := strings.TrimLeft(line, " ")
		lines = append(lines, Line{Depth: (len(line) - len(own)) / len(indent), Text: strings.TrimSuffix(own, "\n")})
	}
	return lines
}

func (o Outline) String() string {
	lines := make([]string, len(o))
	for i, line := range o {
		lines[i] = strings.Repeat(indent, line.Depth) + line.Text
	}
	return strings.Join(lines, "\n")
}

// keep returns the chosen lines, each under those that it belongs to. It asks about each line once, in order.
func (o Outline) keep(chosen func(at int) bool) (kept Outline) {
	parent, taken := New(o).parent, make([]bool, len(o))
	for i := range o {
		if chosen(i) {
			for at := i; at != none && !taken[at]; at = parent[at] {
				taken[at] = true
			}
		}
	}
	for i, line := range o {
		if taken[i] {
			kept = append(kept, line)
		}
	}
	return kept
}

// Find keeps the lines that contain a text, in any case, and all that belongs to such a line.
func (o Outline) Find(text string) Outline {
	text = strings.ToLower(text)
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)
	matched := none
	return o.keep(func(at int) bool {
		if matched == none || o[at].Depth <= o[matched].Depth {
			matched = none
			if line := strings.ToLower(o[at].Text); strings.Contains(line, text) || strings.Contains(line, escaped) {
				matched = at
			}
		}
		return matched != none
	})
}

// Since lists what is new or different, and then what is gone, in a form that offers no ref.
// Page.Since also reports lines that have moved. This cannot, since before need not be in the page's order.
func (o Outline) Since(before Outline) Outline {
	left := map[string]int{}
	for _, line := range before {
		left[line.Text]++
	}
	present := map[string]bool{}
	changed := o.keep(func(at int) bool {
		_, ref := refIn(o[at].Text)
		present[ref] = ref != ""
		left[o[at].Text]--
		return left[o[at].Text] < 0
	})
	for _, line := range before {
		if left[line.Text] <= 0 {
			continue
		}
		left[line.Text]--
		if what, ref := refIn(line.Text); !present[ref] {
			changed = append(changed, Line{Text: strings.TrimSpace("gone: " + strings.TrimPrefix(what, "- ") + " " + ref)})
		}
	}
	return changed
}

// Refs returns the numbers of the controls.
func (o Outline) Refs() (numbers []int) {
	for _, line := range o {
		_, ref := refIn(line.Text)
		if number, err := strconv.Atoi(strings.TrimPrefix(ref, "e")); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// refIn returns a line's ref. The name before it is quoted, and may imitate one.
func refIn(line string) (before, ref string) {
	quoted := false
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			i++
		case line[i] == '"':
			quoted = !quoted
		case !quoted && strings.HasPrefix(line[i:], " [ref="):
			ref, _, _ = strings.Cut(line[i+len(" [ref="):], "]")
			return line[:i], ref
		}
	}
	return strings.TrimRight(line, ":"), ""
}

// CutOutline keeps whole lines within limit characters, the notice of the cut included.
// leftOut more lines follow the text, and are taken to be at most twice as long as its own.
func CutOutline(text string, limit, leftOut int) string {
	total := utf8.RuneCountInString(text)
	if total <= limit && leftOut == 0 {
		return text
	}
	lines := strings.SplitAfter(text, "\n")
	total += leftOut * 2 * total / len(lines)
	notice := func(more int) string {
		return fmt.Sprintf("… %d more lines; use max_chars=%d, within= or find=", more+leftOut, total)
	}
	room, kept := limit-utf8.RuneCountInString(notice(len(lines))), 0
	for ; kept < len(lines)-1 && utf8.RuneCountInString(lines[kept]) <= room; kept++ {
		room -= utf8.RuneCountInString(lines[kept])
	}
	return strings.Join(lines[:kept], "") + notice(len(lines)-kept)
}
