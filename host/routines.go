package host

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/harness"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
)

const defaultRunsListed = 20

type routineParams struct {
	Name  string `json:"name"`
	Limit int    `json:"limit"`
}

func (d *daemon) runRoutine(ctx context.Context, params struct {
	runner.RoutineParams
	Workspace string `json:"workspace"`
}) (routine.Result, error) {
	caller, err := settings.From(ctx).InWorkspace(params.Workspace)
	if err != nil {
		return routine.Result{}, err
	}
	return d.runner.RunRoutine(settings.With(ctx, caller), params.RoutineParams)
}

func (d *daemon) saveRoutine(ctx context.Context, params struct {
	routine.Draft
	SessionID string `json:"session_id"`
}) (runner.Saved, error) {
	id, err := d.sessions.Resolve(ctx, params.SessionID)
	if err != nil {
		return runner.Saved{}, err
	}
	return d.runner.SaveRoutine(ctx, id, params.Draft)
}

func (d *daemon) listRoutines(context.Context, struct{}) (runner.Listing, error) {
	return d.runner.ListRoutines(), nil
}

func (d *daemon) showRoutine(_ context.Context, params routineParams) (map[string]string, error) {
	shelf := d.runner.Routines()
	text, err := shelf.Read(params.Name)
	if err == nil {
		_, err = routine.Parse(shelf.Path(params.Name), text)
	}
	return map[string]string{"path": shelf.Path(params.Name), "text": text}, err
}

func (d *daemon) deleteRoutine(ctx context.Context, params routineParams) (map[string]string, error) {
	schedules, err := d.harness.Appointments(ctx)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(schedules, func(booked harness.Booked) bool { return booked.Action == params.Name }) {
		return nil, fault.New(fault.NotAllowed, "the routine %s has a schedule, which would then fail", params.Name).
			Then("run `webhelm routine unschedule %s` first", params.Name)
	}
	return map[string]string{"deleted": params.Name}, d.runner.Routines().Delete(params.Name)
}

// routineRun is one entry of routine.runs. It has no result while it lasts, or if a crash broke it off.
type routineRun struct {
	Run        int64           `json:"run"`
	Routine    string          `json:"routine"`
	SessionID  string          `json:"session_id"`
	Time       time.Time       `json:"time"`
	DurationMS int64           `json:"duration_ms,omitempty"`
	From       int             `json:"from"`
	Args       json.RawMessage `json:"args"`
	Result     json.RawMessage `json:"result,omitempty"`
}

func (d *daemon) listRoutineRuns(ctx context.Context, params routineParams) (map[string][]routineRun, error) {
	stored, err := d.db.RoutineRuns(ctx, params.Name, "", cmp.Or(max(params.Limit, 0), defaultRunsListed))
	runs := []routineRun{}
	for _, run := range stored {
		took := max(run.Ended.Sub(run.Began), 0).Milliseconds()
		runs = append(runs, routineRun{run.ID, run.Routine, run.SessionID, run.Began, took, run.FirstStep, run.Args, run.Result})
	}
	if err == nil && len(runs) == 0 && params.Name != "" {
		_, err = d.runner.Routines().Read(params.Name) // it may be a slip of the finger
	}
	return map[string][]routineRun{"runs": runs}, err
}
