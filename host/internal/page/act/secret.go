package act

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

var (
	// secretField gives the origin of a field that can take a secret. The page cannot forge it in the isolated world.
	secretField  = world.DefineOnElement[none, struct{ Origin string }]("secretField", world.OnField)
	insertSecret = world.Define[textArgs, none]("insertSecret")
	originOf     = world.Define[none, string]("origin")
)

// OriginOf waits for a text field, and returns the origin of its own frame.
func OriginOf(ctx context.Context, t *page.Tab, selector string, timeout time.Duration) (origin string, err error) {
	err = t.Poll(ctx, timeout, func(ctx context.Context) error {
		field, _, err := secretField.Call(ctx, t.Docs.Selector(selector), none{})
		origin = field.Origin
		return err
	})
	return origin, err
}

// Origins returns those of the tab's frames.
func Origins(ctx context.Context, t *page.Tab) (origins []string, err error) {
	err = t.Run(ctx, tab.DefaultTimeout, func(ctx context.Context) (err error) {
		origins, err = world.InFrames(ctx, t.Docs, t.Frames.All(), func(ctx context.Context, doc *world.Document) (string, error) {
			return originOf.Call(ctx, doc, none{})
		})
		return err
	})
	return origins, err
}

// FillSecret is Fill for a text that may reach only a document whose origin passes check.
func FillSecret(ctx context.Context, t *page.Tab, selector, text string, check func(origin string) error, timeout time.Duration) (Change, error) {
	return actFor(ctx, t, timeout, timeout+maxStepsTime, func(ctx context.Context, a *action) error {
		a.restartable = true
		filling := filler{action: a, text: text, clear: true, checkOrigin: check}
		return filling.run(ctx, t.Docs.Selector(selector))
	})
}

// checkField returns a handle, so that the text goes only to the very document whose origin was checked.
func (f *filler) checkField(ctx context.Context, where world.Locator) (world.Handle, error) {
	field, found, err := secretField.Call(ctx, where, none{})
	if err == nil {
		err = f.checkOrigin(field.Origin)
	}
	return found, err
}

// insertSecret has the document insert text itself. Chrome's input would go to whichever
// frame has the focus by then, so it carries only the nameless key that pages listen for.
func (f *filler) insertSecret(ctx context.Context, text string) error {
	a, downAndUp := f.action, keys.Nameless.Events(false)
	if err := a.input(ctx, downAndUp[0]); err != nil {
		return err
	}
	var refused error
	if !f.field.Doc.IsCurrent() {
		refused = fault.New(fault.InputRejected, "the page was replaced before the secret was typed").Then("see where the tab is with look()")
	} else {
		_, refused = insertSecret.AfterInput(ctx, f.field.Doc, textArgs{text})
	}
	if err := a.dispatch(ctx, downAndUp[1]); err != nil {
		return err
	}
	return refused
}
