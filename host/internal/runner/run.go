package runner

import (
	"context"
	"encoding/json"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/durations"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/platforms"
)

// Params are those of platform.run.
type Params struct {
	Platform string          `json:"platform"`
	Action   string          `json:"action"`
	Config   json.RawMessage `json:"config"`
	URL      string          `json:"url"`
	// SessionID names a session to borrow. Without it, Browser and WaitSeconds are for a new one.
	SessionID      string  `json:"session_id"`
	Browser        string  `json:"browser"`
	WaitSeconds    float64 `json:"wait"`
	TimeoutSeconds float64 `json:"timeout"`
	// Mode is new-turn's.
	Mode string `json:"mode"`
}

// Request returns what the params ask of the action. One config stands for
// both a profile's settings and a run's arguments.
func (p Params) Request(ctx context.Context) (platforms.Request, error) {
	config, err := DecodeObject("the config", p.Config)
	if err == nil && p.URL != "" {
		err = settings.From(ctx).CheckURL(p.URL)
	}
	request := NewRequest(ctx, config, config)
	request.URL = p.URL
	return request, err
}

// Limit bounds ctx by the params' timeout, or else by the usual one.
func (p Params) Limit(ctx context.Context, usual time.Duration) (context.Context, context.CancelFunc) {
	return pause.WithLimit(ctx, durations.Seconds(p.TimeoutSeconds), usual, nil)
}

// Envelope is the result of platform.run.
type Envelope struct {
	Platform           string         `json:"platform"`
	Action             string         `json:"action"`
	WorkspaceSupported bool           `json:"workspace_supported"`
	Result             map[string]any `json:"result"`
}

// NewEnvelope returns the result of a run that has used no session so far.
func NewEnvelope(platform Platform, action string) Envelope {
	return Envelope{
		Platform: platform.Name, Action: platforms.ActionName(action),
		Result: map[string]any{"cleanup": Cleanup{ClosedTabs: new(0)}},
	}
}

// Conclude sets the result's ok, and for a failure its code and message.
func (e Envelope) Conclude(failure *fault.Error) Envelope {
	e.Result["ok"] = failure == nil
	if failure != nil {
		e.Result["code"], e.Result["message"] = failure.Code, failure.Cause
		if failure.Next != "" {
			e.Result["message"] = failure.Cause + "; " + failure.Next
		}
	}
	return e
}

// Run is platform.run. It fails if no session came to be used; after that, a
// failure is part of the result.
func (r *Runner) Run(ctx context.Context, platform Platform, params Params) (Envelope, error) {
	envelope := NewEnvelope(platform, params.Action)
	request, err := params.Request(ctx)
	if err != nil {
		return envelope, err
	}
	job, err := Prepare(platform, params.Action, request)
	if err != nil {
		return envelope, err
	}
	if params.Mode != "" {
		return envelope, fault.New(fault.InvalidArgument, "only chatgpt new-turn has a mode").Then("leave out --mode")
	}
	if job.Step != nil {
		params.URL = "" // a built-in action goes there itself
	}
	visit, err := r.Enter(ctx, params)
	if err != nil {
		return envelope, err
	}
	envelope.WorkspaceSupported = visit.WorkspaceSupported()
	defer func() { envelope.Result["cleanup"] = visit.Close(ctx) }()

	limited, cancel := params.Limit(ctx, DefaultTimeout)
	defer cancel()
	report := r.Perform(limited, visit, job)
	if job.Step == nil {
		envelope.Result["value"], envelope.Result["stdout"], envelope.Result["stderr"] = report.Value, report.Stdout, report.Stderr
		if report.Failure != nil {
			envelope.Result["error"] = report.Failure
		}
	} else if report.Value != nil {
		err = json.Unmarshal(report.Value, &envelope.Result)
	}
	return envelope.Conclude(report.Failure), err
}
