package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/platforms"
)

// RoutinePlatform is the built-in platform whose actions are the saved routines.
const RoutinePlatform = "routines"

// maxStoredResult bounds what is kept of one run.
const maxStoredResult = 16 << 10

// Routines is the folder of saved routines.
func (r *Runner) Routines() routine.Shelf { return routine.ShelfIn(r.Home) }

// RoutineParams are those of routine.run.
type RoutineParams struct {
	Name string `json:"name"`
	// Args are texts, numbers or booleans by name.
	Args json.RawMessage `json:"args"`
	// From is the number of the first step to do.
	From int `json:"from"`
	// SessionID names a session to borrow. Without it, Browser and WaitSeconds are for a new one.
	SessionID      string  `json:"session_id"`
	Browser        string  `json:"browser"`
	WaitSeconds    float64 `json:"wait"`
	TimeoutSeconds float64 `json:"timeout"`
}

// AsAction returns the params with which Enter opens the run's session.
func (p RoutineParams) AsAction() Params {
	return Params{
		Platform: RoutinePlatform, Action: p.Name, SessionID: p.SessionID, Browser: p.Browser,
		WaitSeconds: p.WaitSeconds, TimeoutSeconds: p.TimeoutSeconds,
	}
}

// Order reads a routine and checks its arguments, without a browser.
func (r *Runner) Order(name string, args json.RawMessage, from int) (routine.Order, error) {
	given, err := DecodeObject("the arguments", args)
	if err != nil {
		return routine.Order{}, err
	}
	return orderOf(r.Routines(), name, given, from)
}

func orderOf(shelf routine.Shelf, name string, args map[string]any, from int) (order routine.Order, err error) {
	order = routine.Order{Args: map[string]string{}, From: from}
	if order.Routine, err = shelf.Load(name); err != nil {
		return order, err
	}
	for key, value := range args {
		switch value.(type) {
		case string, json.Number, bool, float64:
			order.Args[key] = fmt.Sprint(value)
		default:
			return order, fault.New(fault.InvalidArgument, "the argument %.60q is no text, number or boolean", key).Then("give one of those")
		}
	}
	_, err = order.Routine.Bind(order.Args, from)
	return order, err
}

// RunRoutine is routine.run. It fails if no session came to be used; after that, a failure is part of the result.
func (r *Runner) RunRoutine(ctx context.Context, params RoutineParams) (routine.Result, error) {
	order, err := r.Order(params.Name, params.Args, params.From)
	if err != nil {
		return routine.Result{}, err
	}
	visit, err := r.Enter(ctx, params.AsAction())
	if err != nil {
		return routine.Result{}, err
	}
	defer visit.Close(ctx)
	limited, cancel := params.AsAction().Limit(ctx, DefaultTimeout)
	defer cancel()
	return r.Play(limited, visit, order), nil
}

// Play runs a routine in a visit's session, and stores the run. One visit serves any number of runs, one after another.
func (r *Runner) Play(ctx context.Context, visit *Visit, order routine.Order) routine.Result {
	s := visit.session
	order.TabStays = visit.borrowed
	if order.BeforeWrite == nil {
		order.BeforeWrite = func(ctx context.Context, _ int) error { return visit.beforeSend(ctx) }
	}
	run := store.RoutineRun{Routine: order.Routine.Name, SessionID: s.ID(), Began: time.Now(), FirstStep: max(order.From, 1)}
	var err error
	if run.ID, err = r.DB.BeginRoutineRun(ctx, run); err != nil {
		return routine.Result{Routine: run.Routine, Failure: &routine.Failure{Error: fault.From(err)}}
	}
	result := playWithDownloads(ctx, s, order)
	result.Run = run.ID
	if subject := fmt.Sprintf("The routine %q", run.Routine); result.Failure != nil {
		s.NoteRun(subject, result.Failure.Error)
	} else {
		s.NoteRun(subject, nil)
	}

	args := map[string]string{}
	for _, param := range order.Routine.Params {
		if value, given := order.Args[param.Name]; given && param.Secret {
			args[param.Name] = redact.Mark
		} else if given {
			args[param.Name] = s.Scrub(value)
		}
	}
	run.Ended, run.Args, run.Result = time.Now(), plainjson.Must(args), storable(result)
	if err := r.DB.EndRoutineRun(context.WithoutCancel(ctx), run); err != nil {
		slog.Warn("cannot store a routine's run", "routine", run.Routine, "error", err)
	}
	return result
}

// storable leaves out the look, and what was read if that is long.
func storable(result routine.Result) json.RawMessage {
	if result.Failure != nil {
		failure := *result.Failure
		failure.Look, result.Failure = "", &failure
	}
	if len(plainjson.Must(result)) > maxStoredResult {
		result.Read = map[string]json.RawMessage{"…": plainjson.Must("too long to keep")}
	}
	return plainjson.Must(result)
}

// routinePlatform has one action for each file on the shelf.
func routinePlatform(shelf routine.Shelf) Platform {
	return Platform{Platform: platforms.OfFiles(RoutinePlatform, shelf.Names()), shelf: &shelf}
}
