package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// longPoll is how long a request must have been open before an action to count as one that waits for news.
	longPoll = time.Second
	// actionTail is how long after an action a request still counts as its own, however often it was made before.
	actionTail = 50 * time.Millisecond
	// Chrome reports no end for an answer that the page never reads. So one counts as over once it has
	// been silent for this long, and for longer if it gave no length and may be sent bit by bit.
	sizedSilence   = 200 * time.Millisecond
	unsizedSilence = time.Second
)

// awaitRest waits for what the actions since the last look began. It returns what is still going on after timeout, or "".
func (t *Tab) awaitRest(ctx context.Context, timeout time.Duration) (string, error) {
	deadline := time.Now().Add(timeout)
	for {
		var busy string
		err := t.awaitFor(ctx, min(time.Until(deadline), sizedSilence/2), func() bool {
			busy = t.underWay()
			return busy == ""
		})
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			if time.Now().Before(deadline) {
				continue
			}
			return busy, nil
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
	repeated, held := map[string]int{}, map[string]bool{}
	for _, earlier := range requests {
		if earlier.began.Before(span.began) && earlier.began.After(span.lookedAt) && !span.lookedAt.IsZero() {
			repeated[earlier.Method+withoutQuery(earlier.URL)]++
		}
		if span.began.Sub(earlier.began) > longPoll && (earlier.Pending || earlier.ended.After(span.began)) {
			held[earlier.Method+withoutQuery(earlier.URL)] = true
		}
	}
	return slices.DeleteFunc(requests, func(r Request) bool {
		key := r.Method + withoutQuery(r.URL)
		isPoll := (held[key] || repeated[key] > 1) && r.began.After(span.ended.Add(actionTail))
		return r.began.Before(span.began) || isPoll
	})
}

func withoutQuery(url string) string {
	path, _, _ := strings.Cut(url, "?")
	return path
}

// restDocuments asks the top document, and each frame that has been used, to come to rest.
func (t *Tab) restDocuments(ctx context.Context, deadline time.Time) (string, error) {
	span := t.recent.get()
	given := args{"typed": span.typed, "timeout": time.Until(deadline).Milliseconds()}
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
