package settle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// longPoll is how long a request must have been open before an action to count as one that waits for news.
	longPoll = time.Second
	// actionTail is how long after an action a request still counts as its own, however often it was made before.
	actionTail = 50 * time.Millisecond
	maxPolls   = 20
	// Chrome reports no end for an answer that the page never reads. So one counts as over once it has
	// been silent for this long, and for longer if it gave no length and may be sent bit by bit.
	sizedSilence   = 200 * time.Millisecond
	unsizedSilence = time.Second
)

// AwaitRest waits for what the actions since the last look began. It returns what is still going on after timeout, or "".
func (t *Tracker) AwaitRest(ctx context.Context, timeout time.Duration) (string, error) {
	deadline := time.Now().Add(timeout)
	watching := false
	for {
		var busy string
		err := t.tab.AwaitFor(ctx, min(time.Until(deadline), sizedSilence/2), func() bool {
			busy = t.underWay()
			return busy == ""
		})
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			if !time.Now().Before(deadline) {
				return busy, nil
			}
			// Start observing now, so that self-updating elements are not blamed on the next action.
			if !watching && t.tab.Loads.PendingURL() == "" {
				soon, cancel := context.WithDeadline(ctx, deadline)
				_, err := t.restDocuments(soon, time.Now())
				cancel()
				watching = err == nil
			}
			continue
		}
		if err != nil {
			return "", err
		}
		asked := time.Now()
		busy, err = t.restDocuments(ctx, deadline)
		switch {
		case errors.Is(err, tab.ErrDocumentGone) && ctx.Err() == nil:
		case err != nil || busy != "":
			return busy, err
		case t.underWay() == "" && t.lastCause().Before(asked):
			return "", nil
		}
		if time.Now().After(deadline) {
			return cmp.Or(t.underWay(), "requests keep coming"), nil
		}
	}
}

// underWay names a load or a request that is worth waiting for, or returns "".
func (t *Tracker) underWay() string {
	if url := t.tab.Loads.PendingURL(); url != "" {
		return fmt.Sprintf("loading %.120s", url)
	}
	for _, request := range t.causedRequests() {
		if arriving(request) {
			return fmt.Sprintf("waiting for %s %.120s", request.Method, t.tab.Relative(request.URL))
		}
	}
	return ""
}

func arriving(r tab.Request) bool {
	silence := unsizedSilence
	if r.Sized {
		silence = sizedSilence
	}
	return r.Pending && (r.Status == 0 || time.Since(r.Changed) < silence)
}

// lastCause is when the last action, or the last request that it led to, ended.
func (t *Tracker) lastCause() time.Time {
	last := t.get().ended
	for _, request := range t.causedRequests() {
		if request.Changed.After(last) {
			last = request.Changed
		}
	}
	return last
}

// causedRequests returns the requests since the first action that bring data or code, less the polls that were running before it.
func (t *Tracker) causedRequests() []tab.Request {
	last := t.get()
	if last.began.IsZero() {
		return nil
	}
	requests := t.tab.Network.Matching(func(r *tab.Request) bool {
		return r.Matters() && !r.Streams
	})
	series, held := map[uint64][]time.Time{}, map[string]bool{}
	for _, request := range requests {
		series[request.Signature] = append(series[request.Signature], request.Began)
		if last.began.Sub(request.Began) > longPoll && (request.Pending || request.Ended.After(last.began)) {
			held[request.Path()] = true
		}
	}
	t.update(func(r *span) {
		for signature, starts := range series {
			if isPoll(starts, last) && !slices.Contains(r.polls, signature) {
				r.polls = bounded.Append(slices.Clone(r.polls), maxPolls, signature)
			}
		}
		last.polls = r.polls
	})
	return slices.DeleteFunc(requests, func(r tab.Request) bool {
		polls := held[r.Path()] || slices.Contains(last.polls, r.Signature)
		return r.Began.Before(last.began) || polls && r.Began.After(last.ended.Add(actionTail))
	})
}

// isPoll reports whether the page repeats a request by itself: while nobody acted, or in a steady rhythm.
func isPoll(starts []time.Time, last span) bool {
	starts = slices.DeleteFunc(starts, func(start time.Time) bool { return !start.Before(last.began) && !last.loaded })
	if count := len(starts); count >= 2 && !last.loaded && !last.lookedAt.IsZero() && starts[count-2].After(last.lookedAt) {
		return true
	}
	if len(starts) < 3 {
		return false
	}
	three := starts[len(starts)-3:]
	first, second := three[1].Sub(three[0]), three[2].Sub(three[1])
	return min(first, second) > actionTail && max(first, second) < 2*min(first, second)
}

// restArgs is Since in inpage/settle/rest.js. Times are in milliseconds before now.
type restArgs struct {
	Began    *int64 `json:"began,omitzero"`
	Ended    *int64 `json:"ended,omitzero"`
	Typed    bool   `json:"typed"`
	Scrolled bool   `json:"scrolled"`
	Loaded   bool   `json:"loaded"`
	Timeout  int64  `json:"timeout"`
}

var rest = world.Define[restArgs, string]("rest")

// restDocuments asks the top document, and each frame that has been used, to come to rest.
func (t *Tracker) restDocuments(ctx context.Context, deadline time.Time) (string, error) {
	last := t.get()
	args := restArgs{Typed: last.typed, Scrolled: last.scrolled, Loaded: last.loaded, Timeout: time.Until(deadline).Milliseconds()}
	if !last.began.IsZero() {
		args.Began, args.Ended = new(time.Since(last.began).Milliseconds()), new(time.Since(t.lastCause()).Milliseconds())
	}
	top := t.docs.Top()
	ctx, done := top.UntilReplaced(ctx)
	defer done()
	if err := top.Install(ctx); err != nil {
		return "", err
	}
	own := rest.Send(top, args)
	all, _ := world.InFrames(ctx, t.docs, t.docs.Used(), func(ctx context.Context, doc *world.Document) (string, error) {
		return rest.Call(ctx, doc, args)
	})
	busy, err := own.Wait(ctx)
	return slices.Max(append(all, busy)), err
}
