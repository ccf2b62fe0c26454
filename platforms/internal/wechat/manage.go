package wechat

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	managerTimeout = 40 * time.Second
	// reloadEvery gives a new post the chance to appear in a list that was drawn before it.
	reloadEvery = 15 * time.Second
)

// query says which post is meant.
type query struct{ id, title, desc, tags string }

// sighting is what readManager in manager.js sees.
type sighting struct {
	URL                    string
	Loaded                 bool
	Row, ID, Label, Status string
}

type result struct {
	OK          bool    `json:"ok"`
	Platform    string  `json:"platform"`
	Operation   string  `json:"operation"`
	Status      string  `json:"status"`
	StatusLabel *string `json:"status_label"`
	PostID      *string `json:"post_id"`
	Title       *string `json:"title"`
	Desc        *string `json:"desc"`
	Verified    bool    `json:"verified"`
	Reason      *string `json:"reason"`
	Row         *string `json:"row"`
	RetrySafe   bool    `json:"retry_safe"`
}

func manage(request site.Request) (site.Step, error) {
	config := shape.Lenient("", request.Config())
	operation := config.OneOf("operation", "status", "status")
	q := query{id: config.String("post_id"), title: config.String("title"), desc: config.String("desc")}
	if site.Collapse(q.id+q.title+q.desc) == "" {
		config.Fail("post_id", "is required, unless title or desc is given")
	}
	if err := site.Invalid(config.Issues()); err != nil {
		return nil, err
	}
	origin, err := originOf(request)
	return func(ctx context.Context, visit site.Visit) (site.Outcome, error) {
		t := newTab(visit, origin)
		if err := t.Goto(ctx, origin+managerPath); err != nil && fault.CodeOf(err) != fault.NavigationFailed {
			return site.Outcome{}, err
		}
		found, err := t.lookUp(ctx, q)
		if err != nil {
			return site.Outcome{}, visit.WithScreenshot(ctx, err)
		}
		return t.report(ctx, operation, q, found), nil
	}, err
}

// lookUp waits for the manager to list the post with a status, and returns
// the most that it saw.
func (t tab) lookUp(ctx context.Context, q query) (best sighting, err error) {
	title, desc := site.Collapse(q.title), site.Collapse(q.desc)
	own := slices.DeleteFunc([]string{site.Collapse(q.desc + q.tags), desc, title}, func(words string) bool { return words == "" })
	slices.SortStableFunc(own, func(a, b string) int { return len(b) - len(a) })
	loadedAt, first := time.Now(), true
	_, err = site.Poll(ctx, managerTimeout, func() (bool, error) {
		var seen sighting
		if err := t.Eval(ctx, &seen, "readManager", q.id, cmp.Or(title, desc), own); err != nil {
			return false, err
		}
		if err := checkLogin(seen.URL); err != nil {
			return false, err
		}
		// The editor shows the post's words too, beside a button that reads "draft".
		there := isManager(seen.URL)
		if there && (seen.Row != "" || seen.Loaded && best.Row == "") {
			best = seen
		}
		if best.Status == "" && (first && !there || time.Since(loadedAt) > reloadEvery) {
			_ = t.Goto(ctx, t.origin+managerPath) // a manager that never loads is an outcome of its own
			loadedAt = time.Now()
		}
		first = false
		return best.Status != "", nil
	})
	return best, err
}

func (t tab) report(ctx context.Context, operation string, q query, found sighting) site.Outcome {
	status, reason := found.Status, ""
	switch {
	case status != "":
	case found.Row != "":
		status, reason = "unknown", "status_label_not_found"
	case found.Loaded:
		status, reason = "not_found", "no_matching_manager_row"
	default:
		status, reason = "unknown", "manager_did_not_load"
	}
	r := result{
		Platform: "wechat-channels", Operation: operation, Status: status, Verified: reason == "",
		StatusLabel: site.OrNull(found.Label), PostID: site.OrNull(cmp.Or(found.ID, q.id)), Row: site.OrNull(found.Row),
		Title: site.OrNull(q.title), Desc: site.OrNull(q.desc + q.tags), Reason: site.OrNull(reason),
	}
	switch operation {
	case "publish":
		r.OK = status == "published" || status == "reviewing"
	case "draft":
		r.OK = status == "draft"
	default:
		r.OK = r.Verified
	}
	if r.OK {
		return site.Outcome{Value: r}
	}
	failure := fault.New(fault.OutcomeUnknown, "the post could not be verified: %s", reason)
	if r.Verified {
		failure = fault.New(fault.InputRejected, "the manager lists the post as %s", status)
	}
	return site.Outcome{Value: r, Failure: t.WithScreenshot(ctx, failure.Then("look at the manager before posting again"))}
}
