package session

import (
	"context"
	"net/url"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/internal/pause"
)

// Inbox holds the sessions' requests for the person's help.
func (m *Manager) Inbox() *inbox.Inbox { return m.services.inbox }

func (c *call) AskHuman(ctx context.Context, message string, timeout time.Duration) error {
	s := c.session
	tab, err := c.Tab(ctx, "")
	if err != nil {
		return err
	}
	connection, _ := s.browser.latest()
	if (connection.Headless || !s.services.extension.Connected(s.browser.key)) && !s.services.inbox.Attended() {
		return fault.New(fault.Unsupported, "there is nobody to ask: this browser is headless or has no webhelm extension, and no dashboard is open").
			Then("tell the user to run `webhelm dashboard --open`, and ask again once they have")
	}
	tab.Doze()
	request := inbox.Request{Session: s.id, Target: tab.ID(), Message: message}
	if address, err := url.Parse(tab.URL()); err == nil {
		request.Site = address.Host
	}
	ctx, stop := s.tabs.whileOwned(ctx, tab.ID())
	defer stop()
	ctx, cancel := pause.WithLimit(ctx, 0, timeout,
		fault.New(fault.Timeout, "nobody pressed Done within %s", timeout).Then("ask again, or tell the user yourself"))
	defer cancel()
	return s.services.inbox.Ask(ctx, request)
}

// whileOwned returns a context that also ends, with the reason, when the tab leaves the session.
func (t *tabSet) whileOwned(ctx context.Context, targetID string) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		var gone error
		_ = t.browser.await(ctx, func() bool { // it fails only once ctx has ended
			gone = t.missingLocked(targetID)
			return gone != nil
		})
		cancel(gone)
	}()
	return ctx, func() { cancel(nil) }
}
