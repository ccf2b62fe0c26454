package chatgpt

import (
	"context"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	confirmTimeout   = 5 * time.Second
	firstSaveTimeout = 12 * time.Second
	confirmStable    = 600 * time.Millisecond

	unfoldTries = 4
	unfoldPause = 400 * time.Millisecond

	// A rendered code block drops its fences and a little more.
	maxOmitted  = 24
	matchedEnds = 64
)

// turn is a user's message as readTurns in conversation.js sees it.
type turn struct {
	ID, Key         string
	Texts           []string
	HasCode, Folded bool
}

// shows reports whether the turn is the prompt, with white space collapsed.
func (t turn) shows(prompt string) bool {
	want := site.Collapse(prompt)
	return slices.ContainsFunc(t.Texts, func(text string) bool {
		text = site.Collapse(text)
		return text == want || t.HasCode && omitsLittle([]rune(want), []rune(text))
	})
}

func omitsLittle(want, shown []rune) bool {
	omitted, ends := len(want)-len(shown), min(matchedEnds, len(shown))
	if omitted < 1 || omitted > maxOmitted ||
		!slices.Equal(want[:ends], shown[:ends]) || !slices.Equal(want[len(want)-ends:], shown[len(shown)-ends:]) {
		return false
	}
	// Characters may be missing, but none may be different.
	for _, char := range shown {
		if char != ' ' {
			at := slices.Index(want, char)
			if at < 0 {
				return false
			}
			want = want[at+1:]
		}
	}
	return true
}

// newKeys returns the turns that follow the last of the earlier ones. Counts
// say nothing, since the page drops old turns and loads history late. Anchored
// is false when no earlier turn is there to tell new turns from late history.
func newKeys(earlier, now []string) (keys []string, anchored bool) {
	for i, key := range slices.Backward(now) {
		if slices.Contains(earlier, key) {
			return now[i+1:], true
		}
	}
	return now, false
}

// witness looks for the turn that a click on Send should have added.
type witness struct {
	tab
	prompt string
	before pageState
	// proven holds the turns once read in full: a long one may fold again.
	proven     map[string]bool
	unfolds    int
	unfoldedAt time.Time
}

// find returns the one new turn that is the prompt, or nil.
func (w *witness) find(ctx context.Context, state pageState) (*turn, error) {
	keys, anchored := newKeys(w.before.UserTurns, state.UserTurns)
	if len(keys) == 0 || len(keys) > 1 && !anchored {
		return nil, nil
	}
	var turns []turn
	if err := w.Eval(ctx, &turns, "readTurns", keys); err != nil {
		return nil, err
	}
	var matches []turn
	for _, candidate := range turns {
		if w.proven[candidate.Key] || candidate.shows(w.prompt) {
			w.proven[candidate.Key] = true
			matches = append(matches, candidate)
		} else if candidate.Folded && w.unfolds < unfoldTries && time.Since(w.unfoldedAt) > unfoldPause {
			w.unfold(ctx, candidate.Key)
			return w.find(ctx, state)
		}
	}
	if len(matches) != 1 {
		return nil, nil
	}
	return &matches[0], nil
}

func (w *witness) unfold(ctx context.Context, key string) {
	var button string
	if w.Eval(ctx, &button, "findShowMore", key) == nil && button != "" {
		_ = w.Do(ctx, "click", map[string]any{"selector": button, "timeout": 1}) // a miss uses up one of the tries
	}
	w.unfolds++
	w.unfoldedAt = time.Now()
}

// refusal returns the site's answer to the click, if that was no.
func (w *witness) refusal(state pageState) *fault.Error {
	switch {
	case state.TooLong:
		return tooLong()
	case state.LimitNotice, state.LimitText && !w.before.LimitText, state.RefusedRequests > w.before.RefusedRequests:
		return rateLimited()
	}
	if blocked := w.siteObstacle(state); blocked != nil {
		return blocked.Error
	}
	return nil
}

// confirm waits for the proof of a send: one new turn with the prompt, an
// empty composer and a saved conversation, all holding for a moment.
func (t tab) confirm(ctx context.Context, to place, prompt string, before pageState) (delivery, error) {
	limit := confirmTimeout
	if to.conversation == "" {
		limit = firstSaveTimeout
	}
	w := witness{tab: t, prompt: prompt, before: before, proven: map[string]bool{}}
	start := site.Now(ctx)
	var seen delivery
	var lacking string
	var stable site.Streak[delivery]
	var confirmed bool
	_, err := site.Poll(ctx, afterClickLimit, func() (bool, error) {
		state, err := t.read(ctx)
		if err != nil {
			return false, err
		}
		if refused := w.refusal(state); refused != nil {
			seen.shown = false
			return false, refused
		}
		found, err := w.find(ctx, state)
		if err != nil {
			return false, err
		}
		seen, lacking = t.judge(state, found, to)
		held := stable.Of(seen)
		confirmed = lacking == "" && held >= confirmStable
		// Unfolding takes time of its own, and a proof that has begun may finish.
		allowed := limit + time.Duration(w.unfolds)*time.Second
		if lacking == "" {
			allowed += confirmStable
		}
		return confirmed || site.Now(ctx).Sub(start) > allowed, nil
	})
	seen.clicked = true
	switch code := fault.CodeOf(err); {
	case confirmed:
		return seen, nil
	case code == fault.RateLimited || code == fault.ConversationTooLong || code == fault.AuthenticationRequired:
		return seen, unconfirmed(fault.From(err))
	case err != nil:
		lacking = fault.From(err).Cause
	case lacking == "":
		lacking = "the page kept changing"
	}
	return seen, unconfirmed(fault.New(fault.SubmissionUnverified, "Send was clicked, but %s", lacking))
}

// judge says what the page shows of a delivery, and what it lacks.
func (t tab) judge(state pageState, found *turn, to place) (seen delivery, lacking string) {
	if found == nil {
		return seen, "the page does not show the message as one new turn"
	}
	if slices.ContainsFunc(state.Drafts, func(draft string) bool { return !isBlank(draft) }) {
		return seen, "the composer was not emptied"
	}
	seen.shown, seen.messageID = true, found.ID
	at, _ := placeOf(t.origin, state.URL)
	if at.conversation == "" || to.conversation != "" && at.conversation != to.conversation {
		return seen, "the address is not that of the saved conversation"
	}
	seen.url, seen.conversation = withoutQuery(state.URL), at.conversation
	return seen, ""
}
