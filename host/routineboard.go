package host

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/dashboard"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
)

// runsShown is how many of each routine's runs the dashboard lists.
const runsShown = 5

// routineBoard is the dashboard's list of routines.
type routineBoard struct {
	d *daemon
	// caller is whoever last asked for the dashboard's address. Its Run buttons work with their settings.
	caller atomic.Pointer[settings.Caller]
}

func (b *routineBoard) List(ctx context.Context) ([]dashboard.Routine, error) {
	schedules, err := b.d.harness.Appointments(ctx)
	if err != nil {
		return nil, err
	}
	all, shelf := []dashboard.Routine{}, b.d.runner.Routines()
	names := shelf.Names()
	for _, booked := range schedules {
		if !slices.Contains(names, booked.Action) { // its file is gone, and its schedule can still be removed
			names = append(names, booked.Action)
		}
	}
	for _, name := range names {
		shown := dashboard.Routine{ID: name}
		if saved, err := shelf.Load(name); err != nil {
			shown.Broken = fault.From(err).Cause
		} else {
			shown.About, shown.Site = saved.About, saved.Site
			for _, param := range saved.Params {
				shown.Params = append(shown.Params, dashboard.RoutineParam(param))
			}
		}
		for _, booked := range schedules {
			if booked.Action == name {
				shown.Schedules = append(shown.Schedules, dashboard.Schedule{
					ID: booked.ID, Cron: booked.Cron, Identity: booked.Identity, Args: booked.Args, Next: booked.NextRunAt.UnixMilli(), Failure: booked.LastError,
				})
			}
		}
		runs, err := b.d.db.RoutineRuns(ctx, name, "", runsShown)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			shown.Runs = append(shown.Runs, b.describe(run))
		}
		all = append(all, shown)
	}
	return all, nil
}

func (b *routineBoard) describe(run store.RoutineRun) dashboard.RoutineRun {
	shown := dashboard.RoutineRun{ID: run.ID, Session: run.SessionID, Began: run.Began.UnixMilli(), Args: run.Args, State: "done"}
	var result routine.Result
	if json.Unmarshal(run.Result, &result) != nil {
		shown.State = "running"
		if _, err := b.d.sessions.Get(run.SessionID); err != nil {
			shown.State, shown.Failure = "unknown", "The daemon ended during this run"
		}
	} else if result.Failure != nil {
		shown.State, shown.Failure = "failed", "It could not begin: "+helper.Reason(result.Failure.Error)
		if step := result.Failure.Step; step > 0 {
			shown.Failure = fmt.Sprintf("It stopped at step %d: %s", step, helper.Reason(result.Failure.Error))
		}
	}
	return shown
}

func (b *routineBoard) Run(ctx context.Context, name string, args json.RawMessage) error {
	_, err := b.d.runner.RunRoutine(settings.With(ctx, *b.caller.Load()), runner.RoutineParams{Name: name, Args: args})
	return err
}

func (b *routineBoard) Unschedule(ctx context.Context, id string) error {
	_, err := b.d.harness.Cancel(ctx, id)
	return err
}
