package runner

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// maxRepairs is how many runs back a repair is looked for.
const maxRepairs = 50

// Saved is the result of routine.save.
type Saved struct {
	Name   string          `json:"name"`
	Path   string          `json:"path"`
	Params []routine.Param `json:"params"`
	// Steps has one numbered line for each.
	Steps    []string `json:"steps"`
	Warnings []string `json:"warnings,omitempty"`
}

// SaveRoutine makes a routine of what a session did. If that was to mend a failed run of the same routine, it keeps the rest.
func (r *Runner) SaveRoutine(ctx context.Context, sessionID string, draft routine.Draft) (Saved, error) {
	if err := routine.CheckName(draft.Name); err != nil {
		return Saved{}, err
	}
	story, err := r.Sessions.SettledStory(ctx, sessionID)
	if err != nil {
		return Saved{}, err
	}
	recorded := routine.Recording(story)
	if file, err := os.Stat(r.Routines().Path(draft.Name)); err == nil {
		// The person may run that routine with rights that this client lacks.
		if by, _ := r.savedBy.Load(draft.Name); settings.From(ctx).Confined() && by != (saving{sessionID, file.ModTime()}) {
			return Saved{}, fault.New(fault.NotAllowed, "this client may replace only a routine that its session saved").Then("save it under another name")
		}
		if runs := r.repairedRuns(ctx, sessionID, draft.Name, file.ModTime()); runs != nil {
			old, err := r.Routines().Load(draft.Name)
			if err != nil {
				return Saved{}, err
			}
			draft, recorded = routine.Mend(draft, old, runs, recorded)
		}
	}
	built, warnings, err := routine.Build(draft, recorded)
	if err == nil {
		err = r.Routines().Save(built)
	}
	if err != nil {
		return Saved{}, err
	}
	path := r.Routines().Path(built.Name)
	if file, err := os.Stat(path); err == nil {
		r.savedBy.Store(built.Name, saving{sessionID, file.ModTime()})
	}
	return Saved{built.Name, path, append([]routine.Param{}, built.Params...), built.Outline(), warnings}, nil
}

// saving is who wrote a routine's file, and when.
type saving struct {
	sessionID string
	at        time.Time
}

// repairedRuns returns a session's last run of a routine from its first step, and those that went on from it, if it failed.
func (r *Runner) repairedRuns(ctx context.Context, sessionID, name string, written time.Time) (runs []routine.Stretch) {
	stored, _ := r.DB.RoutineRuns(ctx, name, sessionID, maxRepairs) // then the session's steps are saved as they are
	for _, run := range stored {
		stretch := routine.Stretch{Began: run.Began, Ended: run.Ended, From: run.FirstStep}
		if run.Began.Before(written) || json.Unmarshal(run.Result, &stretch.Result) != nil || json.Unmarshal(run.Args, &stretch.Args) != nil {
			return nil
		}
		for key, value := range stretch.Args {
			if value == redact.Mark {
				delete(stretch.Args, key)
			}
		}
		if runs = slices.Insert(runs, 0, stretch); run.FirstStep == 1 {
			break
		}
	}
	if runs == nil || runs[0].From != 1 || runs[0].Result.OK {
		return nil
	}
	return runs
}
