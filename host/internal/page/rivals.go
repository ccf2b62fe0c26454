package page

import (
	"context"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// maxRivals is how many of an ambiguous selector's matches are listed.
const maxRivals = 8

// listing is the answer of an in-page operation that gives elements refs for an error to name.
type listing struct {
	Lines []string
	Count int
	numbering
}

// list runs such an operation, for at most limit elements.
func (f finder) list(ctx context.Context, found surveyed, operation string, forField bool, limit int) (listed listing, err error) {
	var counted census
	if err := found.doc.call(ctx, "census", nil, &counted); err != nil {
		return listed, err
	}
	err = f.refs.number(ctx, func(next *int) error {
		request := args{"selector": found.selector, "forField": forField, "limit": limit, "next": *next, "skip": append([]int{}, counted.PageNumbers...)}
		if err := found.doc.call(ctx, operation, request, &listed); err != nil {
			*next += limit + len(counted.PageNumbers) // the call may yet run
			return err
		}
		*next = listed.Next
		return nil
	})
	return listed, err
}

// ambiguity lists a selector's matches in some documents, and gives each a ref by which to choose it.
func (f finder) ambiguity(ctx context.Context, selector string, forField bool, among []surveyed) error {
	var lines []string
	total := 0
	for _, found := range among {
		listed, err := f.list(ctx, found, "listRivals", forField, maxRivals-len(lines))
		if err != nil {
			return err
		}
		lines, total = append(lines, listed.Lines...), total+listed.Count
	}
	if total > len(lines) {
		lines = append(lines, "…")
	}
	return fault.New(fault.AmbiguousSelector, "%s matches %d visible elements: %s", selector, total, strings.Join(lines, ", ")).
		Then("use one of these refs, or a narrower selector")
}

// explain adds the refs that help to get past an ambiguous selector or a stale ref.
func (f finder) explain(ctx context.Context, err error, selector string, forField bool) error {
	blocked := asObstacle(err)
	if blocked == nil || !blocked.Final {
		return err
	}
	found := surveyed{doc: blocked.doc, selector: selector}
	if blocked.Code == fault.AmbiguousSelector {
		return f.ambiguity(ctx, selector, forField, []surveyed{found})
	}
	if blocked.Code != fault.StaleRef {
		return err
	}
	if listed, listErr := f.list(ctx, found, "listSuccessor", false, 1); listErr == nil && len(listed.Lines) > 0 {
		blocked.Next = "its likely successor is " + listed.Lines[0] + ": use that if it is what you mean, or look() again"
	}
	return err
}
