package batch

import (
	"context"
	"maps"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// TaskOf has a routine's rows run in the sessions that params describe. Their time limit is for each row.
func TaskOf(r *runner.Runner, saved *routine.Routine, params runner.Params) Task {
	task := Task{
		Name:        saved.Name,
		Unannounced: slices.ContainsFunc(saved.Steps, sendsInput) && !slices.ContainsFunc(saved.Steps, expectsWrites),
		Check: func(args map[string]string) error {
			_, err := saved.Bind(withoutBlanks(saved, args), 1)
			return err
		},
		Open: func(ctx context.Context) (Worker, error) {
			visit, err := r.Enter(ctx, params)
			return routineWorker{r, saved, params, visit}, err
		},
	}
	for _, param := range saved.Params {
		task.Params = append(task.Params, Param{Name: param.Name, Secret: param.Secret})
	}
	return task
}

func expectsWrites(step routine.Step) bool { return step.Expect.Writes != nil }

func sendsInput(step routine.Step) bool {
	h, err := helper.Lookup(step.Helper)
	return err != nil || h.Destructive
}

// withoutBlanks takes an empty cell for the parameter's default, where it has one.
func withoutBlanks(saved *routine.Routine, args map[string]string) map[string]string {
	args = maps.Clone(args)
	for _, param := range saved.Params {
		if param.Default != nil && args[param.Name] == "" {
			delete(args, param.Name)
		}
	}
	return args
}

type routineWorker struct {
	runner *runner.Runner
	saved  *routine.Routine
	params runner.Params
	visit  *runner.Visit
}

func (w routineWorker) Close(ctx context.Context) { w.visit.Close(ctx) }

func (w routineWorker) Run(ctx context.Context, args map[string]string, beforeWrite func(context.Context) error) Outcome {
	ctx, cancel := w.params.Limit(ctx, runner.DefaultTimeout)
	defer cancel()
	result := w.runner.Play(ctx, w.visit, routine.Order{
		Routine: w.saved, Args: withoutBlanks(w.saved, args), BeforeWrite: func(ctx context.Context, _ int) error { return beforeWrite(ctx) },
	})
	outcome := Outcome{Report: plainjson.Must(result), Wrote: result.MayHaveWritten, Spent: !result.OK || w.visit.Tabs() != 1}
	if !result.OK {
		outcome.Failure, outcome.Unanswered = result.Failure.Error, result.MayHaveWritten && !sawAnswers(result)
		outcome.Stopped = w.visit.Ended()
	}
	return outcome
}

// sawAnswers reports whether a failed run knows what came of its writes. One that was cut short does not.
func sawAnswers(result routine.Result) bool {
	cutShort := []fault.Code{fault.OutcomeUnknown, fault.Timeout, fault.Cancelled, fault.PageUnresponsive, fault.TabGone, fault.TabCrashed, fault.BrowserGone, fault.UnknownSession}
	answered := func(w routine.Write) bool { return w.Sent && w.Status != 0 }
	pending := func(w routine.Write) bool { return w.Sent && w.Expected && w.Status == 0 }
	return !slices.Contains(cutShort, result.Failure.Code) && slices.ContainsFunc(result.Writes, answered) && !slices.ContainsFunc(result.Writes, pending)
}
