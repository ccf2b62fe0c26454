package host

import (
	"context"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/internal/feed"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/rpc"
)

// watch emits `ready` with its cursor, and then each `event`, until it is cancelled.
func (d *daemon) watch(ctx context.Context, params client.WatchOptions) (struct{}, error) {
	box, err := d.inbox(ctx)
	if err == nil && params.Workspace != "" {
		params.Workspace = strings.TrimSpace(params.Workspace)
		err = d.sessions.CheckWorkspace(params.Workspace)
	}
	if err != nil {
		return struct{}{}, err
	}
	d.watchers.Add(1)
	defer d.watchers.Add(-1)
	if !params.Passive {
		defer box.Attend(params.Workspace)()
	}
	events, cursor := d.sessions.Feed().Read(params.After)
	if len(events) > 0 && params.After == "" {
		params.After = feed.Unfinished
	} else if params.After == "" {
		params.After = cursor
	}
	rpc.Emit(ctx, "ready", params.After)
	for {
		for _, event := range events {
			if params.Workspace == "" || event.Session.Workspace == params.Workspace || event.Type == feed.Missed {
				rpc.Emit(ctx, "event", describeEvent(event, box, params.Pictures))
			}
		}
		if err := d.sessions.Feed().Await(ctx, cursor); err != nil {
			return struct{}{}, err
		}
		events, cursor = d.sessions.Feed().Read(cursor)
	}
}

func describeEvent(event feed.Event, box *inbox.Inbox, withPicture bool) client.Event {
	described := client.Event{
		Type: client.EventType(event.Type), Time: event.Time.UTC().Truncate(time.Millisecond), Cursor: event.Cursor,
		SessionID: event.Session.ID, Workspace: event.Session.Workspace, Agent: event.Session.Agent, Reason: event.Reason,
	}
	if event.Step != nil {
		described.Step = new(loggedStep(*event.Step))
	}
	if event.Request != nil {
		request, stillWaits := box.Find(event.Request.ID)
		if !stillWaits {
			request = *event.Request
		}
		described.Request = new(describeRequest(request, withPicture))
	}
	return described
}
