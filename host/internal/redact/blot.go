package redact

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// distinctLength is how many characters it takes for a password, or the start of one, not to occur by chance.
const distinctLength = 8

// IsOrdinary reports whether a password may also be a word or a number that a page has anyway.
func IsOrdinary(password string) bool {
	isPlain := strings.TrimFunc(password, unicode.IsLetter) == "" || strings.TrimFunc(password, unicode.IsDigit) == ""
	return len(password) < distinctLength || isPlain && len(password) < 2*distinctLength
}

// Blot hides the passwords in a text, however an address, JSON or HTML spells them.
func (p Passwords) Blot(text string) string { return p.patterns().blot(text) }

// pattern is a password with the spellings of each of its characters.
type pattern struct {
	password  string
	spellings [][]string
	starts    [256]bool
}

type patternList []*pattern

// patterns puts the longest first, or a part of it would leave the rest to be read.
func (p Passwords) patterns() (all patternList) {
	for _, typed := range p {
		// Pages often trim what was typed.
		for _, password := range slices.Compact([]string{typed, strings.TrimSpace(typed)}) {
			if len(password) < MinPasswordLength {
				continue
			}
			next := &pattern{password: password}
			for _, char := range password {
				next.spellings = append(next.spellings, spellingsOf(char))
			}
			for _, first := range next.spellings[0] {
				next.starts[first[0]] = true
			}
			all = append(all, next)
		}
	}
	slices.SortFunc(all, func(a, b *pattern) int { return cmp.Compare(len(b.password), len(a.password)) })
	return all
}

func (all patternList) blot(text string) string {
	for _, p := range all {
		var out strings.Builder
		done := 0
		for at := 0; at < len(text); at++ {
			if !p.starts[text[at]] {
				continue
			}
			if end := p.end(text, at); end > at && !p.isPartOfWord(text[:at], text[end:]) {
				out.WriteString(text[done:at] + redacted)
				done, at = end, end-1
			}
		}
		if done > 0 {
			text = out.String() + text[done:]
		}
	}
	return text
}

// end is where the password ends if it begins at start, and otherwise 0. One that the text cuts short counts too.
func (p *pattern) end(text string, start int) int {
	ends, next := append(make([]int, 0, 8), start), make([]int, 0, 8)
	for matched, spellings := range p.spellings {
		for _, at := range ends {
			for _, spelling := range spellings {
				if strings.HasPrefix(text[at:], spelling) && !slices.Contains(next, at+len(spelling)) {
					next = append(next, at+len(spelling))
				}
			}
		}
		if len(next) == 0 {
			if last := slices.Max(ends); matched >= distinctLength && strings.HasPrefix(strings.TrimPrefix(text[last:], "\n"), "…") {
				return last
			}
			return 0
		}
		ends, next = next, ends[:0]
	}
	return slices.Max(ends)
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
		if strings.TrimFunc(p.password, is) == "" && (is(last) || is(first)) {
			return true
		}
	}
	return false
}

var knownSpellings sync.Map

// spellingsOf lists the ways to write a character. Encoders differ in what they escape, so a text may mix them.
func spellingsOf(char rune) []string {
	if known, ok := knownSpellings.Load(char); ok {
		return known.([]string)
	}
	plain := string(char)
	all := []string{plain}
	if char > unicode.MaxASCII || !unicode.In(char, unicode.Letter, unicode.Digit) {
		for _, written := range slices.Concat(all, escapesOf(char), inOtherCharsets(char)) {
			inForm := url.QueryEscape(written)
			everyByte := "%" + strings.ReplaceAll(fmt.Sprintf("% X", written), " ", "%")
			all = append(all, inForm, url.QueryEscape(inForm), everyByte, strings.ToLower(everyByte), url.QueryEscape(everyByte), strings.ToValidUTF8(written, "\ufffd"))
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	knownSpellings.Store(char, all)
	return all
}

// escapesOf spells a character as JSON, Markdown and HTML do.
func escapesOf(char rune) []string {
	var lower, upper string
	for _, unit := range utf16.Encode([]rune{char}) {
		lower, upper = lower+fmt.Sprintf(`\u%04x`, unit), upper+fmt.Sprintf(`\u%04X`, unit)
	}
	named := map[rune][]string{'"': {"&quot;"}, '\'': {"&apos;", "&#039;"}, '\n': {`\n`, "\r\n", `\r\n`, " "}, '\t': {`\t`, " "}, '\u00a0': {"&nbsp;"}}
	return append(named[char], lower, upper, `\`+string(char), html.EscapeString(string(char)), fmt.Sprintf("&#%d;", char), fmt.Sprintf("&#x%x;", char))
}

// inOtherCharsets gives the bytes that a form sends from a page that is not in UTF-8.
func inOtherCharsets(char rune) (all []string) {
	if char <= unicode.MaxASCII {
		return nil
	}
	for _, charset := range slices.Concat(charmap.All, japanese.All, korean.All, simplifiedchinese.All, traditionalchinese.All) {
		if encoded, err := charset.NewEncoder().String(string(char)); err == nil && encoded != "" && encoded[0] > unicode.MaxASCII {
			all = append(all, encoded)
		}
	}
	return all
}
