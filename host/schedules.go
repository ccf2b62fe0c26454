package host

import (
	"cmp"
	"context"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/harness"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
)

type scheduleParams struct {
	Name      string            `json:"name"`
	Args      map[string]string `json:"args"`
	Cron      string            `json:"cron"`
	Browser   string            `json:"browser"`
	OnFailure string            `json:"on_failure"`
}

func (d *daemon) scheduleRoutine(ctx context.Context, params scheduleParams) (harness.Booked, error) {
	caller := settings.From(ctx)
	if err := cmp.Or(checkScheduler(caller), provider.Choice{Browser: params.Browser, Identity: caller.Identity}.Check()); err != nil {
		return harness.Booked{}, err
	}
	if caller.Workspace != "" {
		if err := d.sessions.CheckWorkspace(caller.Workspace); err != nil {
			return harness.Booked{}, err
		}
	}
	saved, err := d.runner.Routines().Load(params.Name)
	if err != nil {
		return harness.Booked{}, err
	}
	for _, param := range saved.Params {
		if _, given := params.Args[param.Name]; given && param.Secret {
			return harness.Booked{}, fault.New(fault.InvalidArgument, "%s is secret, and a schedule would have to store it", param.Name).
				Then("keep it with `webhelm secret set`, and have the routine type it with fill_secret")
		}
	}
	if _, err := saved.Bind(params.Args, 1); err != nil {
		return harness.Booked{}, err
	}
	args := map[string]any{}
	for name, value := range params.Args {
		args[name] = value
	}
	return d.harness.Book(ctx, harness.Appointment{
		Platform: runner.RoutinePlatform, Action: params.Name, Args: args, Cron: params.Cron, Browser: params.Browser, OnFailure: params.OnFailure,
	})
}

// checkScheduler refuses a caller whose runs would outlast its confinement, or turn to another browser than the one it means.
func checkScheduler(caller settings.Caller) error {
	if caller.Confined() {
		return fault.New(fault.NotAllowed, "this client may not change schedules").Then("ask the person to use `webhelm routine schedule`")
	}
	for _, name := range caller.Withheld() {
		if !strings.HasPrefix(name, "OPENAI_") {
			return fault.New(fault.InvalidArgument, "%s holds a secret, which a schedule does not store", name).Then("unset it, or use an address without credentials or a query")
		}
	}
	return nil
}

func (d *daemon) listSchedules(ctx context.Context, _ struct{}) (map[string]any, error) {
	all, err := d.harness.Appointments(ctx)
	return map[string]any{"schedules": all}, err
}

func (d *daemon) unscheduleRoutine(ctx context.Context, params struct {
	Name string `json:"name"`
}) (map[string]any, error) {
	if settings.From(ctx).Confined() {
		return nil, checkScheduler(settings.From(ctx))
	}
	ids, err := d.harness.Cancel(ctx, params.Name)
	return map[string]any{"removed": ids}, err
}
