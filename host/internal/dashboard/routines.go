package dashboard

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/webhelm/webhelm/internal/plainjson"
)

// routinesInterval is how often they are read anew. Their files can change unannounced.
const routinesInterval = time.Second

// Routines is what the page lists, and what its buttons for them do.
type Routines interface {
	List(ctx context.Context) ([]Routine, error)
	// Run fails only if the run did not begin.
	Run(ctx context.Context, name string, args json.RawMessage) error
	Unschedule(ctx context.Context, id string) error
}

// Routine has its name as its ID. Times are in Unix milliseconds.
type Routine struct {
	ID    string `json:"id"`
	About string `json:"about"`
	Site  string `json:"site"`
	// Broken says why its file cannot be read.
	Broken    string         `json:"broken"`
	Params    []RoutineParam `json:"params,omitempty"`
	Schedules []Schedule     `json:"schedules,omitempty"`
	Runs      []RoutineRun   `json:"runs,omitempty"`
}

// RoutineParam is a field of the form.
type RoutineParam struct {
	Name    string  `json:"id"`
	Example string  `json:"example"`
	Default *string `json:"default"`
	Secret  bool    `json:"secret"`
}

// Schedule has the Failure of its last run, or "".
type Schedule struct {
	ID       string         `json:"id"`
	Cron     string         `json:"cron"`
	Identity string         `json:"identity"`
	Args     map[string]any `json:"args"`
	Next     int64          `json:"next"`
	Failure  string         `json:"failure"`
}

// RoutineRun has the State "running", "done", "failed" or "unknown".
type RoutineRun struct {
	ID      int64           `json:"id,string"`
	Session string          `json:"session"`
	Began   int64           `json:"began"`
	Args    json.RawMessage `json:"args"`
	State   string          `json:"state"`
	Failure string          `json:"failure"`
}

// routineCommand is a press of one of their buttons.
type routineCommand struct {
	Name     string          `json:"name"`
	Args     json.RawMessage `json:"args"`
	Schedule string          `json:"schedule"`
}

func (v *viewer) publishRoutines(ctx context.Context) {
	var published []byte
	for more := true; more; more = sleep(ctx, routinesInterval) {
		all, err := v.server.Routines.List(ctx)
		if state := plainjson.Must(object{"type": "routines", "routines": all}); err == nil && !bytes.Equal(state, published) {
			published = state
			v.outbox.put("routines", state)
		}
	}
}

// handleRoutine gives the work to the server, so that closing the page does not break a run off.
func (v *viewer) handleRoutine(command routineCommand) {
	s := v.server
	s.work.Go(func() {
		if command.Schedule != "" {
			v.report(s.Routines.Unschedule(s.ctx, command.Schedule))
			return
		}
		v.report(s.Routines.Run(s.ctx, command.Name, command.Args))
		v.noteRan(command)
	})
}

// noteRan frees the Run button that gave the command, if one did.
func (v *viewer) noteRan(command routineCommand) {
	if command.Name != "" {
		v.outbox.put("ran "+command.Name, object{"type": "ran", "name": command.Name})
	}
}
