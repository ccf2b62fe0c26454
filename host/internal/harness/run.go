package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// trigger is the one action that has a lease, and whose unknown outcome blocks the next.
const trigger = "trigger"

// roomTimeout is how long a run queues for a tab in a full workspace.
const roomTimeout = time.Minute

// RunResult is the result of Run, Start and an accepted script.
type RunResult struct {
	Status       string          `json:"status"`
	Action       string          `json:"action,omitempty"`
	Result       json.RawMessage `json:"result,omitempty"`
	RetryAfterMs int64           `json:"retryAfterMs,omitempty"`
	Reason       string          `json:"reason,omitempty"`
	Next         string          `json:"next,omitempty"`
	Error        string          `json:"error,omitempty"`
	PID          int             `json:"pid,omitempty"`
	ExecutionID  string          `json:"executionId,omitempty"`
	Mode         string          `json:"mode,omitempty"`
}

// Order says what to run in a profile.
type Order struct {
	// Action defaults to the profile's.
	Action string
	Args   map[string]any
	// Force ignores the lease.
	Force bool
}

// Run runs an action in a profile, once the runs before it have ended.
func (h *Harness) Run(ctx context.Context, name string, order Order) (RunResult, error) {
	if _, err := h.load(ctx, name); err != nil {
		return RunResult{}, err
	}
	release, err := h.runs.take(ctx, name)
	if err != nil {
		return RunResult{}, err
	}
	defer release()
	p, err := h.load(ctx, name)
	if err != nil {
		return RunResult{}, err
	}
	return h.run(ctx, p, order)
}

// run is Run for a caller who has the profile's turn.
func (h *Harness) run(ctx context.Context, p profile, order Order) (RunResult, error) {
	action := cmp.Or(order.Action, p.config.DefaultAction)
	if action == trigger {
		if refusal := h.gate(ctx, p, order); refusal != nil {
			return *refusal, nil
		}
	}
	h.note(ctx, p.Name, update{"status": "RUNNING", "action": action, "lastError": nil})
	ending := update{"status": "IDLE", "lastAction": action}
	result, err := h.perform(ctx, p, action, order.Args, ending)
	ending["lastResult"], ending["lastRunAt"] = result, time.Now().UnixMilli()
	if err != nil {
		ending["status"], ending["lastError"] = "ERROR", fault.From(err).Error()
	}
	h.note(ctx, p.Name, ending)
	return RunResult{Status: "ok", Action: action, Result: result}, err
}

// gate returns the answer to a trigger that may not run yet.
func (h *Harness) gate(ctx context.Context, p profile, order Order) *RunResult {
	if p.state.UnreconciledTrigger {
		if order.Args["acknowledgeAmbiguous"] != true {
			return &RunResult{
				Status: "blocked", Reason: "UNRECONCILED_AMBIGUOUS_TRIGGER",
				Next: `see whether the last trigger arrived, then run profile ` + p.Name + ` with the args {"acknowledgeAmbiguous": true}`,
			}
		}
		h.note(ctx, p.Name, update{"unreconciledTrigger": false})
	}
	if last := p.state.LastTriggerAtMs; last != nil && !order.Force {
		if left := time.Until(time.UnixMilli(*last).Add(p.config.RunPolicy.LeaseMinutes.duration())); left > 0 {
			return &RunResult{Status: "busy", RetryAfterMs: max(left.Milliseconds(), 1)}
		}
	}
	return nil
}

// perform runs the action in the profile's browser, and adds to ending what came of a trigger.
func (h *Harness) perform(ctx context.Context, p profile, action string, args map[string]any, ending update) (json.RawMessage, error) {
	platform, err := h.runner.Find(ctx, p.config.Adapter)
	if err != nil {
		return nil, err
	}
	job, err := runner.Prepare(platform, action, runner.NewRequest(ctx, p.config.AdapterConfig, args))
	if err != nil {
		return nil, err
	}
	agent := p.Name + " " + action
	if isAppointment(p.Name) {
		agent = "scheduled " + action
	}
	var report runner.Report
	err = h.withBrowser(ctx, p.config, func(options session.Options) error {
		options.Wait = roomTimeout
		visit, err := h.runner.Open(session.WithAgent(ctx, agent), options)
		if err != nil {
			return err
		}
		defer visit.Close(ctx)
		intended := false
		if action == trigger {
			// Should the daemon die from here on, the trigger counts as ambiguous.
			visit.BeforeSend = func(ctx context.Context) error {
				err := h.db.MergeHarnessState(ctx, p.Name, update{"lastTriggerAtMs": time.Now().UnixMilli(), "unreconciledTrigger": true}, true)
				intended = err == nil
				return err
			}
		}
		report = h.runner.Perform(ctx, visit, job)
		if intended {
			settleTrigger(p, report, ctx.Err() != nil, ending)
			h.note(ctx, p.Name, update{"unreconciledTrigger": ending["unreconciledTrigger"]})
		}
		return nil
	})
	if err == nil && report.Failure != nil && (report.Value == nil || isAppointment(p.Name)) {
		err = report.Failure
	}
	return report.Value, err
}

// settleTrigger reads what a trigger says of its own sending. A script that
// was interrupted could not say.
func settleTrigger(p profile, report runner.Report, interrupted bool, ending update) {
	var said struct{ Status, SubmissionState string }
	_ = json.Unmarshal(report.Value, &said) // a script may return anything
	ending["unreconciledTrigger"] = said.Status == "ambiguous" || said.SubmissionState == "unknown" || interrupted && report.Value == nil
	if said.SubmissionState == "not_sent" {
		ending["lastTriggerAtMs"] = p.state.LastTriggerAtMs
	}
}

// Execute runs or schedules a script. Its result is a RunResult, or a *Rejection that changed nothing.
func (h *Harness) Execute(ctx context.Context, raw json.RawMessage) (any, error) {
	catalog := h.catalog(ctx)
	s, rejection := parseScript(runner.Decode(raw), catalog)
	if rejection != nil {
		return rejection, nil
	}
	config, _, err := parseConfig(map[string]any{
		"name": "script", "adapter": s.platform.Name, "defaultAction": s.action, "adapterConfig": s.plan.Settings,
		// Sites with a login tend to challenge a headless browser.
		"browser": map[string]any{"headless": !s.platform.NeedsLogin},
	}, catalog)
	if err == nil {
		err = config.Browser.resolve(settings.From(ctx), false)
	}
	if err != nil {
		return nil, err
	}
	config.Name, config.Schedule = cmp.Or(s.id, "script-"+s.platform.Name+"-default"), s.schedule
	var outcome RunResult
	if s.mode == "interval" {
		outcome, err = h.replaceSupervisor(ctx, config)
	} else {
		outcome, err = h.runOnce(ctx, config, Order{Args: s.plan.Args, Force: true})
	}
	outcome.ExecutionID, outcome.Mode = config.Name, s.mode
	return outcome, err
}

func (h *Harness) runOnce(ctx context.Context, config Config, order Order) (RunResult, error) {
	release, err := h.runs.take(ctx, config.Name)
	if err != nil {
		return RunResult{}, err
	}
	defer release()
	h.mu.Lock()
	p, err := h.saveTask(ctx, config)
	h.mu.Unlock()
	if err != nil {
		return RunResult{}, err
	}
	return h.run(ctx, p, order)
}

// saveTask stores a script's config over a profile's, but for what a script
// cannot say: the browser and the policies. The caller holds mu.
func (h *Harness) saveTask(ctx context.Context, config Config) (profile, error) {
	if old, err := h.load(ctx, config.Name); err == nil {
		config.Browser, config.RunPolicy, config.Lifecycle = old.config.Browser, old.config.RunPolicy, old.config.Lifecycle
	} else if fault.CodeOf(err) != fault.UnknownProfile {
		return old, err
	}
	if err := h.save(ctx, config); err != nil {
		return profile{}, err
	}
	return h.load(ctx, config.Name)
}
