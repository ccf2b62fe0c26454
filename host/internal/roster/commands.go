package roster

import (
	"context"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/session"
)

// Controls are what the person's buttons do.
type Controls interface {
	Pause(id string) error
	TakeOver(id string) error
	Resume(id string) error
	Show(ctx context.Context, id string) error
	StopByPerson(ctx context.Context, id string) error
	KeepTab(ctx context.Context, sessionID, targetID string) error
	Resize(ctx context.Context, workspace string, capacity int) error
	Inbox() *inbox.Inbox
	Consent() *consent.Book
}

// Command is a press of a button. Action says which of the other fields it needs.
type Command struct {
	Action  string `json:"action"`
	Session string `json:"session"`
	Target  string `json:"target"`
	Ask     string `json:"ask"`
	Reason  string `json:"reason"`
	Grant   string `json:"grant"`
	Site    string `json:"site"`
	// Rule is "" to remove the site's.
	Rule      consent.Rule `json:"rule"`
	Workspace string       `json:"workspace"`
	Capacity  int          `json:"capacity"`
	// PressedAt is by the daemon's clock, in Unix milliseconds. See CheckOnTime.
	PressedAt int64 `json:"pressedAt"`
}

// Waits reports whether the command waits for a browser. The others are carried out in order, and never behind it.
func (c Command) Waits() bool {
	return c.Action == "show" || c.Action == "stop" || c.Action == "keep" || c.Action == "resize" || c.answers()
}

func (c Command) answers() bool {
	return slices.Contains([]inbox.Choice{inbox.Done, inbox.Decline, inbox.Approve, inbox.GrantReads, inbox.GrantSite}, inbox.Choice(c.Action))
}

// IsFor reports whether a browser's popup may give the command. Rules, grants and workspaces belong to every browser.
func (c Command) IsFor(browserKey string, controls Controls, overview []session.WorkspaceView) bool {
	id := c.Session
	switch {
	case c.Action == "rule" || c.Action == "withdraw" || c.Action == "resize":
		return true
	case c.Action == "details" || c.answers():
		request, listed := controls.Inbox().Find(c.Ask)
		if !listed || request.IsNotice() || request.Browser == browserKey { // Run tells of one that has gone, and a refusal outlasts its session
			return true
		}
		id = request.Session
	}
	return browserOf(overview, id) == browserKey
}

// browserOf is "" for a session that has stopped.
func browserOf(overview []session.WorkspaceView, sessionID string) string {
	for _, workspace := range overview {
		for _, s := range workspace.Sessions {
			if s.ID == sessionID {
				return s.Browser
			}
		}
	}
	return ""
}

// Run carries the command out.
func (c Command) Run(ctx context.Context, controls Controls) error {
	if err := CheckOnTime(c.PressedAt); err != nil {
		return err
	}
	switch c.Action {
	case "pause":
		return controls.Pause(c.Session)
	case "take":
		return controls.TakeOver(c.Session)
	case "resume":
		return controls.Resume(c.Session)
	case "show":
		return controls.Show(ctx, c.Session)
	case "stop":
		return controls.StopByPerson(ctx, c.Session)
	case "keep":
		return controls.KeepTab(ctx, c.Session, c.Target)
	case "resize":
		return controls.Resize(ctx, c.Workspace, c.Capacity)
	case "rule":
		return controls.Consent().SetRule(ctx, c.Site, c.Rule)
	case "withdraw":
		return controls.Consent().Withdraw(ctx, c.Grant)
	}
	if c.answers() {
		return controls.Inbox().Answer(ctx, c.Ask, inbox.Answer{Choice: inbox.Choice(c.Action), Reason: c.Reason})
	}
	return fault.New(fault.InvalidArgument, "%.40q is no action", c.Action).Then("reload the page")
}
