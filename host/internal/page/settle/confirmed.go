package settle

import (
	"context"
	"slices"

	"github.com/webhelm/webhelm/host/internal/page/world"
)

// A value that an action confirmed is remembered in its document, and checked again before a press that may send it.
// See inpage/settle/confirmed.js.

type confirmArgs struct {
	Handle world.HandleID `json:"handle"`
	// Value is what a widget shows, for one that has no native field.
	Value string `json:"value"`
}

// Press says where a press will land: on an element, at a point, or else where the focus is.
type Press struct {
	Handle world.HandleID `json:"handle,omitzero"`
	Point  *world.Point   `json:"point,omitzero"`
	// Elsewhere is a press in another document, which is known to be one that may send.
	Elsewhere bool `json:"elsewhere"`
}

type pressCheck struct {
	// MaySend is false for a press on a field or an option.
	MaySend   bool
	Remaining int
}

var (
	confirm      = world.Define[confirmArgs, world.None]("confirm")
	checkPress   = world.Define[Press, pressCheck]("checkPress")
	beforeScript = world.Define[world.None, world.None]("beforeScript")
	afterScript  = world.Define[world.None, world.None]("afterScript")
	takeBroken   = world.Define[world.None, []string]("takeBroken")
)

// Confirm remembers the value that an element has now. Nobody waits for that.
func (t *Tracker) Confirm(element world.Handle, value string) {
	confirm.Send(element.Doc, confirmArgs{element.ID, value})
	t.withLock(func(s *state) {
		if !slices.Contains(s.confirmedIn, element.Doc) {
			s.confirmedIn = append(s.confirmedIn, element.Doc)
		}
	})
}

func (t *Tracker) withConfirmations() (docs []*world.Document) {
	t.withLock(func(s *state) { docs = slices.Clone(s.confirmedIn) })
	return slices.DeleteFunc(docs, func(doc *world.Document) bool { return !doc.IsCurrent() })
}

// CheckPress returns a final obstacle if a press in doc may send a value that the page has changed since it was confirmed.
// Each change is reported once.
func (t *Tracker) CheckPress(ctx context.Context, doc *world.Document, press Press) error {
	docs := t.withConfirmations()
	if len(docs) == 0 {
		return nil
	}
	var done []*world.Document
	defer t.withLock(func(s *state) {
		s.confirmedIn = slices.DeleteFunc(s.confirmedIn, func(known *world.Document) bool { return slices.Contains(done, known) })
	})
	others := slices.DeleteFunc(docs, func(other *world.Document) bool { return other == doc })
	for _, asked := range append([]*world.Document{doc}, others...) {
		found, err := checkPress.Call(ctx, asked, press)
		if err != nil && (asked == doc || world.AsObstacle(err) != nil) {
			return err
		}
		if found.Remaining == 0 {
			done = append(done, asked)
		}
		if asked == doc && !found.MaySend {
			break
		}
		press = Press{Elsewhere: true}
	}
	return nil
}

// AroundScript lets a caller's script change confirmed values, as the caller's own doing.
func (t *Tracker) AroundScript() (after func()) {
	docs := t.withConfirmations()
	for _, doc := range docs {
		beforeScript.Send(doc, world.None{})
	}
	return func() {
		for _, doc := range docs {
			afterScript.Send(doc, world.None{})
		}
	}
}

// TakeBroken describes the confirmed values that the page has changed, and that no earlier call of it has.
func (t *Tracker) TakeBroken(ctx context.Context) []string {
	var ids []string
	for _, doc := range t.withConfirmations() {
		ids = append(ids, doc.FrameID)
	}
	broken, _ := world.InFrames(ctx, t.docs, ids, func(ctx context.Context, doc *world.Document) ([]string, error) {
		return takeBroken.Call(ctx, doc, world.None{}) // the next press asks again
	})
	return slices.Concat(broken...)
}
