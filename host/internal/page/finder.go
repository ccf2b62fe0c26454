package page

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// IsRef reports whether a selector depends on a snapshot.
func IsRef(selector string) bool {
	_, value, found := strings.Cut(selector, "data-ref")
	value = strings.TrimLeft(value, ` ="'`)
	return found && len(value) > 1 && value[0] == 'e' && value[1] >= '0' && value[1] <= '9'
}

// locator names an element: by a caller's selector, in whichever frame, or by one that holds in one frame.
type locator struct{ selector, frameID string }

func bySelector(selector string) locator { return locator{selector: selector} }

// element is one that an earlier step of the same action found.
type element struct {
	doc *document
	// Held is a selector for it in doc.
	Held string
}

func (e element) locator() locator { return locator{e.Held, e.doc.frameID} }

// finder finds elements across a tab's frames.
type finder struct{ frames *frames }

// on runs an operation on an element, and returns the document that it is in.
func (f finder) on(ctx context.Context, where locator, operation string, given args, value any) (*document, error) {
	doc, err := f.onKnown(ctx, where, operation, given, value)
	blocked := asObstacle(err)
	if blocked == nil || blocked.Code != fault.NotFound && blocked.Code != fault.NotEditable {
		return doc, err
	}
	// What is missing may lie in a closed shadow root that nobody has looked for yet.
	found, censusErr := f.findClosedRoots(ctx)
	if censusErr != nil {
		return nil, censusErr
	}
	if found {
		return f.onKnown(ctx, where, operation, given, value)
	}
	return doc, err
}

// onKnown is on without the search for closed shadow roots.
func (f finder) onKnown(ctx context.Context, where locator, operation string, given args, value any) (*document, error) {
	doc, err := f.documentFor(ctx, where)
	if err == nil {
		err = doc.install(ctx)
	}
	if err != nil {
		return nil, err
	}
	trace := traceOf(ctx)
	_, recorded := trace.Durable[where.selector]
	record := trace.Durable != nil && !recorded && IsRef(where.selector)
	all := args{"selector": where.selector, "record": record}
	maps.Copy(all, given)
	durable, err := doc.send(operation, all).wait(ctx, value)
	if err == nil && record {
		trace.Durable[where.selector] = f.confirmUnique(ctx, doc, durable)
	}
	return doc, err
}

// confirmUnique checks against the other frames a selector that is unique in its own.
func (f finder) confirmUnique(ctx context.Context, doc *document, selector string) string {
	if selector == "" {
		return ""
	}
	if found, err := f.documentFor(ctx, bySelector(selector)); err != nil || found != doc {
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
func (f finder) documentFor(ctx context.Context, where locator) (*document, error) {
	top := f.frames.top()
	if where.frameID != "" {
		return cmp.Or(f.frames.document(where.frameID), top), nil
	}
	if len(top.childFrames()) == 0 || slices.Contains([]string{"body", "html", ":root"}, where.selector) {
		return top, nil
	}
	surveys, err := f.survey(ctx, top, where.selector)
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
			where.selector, len(visible), strings.Join(examples[:min(len(examples), 5)], ", ")).Then("use a ref from snapshot()")
	}
	for _, found := range append(visible, surveys...) {
		if found.Count > 0 {
			return found.doc, nil
		}
	}
	return top, nil
}

// survey counts a selector's matches in doc and in the frames that it shows.
func (f finder) survey(ctx context.Context, doc *document, selector string) ([]surveyed, error) {
	children, err := doc.tellFrames(ctx)
	own := surveyed{doc: doc}
	if err == nil {
		err = doc.call(ctx, "survey", args{"selector": selector, "frames": children}, &own)
	}
	if err != nil || own.Count > 0 && IsRef(selector) {
		return []surveyed{own}, err
	}
	nested, err := inFrames(ctx, f.frames, own.ShownFrames, func(ctx context.Context, child *document) ([]surveyed, error) {
		return f.survey(ctx, child, selector)
	})
	return append([]surveyed{own}, slices.Concat(nested...)...), err
}

// findClosedRoots takes a census in each renderer, and reports whether one had to look for closed roots.
func (f finder) findClosedRoots(ctx context.Context) (bool, error) {
	_, found, err := f.frames.top().takeCensus(ctx)
	if err != nil {
		return false, err
	}
	var others []string
	for _, inner := range f.frames.outOfProcess() {
		others = append(others, inner.targetID)
	}
	inOthers, err := inFrames(ctx, f.frames, others, func(ctx context.Context, doc *document) (bool, error) {
		_, found, err := doc.takeCensus(ctx)
		return found, err
	})
	return found || slices.Contains(inOthers, true), err
}
