package page

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
)

const (
	// maxTyped is the longest text that is typed as keys. A longer one is inserted whole.
	maxTyped = 2000
	// timePerKey is what each key adds to the time that typing may take.
	timePerKey = 50 * time.Millisecond
	// keysAtOnce is how many keys go together to a field of several lines.
	keysAtOnce = 16
)

// hasKey reports whether some keyboard types the character with one key. Input methods insert the others.
func hasKey(char rune) bool {
	return char < 0x2000 && unicode.IsPrint(char) && !unicode.IsMark(char)
}

// typedKey is the key that types a character, with Shift where a US keyboard needs it.
func typedKey(char rune) key {
	if char == ' ' {
		return key{name: " ", code: "Space", text: " ", keyCode: ' '}
	}
	if char > unicode.MaxASCII {
		return key{name: string(char), text: string(char)}
	}
	found := characterKey(char, false)
	if unicode.IsUpper(char) || strings.ContainsRune(shiftedDigits+`:+<_>?~{|}"`, char) {
		found.modifiers = shift
	}
	return found
}

// insertion enters text as a phone's keyboard does: whole, between two
// nameless key events, which is what pages that search as one types listen for.
func insertion(text string) []inputEvent {
	return insertionUnder(namelessKey, text)
}

var namelessKey = key{name: "Unidentified", keyCode: 229}

// insertionUnder inserts text while a key is down that itself types nothing.
func insertionUnder(down key, text string) []inputEvent {
	down.text = ""
	keys := down.events(false)
	return []inputEvent{keys[0], input.NewInsertTextArgs(text), keys[1]}
}

// strokes splits text into what one key types or one insertion enters. A line break goes in with a
// character beside it, because a form or an editor takes a lone one for the Enter key.
func strokes(text string) []string {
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

// keystrokes types strokes as a person would.
func keystrokes(strokes ...string) (events []inputEvent) {
	for _, stroke := range strokes {
		chars := []rune(stroke)
		if len(chars) > 1 || !hasKey(chars[0]) {
			events = append(events, insertion(stroke)...)
			continue
		}
		pressed := typedKey(chars[0])
		if pressed.modifiers == 0 {
			events = append(events, pressed.events(false)...)
			continue
		}
		shiftKey := key{name: "Shift", code: "ShiftLeft", keyCode: 16, modifiers: shift}
		events = append(events, shiftKey.events(false)[0])
		events = append(events, pressed.events(false)...)
		shiftKey.modifiers = 0
		events = append(events, shiftKey.events(false)[1])
	}
	return events
}

// TypeText types text at the caret. Where the page moves on from a full field, as a row of
// boxes for a code does, the rest follows the focus.
func (k Keyboard) TypeText(ctx context.Context, text string, timeout time.Duration) (Change, error) {
	rest := strokes(strings.ReplaceAll(text, "\r\n", "\n"))
	if len(rest) > maxTyped {
		rest = []string{strings.Join(rest, "")}
	}
	total := timeout + confirmTimeout + time.Duration(len(rest))*timePerKey
	// left is where the focus was when a pause interrupted the typing.
	var left *focus
	return k.tab.actFor(ctx, timeout, total, func(ctx context.Context, a *action) error {
		a.restartable = true
		var at focus
		if left != nil {
			trace := traceOf(ctx)
			public := trace.Public
			defer func() { trace.Public = trace.Public && public }()
		}
		err := retry(ctx, timeout, func() (err error) {
			at, err = a.findFocus(ctx, true)
			if err == nil && left != nil && (at.doc != left.doc || at.ID != left.ID) {
				return fault.New(fault.InputRejected, "the focus moved while the session was paused, so the last %d character(s) were not typed", len(rest)).
					Then("see what the field holds with look()")
			}
			if err != nil || at.Editable {
				return err
			}
			return at.doc.call(ctx, "expectFocus", nil, nil)
		})
		if err == nil && left == nil && at.Line && len(rest) == 1 && rest[0] == "\n" {
			return fault.New(fault.InputRejected, "the field holds one line, and the text is a line break").Then("press_key('Enter') submits")
		}
		for err == nil && len(rest) > 0 {
			fitting := len(rest)
			if at.Room > 0 {
				fitting = min(fitting, at.Room)
			}
			var typed int
			typed, err = typeInto(ctx, a, at, rest[:fitting])
			rest = rest[typed:]
			if len(rest) == 0 {
				return ignoreGone(err)
			}
			if err == nil {
				at, err = a.awaitRoom(ctx, len(rest))
			}
		}
		if errors.Is(err, errInterrupted) && a.sent {
			at, _ = a.followFocus(ctx, false) // a focus that is not known counts as moved
			left = &at
		}
		return err
	})
}

// typeInto types into one field, and fails unless the page took the text. Masks and
// code boxes move their caret or the focus in a timer, so a line's keys go one by one.
// Typed counts the strokes that must not be sent again.
func typeInto(ctx context.Context, a *action, at focus, strokes []string) (typed int, err error) {
	a.tab.network.noteTyped(strings.Join(strokes, ""), at.Secret, true)
	batch := keysAtOnce
	if at.Line {
		batch = 1
	}
	for from := 0; from < len(strokes); from += batch {
		if err := a.checkpoint(ctx); err != nil {
			return from, err
		}
		if err := a.dispatch(ctx, keystrokes(strokes[from:min(from+batch, len(strokes))]...)...); err != nil {
			return len(strokes), err
		}
		report, err := a.settle(ctx, element{doc: at.doc})
		if err != nil {
			return len(strokes), err
		}
		if left := len(strokes) - from - batch; report.replaced && left > 0 {
			return len(strokes), fault.New(fault.InputRejected, "the page was replaced, and the last %d character(s) were not typed", left).
				Then("see where the tab is with snapshot()")
		}
	}
	return len(strokes), asFault(a.callAfterInput(ctx, at.doc, "endTyping", args{"text": strings.Join(strokes, "")}, nil))
}

func (a *action) awaitRoom(ctx context.Context, left int) (at focus, err error) {
	trace := traceOf(ctx)
	public := trace.Public
	defer func() { trace.Public = trace.Public && public }()
	err = retry(ctx, min(a.timeout, confirmTimeout), func() (err error) {
		if at, err = a.findFocus(ctx, true); err != nil || at.Editable && !at.Full {
			return err
		}
		return at.doc.call(ctx, "expectRoom", args{"left": left}, nil)
	})
	return at, err
}
