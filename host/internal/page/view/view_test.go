package view

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// parse reads an outline. A line that begins with "* " is a row, and one that ends in " ~" is out of the window.
func parse(outline string) *Page {
	var lines []Line
	for text := range strings.SplitSeq(outline, "\n") {
		line := Line{Text: strings.TrimLeft(text, " ")}
		line.Depth = len(text) - len(line.Text)
		line.Text, line.Row = strings.CutPrefix(line.Text, "* ")
		text, outside := strings.CutSuffix(line.Text, " ~")
		line.Text, line.InWindow, line.Level = text, !outside, len(text)-len(strings.TrimLeft(text, "#"))
		lines = append(lines, line)
	}
	return New(lines)
}

var plenty = Budget{Chars: 10_000}

const cards = "# Orders\n* Ada\n Open\n [e1 button \"Pay\"]\n* Bob\n Open\n [e12 button \"Pay\"]\n# Help\nTotal\n12 items"

func TestFindGivesWholeRowsUnderTheirHeadings(t *testing.T) {
	for text, want := range map[string]string{
		"BOB":       "# Orders\nBob\n Open\n [e12 button \"Pay\"]",
		"12":        "# Help\n12 items",
		"total":     "# Help\nTotal\n12 items",
		"ada|items": "# Orders\nAda\n Open\n [e1 button \"Pay\"]\n# Help\n12 items",
		"items  12": "# Help\n12 items",
		"^1.*s$":    "# Help\n12 items",
		"nobody":    "",
	} {
		if got := parse(cards).Find(text).Render(plenty); got != want {
			t.Errorf("%q found\n%s", text, got)
		}
	}
}

func TestChangesComeWithTheirRowOrHeading(t *testing.T) {
	for _, tc := range []struct{ old, now, want, gone string }{
		{"Bob\n Open", "Bob\n Shut", "Bob\n Shut", "Open"},
		{"12 items", "13 items", "# Help\n13 items", ""},
		{`e1 button "Pay"]`, `e1 button "Pay" disabled]`, "Ada\n [e1 button \"Pay\" disabled]", ""},
		{"* Ada\n Open\n [e1 button \"Pay\"]\n", "", "", "Ada; Open; Pay"},
		{"Total\n12 items", "12 items\nTotal", "# Help\n12 items", ""},
	} {
		changed, gone := parse(strings.Replace(cards, tc.old, tc.now, 1)).Since(parse(cards), Comparison{})
		got := changed.Render(plenty)
		if got != tc.want || gone != tc.gone {
			t.Errorf("%q to %q gave\n%s\ngone: %s", tc.old, tc.now, got, gone)
		}
	}
}

func TestAChangedLineLeavesOutTheButtonsThatAreKnown(t *testing.T) {
	const row = `* [e1] [e2 button "Star it"] [e3 combobox options=["a]","b"]] [e4 button "Archive"] [e5 link "Ada"] Hello`
	before := parse(row)
	before.All().Render(plenty)
	changed, _ := parse(strings.Replace(row, "[e1]", "[e1 selected]", 1)).Since(before, Comparison{})
	if got := changed.Render(plenty); got != `[e1 selected] … [e5 link "Ada"] Hello` {
		t.Errorf("got %s", got)
	}
}

func TestOnlyRowsThatAreAlikeAreFolded(t *testing.T) {
	for folded, roles := range map[bool][]string{true: {"checkbox"}, false: {"checkbox", "radio", "textbox"}} {
		outline := []string{"# Top"}
		for i := range 40 {
			outline = append(outline, fmt.Sprintf("* [e%d %s] %s ~", i, roles[i%len(roles)], strings.Repeat("x", 90)))
		}
		if text := parse(strings.Join(outline, "\n")).All().Render(plenty); strings.Contains(text, "39 more rows") != folded {
			t.Errorf("rows of %s gave\n%s", roles, text)
		}
	}
}

func TestAnyBudgetIsKeptAndACutIsAdmitted(t *testing.T) {
	_ = flag.Set("rapid.seed", "12")
	rapid.Check(t, func(t *rapid.T) {
		var outline []string
		for i := range rapid.IntRange(1, 60).Draw(t, "lines") {
			form := rapid.SampledFrom([]string{"* %s", "* %s ~", " %s", "## %s", "%s ~"}).Draw(t, "form")
			outline = append(outline, fmt.Sprintf(form, fmt.Sprintf("line%d.", i)+strings.Repeat("é", rapid.IntRange(0, 400).Draw(t, "length"))))
		}
		page := parse(strings.Join(outline, "\n"))
		budget := Budget{Chars: rapid.IntRange(100, 9000).Draw(t, "budget"), Fill: rapid.Bool().Draw(t, "fill")}
		text := page.All().Render(budget)
		whole := true
		for _, line := range page.lines {
			whole = whole && strings.Contains(text, line.Text)
		}
		if utf8.RuneCountInString(text) > budget.Chars || whole == strings.Contains(text, "! for the rest") {
			t.Fatalf("with %+v, whole is %t:\n%s", budget, whole, text)
		}
	})
}
