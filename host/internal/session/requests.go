package session

import (
	"context"
	"net/url"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/internal/pause"
)

// Inbox holds the sessions' requests for the person's help.
func (m *Manager) Inbox() *inbox.Inbox { return m.services.inbox }

// Consent has the person's rules for sites, and their grants.
func (m *Manager) Consent() *consent.Book { return m.services.consent }

// canAsk reports whether anyone would see a request in the inbox.
func (s *Session) canAsk() bool {
	return !s.browser.Headless() && s.services.extension.Connected(s.browser.Key()) || s.services.inbox.Attended(s.workspace)
}

func (c *call) AskHuman(ctx context.Context, message string, timeout time.Duration) error {
	s := c.session
	tab, err := c.Tab(ctx, "")
	if err != nil {
		return err
	}
	if !s.canAsk() {
		return fault.New(fault.Unsupported, "there is nobody to ask: this browser is headless or has no webhelm extension, and no dashboard is open").
			Then("tell the user to run `webhelm dashboard --open`, and ask again once they have")
	}
	tab.Doze()
	defer s.handover.Ask()()
	request := s.asker()
	request.Target, request.Message = tab.ID(), message
	if address, err := url.Parse(tab.URL()); err == nil {
		request.Site = address.Host
	}
	whileOwned, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(s.tabs.AwaitGone(whileOwned, tab.ID())) }()
	ctx, cancel := pause.WithLimit(whileOwned, 0, timeout,
		fault.New(fault.Timeout, "nobody pressed Done within %s", timeout).Then("ask again, or tell the user yourself"))
	defer cancel()
	err = s.services.inbox.Ask(ctx, request)
	if err == nil || fault.CodeOf(err) == fault.Declined {
		s.giveBack()
	}
	return err
}
