package act

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

const (
	// maxTyped is the longest text that is typed as keys. A longer one is inserted whole.
	maxTyped = 2000
	// timePerKey is what each key adds to the time that typing may take.
	timePerKey = 50 * time.Millisecond
	// keysAtOnce is how many keys go together to a field of several lines.
	keysAtOnce = 16
)

type textArgs struct {
	Text string `json:"text"`
}

type roomArgs struct {
	// Left counts the characters that are still to be typed.
	Left int `json:"left"`
}

var (
	endTyping = world.Define[textArgs, none]("endTyping")
	// These two always give an obstacle, which names what has the focus.
	expectFocus = world.Define[none, none]("expectFocus")
	expectRoom  = world.Define[roomArgs, none]("expectRoom")
)

// TypeText types text at the caret. Where the page moves on from a full field, as a row of
// boxes for a code does, the rest follows the focus.
func TypeText(ctx context.Context, t *page.Tab, text string, timeout time.Duration) (Change, error) {
	rest := keys.Strokes(strings.ReplaceAll(text, "\r\n", "\n"))
	if len(rest) > maxTyped {
		rest = []string{strings.Join(rest, "")}
	}
	total := timeout + confirmTimeout + time.Duration(len(rest))*timePerKey
	// left is where the focus was when a pause interrupted the typing.
	var left *focus
	return actFor(ctx, t, timeout, total, func(ctx context.Context, a *action) error {
		a.restartable = true
		var at focus
		if left != nil {
			traced := trace.From(ctx)
			public := traced.Public
			defer func() { traced.Public = traced.Public && public }()
		}
		err := world.Retry(ctx, timeout, func() (err error) {
			at, err = a.findFocus(ctx, true)
			if err == nil && left != nil && (at.doc != left.doc || at.ID != left.ID) {
				return fault.New(fault.InputRejected, "the focus moved while the session was paused, so the last %d character(s) were not typed", len(rest)).
					Then("see what the field holds with look()")
			}
			if err != nil || at.Editable {
				return err
			}
			return errorOf(expectFocus.Call(ctx, at.doc, none{}))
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
				return world.IgnoreGone(err)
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
	a.tab.Typing.Note(strings.Join(strokes, ""), at.Secret, true)
	batch := keysAtOnce
	if at.Line {
		batch = 1
	}
	for from := 0; from < len(strokes); from += batch {
		if err := a.checkpoint(ctx); err != nil {
			return from, err
		}
		if err := a.dispatch(ctx, keys.Type(strokes[from:min(from+batch, len(strokes))]...)...); err != nil {
			return len(strokes), err
		}
		report, err := a.flushIn(ctx, at.doc)
		if err != nil {
			return len(strokes), err
		}
		if left := len(strokes) - from - batch; report.replaced && left > 0 {
			return len(strokes), fault.New(fault.InputRejected, "the page was replaced, and the last %d character(s) were not typed", left).
				Then("see where the tab is with look()")
		}
	}
	return len(strokes), world.AsFault(errorOf(endTyping.AfterInput(ctx, at.doc, textArgs{strings.Join(strokes, "")})))
}

func (a *action) awaitRoom(ctx context.Context, left int) (at focus, err error) {
	traced := trace.From(ctx)
	public := traced.Public
	defer func() { traced.Public = traced.Public && public }()
	err = world.Retry(ctx, min(a.timeout, confirmTimeout), func() (err error) {
		if at, err = a.findFocus(ctx, true); err != nil || at.Editable && !at.Full {
			return err
		}
		return errorOf(expectRoom.Call(ctx, at.doc, roomArgs{left}))
	})
	return at, err
}
