package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/network"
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

// awaitRest waits for what the actions since the last look began. It returns what is still going on after timeout, or "".
func (t *Tab) awaitRest(ctx context.Context, timeout time.Duration) (string, error) {
	deadline := time.Now().Add(timeout)
	watching := false
	for {
		var busy string
		err := t.awaitFor(ctx, min(time.Until(deadline), sizedSilence/2), func() bool {
			busy = t.underWay()
			return busy == ""
		})
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			if !time.Now().Before(deadline) {
				return busy, nil
			}
			// The page learns its clocks meanwhile, or the next action would be taken for their cause.
			if !watching && t.loads.pendingURL() == "" {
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
		case errors.Is(err, errDocumentGone) && ctx.Err() == nil:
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
func (t *Tab) underWay() string {
	if url := t.loads.pendingURL(); url != "" {
		return fmt.Sprintf("loading %.120s", url)
	}
	for _, request := range t.causedRequests() {
		if request.arriving() {
			return fmt.Sprintf("waiting for %s %.120s", request.Method, t.relative(request.URL))
		}
	}
	return ""
}

func (r *Request) arriving() bool {
	silence := unsizedSilence
	if r.sized {
		silence = sizedSilence
	}
	return r.Pending && (r.Status == 0 || time.Since(r.changed) < silence)
}

// lastCause is when the last action, or the last request that it led to, ended.
func (t *Tab) lastCause() time.Time {
	last := t.recent.get().ended
	for _, request := range t.causedRequests() {
		if request.changed.After(last) {
			last = request.changed
		}
	}
	return last
}

// causedRequests returns the requests since the first action that bring data or code, less the polls that were running before it.
func (t *Tab) causedRequests() []Request {
	span := t.recent.get()
	if span.began.IsZero() {
		return nil
	}
	requests := t.network.matching(func(r *Request) bool {
		return r.matters() && !r.streams
	})
	series, held := map[uint64][]time.Time{}, map[string]bool{}
	for _, request := range requests {
		series[request.signature] = append(series[request.signature], request.began)
		if span.began.Sub(request.began) > longPoll && (request.Pending || request.ended.After(span.began)) {
			held[request.path()] = true
		}
	}
	t.recent.read(func(r *recent) {
		for signature, starts := range series {
			if isPoll(starts, span) && !slices.Contains(r.polls, signature) {
				r.polls = bounded(slices.Clone(r.polls), maxPolls, signature)
			}
		}
		span.polls = r.polls
	})
	return slices.DeleteFunc(requests, func(r Request) bool {
		polls := held[r.path()] || slices.Contains(span.polls, r.signature)
		return r.began.Before(span.began) || polls && r.began.After(span.ended.Add(actionTail))
	})
}

// isPoll reports whether the page repeats a request by itself: while nobody acted, or in a steady rhythm.
func isPoll(starts []time.Time, span recent) bool {
	starts = slices.DeleteFunc(starts, func(start time.Time) bool { return !start.Before(span.began) && !span.loaded })
	if count := len(starts); count >= 2 && !span.loaded && !span.lookedAt.IsZero() && starts[count-2].After(span.lookedAt) {
		return true
	}
	if len(starts) < 3 {
		return false
	}
	last := starts[len(starts)-3:]
	first, second := last[1].Sub(last[0]), last[2].Sub(last[1])
	return min(first, second) > actionTail && max(first, second) < 2*min(first, second)
}

var longNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d{6,}`) })

// signatureOf is equal for requests that differ at most in a time or a random number.
func signatureOf(request network.Request) uint64 {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, longNumber().ReplaceAllString(shorten(request.Method+request.URL+keptBody(request)), "")) // a hash takes any text
	return hash.Sum64()
}

func (r *Request) path() string {
	address, _, _ := strings.Cut(r.URL, "?")
	return r.Method + " " + address
}

// restDocuments asks the top document, and each frame that has been used, to come to rest.
func (t *Tab) restDocuments(ctx context.Context, deadline time.Time) (string, error) {
	span := t.recent.get()
	given := args{"typed": span.typed, "scrolled": span.scrolled, "loaded": span.loaded, "timeout": time.Until(deadline).Milliseconds()}
	if !span.began.IsZero() {
		given["began"], given["ended"] = time.Since(span.began).Milliseconds(), time.Since(t.lastCause()).Milliseconds()
	}
	top := t.frames.top()
	ctx, done := t.untilReplaced(ctx, top)
	defer done()
	if err := top.install(ctx); err != nil {
		return "", err
	}
	own := top.send("rest", given)
	used := t.frames.matching(func(f *frame) bool { return f.doc != top && f.doc.tookInput.Load() })
	all, _ := inFrames(ctx, t.frames, used, func(ctx context.Context, doc *document) (busy string, err error) {
		err = doc.call(ctx, "rest", given, &busy)
		return busy, err
	})
	var busy string
	_, err := own.wait(ctx, &busy)
	return slices.Max(append(all, busy)), err
}
