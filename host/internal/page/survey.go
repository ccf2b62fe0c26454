package page

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// surveyed is what a selector matches in one document.
type surveyed struct {
	doc *document
	// selector is the part of the caller's selector that applies in doc.
	selector       string
	Count, Visible int
	// Rank is lower for a better match, such as a whole text against a part.
	Rank int
	// Veiled is true when the matches lie under a dialog or an overlay.
	Veiled bool
	// Handovers are the rest of a chain that has reached a frame.
	Handovers                 []struct{ Frame, Selector string }
	ShownFrames, VeiledFrames []string
}

// choose finds the frame in which a selector has its best match.
// With no match it gives the top document, whose attempt then words the failure.
func (f finder) choose(ctx context.Context, where locator, forField bool) (surveyed, error) {
	top := f.frames.top()
	fallback := surveyed{doc: top, selector: where.selector}
	if where.frameID != "" {
		fallback.doc = cmp.Or(f.frames.document(where.frameID), top)
		return fallback, nil
	}
	if len(top.childFrames()) == 0 || slices.Contains([]string{"body", "html", ":root"}, where.selector) {
		return fallback, nil
	}
	selector, nth, counted := cutNth(where.selector)
	surveys, err := f.survey(ctx, top, selector, forField)
	if err != nil {
		return fallback, err
	}
	switch best := bestOf(surveys); {
	case len(best) == 0:
		return fallback, nil
	case counted:
		return nthOf(best, nth), nil
	case len(best) > 1:
		return fallback, f.ambiguity(ctx, selector, forField, best)
	default:
		return best[0], nil
	}
}

// cutNth takes a last step `nth=N` off a selector, since it counts through all frames.
func cutNth(selector string) (rest string, nth int, found bool) {
	at := strings.LastIndex(selector, ">>")
	if at < 0 {
		return selector, 0, false
	}
	number, found := strings.CutPrefix(strings.TrimSpace(selector[at+len(">>"):]), "nth=")
	nth, err := strconv.Atoi(number)
	if !found || err != nil {
		return selector, 0, false
	}
	return selector[:at], nth, true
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
	found.selector = fmt.Sprintf("%s >> nth=%d", strings.TrimSpace(found.selector), nth)
	return found
}

// bestOf keeps the documents with the best visible matches, or else the first with a hidden one.
func bestOf(surveys []surveyed) []surveyed {
	visible := slices.DeleteFunc(slices.Clone(surveys), func(s surveyed) bool { return s.Visible == 0 })
	if len(visible) == 0 {
		hidden := slices.DeleteFunc(slices.Clone(surveys), func(s surveyed) bool { return s.Count == 0 })
		return hidden[:min(len(hidden), 1)]
	}
	rank := slices.MinFunc(visible, func(a, b surveyed) int { return a.Rank - b.Rank }).Rank
	visible = slices.DeleteFunc(visible, func(s surveyed) bool { return s.Rank > rank })
	if onTop := slices.DeleteFunc(slices.Clone(visible), func(s surveyed) bool { return s.Veiled }); len(onTop) > 0 {
		return onTop
	}
	return visible
}

// survey counts a selector's matches in doc and in the frames that it shows.
func (f finder) survey(ctx context.Context, doc *document, selector string, forField bool) ([]surveyed, error) {
	children, err := doc.tellFrames(ctx)
	own := surveyed{doc: doc, selector: selector}
	if err == nil {
		err = doc.call(ctx, "survey", args{"selector": selector, "forField": forField, "frames": children}, &own)
	}
	if err != nil || own.Count > 0 && IsRef(selector) {
		return []surveyed{own}, err
	}
	nested, err := inFrames(ctx, f.frames, own.ShownFrames, func(ctx context.Context, child *document) ([]surveyed, error) {
		inner, err := f.survey(ctx, child, own.selectorFor(child.frameID), forField)
		for i := range inner {
			inner[i].Veiled = inner[i].Veiled || slices.Contains(own.VeiledFrames, child.frameID)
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
