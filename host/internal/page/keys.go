package page

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
)

// Modifier bits, as CDP counts them.
const (
	alt = 1 << iota
	control
	meta
	shift
	// controlOrMeta stands for either until the browser's system is known.
	controlOrMeta
)

// key is one key of a US keyboard, with the modifiers that are down.
type key struct {
	name, code, text string
	keyCode          int
	modifiers        int
}

var namedKeys = []key{
	{"Enter", "Enter", "\r", 13, 0}, {"Tab", "Tab", "", 9, 0}, {"Backspace", "Backspace", "", 8, 0}, {"Escape", "Escape", "", 27, 0},
	{"Delete", "Delete", "", 46, 0}, {"Insert", "Insert", "", 45, 0}, {" ", "Space", " ", 32, 0},
	{"PageUp", "PageUp", "", 33, 0}, {"PageDown", "PageDown", "", 34, 0}, {"End", "End", "", 35, 0}, {"Home", "Home", "", 36, 0},
	{"ArrowLeft", "ArrowLeft", "", 37, 0}, {"ArrowUp", "ArrowUp", "", 38, 0}, {"ArrowRight", "ArrowRight", "", 39, 0},
	{"ArrowDown", "ArrowDown", "", 40, 0}, {"ContextMenu", "ContextMenu", "", 93, 0}, {"CapsLock", "CapsLock", "", 20, 0},
	{"Alt", "AltLeft", "", 18, alt}, {"Control", "ControlLeft", "", 17, control},
	{"Meta", "MetaLeft", "", 91, meta}, {"Shift", "ShiftLeft", "", 16, shift},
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

func lookUpKey(name string, shifted bool) (key, bool) {
	name = standardName(name)
	for _, named := range namedKeys {
		if strings.EqualFold(name, named.name) || strings.EqualFold(name, named.code) {
			return named, true
		}
	}
	if number, err := strconv.Atoi(strings.TrimLeft(name, "Ff")); err == nil && len(name) > 1 && unicode.IsLetter(rune(name[0])) && number >= 1 && number <= 24 {
		return key{name: "F" + strconv.Itoa(number), code: "F" + strconv.Itoa(number), keyCode: 111 + number}, true
	}
	if letter, ok := strings.CutPrefix(name, "Key"); ok {
		name = strings.ToLower(letter)
	}
	char, size := utf8.DecodeRuneInString(strings.TrimPrefix(name, "Digit"))
	return characterKey(char, shifted), size > 0 && size == len(strings.TrimPrefix(name, "Digit"))
}

func characterKey(char rune, shifted bool) (found key) {
	upper := unicode.ToUpper(char)
	if digit := strings.IndexRune(shiftedDigits, char); digit >= 0 {
		char, shifted = rune('0'+digit), true
	}
	switch {
	case upper >= 'A' && upper <= 'Z':
		found = key{code: "Key" + string(upper), keyCode: int(upper)}
		if shifted {
			char = upper
		}
	case char >= '0' && char <= '9':
		found = key{code: "Digit" + string(char), keyCode: int(char)}
		if shifted {
			char = rune(shiftedDigits[char-'0'])
		}
	}
	for _, mark := range punctuation {
		if char == mark.plain || char == mark.shifted {
			found = key{code: mark.code, keyCode: mark.keyCode}
			if shifted {
				char = mark.shifted
			}
		}
	}
	found.name, found.text = string(char), string(char)
	return found
}

// parseKey reads "a", "Enter" or "Control+Shift+a".
func parseKey(chord string, modifiers int) (key, error) {
	unknown := fault.New(fault.InvalidArgument, "%.40q is not a key", chord).
		Then("use a character, a name such as Enter or ArrowDown, or a chord such as Control+a; type_text() types text")
	if modifiers < 0 || modifiers > alt|control|meta|shift {
		return key{}, fault.New(fault.InvalidArgument, "modifiers is %d", modifiers).Then("add up 1 Alt, 2 Ctrl, 4 Meta and 8 Shift")
	}
	name := chord
	for len(name) > 1 && strings.Contains(name[1:len(name)-1], "+") {
		first, rest, _ := strings.Cut(name, "+")
		modifier, _ := lookUpKey(first, false)
		if strings.EqualFold(first, "ControlOrMeta") {
			modifier.modifiers = controlOrMeta
		}
		if modifier.modifiers == 0 {
			return key{}, unknown
		}
		modifiers, name = modifiers|modifier.modifiers, rest
	}
	found, ok := lookUpKey(name, modifiers&shift != 0)
	if !ok {
		return key{}, unknown
	}
	if found.modifiers |= modifiers; modifiers&^shift != 0 {
		found.text = ""
	}
	return found, nil
}

// on settles ControlOrMeta for a browser's system.
func (k key) on(mac bool) key {
	if k.modifiers&controlOrMeta != 0 && mac {
		k.modifiers |= meta
	} else if k.modifiers&controlOrMeta != 0 {
		k.modifiers |= control
	}
	k.modifiers &^= controlOrMeta
	return k
}

// macCommand returns the editing command of a shortcut on macOS, or "".
func (k key) macCommand() string {
	moves := map[int]map[string]string{
		meta: {"ArrowLeft": "moveToLeftEndOfLine", "ArrowRight": "moveToRightEndOfLine", "ArrowUp": "moveToBeginningOfDocument", "ArrowDown": "moveToEndOfDocument"},
		alt:  {"ArrowLeft": "moveWordLeft", "ArrowRight": "moveWordRight"},
	}
	if move := moves[k.modifiers&^shift][k.code]; move != "" {
		if k.modifiers&shift != 0 {
			move += "AndModifySelection"
		}
		return move
	}
	return map[int]map[string]string{
		meta:         {"KeyA": "selectAll", "KeyC": "copy", "KeyV": "paste", "KeyX": "cut", "KeyZ": "undo", "Backspace": "deleteToBeginningOfLine"},
		meta | shift: {"KeyZ": "redo"},
		alt:          {"Backspace": "deleteWordBackward", "Delete": "deleteWordForward"},
		control:      {"KeyA": "selectAll"}, // what a script that was written on another system means
	}[k.modifiers][k.code]
}

// events presses and releases the key. On macOS editing shortcuts belong to the
// menu bar, which CDP input never reaches, so their commands go along.
func (k key) events(mac bool) []inputEvent {
	event := func(kind string) *input.DispatchKeyEventArgs {
		return input.NewDispatchKeyEventArgs(kind).SetKey(k.name).SetCode(k.code).SetWindowsVirtualKeyCode(k.keyCode).SetModifiers(k.modifiers)
	}
	down := event("rawKeyDown")
	if k.text != "" {
		down = event("keyDown").SetText(k.text)
	}
	if command := k.macCommand(); mac && command != "" {
		down.SetCommands([]string{command})
	}
	return []inputEvent{down, event("keyUp")}
}

func mustKey(chord string, mac bool) []inputEvent {
	parsed, err := parseKey(chord, 0)
	if err != nil {
		panic(err) // only constants are passed
	}
	return parsed.events(mac)
}
