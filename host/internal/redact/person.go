package redact

import (
	"slices"
	"strings"
	"unicode"
)

// NotePerson records what a field holds after an edit by the person, and what it held after their edit before.
// Private says that the field is for a password, a card, a code or a key.
func (t *Typed) NotePerson(before, now string, private bool) {
	if slices.Contains(t.From(Field), now) { // the agent typed it, and knows it
		return
	}
	// Only a text that has grown gives way. One that was cleared or replaced may have been sent.
	if !strings.HasPrefix(now, before) {
		before = ""
	}
	t.Revise(PersonSecret, before, "")
	t.shared().Revise(PersonSecret, before, "")
	switch {
	case private:
		t.Add(Person, now) // pages send a password after each key, to rate it
		t.keeperOf(now).Revise(PersonSecret, "", now)
	case looksLikeCode(now):
		t.Revise(Person, before, now)
		t.Revise(PersonSecret, "", now)
	default:
		t.Revise(Person, before, now)
	}
}

// looksLikeCode tells a code or a password in an unmarked field from words and from an e-mail address.
func looksLikeCode(text string) bool {
	isNumber := strings.Trim(text, "0123456789 -") == ""
	isOneWord := !strings.ContainsFunc(text, unicode.IsSpace) && !strings.Contains(text, "@")
	return isNumber || isOneWord && strings.ContainsFunc(text, unicode.IsDigit) || HoldsKey(text)
}
