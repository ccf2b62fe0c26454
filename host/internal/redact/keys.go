package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Card numbers, keys and tokens that only their shape gives away.

type keyPatterns struct{ digits, word, stretch, prefixed, hex, path, grantsAccess *regexp.Regexp }

var shapes = sync.OnceValue(func() keyPatterns {
	return keyPatterns{
		digits:   regexp.MustCompile(`\b(\d{13,19}|\d{4}([ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5})\b`),
		word:     regexp.MustCompile(`[\w+/.-]{16,}`),
		stretch:  regexp.MustCompile(`[A-Za-z\d]+`),
		prefixed: regexp.MustCompile(`^([a-z]{2,4}[_-](live|test)[_-]|sk[_-]|gh[a-z]_|github_pat_|glpat-|xox[a-z]-)[\w-]*[A-Z\d]|^A[KS]IA[A-Z\d]{16}$|^eyJ[\w-]+\.eyJ`),
		hex:      regexp.MustCompile(`^[\da-fA-F]+$`),
		path:     regexp.MustCompile(`(://[^\s/?#"]+|\*|(^|")[\w.-]+\.[a-z]{2,})[/#][^\s?"\\]+`),
		grantsAccess: regexp.MustCompile(`(?i)token|secret|passw|reset|recover|verif|confirm|activat|invit|magic|unsubscribe|hooks?\b|` +
			`(\b|_)(o?auth|log[_-]?in|sign[_-]?in|shared?|keys?|otp|join)(\b|_)`),
	}
})

// HoldsKey reports whether a text has a card number or a key in it.
func HoldsKey(text string) bool {
	if strings.Contains(text, "PRIVATE KEY-----") || slices.ContainsFunc(shapes().digits.FindAllString(text, -1), isCardNumber) {
		return true
	}
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(word, "://") {
			if (Passwords{}).Scrub(word) != word {
				return true
			}
		} else if slices.ContainsFunc(shapes().word.FindAllString(word, -1), isKey) {
			return true
		}
	}
	return false
}

// isCardNumber goes by the issuer's digit and Luhn's check.
func isCardNumber(written string) bool {
	digits := digitsOf(written)
	sum := 0
	for i, digit := range []byte(digits) {
		value := int(digit - '0')
		if (len(digits)-i)%2 == 0 {
			value = value*2%10 + value*2/10
		}
		sum += value
	}
	return digits[0] >= '2' && digits[0] <= '6' && sum%10 == 0
}

// groupingsOf lists the ways in which pages write a card's number. Any other text has none.
func groupingsOf(text string) []string {
	if len(text) > 2*minKeyLength || text == "" || shapes().digits.FindString(text) != text {
		return nil
	}
	digits := digitsOf(text)
	var groups []string
	for group := range slices.Chunk([]byte(digits), 4) {
		groups = append(groups, string(group))
	}
	return []string{digits, strings.Join(groups, " "), strings.Join(groups, "-")}
}

func digitsOf(number string) string { return strings.NewReplacer(" ", "", "-", "").Replace(number) }

// isKey reports whether a word is long and random. A name, a slug and a UUID are not.
func isKey(word string) bool {
	if shapes().prefixed.MatchString(word) && len(word) >= minKeyLength {
		return true
	}
	if shapes().hex.MatchString(word) {
		return len(word) >= 2*minKeyLength && !consistsOf(word, unicode.IsDigit)
	}
	stretches := shapes().stretch.FindAllString(word, -1)
	isLong := func(stretch string) bool {
		return len(stretch) >= minKeyLength+4 && !shapes().hex.MatchString(stretch) && isRandom(stretch)
	}
	// Base64 has marks that break it up.
	hasBothCases := word != strings.ToLower(word) && word != strings.ToUpper(word)
	isBase64 := len(word) >= 2*minKeyLength && len(stretches) <= len(word)/6 && hasBothCases && isRandom(stretches...)
	return slices.ContainsFunc(stretches, isLong) || isBase64 && !slices.ContainsFunc(stretches, isLongHex)
}

func isLongHex(stretch string) bool {
	return len(stretch) >= minKeyLength && shapes().hex.MatchString(stretch)
}

// isRandom reports whether letters and digits change their kind more often than words do, also in camelCase.
func isRandom(stretches ...string) bool {
	changes, length := 0, 0
	for _, stretch := range stretches {
		length += len(stretch)
		for i := 1; i < len(stretch); i++ {
			last, next := rune(stretch[i-1]), rune(stretch[i])
			if unicode.IsDigit(last) != unicode.IsDigit(next) || unicode.IsLower(last) && unicode.IsUpper(next) {
				changes++
			}
		}
	}
	return 4*changes >= length
}

// pathTokens hides the tokens in the path of any address in a text.
func pathTokens(text string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	return shapes().path.ReplaceAllStringFunc(text, func(address string) string {
		segments := strings.Split(address, "/")
		first := 1
		if strings.HasPrefix(address, "://") {
			first = 3
		}
		for i := first; i < len(segments); i++ {
			segment, fragment, hasFragment := strings.Cut(segments[i], "#")
			segments[i] = hideToken(segment, segments[first:i])
			if hasFragment {
				segments[i] += "#" + hideToken(fragment, nil)
			}
		}
		return strings.Join(segments, "/")
	})
}

// hideToken judges one segment of a path. After one such as "reset" or "invite" any id is a token.
func hideToken(segment string, before []string) string {
	const commitLength = 40
	plain := Unescape(segment)
	if strings.ContainsAny(plain, "=&") && !strings.HasSuffix(plain, "=") { // parameters are judged by their names
		return segment
	}
	isID := len(plain) >= distinctLength && !strings.Contains(plain, " ") &&
		(strings.ContainsFunc(plain, unicode.IsDigit) || isRandom(plain) || len(plain) >= minKeyLength && consistsOf(plain, unicode.IsUpper))
	isGranted := slices.ContainsFunc(before[max(0, len(before)-3):], func(name string) bool {
		return strings.Count(name, "-") <= 2 && shapes().grantsAccess.MatchString(name) // a longer one is a title
	})
	name, _, _ := strings.Cut(plain, ".")
	isCommit := len(name) == commitLength && shapes().hex.MatchString(name)
	if isID && isGranted || !isCommit && (isKey(plain) || isKey(name)) {
		return Mark
	}
	return segment
}

// WithoutKeys puts a page's text on one line, and hides what only its shape gives away, since a row may list keys or cards.
func WithoutKeys(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if HoldsKey(word) {
			words[i] = Mark
		}
	}
	if text = strings.Join(words, " "); HoldsKey(text) { // a card's number in groups
		return Mark
	}
	return text
}
