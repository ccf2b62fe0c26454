package read

import (
	"slices"
	"strings"
	"testing"
)

func TestJoiningPages(t *testing.T) {
	// A page is its rows, one a letter, then its pager's place and its drawing. "end" says that the control is gone.
	for name, tc := range map[string]struct{ pages, want string }{
		"plain":                   {"ab/1/a bb/2/b c/3/c/end", "abbbc"},
		"equal pages, counted":    {"ab/1/a ab/2/a ab/3/a/end", "ababab"},
		"equal pages, redrawn":    {"ab//a ab//b c//c/end", "ababc"},
		"a press changes nothing": {"ab/1/a c/2/b c/2/b", "abc"},
		"the last page again":     {"ab/1/a c/2/b c/2/c c/2/d", "abc"},
		"wraps round":             {"ab/1/a c/2/b ab/1/c", "abc"},
		"an earlier page's rows":  {"ab/1/a c/2/b ab/3/c d/4/d/end", "abcabd"},
		"loads more":              {"ab//a abab//b ababc//c ababc//d/end", "ababc"},
		"an empty page":           {"ab/1/a /2/b", "ab"},
	} {
		var list *pageList
		pages := strings.Fields(tc.pages)
		for i, page := range pages {
			parts := strings.Split(page, "/")
			s := sheet{body: slices.Collect(slices.Chunk(strings.Split(parts[0], ""), 1)), place: parts[1], drawing: float64(parts[2][0])}
			if i == 0 {
				list = newPageList(s)
			} else if more, missing := list.add(s, len(parts) == 3); more != (i < len(pages)-1) || missing != "" {
				t.Errorf("%s: after %s, more is %t and missing is %q", name, page, more, missing)
			}
		}
		if got := strings.Join(slices.Concat(list.rows()...), ""); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}
