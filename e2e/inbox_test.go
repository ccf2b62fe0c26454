package e2e

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

// It has a home of its own, since a product that waits gives every agent there somebody to ask.
func TestAProductAnswersForThePerson(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.ServeInvoices(t)
	product := h.Client()
	list := func(options client.InboxOptions) []client.Request {
		t.Helper()
		inbox, err := product.Inbox(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		return inbox.Requests
	}
	s := h.Start(site.URL, "--writes", "ask", "--name", "payer")
	list(client.InboxOptions{})
	s.Fails(`request_human("Anyone?")`, "unsupported")

	h.Attend()
	wait := s.InBackground(`request_human("Sign in"); ` + rig.PayInvoice)
	help := list(client.InboxOptions{Wait: 60})[0]
	if help.Message != "Sign in" || help.Agent != "payer" || help.Workspace != "Harness" || help.Approval != nil {
		t.Errorf("the request for help is %+v", help)
	}
	s.Answer(help, client.Done, "")

	held := list(client.InboxOptions{Wait: 60, Seen: []string{help.ID}, Workspace: "Harness", Pictures: true})[0]
	write := held.Approval.Writes[0]
	if write.Path != "/payments" || write.Fields[0] != (client.WriteField{Name: "payee", Value: "Acme Paper Ltd", Typed: true}) ||
		!slices.Contains(write.Fields, client.WriteField{Name: "csrf_token", Value: "***"}) ||
		!strings.Contains(held.Approval.Step, "Send payment") || !bytes.HasPrefix(held.Approval.Picture, []byte("\xff\xd8")) {
		t.Errorf("after %s, with a picture of %d bytes, the held write is %+v", held.Approval.Step, len(held.Approval.Picture), write)
	}
	if again := list(client.InboxOptions{Wait: 0.05, Seen: []string{held.ID}, Pictures: true}); len(again) != 1 || again[0].Approval.Picture != nil {
		t.Errorf("a wait that ran out listed %d requests, or repeated a picture", len(again))
	}
	if others := list(client.InboxOptions{Workspace: "Other"}); len(others) > 0 {
		t.Errorf("another workspace has %d requests", len(others))
	}

	confined := h.Client()
	confined.SetRoots([]string{h.Work})
	_, listing := confined.Inbox(t.Context(), client.InboxOptions{})
	_, negative := product.Inbox(t.Context(), client.InboxOptions{Wait: -1})
	for i, c := range []struct {
		err  error
		want fault.Code
	}{
		{listing, fault.NotAllowed},
		{confined.Answer(t.Context(), held.ID, client.Approve, ""), fault.NotAllowed},
		{negative, fault.InvalidArgument},
		{product.Answer(t.Context(), held.ID, client.Done, ""), fault.InvalidArgument},
		{product.Answer(t.Context(), help.ID, client.Done, ""), fault.NotFound},
	} {
		if fault.CodeOf(c.err) != c.want {
			t.Errorf("case %d: got %v, want %s", i, c.err, c.want)
		}
	}
	site.Received(t)
	s.Answer(held, client.Approve, "")
	if got := wait(); got != "sent" {
		t.Errorf("the agent got: %s", got)
	}
	site.Received(t, "POST /payments")
}
