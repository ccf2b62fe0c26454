package world

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// The grammar of selectors is in inpage/selector/syntax.js. This is the part that is needed before a document is
// chosen, or with no page at all. Both sides are tested with inpage/selector/examples.json.

// refStep finds a ref at the start of a selector or of a step in its chain.
var refStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|>>)\s*((@|(aria-)?ref=)?e\d+($|[^\w-])|([a-z]*|\*)\[\s*(ref\s*=\s*)?["']?e\d+["']?\s*\])|data-ref[ ="']*e\d`)
})

// IsRef reports whether a selector depends on a ref.
func IsRef(selector string) bool { return refStep().MatchString(selector) }

// cutNth takes a last step `nth=N` off a selector, since it counts through all frames.
func cutNth(selector string) (rest string, nth int, found bool) {
	at := strings.LastIndex(selector, ">>")
	if at < 0 {
		return selector, 0, false
	}
	kind, value, _ := strings.Cut(selector[at+len(">>"):], "=")
	nth, err := strconv.Atoi(strings.TrimSpace(value))
	if strings.TrimSpace(kind) != "nth" || err != nil {
		return selector, 0, false
	}
	return selector[:at], nth, true
}

func withNth(selector string, nth int) string {
	return fmt.Sprintf("%s >> nth=%d", strings.TrimSpace(selector), nth)
}
