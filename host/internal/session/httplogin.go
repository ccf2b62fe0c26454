package session

import (
	"context"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/intercept"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/redact"
)

// loginTimeout is how long a site has to answer the person's login.
const loginTimeout = 30 * time.Second

func (c *call) WithLogin(ctx context.Context, t *page.Tab, origin, user, password string, load func() error) error {
	return c.session.tabs.WithLogin(ctx, t, intercept.Login{Origin: origin, User: user, Password: password}, load)
}

// LogInByPerson answers the challenge that the person saw, and loads the page again. It reports whether the site asks once more.
// The password is kept only in memory, to be blotted out.
func (s *Session) LogInByPerson(ctx context.Context, t *page.Tab, seen tab.Challenge, user, password string) (refused bool, err error) {
	if now, asked := t.Challenge(); !asked || now.Origin != seen.Origin {
		return false, fault.New(fault.NotFound, "That page no longer asks for a login.")
	}
	s.typed.NotePerson("", password, true)
	s.typed.NotePerson("", redact.BasicToken(user, password), true)
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fault.New(fault.Timeout, "The site did not answer the login."))
	defer cancel()
	err = s.tabs.WithLogin(ctx, t, intercept.Login{Origin: seen.Origin, User: user, Password: password}, func() error {
		before := t.Loads.Get()
		if address, _, _ := strings.Cut(before.URL, "#"); before.Posted { // its form is not sent again
			t.Channel().Send(cdppage.NewNavigateArgs(address))
		} else {
			t.Channel().Send(cdppage.NewReloadArgs())
		}
		began := false
		return t.Await(ctx, func() bool {
			now := t.Loads.Get()
			began = began || now.Started
			return now.Commits != before.Commits || began && !now.Started // the answer may be a download
		})
	})
	again, asked := t.Challenge()
	return asked && again.Origin == seen.Origin && again.Load != seen.Load, err
}
