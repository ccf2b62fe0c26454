package world

import "testing"

func TestIsRef(t *testing.T) {
	for want, selectors := range map[bool][]string{
		true:  {"e12", "@e12", "ref=e12", "[ref=e12]", `[ref="e12"]`, "[e12]", `a[data-ref='e12']`, "e12 td", "e12 >> text=Edit", "tr >> @e12"},
		false: {"text=e12", "#e12", ".e12", "e12-card", "em", "[href=e12]", "[data-ref=own]", `tr:has-text("e12") >> nth=0`},
	} {
		for _, selector := range selectors {
			if IsRef(selector) != want {
				t.Errorf("IsRef(%q) should be %v", selector, want)
			}
		}
	}
}
