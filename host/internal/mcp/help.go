package mcp

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
)

const (
	// helpWait is inside the minute after which some clients give a call up.
	helpWait = 50 * time.Second
	// elicitDelay lets a request that cannot be made fail before the client shows a question.
	elicitDelay = time.Second
)

// helpRequest is a request to the person. It outlasts the call that made it, so that the next can wait on.
type helpRequest struct {
	message string
	cancel  context.CancelFunc
	// dismissed says that the client has closed its own question, and is not asked again.
	dismissed bool

	// value and err are set before done is closed.
	done  chan struct{}
	value json.RawMessage
	err   error
}

// withdrawHelp ends the session's request, if it has one.
func (o *owned) withdrawHelp() {
	if o.help != nil {
		o.help.cancel()
		<-o.help.done
		o.help = nil
	}
}

// askForHelp waits for the person to answer, in webhelm or in the MCP client.
func (s *server) askForHelp(ctx context.Context, daemon *client.Client, in *owned, h *helper.Helper, args arguments) (json.RawMessage, error) {
	message := args.text("message")
	if in.help == nil || in.help.message != message {
		in.withdrawHelp()
		asking, cancel := context.WithCancel(s.life)
		made := &helpRequest{message: message, cancel: cancel, done: make(chan struct{})}
		go func() {
			defer close(made.done)
			made.value, made.err = daemon.CallHelper(asking, in.id, h.Name, args)
		}()
		in.help = made
	}
	request := in.help
	var giveUp <-chan time.Time
	if !args.has("timeout") { // a caller that gives one knows its client
		giveUp = time.After(helpWait)
	}
	ctx, cancel := context.WithCancel(ctx)
	answered := make(chan error, 1)
	var eliciting sync.WaitGroup
	eliciting.Go(func() { request.elicit(ctx, answered) })
	defer eliciting.Wait()
	defer cancel()
	select {
	case <-giveUp:
		return nil, fault.New(fault.Timeout, "the person has not answered within %s, and the request is still shown", helpWait).
			Then("call %s again with the same message to wait on; any action withdraws it", h.Name)
	case <-request.done:
		in.withdrawHelp()
		return request.value, request.err
	case err := <-answered:
		in.withdrawHelp()
		return json.RawMessage("null"), err
	case <-ctx.Done():
		in.withdrawHelp()
		return nil, context.Cause(ctx)
	}
}

// elicit puts the request to a client that can show a question, and sends the person's answer if there is one.
// Only a filled-in form counts, since a client that runs unattended accepts or declines by itself.
func (r *helpRequest) elicit(ctx context.Context, answered chan<- error) {
	select {
	case <-time.After(elicitDelay):
	case <-ctx.Done():
		return
	}
	if r.dismissed {
		return
	}
	choice := schema{"type": "string", "title": "Your answer", "enum": []string{"Done", "Decline"}}
	answer, err := requestOf(ctx).Session.Elicit(ctx, &sdk.ElicitParams{
		Message:         "The agent asks you to do this in the browser: " + r.message,
		RequestedSchema: schema{"type": "object", "properties": schema{"answer": choice}, "required": []string{"answer"}},
	})
	switch {
	case err != nil || answer.Action != "accept" || answer.Content == nil:
		r.dismissed = ctx.Err() == nil
	case answer.Content["answer"] == "Done":
		answered <- nil
	default:
		answered <- fault.New(fault.Declined, "the person declined").Then("do not ask again; tell the user what is left undone")
	}
}
