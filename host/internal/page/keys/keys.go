// Package keys turns chords and text into the key events of a US keyboard.
package keys

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
)

// Event is the arguments of one of the Input domain's commands.
type Event any

// CommandKey returns a key or a chord that types no character, such as Enter, and "" for any other text.
func CommandKey(chord string) string {
	if pressed, err := Parse(chord, 0); err == nil && len(chord) > 1 && (pressed.Text == "" || pressed.Name == "Enter") {
		return chord
	}
	return ""
}

// Modifier bits, as CDP counts them.
const (
	Alt = 1 << iota
	Control
	Meta
	shift
	// controlOrMeta stands for either until the browser's system is known.
	controlOrMeta
)

// Key is one key of a US keyboard, with the modifiers that are down.
type Key struct {
	Name, Code, Text string
	KeyCode          int
	Modifiers        int
}

var namedKeys = []Key{
	{"Enter", "Enter", "\r", 13, 0}, {"Tab", "Tab", "", 9, 0}, {"Backspace", "Backspace", "", 8, 0}, {"Escape", "Escape", "", 27, 0},
	{"Delete", "Delete", "", 46, 0}, {"Insert", "Insert", "", 45, 0}, {" ", "Space", " ", 32, 0},
	{"PageUp", "PageUp", "", 33, 0}, {"PageDown", "PageDown", "", 34, 0}, {"End", "End", "", 35, 0}, {"Home", "Home", "", 36, 0},
	{"ArrowLeft", "ArrowLeft", "", 37, 0}, {"ArrowUp", "ArrowUp", "", 38, 0}, {"ArrowRight", "ArrowRight", "", 39, 0},
	{"ArrowDown", "ArrowDown", "", 40, 0}, {"ContextMenu", "ContextMenu", "", 93, 0}, {"CapsLock", "CapsLock", "", 20, 0},
	{"Alt", "AltLeft", "", 18, Alt}, {"Control", "ControlLeft", "", 17, Control},
	{"Meta", "MetaLeft", "", 91, Meta}, {"Shift", "ShiftLeft", "", 16, shift},
}

var punctuation = []struct {
	plain, shifted rune
	code           string
	keyCode        int
}{
	{';', ':', "Semicolon", 186}, {'=', '+', "Equal", 187}, {',', '<', "Comma", 188}, {'-', '_', "Minus", 189},
	{'.', '>', "Period", 190}, {'/', '?', "Slash", 191}, {'`', '~', "Backquote", 192}, {'[', '{', "BracketLeft", 219},
	{'\\', '|', "Backslash", 220}, {']', '}', "BracketRight", 221}, {'\'', '"', "Quote", 222},
}

const shiftedDigits = ")!@#$%^&*("

func standardName(name string) string {
	switch lower := strings.ToLower(name); lower {
	case "return", "\n", "\r":
		return "Enter"
	case "\t":
		return "Tab"
	case "esc":
		return "Escape"
	case "del":
		return "Delete"
	case "ctrl":
		return "Control"
	case "cmd", "command", "super":
		return "Meta"
	case "option":
		return "Alt"
	case "left", "up", "right", "down":
		return "arrow" + lower
	}
	return name
}

// LookUp finds a key by its name, its code or its character.
func LookUp(name string, shifted bool) (Key, bool) {
	name = standardName(name)
	for _, named := range namedKeys {
		if strings.EqualFold(name, named.Name) || strings.EqualFold(name, named.Code) {
			return named, true
		}
	}
	if number, err := strconv.Atoi(strings.TrimLeft(name, "Ff")); err == nil && len(name) > 1 && unicode.IsLetter(rune(name[0])) && number >= 1 && number <= 24 {
		return Key{Name: "F" + strconv.Itoa(number), Code: "F" + strconv.Itoa(number), KeyCode: 111 + number}, true
	}
	if letter, ok := strings.CutPrefix(name, "Key"); ok {
		name = strings.ToLower(letter)
	}
	char, size := utf8.DecodeRuneInString(strings.TrimPrefix(name, "Digit"))
	return characterKey(char, shifted), size > 0 && size == len(strings.TrimPrefix(name, "Digit"))
}

func characterKey(char rune, shifted bool) (found Key) {
	upper := unicode.ToUpper(char)
	if digit := strings.IndexRune(shiftedDigits, char); digit >= 0 {
		char, shifted = rune('0'+digit), true
	}
	switch {
	case upper >= 'A' && upper <= 'Z':
		found = Key{Code: "Key" + string(upper), KeyCode: int(upper)}
		if shifted {
			char = upper
		}
	case char >= '0' && char <= '9':
		found = Key{Code: "Digit" + string(char), KeyCode: int(char)}
		if shifted {
			char = rune(shiftedDigits[char-'0'])
		}
	}
	for _, mark := range punctuation {
		if char == mark.plain || char == mark.shifted {
			found = Key{Code: mark.code, KeyCode: mark.keyCode}
			if shifted {
				char = mark.shifted
			}
		}
	}
	found.Name, found.Text = string(char), string(char)
	return found
}

// Parse reads "a", "Enter" or "Control+Shift+a".
func Parse(chord string, modifiers int) (Key, error) {
	unknown := fault.New(fault.InvalidArgument, "%.40q is not a key", chord).
		Then("use a character, a name such as Enter or ArrowDown, or a chord such as Control+a; type_text() types text")
	if modifiers < 0 || modifiers > Alt|Control|Meta|shift {
		return Key{}, fault.New(fault.InvalidArgument, "modifiers is %d", modifiers).Then("add up 1 Alt, 2 Ctrl, 4 Meta and 8 Shift")
	}
	name := chord
	for len(name) > 1 && strings.Contains(name[1:len(name)-1], "+") {
		first, rest, _ := strings.Cut(name, "+")
		modifier, _ := LookUp(first, false)
		if strings.EqualFold(first, "ControlOrMeta") {
			modifier.Modifiers = controlOrMeta
		}
		if modifier.Modifiers == 0 {
			return Key{}, unknown
		}
		modifiers, name = modifiers|modifier.Modifiers, rest
	}
	found, ok := LookUp(name, modifiers&shift != 0)
	if !ok {
		return Key{}, unknown
	}
	if found.Modifiers |= modifiers; modifiers&^shift != 0 {
		found.Text = ""
	}
	return found, nil
}

// On settles ControlOrMeta for a browser's system.
func (k Key) On(mac bool) Key {
	if k.Modifiers&controlOrMeta != 0 && mac {
		k.Modifiers |= Meta
	} else if k.Modifiers&controlOrMeta != 0 {
		k.Modifiers |= Control
	}
	k.Modifiers &^= controlOrMeta
	return k
}

// macCommand returns the editing command of a shortcut on macOS, or "".
func (k Key) macCommand() string {
	moves := map[int]map[string]string{
		Meta: {"ArrowLeft": "moveToLeftEndOfLine", "ArrowRight": "moveToRightEndOfLine", "ArrowUp": "moveToBeginningOfDocument", "ArrowDown": "moveToEndOfDocument"},
		Alt:  {"ArrowLeft": "moveWordLeft", "ArrowRight": "moveWordRight"},
	}
	if move := moves[k.Modifiers&^shift][k.Code]; move != "" {
		if k.Modifiers&shift != 0 {
			move += "AndModifySelection"
		}
		return move
	}
	return map[int]map[string]string{
		Meta:         {"KeyA": "selectAll", "KeyC": "copy", "KeyV": "paste", "KeyX": "cut", "KeyZ": "undo", "Backspace": "deleteToBeginningOfLine"},
		Meta | shift: {"KeyZ": "redo"},
		Alt:          {"Backspace": "deleteWordBackward", "Delete": "deleteWordForward"},
		Control:      {"KeyA": "selectAll"}, // what a script that was written on another system means
	}[k.Modifiers][k.Code]
}

// Events presses and releases the key. On macOS editing shortcuts belong to the
// menu bar, which CDP input never reaches, so their commands go along.
func (k Key) Events(mac bool) []Event {
	event := func(kind string) *input.DispatchKeyEventArgs {
		return input.NewDispatchKeyEventArgs(kind).SetKey(k.Name).SetCode(k.Code).SetWindowsVirtualKeyCode(k.KeyCode).SetModifiers(k.Modifiers)
	}
	down := event("rawKeyDown")
	if k.Text != "" {
		down = event("keyDown").SetText(k.Text)
	}
	if command := k.macCommand(); mac && command != "" {
		down.SetCommands([]string{command})
	}
	return []Event{down, event("keyUp")}
}

// MustPress presses and releases a chord that webhelm itself has spelt.
func MustPress(chord string, mac bool) []Event {
	parsed, err := Parse(chord, 0)
	if err != nil {
		panic(err) // only constants are passed
	}
	return parsed.Events(mac)
}

// ParseModifiers adds up names such as "Shift" or "Control+Alt", and sums of their bits.
func ParseModifiers(words []string) (bits int, err error) {
	for word := range strings.FieldsFuncSeq(strings.Join(words, "+"), func(char rune) bool { return strings.ContainsRune("+, ", char) }) {
		more, notNumber := strconv.Atoi(word)
		if notNumber != nil {
			named, _ := LookUp(word, false)
			more = cmp.Or(named.Modifiers, -1)
		}
		if more < 0 || more > Alt|Control|Meta|shift {
			return 0, fault.New(fault.InvalidArgument, "%.40q is no modifier", word).Then("name Alt, Control, Meta or Shift, or add up 1, 2, 4 and 8")
		}
		bits |= more
	}
	return bits, nil
}
