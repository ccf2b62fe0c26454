// Package runner runs a platform's action inside an ordinary session, and
// always cleans up after it.
package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/internal/textfile"
	"github.com/webhelm/webhelm/platforms"
)

// DefaultTimeout bounds an action. It leaves room for a ten-minute upload.
const DefaultTimeout = 15 * time.Minute

// Runner is safe for concurrent use.
type Runner struct {
	Home     string
	DB       *store.DB
	Sessions *session.Manager
	// RunPipeline runs an action that is pipeline JSON.
	RunPipeline func(ctx context.Context, s *session.Session, source, config json.RawMessage, log io.Writer) (json.RawMessage, error)

	// savedBy has the last saving of each routine, by its name.
	savedBy sync.Map
}

// Find returns one of the caller's platforms.
func (r *Runner) Find(ctx context.Context, name string) (Platform, error) {
	return ReadCatalog(settings.From(ctx), r.Home).Find(name)
}

// NewRequest returns a request that sees the caller's environment and files.
func NewRequest(ctx context.Context, adapterConfig, args map[string]any) platforms.Request {
	caller := settings.From(ctx)
	return platforms.Request{Settings: adapterConfig, Args: args, Getenv: caller.Get, Path: caller.Path}
}

// Decode returns JSON as Go values, with numbers as they were written. Nothing at all is nil.
func Decode(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // raw is part of a message that has been parsed
	return value
}

// DecodeObject is Decode for an object that may be left out. Name is used in the error.
func DecodeObject(name string, raw json.RawMessage) (map[string]any, error) {
	switch value := Decode(raw).(type) {
	case nil:
		return map[string]any{}, nil
	case map[string]any:
		return value, nil
	}
	return nil, fault.New(fault.InvalidConfig, "%s must be a JSON object", name).Then(`give one such as {"key": "value"}`)
}

// Job is an action that has passed every check that needs no browser.
type Job struct {
	platforms.Action
	source   string
	pipeline bool
	routine  *routine.Order
}

// Prepare checks a request, and reads the action's file if it has one.
func Prepare(platform Platform, action string, request platforms.Request) (job Job, err error) {
	job.Action, err = platform.Prepare(action, request)
	if err != nil || job.Step != nil {
		return job, err
	}
	if platform.shelf != nil {
		order, err := orderOf(*platform.shelf, job.File, job.Config, 1)
		job.routine = &order
		return job, err
	}
	job.File = filepath.Join(platform.Dir, job.File)
	job.pipeline = strings.EqualFold(filepath.Ext(job.File), ".json")
	job.source, err = textfile.Read(job.File)
	if err == nil && job.pipeline {
		_, err = textfile.JSON(job.File, job.source)
	}
	return job, err
}

// Report is how an action ended.
type Report struct {
	// Value is a script's final expression or a built-in action's keys. It is
	// nil unless the action ran to its end.
	Value          json.RawMessage
	Stdout, Stderr string
	// Failure is set when the action broke off, or reports that it missed its aim.
	Failure *fault.Error
}

// Pausable has a built-in action's time limits stand still while the person has paused its session.
func Pausable(ctx context.Context) context.Context {
	return platforms.WithClock(ctx, platforms.Clock{Now: pause.Now, WithTimeout: pause.WithTimeout})
}

// Perform runs a job until it ends or ctx does, which must have a time limit.
func (r *Runner) Perform(ctx context.Context, visit *Visit, job Job) (report Report) {
	var value any
	var err error
	if job.Step != nil {
		var outcome platforms.Outcome
		outcome, err = job.Step(Pausable(ctx), visit.Hooks())
		value, report.Failure = outcome.Value, outcome.Failure
	} else if job.routine != nil {
		result := r.Play(ctx, visit, *job.routine)
		if value = result; !result.OK {
			report.Failure = result.Failure.Error
		}
	} else if err = visit.beforeSend(ctx); err == nil { // a script may send at any moment
		var stdout, stderr output
		value, err = r.runFile(ctx, visit.session, job, &stdout, &stderr)
		report.Stdout, report.Stderr = stdout.String(), stderr.String()
	}
	if err == nil {
		report.Value, err = json.Marshal(value)
	}
	report.Failure = cmp.Or(fault.From(err), report.Failure)
	if job.routine == nil { // Play has logged that
		visit.session.NoteRun("The action", report.Failure)
	}
	return report
}

func (r *Runner) runFile(ctx context.Context, s *session.Session, job Job, stdout, stderr io.Writer) (json.RawMessage, error) {
	if job.pipeline {
		config, err := json.Marshal(job.Config)
		if err != nil {
			return nil, err
		}
		return r.RunPipeline(ctx, s, json.RawMessage(job.source), config, stderr)
	}
	source, removeConfig, err := withConfigFile(job)
	if err != nil {
		return nil, err
	}
	defer removeConfig()
	outcome, err := s.Exec(ctx, session.Script{
		Source: source, Filename: job.File, Modules: filepath.Dir(job.File), Globals: map[string]any{"config": job.Config},
		Timeout: pause.Unlimited, Stdout: stdout, Stderr: stderr, FirstMatch: job.isFromBrowserWorkspace(),
	})
	if err == nil && outcome.Error != nil {
		err = outcome.Error
	}
	return outcome.Value, err
}
