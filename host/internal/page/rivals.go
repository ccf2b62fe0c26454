package page

import (
	"context"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// maxRivals is how many of an ambiguous selector's matches are listed.
const maxRivals = 8

// ambiguity lists a selector's matches in some documents, and gives each a ref by which to choose it.
func (f finder) ambiguity(ctx context.Context, selector string, forField bool, among []surveyed) error {
	var lines []string
	total := 0
	err := f.refs.number(ctx, func(next *int) error {
		for _, found := range among {
			var counted census
			if err := found.doc.call(ctx, "census", nil, &counted); err != nil {
				return err
			}
			var listed struct {
				Lines []string
				Count int
			}
			request := args{"selector": found.selector, "forField": forField, "limit": maxRivals - len(lines),
				"next": *next, "skip": append([]int{}, counted.PageNumbers...)}
			*next += maxRivals + len(counted.PageNumbers) // before the call, which may run without being answered
			if err := found.doc.call(ctx, "listRivals", request, &listed); err != nil {
				return err
			}
			lines, total = append(lines, listed.Lines...), total+listed.Count
		}
		return nil
	})
	if err != nil {
		return err
	}
	if total > len(lines) {
		lines = append(lines, "…")
	}
	return fault.New(fault.AmbiguousSelector, "%s matches %d visible elements: %s", selector, total, strings.Join(lines, ", ")).
		Then("use one of these refs, or a narrower selector")
}
