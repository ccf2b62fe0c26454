package runner

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// playWithDownloads is routine.Play, with its files put into the folder that the caller has chosen, if any.
func playWithDownloads(ctx context.Context, s *session.Session, order routine.Order) routine.Result {
	caller := settings.From(ctx)
	if caller.Downloads == "" {
		return routine.Play(ctx, s, order)
	}
	folder, err := caller.Path(caller.Downloads)
	var finish func(context.Context) ([]string, error)
	if err == nil {
		finish, err = s.DivertDownloads(folder)
	}
	if err != nil {
		return routine.Result{Routine: order.Routine.Name, Failure: &routine.Failure{Error: fault.From(err)}}
	}
	result := routine.Play(ctx, s, order)
	paths, err := finish(ctx)
	if paths != nil && result.Read["downloads"] == nil {
		result.Read["downloads"] = plainjson.Must(paths)
	}
	if err != nil && result.OK {
		result.OK, result.Failure = false, &routine.Failure{Error: fault.From(err)}
	}
	return result
}
