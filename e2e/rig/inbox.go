package rig

import (
	"context"
	"slices"

	"github.com/webhelm/webhelm/host/client"
)

// Attend plays a product that watches the inbox, until the test ends. Every agent in the home then has
// somebody to ask, so a test of "nobody to ask" cannot share the home.
func (h *Home) Attend() {
	h.T.Helper()
	product := h.Client()
	// Attendance outlasts a call, so it has begun when this short one returns.
	if _, err := product.Inbox(h.T.Context(), client.InboxOptions{Wait: 0.001}); err != nil {
		h.T.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for options := (client.InboxOptions{Wait: 600}); ; {
			inbox, err := product.Inbox(h.T.Context(), options)
			if err != nil {
				return // the test has ended, or the daemon
			}
			for _, request := range inbox.Requests {
				options.Seen = append(options.Seen, request.ID)
			}
		}
	}()
	h.T.Cleanup(func() { <-ended })
}

// withClient closes its connection at once, since its callers poll.
func (h *Home) withClient(use func(context.Context, *client.Client) error) {
	h.T.Helper()
	product, err := client.Connect(context.Background(), client.Options{Home: h.Dir, NoStart: true})
	if err == nil {
		defer product.Close()
		err = use(context.Background(), product)
	}
	if err != nil {
		h.T.Fatal(err)
	}
}

// Inbox returns the session's waiting requests and its refusals, with their pictures. It does not attend.
func (s *Session) Inbox() (inbox client.Inbox) {
	s.home.T.Helper()
	s.home.withClient(func(ctx context.Context, product *client.Client) (err error) {
		inbox, err = product.Inbox(ctx, client.InboxOptions{Pictures: true})
		return err
	})
	foreign := func(request client.Request) bool { return request.SessionID != s.ID }
	return client.Inbox{Requests: slices.DeleteFunc(inbox.Requests, foreign), Refusals: slices.DeleteFunc(inbox.Refusals, foreign)}
}

// AwaitRequest returns the session's oldest waiting request, once it has one.
func (s *Session) AwaitRequest() client.Request {
	s.home.T.Helper()
	var waiting []client.Request
	Eventually(s.home.T, "the session asks the person", func() bool {
		waiting = s.Inbox().Requests
		return len(waiting) > 0
	})
	return waiting[0]
}

// Answer answers a request or a refusal over the RPC.
func (s *Session) Answer(request client.Request, choice client.Choice, reason string) {
	s.home.T.Helper()
	s.home.withClient(func(ctx context.Context, product *client.Client) error {
		return product.Answer(ctx, request.ID, choice, reason)
	})
}
