package keys

import (
	"strings"
	"unicode"

	"github.com/mafredri/cdp/protocol/input"
)

// hasKey reports whether some keyboard types the character with one key. Input methods insert the others.
func hasKey(char rune) bool {
	return char < 0x2000 && unicode.IsPrint(char) && !unicode.IsMark(char)
}

// forCharacter is the key that types a character, with Shift where a US keyboard needs it.
func forCharacter(char rune) Key {
	if char == ' ' {
		return Key{Name: " ", Code: "Space", Text: " ", KeyCode: ' '}
	}
	if char > unicode.MaxASCII {
		return Key{Name: string(char), Text: string(char)}
	}
	found := characterKey(char, false)
	if unicode.IsUpper(char) || strings.ContainsRune(shiftedDigits+`:+<_>?~{|}"`, char) {
		found.Modifiers = shift
	}
	return found
}

// Insertion enters text as a phone's keyboard does: whole, between two
// nameless key events, which is what pages that search as one types listen for.
func Insertion(text string) []Event {
	return insertionUnder(Nameless, text)
}

// Nameless is the key that a phone's keyboard reports.
var Nameless = Key{Name: "Unidentified", KeyCode: 229}

// insertionUnder inserts text while a key is down that itself types nothing.
func insertionUnder(down Key, text string) []Event {
	down.Text = ""
	keys := down.Events(false)
	return []Event{keys[0], input.NewInsertTextArgs(text), keys[1]}
}

// Strokes splits text into what one key types or one insertion enters. A line break goes in with a
// character beside it, because a form or an editor takes a lone one for the Enter key.
func Strokes(text string) []string {
	var all []string
	joins := false
	for _, char := range text {
		last := len(all) - 1
		if last >= 0 && (joins || unicode.In(char, unicode.M, unicode.Cf)) {
			all[last] += string(char)
		} else {
			all = append(all, string(char))
		}
		joins = char == '\n' || char == '\u200d' || joins && unicode.IsSpace(char)
	}
	if last := len(all) - 1; last > 0 && all[last][0] == '\n' && strings.TrimSpace(all[last]) == "" {
		all = append(all[:last-1], all[last-1]+all[last])
	}
	return all
}

// Type types strokes as a person would.
func Type(strokes ...string) (events []Event) {
	for _, stroke := range strokes {
		chars := []rune(stroke)
		if len(chars) > 1 || !hasKey(chars[0]) {
			events = append(events, Insertion(stroke)...)
			continue
		}
		pressed := forCharacter(chars[0])
		if pressed.Modifiers == 0 {
			events = append(events, pressed.Events(false)...)
			continue
		}
		shiftKey := Key{Name: "Shift", Code: "ShiftLeft", KeyCode: 16, Modifiers: shift}
		events = append(events, shiftKey.Events(false)[0])
		events = append(events, pressed.Events(false)...)
		shiftKey.Modifiers = 0
		events = append(events, shiftKey.Events(false)[1])
	}
	return events
}

// maxEntries is the most entries of a list whose separators are pressed as keys.
const maxEntries = 50

// Line inserts a line while the key of its first letter or digit is down. A page that searches on
// a key hears one. A page that handles the key itself has had the right one, and gets the rest as
// Other first keys are not pressed, because "+" or "/" may open something.
// A field of tags ends each at the key of a comma or a semicolon, so those are pressed, unless the text is a number.
func Line(text string) (events []Event) {
	var pieces []string
	for rest := text; rest != ""; rest = rest[len(pieces[len(pieces)-1]):] {
		end := strings.IndexAny(rest, ",;")
		if end < 0 {
			end = len(rest)
		}
		pieces = append(pieces, rest[:max(end, 1)])
	}
	if len(pieces) > 2*maxEntries || !strings.ContainsFunc(text, unicode.IsLetter) {
		pieces = []string{text}
	}
	for i, piece := range pieces {
		switch first := []rune(piece)[0]; {
		case i == 0 && first <= unicode.MaxASCII && unicode.In(first, unicode.Letter, unicode.Digit):
			events = insertionUnder(forCharacter(first), piece)
		case piece == "," || piece == ";":
			events = append(events, Type(piece)...)
		default:
			events = append(events, Insertion(piece)...)
		}
	}
	return events
}
