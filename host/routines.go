package host

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/runner"
)

func (d *daemon) runRoutine(ctx context.Context, params runner.RoutineParams) (routine.Result, error) {
	return d.runner.RunRoutine(ctx, params)
}
