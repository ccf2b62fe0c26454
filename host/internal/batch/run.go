package batch

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

const (
	// maxFailures in a row mean that the fault lies with the site or the routine, and not with the rows.
	maxFailures = 3
	// answerGrace is how long an interruption waits for a row that has begun to write.
	answerGrace = 10 * time.Second
)

// run hands rows to workers, and reports them.
type run struct {
	task     Task
	book     *book
	listener Listener
	rows     []*row

	mu                    sync.Mutex
	taken, printed, ended int
	failures              int
	// stopped is why no more rows are begun, and unopened why a worker got no session.
	stopped, unopened *fault.Error
	// A row counts as writing from its start until one has been seen not to write, and for good once one has written unannounced.
	unproven, surprised bool
}

func (r *run) work(ctx context.Context, parallel int) {
	for _, row := range r.rows {
		if row.earlier {
			r.ended++
		}
	}
	r.print()
	var workers sync.WaitGroup
	for range min(parallel, len(r.rows)-r.ended) {
		workers.Go(func() {
			for r.serve(ctx) {
			}
		})
	}
	workers.Wait()
	if ctx.Err() != nil {
		r.stopped = fault.New(fault.Cancelled, "the run was interrupted")
	}
}

// serve runs rows in one session. It asks for another once that is spent.
func (r *run) serve(ctx context.Context) (again bool) {
	if r.next(ctx, false) == nil {
		return false
	}
	worker, err := r.task.Open(ctx)
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unopened = fault.From(err)
		r.listener.Progress("a session did not start: " + r.unopened.Error())
		return false
	}
	defer worker.Close(ctx)
	for row := r.next(ctx, true); row != nil; row = r.next(ctx, true) {
		if !r.attempt(ctx, worker, row) {
			return true
		}
	}
	return false
}

// next returns the row that is due, or nil.
func (r *run) next(ctx context.Context, take bool) *row {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.taken < len(r.rows) && r.rows[r.taken].earlier {
		r.taken++
	}
	if r.taken == len(r.rows) || r.stopped != nil || ctx.Err() != nil {
		return nil
	}
	row := r.rows[r.taken]
	if take {
		r.taken++
	}
	return row
}

func (r *run) attempt(ctx context.Context, worker Worker, row *row) (fit bool) {
	var intended atomic.Bool
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if intended.Load() {
			time.AfterFunc(answerGrace, cancel)
		} else {
			cancel()
		}
	})()
	stored := row.BatchRow
	intend := func() error {
		if intended.Load() {
			return nil
		}
		// Should the daemon or the machine die from here on, this is what the next run finds.
		stored.Status, stored.Wrote = unknown, true
		stored.Report = reportOf(fault.New(fault.OutcomeUnknown, "the daemon ended while this row was writing").Then("see on the site whether it arrived"))
		err := cmp.Or(ctx.Err(), r.book.put(ctx, stored, true))
		intended.Store(err == nil)
		return err
	}
	var outcome Outcome
	announced := false
	if err := r.intendEarly(intend); err != nil {
		outcome = Outcome{Report: reportOf(fault.From(err)), Failure: fault.From(err)}
	} else {
		outcome = worker.Run(lasting, row.args, func(context.Context) error {
			announced = true
			return intend()
		})
	}
	stored.Wrote, stored.Report = outcome.Wrote, outcome.Report
	switch {
	case outcome.Failure == nil:
		stored.Status = done
	case outcome.Unanswered:
		stored.Status = unknown
	default:
		stored.Status = failed
	}
	err := r.book.put(ctx, stored, outcome.Wrote && !intended.Load())

	r.mu.Lock()
	defer r.mu.Unlock()
	row.BatchRow = stored
	r.unproven = r.unproven && outcome.Failure != nil
	r.surprised = r.surprised || outcome.Wrote && !announced
	r.note(row, outcome.Failure)
	if outcome.Stopped {
		r.stopped = fault.New(outcome.Failure.Code, "a session of the run was stopped or lost its browser")
	}
	r.stopped = cmp.Or(fault.From(err), r.stopped)
	return !outcome.Spent
}

func (r *run) intendEarly(intend func() error) error {
	r.mu.Lock()
	early := r.unproven || r.surprised
	r.mu.Unlock()
	if !early {
		return nil
	}
	return intend()
}

// note reports a row that has ended, and stops a run of failures. The caller holds mu.
func (r *run) note(row *row, failure *fault.Error) {
	r.ended++
	progress := fmt.Sprintf("[%d/%d] row %d %s", r.ended, len(r.rows), row.Number, row.Status)
	switch {
	case failure == nil || r.book.dry && failure.Code == fault.WriteDenied:
		r.failures = 0
	case !row.retried: // or rows that are known to be bad would stop every resumed run
		r.failures++
	}
	if failure != nil {
		progress += ": " + failure.Cause
	}
	if r.failures == maxFailures {
		r.stopped = fault.New(failure.Code, "%d rows in a row failed", maxFailures)
	}
	r.listener.Progress(progress)
	r.print()
}

func (r *run) print() {
	for ; r.printed < len(r.rows) && r.rows[r.printed].Status != ""; r.printed++ {
		r.listener.Line(r.rows[r.printed].line())
	}
}

// conclude prints the rows that were not run, once the workers have ended.
func (r *run) conclude() (summary Summary) {
	reason := cmp.Or(r.stopped, r.unopened)
	for _, row := range r.rows {
		if row.Status == "" {
			summary.NotRun++
			row.Status, row.Report = failed, reportOf(fault.New(fault.Cancelled, "this row was not run: %s", reason.Cause))
		}
		*map[string]*int{done: &summary.Done, failed: &summary.Failed, unknown: &summary.Unknown}[row.Status]++
	}
	r.print()
	counts := fmt.Sprintf("%d of %d rows are done, %d failed and %d unknown", summary.Done, len(r.rows), summary.Failed-summary.NotRun, summary.Unknown)
	next := "--resume repeats the rows that sent no write; check the others on the site"
	if r.book.dry {
		next = "this was a dry run, in which each row stops at its first write; leave out --writes deny to send them"
	}
	switch {
	case summary.NotRun > 0:
		summary.Error = fault.New(reason.Code, "%s; %d were not run, since %s", counts, summary.NotRun, reason.Cause).Then("%s", cmp.Or(reason.Next, next))
	case summary.Done < len(r.rows):
		summary.Error = fault.New(fault.RowsFailed, "%s", counts).Then("%s", next)
	}
	return summary
}
