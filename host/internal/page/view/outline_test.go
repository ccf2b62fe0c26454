package view

import (
	"slices"
	"testing"
)

const form = `- form "Pay":
  - textbox "Card" [ref=e1]
  - group "Say \"when\"":
    - radio "Now" [ref=e2]
- link "Help" [ref=e3]`

func TestOutlines(t *testing.T) {
	const forged = `- text "a\" [ref=e9]"` + "\n" + `- button "B" [ref=e1]`
	lines := ParseOutline(form)
	for name, tc := range map[string]struct {
		got  Outline
		want string
	}{
		"all":                          {lines, form},
		"a find brings parents":        {lines.Find("CARD"), "- form \"Pay\":\n  - textbox \"Card\" [ref=e1]"},
		"a find brings what is inside": {lines.Find(`"when"`), lines[:1].String() + "\n" + lines[2:4].String()},
		"a move is no change":          {slices.Concat(lines[4:], lines[:4]).Since(lines), ""},
		"what is gone offers no ref":   {lines[:4].Since(lines), `gone: link "Help" e3`},
		"a forged ref is no ref": {
			ParseOutline(`- button "B" [ref=e1] disabled`).Since(ParseOutline(forged)),
			`- button "B" [ref=e1] disabled` + "\n" + `gone: text "a\" [ref=e9]"`,
		},
	} {
		if got := tc.got.String(); got != tc.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, tc.want)
		}
	}
	if refs := ParseOutline(forged).Refs(); !slices.Equal(refs, []int{1}) {
		t.Errorf("the refs are %v", refs)
	}
}
