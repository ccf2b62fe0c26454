package world

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/page/trace"
)

// Selector locates an element by a caller's selector, in whichever frame has the best match.
func (d *Documents) Selector(selector string) Locator { return selectorLocator{d, selector} }

type selectorLocator struct {
	docs     *Documents
	selector string
}

func (s selectorLocator) run(ctx context.Context, asked request, result any) (Handle, error) {
	f := finder{s.docs, slices.Contains(asked.Traits, OnField)}
	found, err := f.run(ctx, s.selector, asked, result)
	blocked := AsObstacle(err)
	if blocked == nil || blocked.Code != fault.NotFound && blocked.Code != fault.NotEditable {
		return found, err
	}
	// What is missing may lie in a closed shadow root that nobody has looked for yet.
	more, censusErr := s.docs.FindClosedRoots(ctx)
	if censusErr != nil {
		return Handle{}, censusErr
	}
	if more {
		return f.run(ctx, s.selector, asked, result)
	}
	return found, err
}

// ScopeOf locates that in which the last step of a chain searches.
func ScopeOf(where Locator) (Locator, bool) {
	s, isSelector := where.(selectorLocator)
	at := strings.LastIndex(s.selector, ">>")
	if !isSelector || at <= 0 {
		return nil, false
	}
	return selectorLocator{s.docs, s.selector[:at]}, true
}

// finder searches a tab's frames for one operation.
type finder struct {
	docs     *Documents
	forField bool
}

func (f finder) run(ctx context.Context, selector string, asked request, result any) (Handle, error) {
	chosen, err := f.choose(ctx, selector)
	if err == nil {
		err = chosen.doc.Install(ctx)
	}
	if err != nil {
		return Handle{}, f.explain(ctx, err, selector)
	}
	traced := trace.From(ctx)
	_, known := traced.Found[selector]
	_, described := target.Of(selector)
	asked.Selector, asked.Exact = chosen.selector, traced.Exact
	asked.WantsTarget = traced.Found != nil && (traced.Sent.IsZero() || !known) && !described && (traced.Acts || IsRef(selector))
	asked.WantsAlerts = traced.URL != nil && traced.Address == "" && !traced.Exact && chosen.doc == f.docs.Top()
	asked.WantsName = traced.Names[selector] == ""
	asked.WantsRow = traced.WantsRow(selector)
	answer, err := chosen.doc.send(asked).wait(ctx, result)
	traced.NoteName(selector, answer.Name)
	traced.NotePage(answer.Alerts)
	if asked.WantsRow {
		traced.NoteRow(selector, answer.Row)
	}
	if err != nil {
		return Handle{}, f.explain(ctx, err, chosen.selector)
	}
	traced.NoteInexact(selector, answer.Inexact)
	if answer.Found != nil {
		traced.Found[selector] = *answer.Found
	}
	return chosen.doc.Handle(answer.Handle), nil
}

// Check looks for something in one document, and returns an obstacle if it is not there.
type Check func(ctx context.Context, doc *Document, selector string) error

// Anywhere succeeds if check does in some frame that is shown. Each frame gets the part of selector that applies in it.
func (d *Documents) Anywhere(ctx context.Context, selector string, check Check) error {
	unmet := d.Top().anywhere(ctx, selector, check)
	if !MayPass(unmet) {
		return unmet
	}
	more, err := d.FindClosedRoots(ctx)
	if err != nil || !more {
		return cmp.Or(err, unmet)
	}
	return d.Top().anywhere(ctx, selector, check)
}

func (doc *Document) anywhere(ctx context.Context, selector string, check Check) error {
	unmet := check(ctx, doc, selector)
	if !MayPass(unmet) || len(doc.childFrames()) == 0 {
		return unmet
	}
	own, err := finder{docs: doc.all}.surveyOne(ctx, doc, selector)
	if err != nil {
		return err
	}
	met, err := InFrames(ctx, doc.all, own.ShownFrames, func(ctx context.Context, child *Document) (bool, error) {
		return child.anywhere(ctx, own.selectorFor(child.FrameID), check) == nil, nil
	})
	if err != nil || slices.Contains(met, true) {
		return err
	}
	return unmet
}
