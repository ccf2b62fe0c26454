package roster

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/inbox"
)

// Controls are what the person's buttons do.
type Controls interface {
	Pause(id string) error
	Resume(id string) error
	Show(ctx context.Context, id string) error
	StopByPerson(ctx context.Context, id string) error
	KeepTab(ctx context.Context, sessionID, targetID string) error
	Inbox() *inbox.Inbox
}

// Command is a press of a button. Action says which of the other fields it needs.
type Command struct {
	Action  string `json:"action"`
	Session string `json:"session"`
	Target  string `json:"target"`
	Ask     string `json:"ask"`
	Reason  string `json:"reason"`
}

// Waits reports whether the command waits for a browser. The others are carried out in order, and never behind it.
func (c Command) Waits() bool { return c.Action == "show" || c.Action == "stop" || c.Action == "keep" }

// Run carries the command out.
func (c Command) Run(ctx context.Context, controls Controls) error {
	switch c.Action {
	case "pause":
		return controls.Pause(c.Session)
	case "resume":
		return controls.Resume(c.Session)
	case "show":
		return controls.Show(ctx, c.Session)
	case "stop":
		return controls.StopByPerson(ctx, c.Session)
	case "keep":
		return controls.KeepTab(ctx, c.Session, c.Target)
	case "done", "decline":
		return controls.Inbox().Answer(ctx, c.Ask, inbox.Answer{Choice: inbox.Choice(c.Action), Reason: c.Reason})
	}
	return fault.New(fault.InvalidArgument, "%.40q is no action", c.Action).Then("reload the page")
}
