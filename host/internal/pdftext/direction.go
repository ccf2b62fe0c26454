package pdftext

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// PDFium turns right-to-left text round for some writers and not for others. Where the characters stand is certain,
// so a line with such text is put in order from that.

// glyph is a character, or several that are drawn as one, and the middle of its box.
type glyph struct {
	text   string
	x      float64
	turned bool
}

func classOf(char rune) bidi.Class {
	properties, _ := bidi.LookupRune(char)
	return properties.Class()
}

func readsLeftwards(char rune) bool { return classOf(char) == bidi.R || classOf(char) == bidi.AL }

func (g glyph) is(classes ...bidi.Class) bool {
	return slices.Contains(classes, classOf([]rune(g.text)[0]))
}

func (g glyph) leftwards() bool  { return g.is(bidi.R, bidi.AL) }
func (g glyph) rightwards() bool { return g.is(bidi.L) }
func (g glyph) digit() bool      { return g.is(bidi.EN, bidi.AN) }

// inReadingOrder writes a page's glyphs out.
func inReadingOrder(page []glyph) string {
	var text strings.Builder
	for _, line := range splitAt(page, func(g glyph) bool { return g.text == "\n" }) {
		if slices.ContainsFunc(line, glyph.leftwards) && !slices.ContainsFunc(line, func(g glyph) bool { return g.turned && g.leftwards() }) {
			text.WriteString(pairBrackets(join(toLogical(fromTheLeft(line)))))
		} else {
			text.WriteString(join(line))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func join(glyphs []glyph) string {
	var text strings.Builder
	for _, g := range glyphs {
		text.WriteString(g.text)
	}
	return text.String()
}

func splitAt(glyphs []glyph, separates func(glyph) bool) (parts [][]glyph) {
	for {
		at := slices.IndexFunc(glyphs, separates)
		if at < 0 {
			return append(parts, glyphs)
		}
		parts, glyphs = append(parts, glyphs[:at]), glyphs[at+1:]
	}
}

// fromTheLeft sorts word by word, because the spaces that PDFium adds have no place.
func fromTheLeft(line []glyph) (sorted []glyph) {
	var words [][]glyph
	for _, word := range splitAt(line, func(g glyph) bool { return strings.TrimFunc(g.text, unicode.IsSpace) == "" }) {
		if word = clusters(word); len(word) > 0 {
			slices.SortStableFunc(word, func(a, b glyph) int { return cmp.Compare(a.x, b.x) })
			words = append(words, word)
		}
	}
	slices.SortStableFunc(words, func(a, b []glyph) int { return cmp.Compare(a[0].x, b[0].x) })
	for _, word := range words {
		sorted = append(append(sorted, word...), glyph{text: " "})
	}
	return sorted[:max(len(sorted)-1, 0)]
}

// clusters joins a ligature's letters, and gives each vowel mark to the letter that it stands nearest.
func clusters(word []glyph) (joined []glyph) {
	var marks []glyph
	for _, g := range word {
		switch last := len(joined) - 1; {
		case g.is(bidi.NSM):
			marks = append(marks, g)
		case last >= 0 && joined[last].x == g.x:
			joined[last].text += g.text
		default:
			joined = append(joined, g)
		}
	}
	if len(joined) == 0 {
		return marks
	}
	for _, mark := range marks {
		nearest := slices.MinFunc(joined, func(a, b glyph) int { return cmp.Compare(math.Abs(a.x-mark.x), math.Abs(b.x-mark.x)) })
		joined[slices.Index(joined, nearest)].text += mark.text
	}
	return joined
}

// toLogical takes a line as it stands from the left. Most of its letters decide which way it runs.
func toLogical(line []glyph) []glyph {
	balance := 0
	for _, g := range line {
		if g.leftwards() {
			balance++
		} else if g.rightwards() {
			balance--
		}
	}
	if balance >= 0 {
		turn(line)
		return line
	}
	for _, run := range splitAt(line, glyph.rightwards) {
		if first := slices.IndexFunc(run, glyph.leftwards); first >= 0 {
			end := len(run)
			for !run[end-1].leftwards() {
				end--
			}
			turn(run[first:end])
		}
	}
	return line
}

// turn reverses a right-to-left run, in which numbers and Latin phrases keep their direction.
func turn(run []glyph) {
	for start := 0; start < len(run); start++ {
		if !run[start].rightwards() && !run[start].digit() {
			continue
		}
		end, latin := start+1, run[start].rightwards()
		for at := end; at < len(run) && !run[at].leftwards(); at++ {
			if run[at].rightwards() || run[at].digit() || at == end && run[at].is(bidi.ET) {
				end, latin = at+1, latin || run[at].rightwards()
			} else if !latin && run[at].text == " " {
				break
			}
		}
		slices.Reverse(run[start:end])
		start = end - 1
	}
	slices.Reverse(run)
}

// pairBrackets swaps brackets that were named by their mirrored shapes.
func pairBrackets(line string) string {
	if open, shut := strings.Index(line, "("), strings.Index(line, ")"); 0 <= shut && shut < open {
		return strings.NewReplacer("(", ")", ")", "(").Replace(line)
	}
	return line
}
