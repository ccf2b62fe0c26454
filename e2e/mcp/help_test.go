package mcp_test

import (
	"slices"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	daemon "github.com/webhelm/webhelm/host/client"
)

func TestARequestForHelpOutlastsItsCall(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	h.Attend()
	product, c := h.Client(), connectTo(t, serveHTTP(t, h.Command("mcp", "--http", "0")))
	shown := func(message string) (ids []string) {
		inbox, err := product.Inbox(t.Context(), daemon.InboxOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for _, request := range inbox.Requests {
			if request.Message == message {
				ids = append(ids, request.ID)
			}
		}
		return ids
	}
	signIn := object{"message": "Sign in"}
	c.refused("still shown", "request_human", signIn)
	rig.Eventually(t, "the request is shown", func() bool { return len(shown("Sign in")) == 1 })
	first := shown("Sign in")
	c.refused("still shown", "request_human", signIn)
	if again := shown("Sign in"); !slices.Equal(again, first) {
		t.Fatalf("the request %v became %v", first, again)
	}
	if err := product.Answer(t.Context(), first[0], daemon.Done, ""); err != nil {
		t.Fatal(err)
	}
	c.call("request_human", signIn) // the answer came between two calls

	var questions []string
	c.ask("willAnswer", object{"action": "decline"}, &questions)
	if len(questions) != 1 || questions[0] != "The agent asks you to do this in the browser: Sign in" {
		t.Errorf("the client was asked %q", questions)
	}
	c.refused("still shown", "request_human", object{"message": "Pay"}) // a client may decline with nobody there
	c.call("goto_url", object{"url": "about:blank"})
	if left := shown("Pay"); left != nil {
		t.Errorf("an action left the request %v", left)
	}

	code := object{"message": "Enter the code", "timeout": 120}
	c.ask("willAnswer", object{"action": "accept", "content": object{"answer": "Done"}}, new(any))
	c.call("request_human", code)
	c.ask("willAnswer", object{"action": "accept", "content": object{"answer": "Decline"}}, new(any))
	c.refused("declined", "request_human", code)
	if left := shown("Enter the code"); left != nil {
		t.Errorf("an answer in the client left the request %v", left)
	}
}
