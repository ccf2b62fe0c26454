package world

import (
	"cmp"
	"context"
	"slices"
)

// matches is what a selector matches in one document.
type matches struct {
	Count, Visible int
	// Rank is lower for a better match, such as a whole text against a part.
	Rank int `json:",omitzero"`
	// Veiled is true when the matches lie under a dialog or an overlay.
	Veiled bool
	// Handovers are the rest of a chain that has reached a frame.
	Handovers                 []struct{ Frame, Selector string }
	ShownFrames, VeiledFrames []string
}

type surveyArgs struct {
	Selector string   `json:"selector"`
	ForField bool     `json:"forField"`
	Frames   []string `json:"frames"`
}

var surveyDocument = Define[surveyArgs, matches]("survey", Repeatable)

type surveyed struct {
	doc *Document
	// selector is the part of the caller's selector that applies in doc.
	selector string
	matches
}

// choose finds the frame in which a selector has its best match.
// With no match it gives the top document, whose attempt then words the failure.
func (f finder) choose(ctx context.Context, whole string) (surveyed, error) {
	top := f.docs.Top()
	fallback := surveyed{doc: top, selector: whole}
	if len(top.childFrames()) == 0 || slices.Contains([]string{"body", "html", ":root"}, whole) {
		return fallback, nil
	}
	selector, nth, counted := cutNth(whole)
	surveys, err := f.survey(ctx, top, selector)
	if err != nil {
		return fallback, err
	}
	switch best := bestOf(surveys); {
	case len(best) == 0:
		return fallback, nil
	case counted:
		return nthOf(best, nth), nil
	case len(best) > 1:
		return fallback, f.ambiguity(ctx, selector, best)
	default:
		return best[0], nil
	}
}

func nthOf(surveys []surveyed, nth int) surveyed {
	if nth < 0 {
		slices.Reverse(surveys)
	}
	for len(surveys) > 1 && (nth >= surveys[0].Visible || -nth > surveys[0].Visible) {
		nth -= cmp.Compare(nth, 0) * surveys[0].Visible
		surveys = surveys[1:]
	}
	found := surveys[0]
	found.selector = withNth(found.selector, nth)
	return found
}

// bestOf keeps the documents with the best visible matches, or else the first with a hidden one.
func bestOf(surveys []surveyed) []surveyed {
	visible := slices.DeleteFunc(slices.Clone(surveys), func(s surveyed) bool { return s.Visible == 0 })
	if len(visible) == 0 {
		hidden := slices.DeleteFunc(slices.Clone(surveys), func(s surveyed) bool { return s.Count == 0 })
		return hidden[:min(len(hidden), 1)]
	}
	if onTop := slices.DeleteFunc(slices.Clone(visible), func(s surveyed) bool { return s.Veiled }); len(onTop) > 0 {
		visible = onTop
	}
	rank := slices.MinFunc(visible, func(a, b surveyed) int { return a.Rank - b.Rank }).Rank
	return slices.DeleteFunc(visible, func(s surveyed) bool { return s.Rank > rank })
}

func (f finder) surveyOne(ctx context.Context, doc *Document, selector string) (surveyed, error) {
	own := surveyed{doc: doc, selector: selector}
	children, err := doc.TellFrames(ctx)
	if err == nil {
		own.matches, err = surveyDocument.Call(ctx, doc, surveyArgs{selector, f.forField, children})
	}
	return own, err
}

// survey counts a selector's matches in doc and in the frames that it shows.
func (f finder) survey(ctx context.Context, doc *Document, selector string) ([]surveyed, error) {
	own, err := f.surveyOne(ctx, doc, selector)
	if err != nil || own.Count > 0 && IsRef(selector) {
		return []surveyed{own}, err
	}
	nested, err := InFrames(ctx, f.docs, own.ShownFrames, func(ctx context.Context, child *Document) ([]surveyed, error) {
		inner, err := f.survey(ctx, child, own.selectorFor(child.FrameID))
		for i := range inner {
			inner[i].Veiled = inner[i].Veiled || slices.Contains(own.VeiledFrames, child.FrameID)
		}
		return inner, err
	})
	return append([]surveyed{own}, slices.Concat(nested...)...), err
}

// selectorFor gives the selector to try in a child frame.
func (s surveyed) selectorFor(frameID string) string {
	for _, handover := range s.Handovers {
		if handover.Frame == frameID {
			return handover.Selector
		}
	}
	return s.selector
}
