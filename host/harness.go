package host

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/harness"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/internal/pause"
)

// harnessParams are those of every harness method, under the names of the MCP tools' arguments.
type harnessParams struct {
	Script    json.RawMessage `json:"script"`
	Config    json.RawMessage `json:"config"`
	Name      string          `json:"name"`
	Operation string          `json:"operation"`
	Action    string          `json:"action"`
	Args      json.RawMessage `json:"args"`
	Force     bool            `json:"force"`
	// TrustProfiles lets a confined caller name a profile's browser, program or folder.
	TrustProfiles bool `json:"trust_profiles"`
}

// within gives a harness method its time limit.
func within[R any](limit time.Duration, serve func(context.Context, harnessParams) (R, error)) rpc.Handler {
	return rpc.Method(func(ctx context.Context, params harnessParams) (R, error) {
		ctx, cancel := pause.WithTimeout(ctx, limit)
		defer cancel()
		result, err := serve(ctx, params)
		if fault.CodeOf(err) == fault.Timeout && ctx.Err() != nil {
			err = fault.New(fault.Timeout, "the call passed its limit of %s", limit).
				Then("use `webhelm platform run` or a schedule for longer work")
		}
		return result, err
	})
}

func (d *daemon) executeScript(ctx context.Context, params harnessParams) (any, error) {
	return d.harness.Execute(ctx, params.Script)
}

func (d *daemon) initProfile(ctx context.Context, params harnessParams) (harness.Profile, error) {
	return d.harness.Init(ctx, params.Config, params.TrustProfiles)
}

func (d *daemon) listProfiles(ctx context.Context, _ harnessParams) (map[string]any, error) {
	names, err := d.harness.List(ctx)
	return map[string]any{"status": "ok", "profiles": names}, err
}

func (d *daemon) bootstrapProfile(ctx context.Context, params harnessParams) (harness.Bootstrapped, error) {
	return d.harness.Bootstrap(ctx, params.Name, params.Operation)
}

func (d *daemon) runProfile(ctx context.Context, params harnessParams) (harness.RunResult, error) {
	args, err := runner.DecodeObject("args", params.Args)
	if err != nil {
		return harness.RunResult{}, err
	}
	return d.harness.Run(ctx, params.Name, harness.Order{Action: params.Action, Args: args, Force: params.Force})
}

func (d *daemon) startSupervisor(ctx context.Context, params harnessParams) (harness.RunResult, error) {
	return d.harness.Start(ctx, params.Name)
}

func (d *daemon) profileStatus(ctx context.Context, params harnessParams) (harness.Profile, error) {
	return d.harness.Status(ctx, params.Name)
}

func (d *daemon) stopSupervisor(ctx context.Context, params harnessParams) (map[string]any, error) {
	result := map[string]any{"status": "stopped", "pid": nil}
	ran, err := d.harness.Stop(ctx, params.Name)
	if ran {
		result["pid"] = os.Getpid()
	}
	return result, err
}
