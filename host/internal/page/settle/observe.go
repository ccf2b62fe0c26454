package settle

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/durations"
)

// In the page's terms, a time is so many milliseconds ago.
type observeArgs struct {
	// Sent is the host's clock, in milliseconds.
	Sent float64 `json:"sent"`
	// Step numbers the last step, and Began is when the first that may not have finished began.
	Step  int     `json:"step"`
	Began float64 `json:"began"`
	Load  bool    `json:"load"`
	// Delay is how long to wait first. Paint also waits for a frame if the page has just changed.
	Delay float64 `json:"delay"`
	Paint bool    `json:"paint"`
}

type observed struct {
	Timers []struct {
		Set, Delay float64
		Ran        *float64
		Repeats    bool
	}
	UnseenTimers       bool
	Signs              []string
	Transition         string
	Scrolling, Working bool
	Changed            *float64
}

var observeDocument = world.Define[observeArgs, observed]("observe")

// observe asks the top document, and each frame that has had input, what it is doing.
func (t *Tracker) observe(ctx context.Context, notBefore time.Time, paint bool) error {
	top := t.docs.Top()
	ctx, done := top.UntilReplaced(ctx)
	defer done()
	if err := top.Install(ctx); err != nil {
		return err
	}
	seen := observation{at: latest(time.Now(), notBefore)}
	args := observeArgs{Delay: milliseconds(time.Until(seen.at)), Paint: paint}
	t.withLock(func(s *state) {
		tl := timeline{now: time.Now(), steps: s.steps}
		args.Sent = float64(tl.now.UnixMicro()) / 1000
		args.Step, args.Began, args.Load = s.serial, milliseconds(tl.now.Sub(tl.since())), tl.last().load
	})
	var mu sync.Mutex
	ask := func(ctx context.Context, doc *world.Document) (world.None, error) {
		answer, err := observeDocument.Call(ctx, doc, args)
		now := time.Now()
		mu.Lock()
		defer mu.Unlock()
		seen.add(answer, now)
		return world.None{}, err
	}
	var inFrames sync.WaitGroup
	if used := t.docs.Used(); len(used) > 0 {
		inFrames.Go(func() { _, _ = world.InFrames(ctx, t.docs, used, ask) }) // a frame that is gone has finished
	}
	_, err := ask(ctx, top)
	inFrames.Wait()
	slices.SortStableFunc(seen.timers, func(a, b timer) int { return a.set.Compare(b.set) })
	t.withLock(func(s *state) {
		if err == nil && s.serial == args.Step && seen.at.After(s.seen.at) {
			s.seen = seen
		}
	})
	return err
}

// add takes in one document's answer, which came at now.
func (o *observation) add(answer observed, now time.Time) {
	at := func(ago *float64) time.Time {
		if ago == nil {
			return time.Time{}
		}
		return now.Add(-durations.Milliseconds(*ago))
	}
	for _, t := range answer.Timers {
		o.timers = append(o.timers, timer{set: at(&t.Set), delay: durations.Milliseconds(t.Delay), ran: at(t.Ran), repeats: t.Repeats})
	}
	o.signs, o.transition = append(o.signs, answer.Signs...), cmp.Or(o.transition, answer.Transition)
	o.unseenTimers, o.scrolling, o.working = o.unseenTimers || answer.UnseenTimers, o.scrolling || answer.Scrolling, o.working || answer.Working
	o.changed = latest(o.changed, at(answer.Changed))
}

func milliseconds(duration time.Duration) float64 { return max(duration.Seconds()*1000, 0) }
