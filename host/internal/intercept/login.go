package intercept

import (
	"context"

	"github.com/mafredri/cdp/protocol/fetch"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Login answers one origin's HTTP authentication.
type Login struct{ Origin, User, Password string }

// pendingLogin is used once. A second challenge means that it was wrong.
type pendingLogin struct {
	Login
	used bool
}

// WithLogin answers the challenge that a document meets while load runs. Chrome then remembers the login for the tab's jar.
// At any other time challenges are left to Chrome, so that no request is paused for their sake.
func (t *Tab) WithLogin(ctx context.Context, login Login, load func() error) error {
	set := func(pending *pendingLogin) *browser.Pending {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.login = pending
		return t.pauseLocked(t.root)
	}
	defer set(nil)
	if err := set(&pendingLogin{Login: login}).Wait(ctx, nil); err != nil {
		return browser.Explain(err)
	}
	return load()
}

// pauseLocked has a channel pause all that the tab needs now.
func (t *Tab) pauseLocked(channel *browser.Channel) *browser.Pending {
	reach, answers := t.reach, t.login != nil && channel == t.root
	if t.relayed { // the shim waits for a popup by a request of its own
		reach = Writes
	}
	if answers {
		reach = max(reach, Documents)
	}
	return reach.enable(channel, answers)
}

func (t *Tab) answerChallenge(event *fetch.AuthRequiredReply) {
	t.mu.Lock()
	defer t.mu.Unlock()
	answer, login, asker := fetch.AuthChallengeResponse{Response: "Default"}, t.login, event.AuthChallenge
	switch {
	case login == nil || asker.Origin != login.Origin || browser.OrZero(asker.Source) == "Proxy":
	case login.used:
		answer.Response = "CancelAuth"
	default:
		login.used = true
		answer = fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: &login.User, Password: &login.Password}
	}
	t.root.Send(fetch.NewContinueWithAuthArgs(event.RequestID, answer))
}
