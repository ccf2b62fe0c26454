package routine

import (
	"reflect"
	"slices"
	"time"
)

// Stretch is one run of a routine in a session in which someone also worked by hand.
type Stretch struct {
	Began, Ended time.Time
	From         int
	Args         map[string]string
	Result       Result
}

// Mend returns what Build takes to make a routine with a repair: the old steps as far as they ran, and in place of
// each that failed those that were done by hand before the next run went on. Runs are oldest first.
func Mend(draft Draft, old *Routine, runs []Stretch, recorded []Recorded) (Draft, []Recorded) {
	draft.base, draft.baseArgs = old, runs[0].Args
	var steps []Recorded
	keep := func(from, to int) {
		for i := from; i < min(to, len(old.Steps)+1); i++ {
			steps = append(steps, Recorded{Helper: old.Steps[i-1].Helper, kept: new(old.Steps[i-1])})
		}
	}
	for i, run := range runs {
		if run.Result.OK {
			keep(run.From, len(old.Steps)+1)
			break
		}
		failed, resumed, until := max(run.Result.Failure.Step, run.From), len(old.Steps)+1, time.Now()
		if i+1 < len(runs) {
			resumed, until = runs[i+1].From, runs[i+1].Began
		}
		byHand := slices.DeleteFunc(slices.Clone(recorded), func(r Recorded) bool {
			return r.Time.UnixMilli() < run.Ended.UnixMilli() || !r.Time.Before(until.Truncate(time.Millisecond))
		})
		keep(run.From, min(failed, resumed))
		switch {
		case !slices.ContainsFunc(byHand, func(r Recorded) bool { return traitsOf(r.Helper).Acts() }):
			keep(failed, resumed)
			continue
		case failed < resumed && run.Result.Failure.Came != "" && !redoes(byHand, old.Steps[failed-1]):
			// The step was done, and led somewhere new, from where the hand went on.
			keep(failed, failed+1)
			steps[len(steps)-1].kept.Expect = Expect{}
		}
		steps = append(steps, byHand...)
	}
	return draft, steps
}

func redoes(byHand []Recorded, step Step) bool {
	return slices.ContainsFunc(byHand, func(r Recorded) bool {
		again, first := r.Found["selector"].Target, step.Targets["selector"]
		again.Row, first.Row = nil, nil // it may be a template
		return r.Helper == step.Helper && reflect.DeepEqual(again, first)
	})
}
