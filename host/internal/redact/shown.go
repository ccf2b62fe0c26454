package redact

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// maxShown bounds each record of what was shown.
	maxShown = 4096
	// maxStarsRun is a blot in Markdown's bold.
	maxStarsRun = len("**" + Mark + "**")
)

// shown remembers the blots that an agent was given, to know them when they come back.
type shown struct {
	// neighbours are the words beside blots, each with the stars: "to ***" and "*** today".
	neighbours map[string]bool
	// addresses has the true form of each blotted one, or "" if several look alike.
	addresses map[string]string
	// some is true after any blot, and bare after one that has no neighbour to be known by.
	some, bare bool
}

var (
	starRuns   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*{3,}`) })
	webAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s"<>]*[^\s"'<>).,;\]]`) })
)

// stars is a run of them that may be a blot. Left and right reach to the nearest word in its line or cell.
type stars struct {
	left, right string
	count       int
}

func starsIn(text string) (all []stars) {
	const reach, bounds = 40, "\r\n\t\"|*"
	for _, at := range starRuns().FindAllStringIndex(text, -1) {
		before, after := text[max(0, at[0]-reach):at[0]], text[at[1]:min(at[1]+reach, len(text))]
		before = before[strings.LastIndexAny(before, bounds)+1:]
		if end := strings.IndexAny(after, bounds); end >= 0 {
			after = after[:end]
		}
		run := stars{count: at[1] - at[0]}
		if strings.ContainsFunc(before, isWordy) {
			run.left = before[len(strings.TrimRightFunc(strings.TrimRightFunc(before, isNotWordy), isWordy)):]
		}
		if strings.ContainsFunc(after, isWordy) {
			run.right = after[:len(after)-len(strings.TrimLeftFunc(strings.TrimLeftFunc(after, isNotWordy), isWordy))]
		}
		if run.count <= maxStarsRun {
			all = append(all, run)
		}
	}
	return all
}

func isWordy(char rune) bool    { return unicode.IsLetter(char) || unicode.IsDigit(char) }
func isNotWordy(char rune) bool { return !isWordy(char) }

func (s stars) leftKey() string  { return strings.ToLower(s.left) + Mark }
func (s stars) rightKey() string { return Mark + strings.ToLower(s.right) }

// NoteBlotted records that the session's agent gets blotted in place of text.
func (t *Typed) NoteBlotted(text, blotted string) {
	if text == blotted {
		return
	}
	runs := starsIn(blotted)
	// One agent may read in one session and write in another.
	kept := t.shared().noteNeighbours(runs)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shown.some = true
	for _, run := range runs {
		t.shown.bare = t.shown.bare || !kept || run.left == "" && run.right == ""
	}
	// Blots change no address into two, so the lists differ only if one hid a whole address.
	whole, given := webAddress().FindAllString(text, -1), webAddress().FindAllString(blotted, -1)
	for i := 0; i < len(given) && len(whole) == len(given); i++ {
		if given[i] != whole[i] {
			t.shown.noteAddress(given[i], whole[i])
		}
	}
}

func (s *shown) noteAddress(given, whole string) {
	if s.addresses == nil || len(s.addresses) >= maxShown {
		s.addresses = map[string]string{}
	}
	if known, ok := s.addresses[given]; ok && known != whole {
		whole = ""
	}
	s.addresses[strings.Clone(given)] = strings.Clone(whole)
}

func (t *Typed) noteNeighbours(runs []stars) (kept bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.shown.neighbours == nil {
		t.shown.neighbours = map[string]bool{}
	}
	for _, run := range runs {
		if len(t.shown.neighbours) >= maxShown {
			return false
		}
		t.shown.neighbours[run.leftKey()], t.shown.neighbours[run.rightKey()] = run.left != "", run.right != ""
	}
	return true
}

func (t *Typed) knowsNeighbours(run stars) (left, right bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.shown.neighbours[run.leftKey()], t.shown.neighbours[run.rightKey()]
}

// HoldsBlot reports whether stars in a text come from a blot, and are not the writer's own, as in ***bold***.
func (t *Typed) HoldsBlot(text string) bool {
	if !strings.Contains(text, Mark) {
		return false
	}
	t.mu.Lock()
	some, bare := t.shown.some, t.shown.bare
	t.mu.Unlock()
	runs := starsIn(text)
	for _, run := range runs {
		knownLeft, knownRight := t.shared().knowsNeighbours(run)
		last, _ := utf8.DecodeLastRuneInString(run.left)
		first, _ := utf8.DecodeRuneInString(run.right)
		mayBeEmphasis := len(runs) > 1 && isWordy(last) != isWordy(first)
		switch {
		case mayBeEmphasis && (isWordy(last) && knownLeft || isWordy(first) && knownRight):
			return true
		case !mayBeEmphasis && (knownLeft || knownRight || bare && run.count == len(Mark)):
			return true
		}
	}
	return some && strings.TrimSpace(text) == Mark
}

// TrueAddress returns the address that the session was shown in a blotted form, or "" if there is not exactly one.
func (t *Typed) TrueAddress(blotted string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.shown.addresses[blotted]
}
