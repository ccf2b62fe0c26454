// Package harness runs platform actions in named browser profiles, on demand
// or at an interval, and routines at a cron expression's times. It owns the browser, the state and the schedule; the
// platform owns the site.
package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Harness is safe for concurrent use.
type Harness struct {
	db     *store.DB
	runner *runner.Runner
	// runs is taken by profile name, and then browsers by user-data folder,
	// which several profiles may share.
	runs, browsers turns

	// life ends with the daemon, and with it everything in background.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	// mu orders the changes of configs and supervisors.
	mu          sync.Mutex
	supervisors map[string]*supervisor
}

// Open settles what the last daemon left, and resumes its supervisors.
func Open(ctx context.Context, db *store.DB, r *runner.Runner) (*Harness, error) {
	h := &Harness{db: db, runner: r, supervisors: map[string]*supervisor{}}
	profiles, err := db.HarnessProfiles(ctx)
	if err != nil {
		return nil, err
	}
	h.life, h.end = context.WithCancel(ctx)
	h.background.Go(h.recoverBrowsers)
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, stored := range profiles {
		p, err := decodeProfile(stored)
		if err == nil {
			err = h.recover(ctx, p)
		}
		if err != nil {
			slog.Error("cannot recover a harness profile", "profile", stored.Name, "error", err)
		}
	}
	return h, nil
}

// Close interrupts scheduled runs and closes their browsers. The next Open resumes the supervisors.
func (h *Harness) Close() {
	h.end()
	h.background.Wait()
}

// profile is a stored profile, with the keys of its state that decide anything.
type profile struct {
	store.HarnessProfile
	config Config
	state  struct {
		Status           string
		SupervisorStatus string
		NextRunAt        int64
		LastRunAt        int64
		LastError        string
		LastTriggerAtMs  *int64
		// Unreported is true from the start of an appointment's run until the person has been told of any failure.
		Unreported bool
		// UnreconciledTrigger is true from just before a send until its outcome is known or acknowledged.
		UnreconciledTrigger bool
	}
}

func decodeProfile(stored store.HarnessProfile) (profile, error) {
	p := profile{HarnessProfile: stored}
	decoder := json.NewDecoder(bytes.NewReader(stored.Config))
	decoder.UseNumber()
	if err := decoder.Decode(&p.config); err != nil {
		return p, err
	}
	return p, json.Unmarshal(stored.State, &p.state)
}

// load returns a profile that is no appointment.
func (h *Harness) load(ctx context.Context, name string) (profile, error) {
	if isAppointment(name) {
		return profile{}, unknownProfile(name)
	}
	return h.loadAny(ctx, name)
}

func unknownProfile(name string) error {
	return fault.New(fault.UnknownProfile, "there is no profile %.80q", name).Then("see `webhelm harness list`, or create it with `webhelm harness init`")
}

func (h *Harness) loadAny(ctx context.Context, name string) (profile, error) {
	stored, err := h.db.HarnessProfile(ctx, name)
	if err != nil {
		return profile{}, err
	}
	if stored == nil {
		return profile{}, unknownProfile(name)
	}
	return decodeProfile(*stored)
}

type update = map[string]any

// note merges into a profile's state what has happened, also after ctx has ended.
func (h *Harness) note(ctx context.Context, name string, changes update) {
	if err := h.db.MergeHarnessState(context.WithoutCancel(ctx), name, changes, false); err != nil {
		slog.Error("cannot store a harness profile's state", "profile", name, "error", err)
	}
}

func (h *Harness) catalog(ctx context.Context) runner.Catalog {
	return runner.ReadCatalog(settings.From(ctx), h.runner.Home)
}

// save stores a config, and ends a supervisor that it leaves without a schedule. The caller holds mu.
func (h *Harness) save(ctx context.Context, config Config) error {
	encoded, err := json.Marshal(config)
	if err == nil {
		err = h.db.PutHarnessConfig(ctx, config.Name, encoded)
	}
	if err == nil && !config.Schedule.repeats() {
		_, err = h.dismiss(ctx, config.Name)
	}
	return err
}

// Profile is the result of Init and Status.
type Profile struct {
	Status   string          `json:"status"`
	Profile  string          `json:"profile"`
	State    json.RawMessage `json:"state,omitempty"`
	Config   Config          `json:"config"`
	Warnings []string        `json:"warnings,omitempty"`
}

// Init creates a profile or replaces its config. A confined caller may say
// which browser, program or folder to use only if it is trusted.
func (h *Harness) Init(ctx context.Context, raw json.RawMessage, trusted bool) (Profile, error) {
	config, dropped, err := parseConfig(runner.Decode(raw), h.catalog(ctx))
	if err == nil {
		err = config.Browser.resolve(settings.From(ctx), trusted)
	}
	if err != nil {
		return Profile{}, err
	}
	result := Profile{Status: "ok", Profile: config.Name, Config: config}
	for _, path := range dropped {
		result.Warnings = append(result.Warnings, "dropped the unknown key "+path)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return result, h.save(ctx, config)
}

// List returns the profiles' names in order.
func (h *Harness) List(ctx context.Context) ([]string, error) {
	profiles, err := h.db.HarnessProfiles(ctx)
	names := make([]string, len(profiles))
	for i, p := range profiles {
		names[i] = p.Name
	}
	return slices.DeleteFunc(names, isAppointment), err
}

// Status returns a profile's state and config.
func (h *Harness) Status(ctx context.Context, name string) (Profile, error) {
	p, err := h.load(ctx, name)
	return Profile{Status: "ok", Profile: name, State: p.State, Config: p.config}, err
}
