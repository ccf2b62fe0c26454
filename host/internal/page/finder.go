package page

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
)

// refStep finds a ref at the start of a selector or of a step in its chain, in the forms of inpage/selector/syntax.js.
var refStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|>>)\s*((@|(aria-)?ref=)?e\d+($|[^\w-])|([a-z]*|\*)\[\s*(ref\s*=\s*)?["']?e\d+["']?\s*\])|data-ref[ ="']*e\d`)
})

// IsRef reports whether a selector depends on a ref.
func IsRef(selector string) bool { return refStep().MatchString(selector) }

// fieldOperations act on a field, so they take a text for the label of one.
var fieldOperations = []string{"beginFill", "secretField", "planChoice", "checked", "fileInput"}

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
type finder struct {
	frames *frames
	refs   *Refs
}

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
	forField := slices.Contains(fieldOperations, operation)
	found, err := f.choose(ctx, where, forField)
	doc := found.doc
	if err == nil {
		err = doc.install(ctx)
	}
	if err != nil {
		return nil, f.explain(ctx, err, where.selector, forField)
	}
	trace := traceOf(ctx)
	_, recorded := trace.Durable[where.selector]
	record := trace.Durable != nil && !recorded && IsRef(where.selector)
	unnamed := where.frameID == "" && trace.Names[where.selector] == ""
	all := args{"selector": found.selector, "forField": forField, "record": record, "tellName": unnamed}
	maps.Copy(all, given)
	told, err := doc.send(operation, all).wait(ctx, value)
	trace.noteName(where.selector, told.Name)
	if err == nil && record {
		trace.Durable[where.selector] = f.confirmUnique(ctx, doc, told.Durable)
	}
	return doc, f.explain(ctx, err, found.selector, forField)
}

// confirmUnique checks against the other frames a selector that is unique in its own.
func (f finder) confirmUnique(ctx context.Context, doc *document, selector string) string {
	if selector == "" {
		return ""
	}
	if len(f.frames.top().childFrames()) == 0 {
		return selector
	}
	surveys, err := f.survey(ctx, f.frames.top(), selector, false)
	if best := bestOf(surveys); err != nil || len(best) != 1 || best[0].doc != doc {
		return ""
	}
	return selector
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
