package redact

import (
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

var knownSpellings sync.Map

// spellingsOf lists the ways to write a character. Encoders differ in what they escape, so a text may mix them.
func spellingsOf(char rune) []string {
	if known, ok := knownSpellings.Load(char); ok {
		return known.([]string)
	}
	all := []string{string(char)}
	if char == ' ' { // it stands for any white space
		all = slices.Concat(all, spellingsOf('\n'), spellingsOf('\r'), spellingsOf('\t'), spellingsOf('\u00a0'), spellingsOf('\u3000'))
	}
	if char > unicode.MaxASCII || !unicode.In(char, unicode.Letter, unicode.Digit) {
		for _, written := range slices.Concat([]string{string(char)}, escapesOf(char), inOtherCharsets(char)) {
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
	named := map[rune][]string{'"': {"&quot;"}, '\'': {"&apos;", "&#039;"}, '\n': {`\n`, "<br>"}, '\r': {`\r`}, '\t': {`\t`}, '\u00a0': {"&nbsp;"}}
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
