package page

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
)

// Trace is what a call learns for the activity log.
type Trace struct {
	// Durable maps each ref selector to one that survives a reload, or to "" if none is unique.
	Durable map[string]string
	// Public is true once typed text is known not to be a password.
	Public bool
}

type traceKey struct{}

// WithTrace has the one call that runs under ctx fill trace in.
func WithTrace(ctx context.Context, trace *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

func traceOf(ctx context.Context) *Trace {
	if trace, ok := ctx.Value(traceKey{}).(*Trace); ok {
		return trace
	}
	return &Trace{}
}

// IsRef reports whether a selector depends on a snapshot.
func IsRef(selector string) bool {
	_, value, found := strings.Cut(selector, "data-ref")
	value = strings.TrimLeft(value, ` ="'`)
	return found && len(value) > 1 && value[0] == 'e' && value[1] >= '0' && value[1] <= '9'
}

// element is one that an earlier step of the same action found.
type element struct {
	doc *document
	// Held is a selector for it in doc.
	Held string
}

// selector names the element together with its frame, for a later step.
func (e element) selector() string { return e.Held + heldIn + e.doc.frameID }

const heldIn = "\x00"

// onElement runs an operation on the element that selector names, in whichever frame it is.
func (t *Tab) onElement(ctx context.Context, selector, operation string, given args, value any) (*document, error) {
	doc, err := t.onVisibleElement(ctx, selector, operation, given, value)
	var blocked *obstacle
	if errors.As(err, &blocked) && (blocked.Code == fault.NotFound || blocked.Code == fault.NotEditable) {
		// What is missing may lie in a closed shadow root that nobody has looked for yet.
		if found, censusErr := t.findClosedRoots(ctx); censusErr != nil {
			return nil, censusErr
		} else if found {
			return t.onVisibleElement(ctx, selector, operation, given, value)
		}
	}
	return doc, err
}

func (t *Tab) onVisibleElement(ctx context.Context, selector, operation string, given args, value any) (*document, error) {
	doc, err := t.documentFor(ctx, selector)
	selector, _, _ = strings.Cut(selector, heldIn)
	if err == nil {
		err = t.world(ctx, doc)
	}
	if err != nil {
		return nil, err
	}
	trace := traceOf(ctx)
	_, recorded := trace.Durable[selector]
	all := args{"selector": selector, "record": trace.Durable != nil && !recorded}
	maps.Copy(all, given)
	durable, err := t.send(doc, operation, all).wait(ctx, value)
	if err == nil && trace.Durable != nil && !recorded && IsRef(selector) {
		trace.Durable[selector] = t.confirmUnique(ctx, doc, durable)
	}
	return doc, err
}

// confirmUnique checks against the other frames a selector that is unique in its own.
func (t *Tab) confirmUnique(ctx context.Context, doc *document, selector string) string {
	if selector == "" {
		return ""
	}
	if found, err := t.documentFor(ctx, selector); err != nil || found != doc {
		return ""
	}
	return selector
}

type surveyed struct {
	doc            *document
	Count, Visible int
	Examples       []string
	ShownFrames    []string
}

// documentFor finds the frame in which a selector has its one visible match.
// With no match it gives the top document, whose attempt then words the failure.
func (t *Tab) documentFor(ctx context.Context, selector string) (*document, error) {
	top := t.top()
	if _, frameID, held := strings.Cut(selector, heldIn); held {
		return cmp.Or(t.documentOf(frameID), top), nil
	}
	if len(t.childFrames(top)) == 0 || slices.Contains([]string{"body", "html", ":root"}, selector) {
		return top, nil
	}
	surveys, err := t.survey(ctx, top, selector)
	if err != nil {
		return nil, err
	}
	visible := slices.DeleteFunc(slices.Clone(surveys), func(s surveyed) bool { return s.Visible == 0 })
	if len(visible) > 1 {
		var examples []string
		for _, found := range visible {
			examples = append(examples, found.Examples...)
		}
		return nil, fault.New(fault.AmbiguousSelector, "%s matches visible elements in %d frames: %s",
			selector, len(visible), strings.Join(examples[:min(len(examples), 5)], ", ")).Then("use a ref from snapshot()")
	}
	for _, found := range append(visible, surveys...) {
		if found.Count > 0 {
			return found.doc, nil
		}
	}
	return top, nil
}

// survey counts a selector's matches in doc and in the frames that it shows.
func (t *Tab) survey(ctx context.Context, doc *document, selector string) ([]surveyed, error) {
	children, err := t.tellFrames(ctx, doc)
	own := surveyed{doc: doc}
	if err == nil {
		err = t.call(ctx, doc, "survey", args{"selector": selector, "frames": children}, &own)
	}
	if err != nil || own.Count > 0 && IsRef(selector) {
		return []surveyed{own}, err
	}
	nested, err := inFrames(ctx, t, own.ShownFrames, func(ctx context.Context, child *document) ([]surveyed, error) {
		return t.survey(ctx, child, selector)
	})
	return append([]surveyed{own}, slices.Concat(nested...)...), err
}

// inFrames works in several frames at once. One that goes away or does not
// answer gives a zero value, so that an advertisement cannot fail its page.
func inFrames[T any](ctx context.Context, t *Tab, frames []string, work func(context.Context, *document) (T, error)) ([]T, error) {
	patience, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	results, failures := make([]T, len(frames)), make([]error, len(frames))
	var working sync.WaitGroup
	for i, id := range frames {
		if doc := t.documentOf(id); doc != nil {
			working.Go(func() { results[i], failures[i] = work(patience, doc) })
		}
	}
	working.Wait()
	for _, err := range failures {
		var blocked *obstacle
		if errors.As(err, &blocked) && blocked.Final {
			return nil, err
		}
	}
	return results, context.Cause(ctx)
}

// findClosedRoots takes a census in each renderer, and reports whether one had to look for closed roots.
func (t *Tab) findClosedRoots(ctx context.Context) (bool, error) {
	_, found, err := t.takeCensus(ctx, t.top())
	if err != nil {
		return false, err
	}
	t.mu.Lock()
	var outOfProcess []string
	for _, child := range t.attached {
		outOfProcess = append(outOfProcess, child.targetID)
	}
	t.mu.Unlock()
	inOthers, err := inFrames(ctx, t, outOfProcess, func(ctx context.Context, doc *document) (bool, error) {
		_, found, err := t.takeCensus(ctx, doc)
		return found, err
	})
	return found || slices.Contains(inOthers, true), err
}
