package batch

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
)

// book is the stored record of one run. A dry run's stores nothing.
type book struct {
	db      *store.DB
	batch   store.Batch
	dry     bool
	release func()
}

// claim keeps two runs from working on one batch.
type claim struct {
	abandoned <-chan struct{} // its client has gone
	ended     chan struct{}
}

// open finds or begins the batch, and gives the rows what an earlier run stored of them.
func (s *Service) open(ctx context.Context, task Task, order Order, rows []*row) (*book, error) {
	b := &book{db: s.DB, dry: order.Dry, release: func() {}}
	b.batch = store.Batch{Routine: task.Name, File: order.File, Digest: digestOf(rows), Identity: order.Identity}
	if order.Dry && !order.Resume {
		return b, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last, stored, err := s.lastRun(ctx, b.batch)
	switch {
	case err != nil:
	case order.Resume:
		err = b.resume(ctx, last, stored, rows)
	case !order.Restart && last != nil && !last.Finished && slices.ContainsFunc(stored, isSettled):
		err = fault.New(fault.InvalidArgument, "the last run of %s over %s is unfinished, and starting again would repeat its rows", task.Name, filepath.Base(last.File)).
			Then("go on with --resume, or run every row again with --restart")
	default:
		b.batch.ID, err = s.DB.BeginBatch(ctx, b.batch)
	}
	if err != nil {
		return nil, err
	}
	if s.running == nil {
		s.running = map[int64]claim{}
	}
	ended := make(chan struct{})
	s.running[b.batch.ID] = claim{ctx.Done(), ended}
	b.release = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, b.batch.ID)
		close(ended)
	}
	return b, nil
}

// lastRun waits for a run whose client has gone to store its last rows. The caller holds mu.
func (s *Service) lastRun(ctx context.Context, like store.Batch) (*store.Batch, []store.BatchRow, error) {
	for {
		last, err := s.DB.FindBatch(ctx, like)
		if err != nil || last == nil {
			return nil, nil, err
		}
		other, running := s.running[last.ID]
		if !running {
			stored, err := s.DB.BatchRows(ctx, last.ID)
			return last, stored, err
		}
		select {
		case <-other.abandoned:
		default:
			return nil, nil, fault.New(fault.InvalidArgument, "%s is already running over %s", like.Routine, filepath.Base(last.File)).Then("wait for that run to end")
		}
		s.mu.Unlock()
		<-other.ended
		s.mu.Lock()
	}
}

// isSettled reports whether a row must not be run again.
func isSettled(r store.BatchRow) bool { return r.Wrote || r.Status == done }

func (b *book) resume(ctx context.Context, last *store.Batch, stored []store.BatchRow, rows []*row) error {
	name := filepath.Base(b.batch.File)
	switch {
	case last == nil:
		return fault.New(fault.NotFound, "%s has no run over %s to resume", b.batch.Routine, name).Then("check the path, or begin one without --resume")
	case last.Identity != b.batch.Identity:
		return fault.New(fault.InvalidArgument, "the run over %s had the identity %q, and this one has %q", name, last.Identity, b.batch.Identity).Then("resume it with the same --identity")
	}
	unmatched := map[string]store.BatchRow{}
	for _, earlier := range stored {
		unmatched[earlier.Key] = earlier
	}
	hasUntried := false
	for _, r := range rows {
		earlier, tried := unmatched[r.Key]
		delete(unmatched, r.Key)
		hasUntried = hasUntried || !tried
		r.earlier, r.retried = isSettled(earlier), tried
		if r.earlier {
			r.Status, r.Wrote, r.Report = earlier.Status, earlier.Wrote, earlier.Report
		}
	}
	// A spreadsheet that saves a file again may rewrite every date in it, and each row would then look new.
	for _, earlier := range stored {
		if _, gone := unmatched[earlier.Key]; gone && earlier.Wrote && hasUntried {
			return fault.New(fault.InvalidArgument, "what was row %d of %s sent a write, and has since been changed or removed, so it might be sent twice", earlier.Number, name).
				Then("restore that row and any --arg, and resume; put rows that must be run again into a file of their own")
		}
	}
	b.batch.ID = last.ID
	return b.finish(ctx, false)
}

// put also works after ctx has ended, since that is when it matters most.
func (b *book) put(ctx context.Context, r store.BatchRow, durable bool) error {
	if b.dry {
		return nil
	}
	return b.db.PutBatchRow(context.WithoutCancel(ctx), b.batch.ID, r, durable)
}

func (b *book) finish(ctx context.Context, allDone bool) error {
	if b.dry {
		return nil
	}
	b.batch.Finished = allDone
	return b.db.UpdateBatch(context.WithoutCancel(ctx), b.batch)
}
