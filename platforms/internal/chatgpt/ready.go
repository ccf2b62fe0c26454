package chatgpt

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	readyTimeout = 15 * time.Second
	// historyQuiet is how long the turns must stay as they are before they
	// count as the conversation's whole history, and historyGrace how long a
	// saved conversation may show none.
	historyQuiet = 300 * time.Millisecond
	historyGrace = 5 * time.Second
	// A challenge may pass by itself, and a redirect may be on its way back.
	challengeGrace = 8 * time.Second
	verdictGrace   = 1500 * time.Millisecond
)

// pageState is what readPage in conversation.js sees.
type pageState struct {
	URL             string
	HTTPStatus      int
	RefusedRequests int // answered with 429
	Challenge       bool
	LoggedOut       bool
	TooLong         bool
	LoadFailed      bool
	LimitNotice     bool // in an alert
	LimitText       bool // anywhere outside the messages
	Generating      bool
	Drafts          []string // one for each editable composer
	TurnCount       int
	UserTurns       []string
}

func (t tab) read(ctx context.Context) (state pageState, err error) {
	err = t.Eval(ctx, &state, "readPage")
	return state, err
}

// open loads a path. A page that the site refuses is left to be diagnosed by
// its status, even where Chrome shows its own error page for it.
func (t tab) open(ctx context.Context, path string) error {
	err := t.Goto(ctx, t.origin+path)
	if fault.CodeOf(err) == fault.NavigationFailed {
		if state, unread := t.read(ctx); unread == nil && state.HTTPStatus >= http.StatusBadRequest {
			return nil
		}
	}
	return err
}

// obstacle is a reason not to act yet.
type obstacle struct {
	*fault.Error
	// timeout is how long it may last before waiting is given up, or 0 for
	// as long as the caller waits.
	timeout time.Duration
}

func rateLimited() *fault.Error {
	return fault.New(fault.RateLimited, "ChatGPT reports a rate or usage limit").Then("try again later")
}

func tooLong() *fault.Error {
	return fault.New(fault.ConversationTooLong, "ChatGPT says that the conversation is too long to continue").
		Then("continue in a new conversation")
}

// siteObstacle returns what keeps the whole site from being used, if anything.
func (t tab) siteObstacle(state pageState) *obstacle {
	switch {
	case state.Challenge && len(state.Drafts) == 0:
		return &obstacle{fault.New(fault.ChallengeRequired, "ChatGPT shows a challenge that asks to verify a human").
			Then("complete it in a visible browser, and run headed"), challengeGrace}
	case state.LoggedOut || isLoginURL(t.origin, state.URL) || state.HTTPStatus == http.StatusUnauthorized:
		return &obstacle{fault.New(fault.AuthenticationRequired, "this browser is not logged in to ChatGPT").
			Then("log in there; for a harness profile, run `webhelm harness bootstrap`"), verdictGrace}
	case state.LimitNotice || state.HTTPStatus == http.StatusTooManyRequests:
		return &obstacle{rateLimited(), verdictGrace}
	case state.HTTPStatus >= http.StatusInternalServerError && len(state.Drafts) == 0:
		return &obstacle{fault.New(fault.NavigationFailed, "ChatGPT answered HTTP %d", state.HTTPStatus).
			Then("try again later"), verdictGrace}
	}
	return nil
}

// sendObstacle returns what keeps the prompt from being sent to the place.
func (t tab) sendObstacle(state pageState, to place, prompt string) *obstacle {
	if blocked := t.siteObstacle(state); blocked != nil {
		return blocked
	}
	switch {
	case state.TooLong:
		return &obstacle{tooLong(), verdictGrace}
	case state.LoadFailed || state.HTTPStatus >= http.StatusBadRequest && len(state.Drafts) == 0:
		return &obstacle{fault.New(fault.ThreadLoadFailed, "ChatGPT could not load %s", to.path()).
			Then("check that the conversation exists in this account"), verdictGrace}
	case !to.isAt(t.origin, state.URL):
		return &obstacle{fault.New(fault.ThreadRedirectMismatch, "ChatGPT shows %s in place of %s", withoutQuery(state.URL), to.path()).
			Then("check that the conversation exists in this account"), 2 * verdictGrace}
	case state.Generating:
		return &obstacle{Error: fault.New(fault.ConversationBusy, "ChatGPT is still answering").Then("send again when it has finished")}
	case len(state.Drafts) == 0 && (state.LimitText || state.RefusedRequests > 0):
		return &obstacle{Error: rateLimited()}
	case len(state.Drafts) != 1:
		return &obstacle{Error: fault.New(fault.ComposerNotFound, "the page has %d editable composers, not one", len(state.Drafts)).
			Then("the site may have changed")}
	case isPrefilling(state.URL):
		return &obstacle{Error: fault.New(fault.SendNotReady, "the page is about to fill the composer from its URL")}
	case !isBlank(state.Drafts[0]) && !sameDraft(state.Drafts[0], prompt):
		return &obstacle{Error: fault.New(fault.SendNotReady, "the composer holds a draft, which is never overwritten").
			Then("send or clear the draft")}
	}
	return nil
}

// Patience says how long sending waits for the page.
type Patience struct {
	// Answer bounds the wait for a running answer, and Ready that for anything else.
	Answer, Ready time.Duration
}

// awaitReady waits until the prompt can be typed and the history has loaded.
func (t tab) awaitReady(ctx context.Context, to place, prompt string, timeouts Patience) (state pageState, err error) {
	var cause site.Streak[fault.Code]
	var history site.Streak[int]
	start, readyBy := site.Now(ctx), site.Now(ctx).Add(timeouts.Ready)
	var blocked *obstacle
	_, err = site.Poll(ctx, timeouts.Answer+timeouts.Ready, func() (bool, error) {
		state, err = t.read(ctx)
		if err != nil {
			return false, err
		}
		quiet := history.Of(state.TurnCount)
		blocked = t.sendObstacle(state, to, prompt)
		if blocked == nil {
			clear := cause.Of("")
			if to.conversation != "" && state.TurnCount == 0 {
				return clear >= historyGrace, nil
			}
			return min(clear, quiet) >= historyQuiet, nil
		}
		lasted := cause.Of(blocked.Code)
		if blocked.Code == fault.ConversationBusy {
			readyBy = site.Now(ctx).Add(timeouts.Ready)
			return site.Now(ctx).Sub(start) >= timeouts.Answer, nil
		}
		return blocked.timeout > 0 && lasted >= blocked.timeout || site.Now(ctx).After(readyBy), nil
	})
	if err == nil && blocked != nil {
		err = blocked.Error
	}
	return state, err
}

// watch is Poll on a page that may turn out to be a login or a challenge.
func (t tab) watch(ctx context.Context, limit time.Duration, check func(pageState) (bool, error)) (bool, error) {
	var cause site.Streak[fault.Code]
	var blocked *obstacle
	done, err := site.Poll(ctx, limit, func() (bool, error) {
		state, err := t.read(ctx)
		if err != nil {
			return false, err
		}
		blocked = t.siteObstacle(state)
		if blocked != nil {
			return cause.Of(blocked.Code) >= blocked.timeout, nil
		}
		cause.Of("")
		return check(state)
	})
	if err == nil && blocked != nil {
		return false, blocked.Error
	}
	return done, err
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// sameDraft compares a composer's text with a prompt. Chrome types some spaces
// as no-break spaces, so that they do not collapse.
func sameDraft(draft, prompt string) bool {
	return strings.ReplaceAll(draft, "\u00a0", " ") == strings.ReplaceAll(prompt, "\u00a0", " ")
}
