package harness

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/pause"
)

const (
	stopTimeout = 5 * time.Second
	// clockCheck catches up with the wall clock after the machine has slept.
	clockCheck = time.Minute
)

// supervisor is the loop of one profile. A profile's supervisors never
// overlap: each begins when the one before it is done.
type supervisor struct {
	// dismissed ends when the loop is to stop before its next run.
	dismissed context.Context
	dismiss   context.CancelFunc
	done      chan struct{}
}

// Start begins to run a profile at its interval.
func (h *Harness) Start(ctx context.Context, name string) (RunResult, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p, err := h.load(ctx, name)
	if err != nil {
		return RunResult{}, err
	}
	if p.config.Schedule.Type != "interval" {
		return RunResult{}, fault.New(fault.InvalidConfig, "%s has no interval schedule", name).
			Then("set schedule.type and schedule.intervalMinutes with `webhelm harness init`")
	}
	if s := h.supervisors[name]; s != nil && s.dismissed.Err() == nil {
		return RunResult{Status: "already-running", PID: os.Getpid()}, nil
	}
	if err := h.checkSchedulable(ctx, p.config); err != nil {
		return RunResult{}, err
	}
	return h.start(ctx, p.config)
}

// replaceSupervisor schedules a script. A run under way ends with the config that it began with.
func (h *Harness) replaceSupervisor(ctx context.Context, config Config) (RunResult, error) {
	if err := h.checkSchedulable(ctx, config); err != nil {
		return RunResult{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	p, err := h.saveTask(ctx, config)
	if err != nil {
		return RunResult{}, err
	}
	return h.start(ctx, p.config)
}

// checkSchedulable refuses a site address that would not be stored, since a
// resumed supervisor would then turn to the live site.
func (h *Harness) checkSchedulable(ctx context.Context, config Config) error {
	platform, err := h.runner.Find(ctx, config.Adapter)
	if err == nil {
		_, err = platform.Home(settings.From(ctx).Get)
	}
	return err
}

// start stores the wish for a supervisor and begins one. The caller holds mu.
func (h *Harness) start(ctx context.Context, config Config) (RunResult, error) {
	caller, err := settings.Require(ctx)
	if err != nil {
		return RunResult{}, err
	}
	first := time.Now()
	if !config.Schedule.RunOnStart {
		if first, err = config.Schedule.next(caller); err != nil {
			return RunResult{}, err
		}
	}
	stored, err := json.Marshal(caller.Storable())
	if err == nil {
		err = h.db.SetHarnessSupervisor(ctx, config.Name, stored)
	}
	if err != nil {
		return RunResult{}, err
	}
	h.begin(caller, config.Name, first)
	return RunResult{Status: "started", PID: os.Getpid()}, nil
}

// begin starts a loop that follows the profile's present one. The caller holds mu.
func (h *Harness) begin(caller settings.Caller, name string, first time.Time) {
	ctx := settings.With(h.life, caller)
	s, predecessor := &supervisor{done: make(chan struct{})}, h.supervisors[name]
	s.dismissed, s.dismiss = context.WithCancel(ctx)
	h.supervisors[name] = s
	h.note(ctx, name, waitingUntil(first))
	if predecessor != nil {
		predecessor.dismiss()
	}
	h.background.Go(func() {
		defer close(s.done)
		if predecessor != nil {
			<-predecessor.done
		}
		h.supervise(ctx, s, name, first)
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.supervisors[name] == s && h.life.Err() == nil {
			delete(h.supervisors, name)
			h.note(ctx, name, stopped())
		}
	})
}

func waitingUntil(next time.Time) update {
	changes := update{"supervisorStatus": "WAITING", "supervisorPid": os.Getpid(), "nextRunAt": next.UnixMilli()}
	if !next.After(time.Now()) {
		changes["supervisorStatus"] = "RUNNING"
	}
	return changes
}

func stopped() update {
	return update{"supervisorStatus": "STOPPED", "supervisorPid": nil, "nextRunAt": nil}
}

func (h *Harness) supervise(ctx context.Context, s *supervisor, name string, next time.Time) {
	for sleepUntil(s.dismissed, next) {
		release, err := h.runs.take(s.dismissed, name)
		if err != nil {
			return
		}
		var outcome RunResult
		p, err := h.loadAny(ctx, name)
		if s.dismissed.Err() != nil {
			release()
			return
		}
		next = time.Now().Add(clockCheck) // if the config or its times cannot be read
		if err == nil {
			h.note(ctx, name, update{"supervisorStatus": "RUNNING"})
			if isAppointment(name) {
				outcome, err = h.keep(ctx, p)
			} else {
				outcome, err = h.runScheduled(ctx, p)
			}
			if due, err := p.config.Schedule.next(settings.From(ctx)); err == nil {
				next = due
			}
		}
		release()
		if ctx.Err() != nil {
			return // an interval's nextRunAt stays in the past, so the next daemon makes up for this run
		}
		if err != nil {
			outcome = RunResult{Status: "failed", Error: fault.From(err).Error()}
		} else if outcome.Status == "busy" {
			next = time.Now().Add(p.config.RunPolicy.BusyRetryMinutes.duration())
		}
		h.noteTick(ctx, s, name, outcome, next)
	}
}

func (h *Harness) runScheduled(ctx context.Context, p profile) (RunResult, error) {
	ctx, cancel := pause.WithTimeout(ctx, runner.DefaultTimeout)
	defer cancel()
	return h.run(ctx, p, Order{})
}

// noteTick leaves the schedule's keys alone once they are a successor's.
func (h *Harness) noteTick(ctx context.Context, s *supervisor, name string, outcome RunResult, next time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	changes := update{}
	if s.dismissed.Err() == nil {
		changes = waitingUntil(next)
	}
	changes["lastSupervisorOutcome"] = outcome
	h.note(ctx, name, changes)
}

// sleepUntil reports false if ctx ends first.
func sleepUntil(ctx context.Context, when time.Time) bool {
	when = when.Round(0) // the wall clock, which goes on while the machine sleeps
	for ctx.Err() == nil && time.Until(when) > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(when), clockCheck)):
		}
	}
	return ctx.Err() == nil
}

// dismiss tells a profile's supervisor, if it has one, to stop for good. The caller holds mu.
func (h *Harness) dismiss(ctx context.Context, name string) (*supervisor, error) {
	s := h.supervisors[name]
	if s == nil {
		return nil, nil
	}
	if err := h.db.SetHarnessSupervisor(ctx, name, nil); err != nil {
		return nil, err
	}
	s.dismiss()
	return s, nil
}

// Stop ends a profile's supervisor, and reports whether it had one. A run under way is never interrupted.
func (h *Harness) Stop(ctx context.Context, name string) (ran bool, err error) {
	if _, err := h.load(ctx, name); err != nil {
		return false, err
	}
	h.mu.Lock()
	s, err := h.dismiss(ctx, name)
	h.mu.Unlock()
	if s == nil {
		return false, err
	}
	select {
	case <-s.done:
		return true, nil
	case <-ctx.Done():
		return true, ctx.Err()
	case <-time.After(stopTimeout):
		return true, fault.New(fault.ProfileBusy, "the supervisor of %s is still in a run after %s", name, stopTimeout).
			Then("it stops when that run ends; see `webhelm harness status %s`", name)
	}
}

// recover ends the run that the last daemon died in, and resumes its supervisor. The caller holds mu.
func (h *Harness) recover(ctx context.Context, p profile) error {
	ended := fault.New(fault.DaemonUnavailable, "the daemon ended during the run")
	if p.state.Status == "RUNNING" {
		h.note(ctx, p.Name, update{"status": "ERROR", "lastError": ended.Error()})
	}
	if len(p.Supervisor) > 0 && p.config.Lifecycle.ResumePolicy == "automatic" && p.config.Schedule.repeats() {
		var caller settings.Caller
		if err := json.Unmarshal(p.Supervisor, &caller); err != nil {
			return err
		}
		if p.state.Unreported {
			h.background.Go(func() { h.report(settings.With(h.life, caller), p, ended.Then("see on the site how far it came"), nil) })
		}
		h.begin(caller, p.Name, time.UnixMilli(p.state.NextRunAt))
		return nil
	}
	if p.state.SupervisorStatus == "" || p.state.SupervisorStatus == "STOPPED" {
		return nil
	}
	h.note(ctx, p.Name, stopped())
	return h.db.SetHarnessSupervisor(ctx, p.Name, nil)
}
