// Package batch runs a routine once for each row of a file. It stores what became of each row,
// so that a run can be resumed and no row's write is sent twice.
package batch

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
)

// MaxParallel bounds the sessions of one run.
const MaxParallel = 16

// A row is unknown if a write may have left and its answer was not seen.
const (
	done    = "done"
	failed  = "failed"
	unknown = "unknown"
)

// Service is safe for concurrent use.
type Service struct {
	DB *store.DB

	// mu guards running, and is held while a run finds and stores its batch.
	mu      sync.Mutex
	running map[int64]claim
}

// Order is one run over a file.
type Order struct {
	// File is an absolute path, by which a later run finds this one. Text is its content.
	File, Text string
	// Args are the same for every row.
	Args     map[string]string
	Identity string
	Parallel int
	// Resume goes on with the file's last run, and Restart forgets it.
	Resume, Restart bool
	// Dry marks a run that can send no write, and so is not stored.
	Dry bool
}

// Task is the routine that the rows are for.
type Task struct {
	Name   string
	Params []Param
	// Unannounced is set if it may write although none of its steps says so, as in a file written by hand.
	Unannounced bool
	// Check refuses arguments with which the routine cannot begin.
	Check func(args map[string]string) error
	Open  func(ctx context.Context) (Worker, error)
}

// Param is one of a task's parameters. A secret one's values are neither stored nor printed.
type Param struct {
	Name   string
	Secret bool
}

// Worker runs rows in one session, one after another.
type Worker interface {
	// Run awaits beforeWrite ahead of each step that may write, and stops if that fails.
	Run(ctx context.Context, args map[string]string, beforeWrite func(context.Context) error) Outcome
	Close(ctx context.Context)
}

// Outcome is how one row ended.
type Outcome struct {
	// Report is a JSON object, whose keys join the row's line.
	Report  json.RawMessage
	Failure *fault.Error
	// Wrote is set if a write may have left, and Unanswered if the answer to one was not seen.
	Wrote, Unanswered bool
	// Spent is set if the session is not fit for another row: it may have a dialog, half a form or other tabs.
	Spent bool
	// Stopped is set if somebody stopped the row's session or closed its browser, which is meant for the whole run.
	Stopped bool
}

// Listener hears of a run, one call at a time.
type Listener struct {
	// Line gets every row's JSON object, in the file's order.
	Line     func(json.RawMessage)
	Progress func(string)
}

// Summary counts the rows. Failed includes those that were not run.
type Summary struct {
	Done    int `json:"done"`
	Failed  int `json:"failed"`
	Unknown int `json:"unknown"`
	NotRun  int `json:"not_run"`
	// Error is nil only if all are done.
	Error *fault.Error `json:"error,omitempty"`
}

// Run checks all rows, and then runs those that are due. It fails only before the first of them.
func (s *Service) Run(ctx context.Context, task Task, order Order, listener Listener) (Summary, error) {
	switch {
	case order.Parallel < 1 || order.Parallel > MaxParallel:
		return Summary{}, fault.New(fault.InvalidArgument, "--parallel is %d", order.Parallel).Then("give 1 to %d", MaxParallel)
	case order.Resume && order.Restart:
		return Summary{}, fault.New(fault.InvalidArgument, "--resume and --restart contradict each other").Then("give one of them")
	}
	rows, err := readRows(task, order)
	if err != nil {
		return Summary{}, err
	}
	book, err := s.open(ctx, task, order, rows)
	if err != nil {
		return Summary{}, err
	}
	defer book.release()
	r := &run{task: task, book: book, listener: listener, rows: rows, unproven: task.Unannounced}
	r.work(ctx, order.Parallel)
	summary := r.conclude()
	return summary, book.finish(ctx, summary.Error == nil)
}
