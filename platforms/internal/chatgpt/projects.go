package chatgpt

import (
	"context"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	listTimeout = 15 * time.Second
	// emptyGrace is how long a list may stay empty before that is believed.
	emptyGrace = 6 * time.Second
	// scrollPause is the time that a list gets to grow after each scroll.
	scrollPause   = 600 * time.Millisecond
	sourceTimeout = 10 * time.Second
)

// entry is a Project or a chat.
type entry struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// listing is one look at a list. Empty says that a page without entries is
// recognisably an empty list.
type listing struct {
	Entries []entry
	Empty   bool
}

// collect waits for the list that an in-page function reads and scrolls, and
// returns it once its length has held twice.
func (t tab) collect(ctx context.Context, function, what string) ([]entry, error) {
	var seen listing
	var empty site.Streak[bool]
	found, err := t.watch(ctx, listTimeout, func(pageState) (bool, error) {
		err := t.Eval(ctx, &seen, function)
		return len(seen.Entries) > 0 || empty.Of(seen.Empty) >= emptyGrace && seen.Empty, err
	})
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, site.Unrecognised("the list of %s was not recognised", what)
	}
	entries := merge(nil, seen.Entries)
	for held := 0; held < 2 && len(entries) > 0; held++ {
		if err := site.Pause(ctx, scrollPause); err != nil {
			return nil, err
		}
		seen = listing{}
		if err := t.Eval(ctx, &seen, function); err != nil {
			return nil, err
		}
		before := len(entries)
		entries = merge(entries, seen.Entries)
		if len(entries) != before {
			held = -1
		}
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return e.Title == "" }) {
		return nil, site.Unrecognised("an entry in the list of %s was not recognised", what)
	}
	return entries, nil
}

// merge adds what a scroll has brought. Entries with ids are kept although
// the page may drop them as it scrolls; without ids, the latest look counts.
func merge(known, seen []entry) []entry {
	if len(seen) > 0 && seen[0].ID == "" {
		return seen
	}
	for _, next := range seen {
		if !slices.ContainsFunc(known, func(e entry) bool { return e.ID == next.ID }) {
			known = append(known, next)
		}
	}
	return known
}

func listProjects(request site.Request) (site.Step, error) {
	origin, err := originOf(request)
	return func(ctx context.Context, visit site.Visit) (site.Outcome, error) {
		names, err := newTab(visit, origin).projectNames(ctx)
		if err != nil {
			return site.Outcome{}, visit.WithScreenshot(ctx, err)
		}
		return site.Outcome{Value: map[string]any{"projects": names}}, nil
	}, err
}

func (t tab) projectNames(ctx context.Context) ([]string, error) {
	if err := t.open(ctx, projectsPath); err != nil {
		return nil, err
	}
	entries, err := t.collect(ctx, "readProjects", "Projects")
	names := make([]string, len(entries))
	for i, project := range entries {
		names[i] = project.Title
	}
	return names, err
}

// findProject returns the path segment of the one Project with the name.
func (t tab) findProject(ctx context.Context, name string) (string, error) {
	names, err := t.projectNames(ctx)
	if err != nil {
		return "", err
	}
	name = site.Collapse(name) // as the page shows it
	switch matches := len(slices.DeleteFunc(names, func(other string) bool { return other != name })); {
	case matches == 0:
		return "", fault.New(fault.NotFound, "no Project is named %q", name).Then("use a name exactly as list_projects gives it")
	case matches > 1:
		return "", fault.New(fault.InvalidConfig, "the name %q is ambiguous: %d Projects have it", name, matches).Then("rename all but one")
	}

	var project string
	var clickedAt time.Time
	found, err := t.watch(ctx, listTimeout, func(state pageState) (bool, error) {
		var way struct{ URL, ID, Selector string }
		if err := t.Eval(ctx, &way, "findProject", name); err != nil {
			return false, err
		}
		shown, _ := placeOf(t.origin, state.URL)
		linked, _ := placeOf(t.origin, way.URL)
		for _, project = range []string{shown.project, linked.project, projectSegment(way.ID)} {
			if project != "" && isProjectID(project) {
				return true, nil
			}
		}
		if way.Selector != "" && time.Since(clickedAt) > 3*time.Second {
			// Should an overlay take the click, the sidebar may still load and give the id.
			_ = t.Do(ctx, "click", map[string]any{"selector": way.Selector, "timeout": 2})
			clickedAt = time.Now()
		}
		return false, nil
	})
	if err == nil && !found {
		err = site.Unrecognised("the Project %q is listed, but its page could not be opened", name)
	}
	return project, err
}

func (t tab) requireSource(ctx context.Context, project, name string) error {
	if err := t.open(ctx, place{project: project}.path()+sourcesQuery); err != nil {
		return err
	}
	found, err := t.watch(ctx, sourceTimeout, func(pageState) (listed bool, err error) {
		err = t.Eval(ctx, &listed, "hasSource", site.Collapse(name))
		return listed, err
	})
	if err == nil && !found {
		return fault.New(fault.NotFound, "the Project does not list the required source %q", name).Then("add it to the Project; nothing was sent")
	}
	return err
}
