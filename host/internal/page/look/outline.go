package look

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// keepLines returns the chosen lines, each under those that it belongs to.
func keepLines(text string, chosen func(line string) bool) string {
	var out strings.Builder
	var unwritten []string
	for line := range strings.Lines(text) {
		for len(unwritten) > 0 && indentOf(unwritten[len(unwritten)-1]) >= indentOf(line) {
			unwritten = unwritten[:len(unwritten)-1]
		}
		unwritten = append(unwritten, line)
		if chosen(line) {
			out.WriteString(strings.Join(unwritten, ""))
			unwritten = nil
		}
	}
	return out.String()
}

// matchingLines keeps the lines that hold wanted, in any case, and all that such a line holds.
func matchingLines(text, wanted string) string {
	wanted = strings.ToLower(wanted)
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(wanted)
	matchedAt := -1
	return keepLines(text, func(line string) bool {
		if matchedAt >= 0 && indentOf(line) > matchedAt {
			return true
		}
		matchedAt = -1
		if lower := strings.ToLower(line); strings.Contains(lower, wanted) || strings.Contains(lower, escaped) {
			matchedAt = indentOf(line)
		}
		return matchedAt >= 0
	})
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
	return strings.TrimRight(line, ":\n"), ""
}

// changedLines lists what is new or different, and then what is gone, in a form that offers no ref.
func changedLines(before, now string) string {
	left := map[string]int{}
	for line := range strings.Lines(before) {
		left[strings.TrimSpace(line)]++
	}
	present := map[string]bool{}
	var out strings.Builder
	out.WriteString(keepLines(now, func(line string) bool {
		_, ref := refIn(line)
		present[ref] = ref != ""
		left[strings.TrimSpace(line)]--
		return left[strings.TrimSpace(line)] < 0
	}))
	for line := range strings.Lines(before) {
		line = strings.TrimSpace(line)
		if left[line] <= 0 {
			continue
		}
		left[line]--
		if what, ref := refIn(line); !present[ref] {
			out.WriteString(strings.TrimSpace("gone: "+strings.TrimPrefix(what, "- ")+" "+ref) + "\n")
		}
	}
	return out.String()
}

// cutLines keeps whole lines within limit characters, the notice of the cut included.
// LeftOut lines follow the text, and are taken to be at most twice as long as its own.
func cutLines(text string, limit, leftOut int) string {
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
