package host

import (
	"context"
	"encoding/json"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/batch"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/workspace"
)

type eachParams struct {
	Name string            `json:"name"`
	Args map[string]string `json:"args"`
	// File only names the rows, which are in Text.
	File           string  `json:"file"`
	Text           string  `json:"text"`
	Parallel       *int    `json:"parallel"`
	Resume         bool    `json:"resume"`
	Restart        bool    `json:"restart"`
	Browser        string  `json:"browser"`
	WaitSeconds    float64 `json:"wait"`
	TimeoutSeconds float64 `json:"timeout"`
}

func (d *daemon) runEach(ctx context.Context, params eachParams) (batch.Summary, error) {
	caller := settings.From(ctx)
	writes, err := workspace.ParseWrites(caller.Writes)
	if err != nil {
		return batch.Summary{}, err
	}
	if params.File == "" {
		return batch.Summary{}, fault.New(fault.InvalidArgument, "the rows have no file").Then("name one, by which a later call can resume them")
	}
	saved, err := d.runner.Routines().Load(params.Name)
	if err != nil {
		return batch.Summary{}, err
	}
	session := runner.RoutineParams{Name: params.Name, Browser: params.Browser, WaitSeconds: params.WaitSeconds, TimeoutSeconds: params.TimeoutSeconds}
	order := batch.Order{
		File: caller.Abs(params.File), Text: params.Text, Args: params.Args, Identity: caller.Identity,
		Parallel: 1, Resume: params.Resume, Restart: params.Restart, Dry: writes == workspace.DenyWrites,
	}
	if params.Parallel != nil {
		order.Parallel = *params.Parallel
	}
	return d.batches.Run(ctx, batch.TaskOf(d.runner, saved, session.AsAction()), order, batch.Listener{
		Line:     func(line json.RawMessage) { rpc.Emit(ctx, "row", line) },
		Progress: func(text string) { rpc.Emit(ctx, "progress", text) },
	})
}
