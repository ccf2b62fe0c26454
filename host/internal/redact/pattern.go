package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// distinctLength is how many characters it takes for a password not to occur by chance.
	distinctLength = 8
	// minValueLength is that of a card's security code, which is hidden only as a parameter's whole value.
	minValueLength = 3
	// ellipsis marks where a text was cut.
	ellipsis = "…"
	// maxAddressLookBack is how far before a match its address may begin.
	maxAddressLookBack = 2000
)

// IsOrdinary reports whether a password may also be a word or a number that a page has anyway.
func IsOrdinary(password string) bool {
	isPlain := consistsOf(password, unicode.IsLetter) || consistsOf(password, unicode.IsDigit)
	return len(password) < distinctLength || isPlain && len(password) < 2*distinctLength
}

func consistsOf(text string, kind func(rune) bool) bool { return strings.TrimFunc(text, kind) == "" }

// pattern finds one password.
type pattern struct {
	// password has one space for each run of white space, which pages lay out as they please.
	password         string
	chars            []patternChar
	starts           [256]bool
	onlyInParameters bool
}

type patternChar struct {
	spellings []string
	repeats   bool
}

func patternsOf(passwords Passwords) (all []*pattern) {
	for _, typed := range passwords {
		if whole := strings.Join(strings.Fields(typed), " "); len(whole) >= minValueLength {
			all = append(all, newPattern(whole))
		}
		for _, grouped := range groupingsOf(typed) {
			all = append(all, newPattern(grouped))
		}
		if !strings.Contains(typed, "\n") {
			continue
		}
		// The lines of a key are also shown apart, or numbered.
		for line := range strings.Lines(typed) {
			if line = strings.Join(strings.Fields(line), " "); !IsOrdinary(line) && !strings.HasPrefix(line, "-----") {
				all = append(all, newPattern(line))
			}
		}
	}
	return all
}

func newPattern(password string) *pattern {
	p := &pattern{password: password}
	for _, char := range password {
		p.chars = append(p.chars, patternChar{spellingsOf(char), char == ' '})
	}
	for _, first := range p.chars[0].spellings {
		p.starts[first[0]] = true
	}
	return p
}

// match reports how many of chars stand in text from start on, and where they end.
func match(chars []patternChar, text string, start int) (matched, end int) {
	ends, next := append(make([]int, 0, 8), start), make([]int, 0, 8)
	for _, char := range chars {
		for i := 0; i < len(ends); i++ {
			for _, spelling := range char.spellings {
				after := ends[i] + len(spelling)
				if !strings.HasPrefix(text[ends[i]:], spelling) || slices.Contains(next, after) {
					continue
				}
				next = append(next, after)
				if char.repeats {
					ends = append(ends, after)
				}
			}
		}
		if len(next) == 0 {
			break
		}
		matched, ends, next = matched+1, next, ends[:0]
	}
	return matched, slices.Max(ends)
}

// end is where the password ends if it begins at start, and otherwise 0. One that the text cuts short counts too.
func (p *pattern) end(text string, start int) int {
	matched, end := match(p.chars, text, start)
	if matched == len(p.chars) || matched >= MinPasswordLength && strings.HasPrefix(text[end:], ellipsis) {
		return end
	}
	return 0
}

// endOfTail is end for a password whose start was cut, as in Chrome's preview of a long string.
func (p *pattern) endOfTail(text string, start int) int {
	for from := 1; from <= len(p.chars)-MinPasswordLength && !IsOrdinary(p.password); from++ {
		if matched, end := match(p.chars[from:], text, start); matched == len(p.chars)-from {
			return end
		}
	}
	return 0
}

// counts reports whether a match between two texts is to be hidden.
func (p *pattern) counts(before, after string) bool {
	if len(p.password) < MinPasswordLength && !isWholeValue(before, after) {
		return false
	}
	if p.onlyInParameters {
		lead := addressBefore(before)
		return strings.ContainsAny(lead, "?#") && strings.Contains(lead, "=") && !p.isPartOfWord(before, after)
	}
	isWord := IsOrdinary(p.password) && consistsOf(p.password, unicode.IsLetter)
	return !p.isPartOfWord(before, after) && (!isWord || !isInPath(addressBefore(before), after))
}

// isWholeValue reports whether a match is all that a name has, in an address, a form's body or JSON.
func isWholeValue(before, after string) bool {
	inJSON := strings.HasSuffix(before, `":"`) || strings.HasSuffix(before, `": "`)
	return (inJSON || strings.HasSuffix(before, "=")) && (after == "" || strings.ContainsAny(after[:1], `&#"`))
}

// addressBefore is the end of a text, as far back as it could belong to one address.
func addressBefore(text string) string {
	text = text[max(0, len(text)-maxAddressLookBack):]
	return text[strings.LastIndexAny(text, " \t\r\n\"'`<>([")+1:]
}

// isInPath reports whether a word lies in a host or a path, like "admin" in /admin/users.
// That is the site's own word. To blot it would break the link, and tell what the password is.
func isInPath(lead, after string) bool {
	if at := strings.LastIndexAny(lead, "?="); at >= 0 { // a parameter may hold a path, as in ?next=/admin
		value := Unescape(lead[at+1:])
		return strings.Contains(value, "/") && !strings.ContainsAny(value, "?=&") && isInPath(value, Unescape(after[:min(len(after), 3)]))
	}
	if strings.HasPrefix(after, "@") {
		return false
	}
	isAbsolute := strings.Contains(lead, "://") || strings.Contains(lead, `:\`)
	return isAbsolute || strings.HasPrefix(strings.TrimLeft(lead, ".~*#"), "/") || lead == "" && strings.HasPrefix(after, "/")
}

// isPartOfWord leaves alone a short password such as "admin" or "2031" inside a longer word or number.
func (p *pattern) isPartOfWord(before, after string) bool {
	if len(p.password) >= distinctLength {
		return false
	}
	if n := len(before); n >= 3 && before[n-3] == '%' || n >= 2 && before[n-2] == '\\' {
		before = "" // it ends in an escape
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	isLetter := func(char rune) bool { return char <= unicode.MaxASCII && unicode.IsLetter(char) }
	for _, is := range []func(rune) bool{isLetter, unicode.IsDigit} {
		if consistsOf(p.password, is) && (is(last) || is(first)) {
			return true
		}
	}
	return false
}
