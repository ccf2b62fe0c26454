package host

import (
	"context"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/settings"
)

const (
	// attendGrace bridges the gap between two calls of a product's loop.
	attendGrace = 5 * time.Second
	// maxInboxWait is in seconds.
	maxInboxWait = 3600
)

// inbox is for the person's products, and not for a confined client.
func (d *daemon) inbox(ctx context.Context) (*inbox.Inbox, error) {
	if settings.From(ctx).Confined() {
		return nil, fault.New(fault.NotAllowed, "this client may not read or answer the person's requests").Then("ask the person to answer in the popup or the dashboard")
	}
	return d.sessions.Inbox(), nil
}

func (d *daemon) listInbox(ctx context.Context, params client.InboxOptions) (list client.Inbox, err error) {
	box, err := d.inbox(ctx)
	if err != nil {
		return list, err
	}
	if params.Wait < 0 || params.Wait > maxInboxWait {
		return list, fault.New(fault.InvalidArgument, "a wait of %g s is out of range", params.Wait).Then("give 0 to %d", maxInboxWait)
	}
	if params.Wait == 0 {
		return d.describeInbox(params), nil
	}
	leave := box.Attend(params.Workspace)
	defer func() { time.AfterFunc(attendGrace, leave) }()
	var changed notify.Signal
	defer d.sessions.OnChange(changed.Notify)()
	waiting, cancel := context.WithTimeout(ctx, time.Duration(params.Wait*float64(time.Second)))
	defer cancel()
	_ = changed.Await(waiting, func() bool { // when the time is up, the list is the answer all the same
		list = d.describeInbox(params)
		return slices.ContainsFunc(list.Requests, func(r client.Request) bool { return !slices.Contains(params.Seen, r.ID) })
	})
	return list, context.Cause(ctx)
}

func (d *daemon) describeInbox(params client.InboxOptions) client.Inbox {
	list := client.Inbox{Requests: []client.Request{}, Refusals: []client.Request{}}
	add := func(to *[]client.Request, request inbox.Request) {
		if params.Workspace == "" || request.Workspace == params.Workspace {
			*to = append(*to, describeRequest(request, params.Pictures && !slices.Contains(params.Seen, request.ID)))
		}
	}
	for _, request := range d.sessions.Inbox().Waiting() {
		add(&list.Requests, request)
	}
	for _, refusal := range d.sessions.Inbox().Refusals() {
		add(&list.Refusals, refusal)
	}
	for _, notice := range d.sessions.Inbox().Notices() {
		add(&list.Notices, notice)
	}
	return list
}

func describeRequest(request inbox.Request, withPicture bool) client.Request {
	described := client.Request{
		ID: request.ID, SessionID: request.Session, Agent: request.Agent, Workspace: request.Workspace, Browser: request.Browser,
		TargetID: request.Target, Site: request.Site, Message: request.Message, Since: request.Since,
	}
	for _, choice := range request.Choices() {
		described.Choices = append(described.Choices, client.Choice(choice))
	}
	approval := request.Approval
	if approval == nil {
		return described
	}
	described.Approval = &client.Approval{Step: approval.Step, Row: approval.Row, Confirmation: approval.Confirmation, Expires: approval.Expires}
	if withPicture {
		described.Approval.Picture = approval.Picture
	}
	for _, w := range approval.Writes {
		held := client.HeldWrite{Method: w.Method, Host: w.Host, Path: w.Path, Operation: w.Operation, Deletes: w.Deletes, More: w.More}
		for _, field := range w.Fields {
			held.Fields = append(held.Fields, client.WriteField(field))
		}
		described.Approval.Writes = append(described.Approval.Writes, held)
	}
	return described
}

func (d *daemon) answerInbox(ctx context.Context, params struct {
	ID     string       `json:"id"`
	Choice inbox.Choice `json:"choice"`
	Reason string       `json:"reason"`
}) (map[string]any, error) {
	box, err := d.inbox(ctx)
	if err != nil {
		return nil, err
	}
	return map[string]any{"id": params.ID, "answered": true}, box.Answer(ctx, params.ID, inbox.Answer{Choice: params.Choice, Reason: params.Reason})
}
