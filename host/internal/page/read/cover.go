package read

import (
	"context"
	"slices"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

type coverArgs struct {
	Values []string `json:"values"`
}

type uncoverArgs struct {
	ID int `json:"id"`
}

var (
	fieldValues   = world.Define[none, []string]("fieldValues")
	coverFields   = world.Define[coverArgs, int]("coverFields")
	uncoverFields = world.Define[uncoverArgs, none]("uncoverFields")
)

// withSecretsCovered runs capture while the fields that show a secret are grey.
func withSecretsCovered(ctx context.Context, t *page.Tab, capture func() error) error {
	secrets := t.Typed.Secrets()
	if len(secrets) == 0 || t.ShowsPDF() {
		return capture()
	}
	blotter := secrets.Blotter()
	return withFieldsCovered(ctx, t, func(value string) bool { return blotter.Blot(value) != value }, capture)
}

// withFieldsCovered covers the fields whose values are secret, and the password fields that have been unmasked.
func withFieldsCovered(ctx context.Context, t *page.Tab, isSecret func(value string) bool, capture func() error) error {
	isHarmless := func(value string) bool { return !isSecret(value) }
	cover := func(ctx context.Context, doc *world.Document) (uncover func(), err error) {
		values, err := fieldValues.Call(ctx, doc, none{})
		if err != nil || len(values) == 0 {
			return nil, err
		}
		id, err := coverFields.Call(ctx, doc, coverArgs{slices.DeleteFunc(values, isHarmless)})
		return func() { uncoverFields.Send(doc, uncoverArgs{id}) }, err
	}
	if _, err := t.Docs.FindClosedRoots(ctx); world.IgnoreGone(err) != nil {
		return err
	}
	// Only a child frame may fail to answer.
	uncoverTop, err := cover(ctx, t.Docs.Top())
	var uncovers []func()
	if err = world.IgnoreGone(err); err == nil {
		children := t.Frames.Matching(func(frame *tab.Frame) bool { return frame.ID != t.ID() })
		uncovers, err = world.InFrames(ctx, t.Docs, children, cover)
	}
	if err == nil {
		err = capture()
	}
	for _, uncover := range append(uncovers, uncoverTop) {
		if uncover != nil {
			uncover()
		}
	}
	return err
}
