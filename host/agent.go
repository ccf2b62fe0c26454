package host

import (
	"context"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/internal/agent"
	"github.com/webhelm/webhelm/host/internal/rpc"
)

type conversationParams struct {
	ID      string         `json:"id"`
	Control client.Control `json:"control"`
}

func (d *daemon) runAgent(ctx context.Context, request agent.Request) (agent.RunResult, error) {
	return d.agent.Run(ctx, request, func(kind string, data any) { rpc.Emit(ctx, kind, data) })
}

func (d *daemon) controlAgent(ctx context.Context, params conversationParams) (client.Conversation, error) {
	return d.agent.Control(ctx, params.ID, params.Control)
}

func (d *daemon) replyToAgent(_ context.Context, reply agent.Reply) (struct{}, error) {
	d.agent.Reply(reply)
	return struct{}{}, nil
}

func (d *daemon) showConversation(ctx context.Context, params conversationParams) (client.Conversation, error) {
	return d.agent.Show(ctx, params.ID)
}

func (d *daemon) listConversations(ctx context.Context, _ struct{}) (map[string]any, error) {
	list, err := d.agent.List(ctx)
	return map[string]any{"conversations": list}, err
}
