package page

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// secretField is a field that can take a secret. Its origin is read in the isolated world, where the page cannot forge it.
type secretField struct {
	element
	Origin string
}

// OriginOf waits for a text field, and returns the origin of its own frame.
func (f Form) OriginOf(ctx context.Context, selector string, timeout time.Duration) (string, error) {
	var field secretField
	err := f.tab.read(ctx, timeout, func(ctx context.Context) error {
		return retry(ctx, timeout, func() error {
			_, err := f.tab.finder.on(ctx, bySelector(selector), "secretField", nil, &field)
			return err
		})
	})
	return field.Origin, err
}

// Origins returns those of the tab's frames.
func (f Form) Origins(ctx context.Context) (origins []string, err error) {
	frames := f.tab.frames
	err = f.tab.read(ctx, readTimeout, func(ctx context.Context) (err error) {
		all := frames.matching(func(*frame) bool { return true })
		origins, err = inFrames(ctx, frames, all, func(ctx context.Context, doc *document) (origin string, err error) {
			err = doc.call(ctx, "origin", nil, &origin)
			return origin, err
		})
		return err
	})
	return origins, err
}

// FillSecret is Fill for a text that may reach only a document whose origin passes check.
func (f Form) FillSecret(ctx context.Context, selector, text string, check func(origin string) error, timeout time.Duration) (Change, error) {
	return f.tab.actFor(ctx, timeout, timeout+maxStepsTime, func(ctx context.Context, a *action) error {
		a.restartable = true
		filling := filler{action: a, text: text, clear: true, checkOrigin: check}
		return filling.run(ctx, bySelector(selector))
	})
}

// planSecret tells the text only to the very document whose origin it has checked.
func (f *filler) planSecret(ctx context.Context, where locator) (*document, error) {
	var field secretField
	doc, err := f.action.tab.finder.on(ctx, where, "secretField", nil, &field)
	if err == nil {
		err = f.checkOrigin(field.Origin)
	}
	if err != nil {
		return nil, err
	}
	request := f.request()
	request["selector"] = field.Held
	return doc, doc.call(ctx, "beginFill", request, &f.plan)
}

// insertSecret has the document insert text itself. Chrome's input would go to whichever
// frame has the focus by then, so it carries only the nameless key that pages listen for.
func (f *filler) insertSecret(ctx context.Context, text string) error {
	a, keys := f.action, namelessKey.events(false)
	if err := a.input(ctx, keys[0]); err != nil {
		return err
	}
	var refused error
	if !f.plan.doc.isCurrent() {
		refused = fault.New(fault.InputRejected, "the page was replaced before the secret was typed").Then("see where the tab is with look()")
	} else {
		refused = a.callAfterInput(ctx, f.plan.doc, "insertSecret", args{"text": text}, nil)
	}
	if err := a.dispatch(ctx, keys[1]); err != nil {
		return err
	}
	return refused
}
