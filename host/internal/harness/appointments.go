package harness

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// appointmentPrefix cannot begin the name of a profile that a config makes.
const appointmentPrefix = "cron:"

// Appointment is an action that runs at a cron expression's times, in the browser and with the login of whoever made it.
// It is stored and supervised as a profile that has no browser of its own.
type Appointment struct {
	Platform  string         `json:"-"`
	Action    string         `json:"routine"`
	Args      map[string]any `json:"args"`
	Cron      string         `json:"cron"`
	Browser   string         `json:"browser,omitempty"`
	OnFailure string         `json:"on_failure,omitempty"`
}

// Booked is an appointment with its state.
type Booked struct {
	ID string `json:"id"`
	Appointment
	Identity  string    `json:"identity,omitempty"`
	NextRunAt time.Time `json:"next_run_at"`
	LastRunAt time.Time `json:"last_run_at,omitzero"`
	LastError string    `json:"last_error,omitempty"`
}

func isAppointment(name string) bool { return strings.HasPrefix(name, appointmentPrefix) }

// Book begins an appointment. It replaces one with the same action, arguments, times and login.
func (h *Harness) Book(ctx context.Context, a Appointment) (Booked, error) {
	caller := settings.From(ctx)
	sum := sha256.Sum256(plainjson.Must([]any{a.Platform, a.Action, a.Args, strings.Fields(a.Cron), a.Browser, caller.Identity}))
	config := Config{
		Name: fmt.Sprintf("%s%s@%x", appointmentPrefix, a.Action, sum[:3]), Adapter: a.Platform, DefaultAction: a.Action, AdapterConfig: a.Args,
		Schedule: schedule{Type: "cron", Cron: a.Cron, OnFailure: a.OnFailure}, SharedBrowser: &a.Browser,
	}
	config.Lifecycle.ResumePolicy = "automatic"
	if _, err := config.Schedule.next(caller); err != nil {
		return Booked{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.save(ctx, config); err != nil {
		return Booked{}, err
	}
	if _, err := h.start(ctx, config); err != nil {
		return Booked{}, err
	}
	p, err := h.loadAny(ctx, config.Name)
	return p.booked(), err
}

func (p profile) booked() Booked {
	var caller settings.Caller
	_ = json.Unmarshal(p.Supervisor, &caller) // it only adds the identity and the zone
	config := p.config
	booked := Booked{
		ID: strings.TrimPrefix(p.Name, appointmentPrefix), Identity: caller.Identity, NextRunAt: time.UnixMilli(p.state.NextRunAt), LastError: p.state.LastError,
		Appointment: Appointment{Platform: config.Adapter, Action: config.DefaultAction, Args: config.AdapterConfig, Cron: config.Schedule.Cron, OnFailure: config.Schedule.OnFailure},
	}
	if config.SharedBrowser != nil {
		booked.Browser = *config.SharedBrowser
	}
	if p.state.LastRunAt != 0 {
		booked.LastRunAt = time.UnixMilli(p.state.LastRunAt)
	}
	if zone, err := zoneOf(caller); err == nil {
		booked.NextRunAt, booked.LastRunAt = booked.NextRunAt.In(zone), booked.LastRunAt.In(zone).Truncate(time.Second)
	}
	return booked
}

// Appointments lists them, the next one first.
func (h *Harness) Appointments(ctx context.Context) ([]Booked, error) {
	profiles, err := h.db.HarnessProfiles(ctx)
	all := []Booked{}
	for _, stored := range profiles {
		if !isAppointment(stored.Name) {
			continue
		}
		p, err := decodeProfile(stored)
		if err != nil {
			return nil, err
		}
		all = append(all, p.booked())
	}
	slices.SortStableFunc(all, func(a, b Booked) int { return a.NextRunAt.Compare(b.NextRunAt) })
	return all, err
}

// Cancel removes the appointment with an id, or all those of an action, and returns their ids. A run under way goes on to its end.
func (h *Harness) Cancel(ctx context.Context, idOrAction string) (ids []string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	all, err := h.Appointments(ctx)
	if err != nil {
		return nil, err
	}
	for _, booked := range all {
		if booked.ID != idOrAction && booked.Action != idOrAction {
			continue
		}
		name := appointmentPrefix + booked.ID
		if _, err := h.dismiss(ctx, name); err != nil {
			return ids, err
		}
		if err := h.db.DeleteHarnessProfile(ctx, name); err != nil {
			return ids, err
		}
		h.runner.Sessions.Inbox().Retract(name)
		ids = append(ids, booked.ID)
	}
	if ids == nil {
		return nil, fault.New(fault.NotFound, "%.80q is no schedule, and no routine that has one", idOrAction).Then("see `webhelm routine schedules`")
	}
	return ids, nil
}

// keep runs an appointment whose time has come. Its next time is stored first, so that a run in which
// the daemon dies is reported by the next daemon, and never made again: it may have sent a write.
func (h *Harness) keep(ctx context.Context, p profile) (RunResult, error) {
	next, err := p.config.Schedule.next(settings.From(ctx))
	if err == nil {
		err = h.db.MergeHarnessState(ctx, p.Name, update{"nextRunAt": next.UnixMilli(), "unreported": true}, true)
	}
	var outcome RunResult
	if err == nil {
		outcome, err = h.runScheduled(ctx, p)
	}
	if err == nil || ctx.Err() == nil {
		h.report(ctx, p, fault.From(err), outcome.Result)
	}
	return outcome, err
}
