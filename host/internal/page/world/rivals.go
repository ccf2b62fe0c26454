package world

import (
	"context"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// maxRivals is how many of an ambiguous selector's matches are listed.
const maxRivals = 8

type listArgs struct {
	Selector string `json:"selector"`
	ForField bool   `json:"forField"`
	Limit    int    `json:"limit"`
	Next     int    `json:"next"`
	Skip     []int  `json:"skip"`
}

// listing describes elements for an error, each with a ref.
type listing struct {
	Lines       []string
	Count, Next int
}

var (
	listRivals    = Define[listArgs, listing]("listRivals", Repeatable)
	listSuccessor = Define[listArgs, listing]("listSuccessor", Repeatable)
)

func (f finder) list(ctx context.Context, op Operation[listArgs, listing], found surveyed, limit int) (listed listing, err error) {
	counted, err := countNodes.Call(ctx, found.doc, censusArgs{})
	if err != nil {
		return listed, err
	}
	err = f.docs.refs.number(ctx, func(next *int) (err error) {
		listed, err = op.Call(ctx, found.doc, listArgs{found.selector, f.forField, limit, *next, counted.PageNumbers})
		if err != nil {
			*next += limit + len(counted.PageNumbers) // the call may yet run
			return err
		}
		*next = listed.Next
		return nil
	})
	return listed, err
}

// ambiguity lists a selector's matches in some documents, and gives each a ref by which to choose it.
func (f finder) ambiguity(ctx context.Context, selector string, among []surveyed) error {
	var lines []string
	total := 0
	for _, found := range among {
		listed, err := f.list(ctx, listRivals, found, maxRivals-len(lines))
		if err != nil {
			return err
		}
		lines, total = append(lines, listed.Lines...), total+listed.Count
	}
	if total < 2 { // the others have left since they were counted
		return &Obstacle{Code: fault.AmbiguousSelector, Cause: selector + " matches several elements that come and go", Next: "use a ref from look(), or a narrower selector"}
	}
	if total > len(lines) {
		lines = append(lines, "…")
	}
	return fault.New(fault.AmbiguousSelector, "%s matches %d visible elements: %s", selector, total, strings.Join(lines, ", ")).
		Then("use one of these refs, or a narrower selector")
}

// explain adds the refs that help to get past an ambiguous selector or a stale ref.
func (f finder) explain(ctx context.Context, err error, selector string) error {
	blocked := AsObstacle(err)
	if blocked == nil || !blocked.Final {
		return err
	}
	found := surveyed{doc: blocked.doc, selector: selector}
	if blocked.Code == fault.AmbiguousSelector {
		return f.ambiguity(ctx, selector, []surveyed{found})
	}
	if blocked.Code != fault.StaleRef {
		return err
	}
	if listed, listErr := f.list(ctx, listSuccessor, found, 1); listErr == nil && len(listed.Lines) > 0 {
		blocked.Next = "its likely successor is " + listed.Lines[0] + ": use that if it is what you mean, or look() again"
	}
	return err
}
