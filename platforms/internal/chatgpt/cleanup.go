package chatgpt

import (
	"context"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	menuTimeout = 5 * time.Second
	// menuQuiet lets a menu fill: Unpin may arrive after Delete.
	menuQuiet      = 250 * time.Millisecond
	pinnedTimeout  = 3 * time.Second
	removalTimeout = 10 * time.Second
)

// tally counts a Project's chats and what became of them.
type tally struct {
	Project    string   `json:"project,omitempty"`
	Found      int      `json:"found"`
	Pinned     int      `json:"pinned"`
	Candidates int      `json:"candidates"`
	Deleted    int      `json:"deleted"`
	Skipped    int      `json:"skipped"`
	Failed     int      `json:"failed"`
	Items      []entry  `json:"items"`
	Errors     []string `json:"errors,omitempty"`
}

func cleanup(request site.Request) (site.Step, error) {
	config, args := shape.Lenient("", request.Settings), shape.Lenient("", request.Args)
	s := readSettings(config)
	apply, names := args.Bool("apply", false), args.Strings("projects")
	switch name := args.Text("projectName", maxNameChars); {
	case len(names) > 0:
	case name != "":
		names = []string{name}
	case s.Project.Enabled:
		names = []string{s.Project.Name}
	default:
		args.Fail("projects", "is required, unless projectName is given or a Project is configured")
	}
	if err := site.Invalid(append(config.Issues(), args.Issues()...)); err != nil {
		return nil, err
	}
	origin, err := originOf(request)
	return func(ctx context.Context, visit site.Visit) (site.Outcome, error) {
		results, err := newTab(visit, origin).cleanProjects(ctx, names, apply)
		if err != nil {
			return site.Outcome{}, visit.WithScreenshot(ctx, err)
		}
		outcome := site.Outcome{Value: map[string]any{"apply": apply, "results": results}}
		if at := slices.IndexFunc(results, func(r *tally) bool { return r.Failed > 0 }); at >= 0 {
			outcome.Failure = fault.New(fault.OutcomeUnknown, "%d chats of %q could not be deleted", results[at].Failed, results[at].Project).
				Then("see errors in the result")
		}
		return outcome, nil
	}, err
}

func (t tab) cleanProjects(ctx context.Context, names []string, apply bool) ([]*tally, error) {
	// Every name is resolved first, so that a wrong one deletes nothing.
	projects := make([]string, len(names))
	for i, name := range names {
		var err error
		projects[i], err = t.findProject(ctx, name)
		if err != nil {
			return nil, err
		}
	}
	var results []*tally
	for i, project := range projects {
		result, err := t.survey(ctx, project)
		if err != nil {
			return nil, err
		}
		result.Project = names[i]
		results = append(results, result)
		if !apply {
			continue
		}
		for _, chat := range result.Items {
			t.remove(ctx, project, chat.ID, result)
			if ctx.Err() != nil {
				return nil, fault.From(ctx.Err()).Then("%d chats of %q were deleted; run cleanup again for the rest", result.Deleted, result.Project)
			}
		}
	}
	return results, nil
}

// retain deletes from the end of the Project's list until the next run's chat
// fits under the cap, as far as pinned chats and the reused one allow.
func (t tab) retain(ctx context.Context, to place, limit int) (*tally, error) {
	result, err := t.survey(ctx, to.project)
	if err != nil {
		return nil, err
	}
	if to.conversation == "" {
		limit--
	}
	unpinned, left := result.Items, result.Found
	result.Items = []entry{}
	for _, chat := range slices.Backward(unpinned) {
		// After a failure the count is unsure, and going on could delete one too many.
		if left <= limit || result.Failed > 0 {
			break
		}
		if chat.ID != to.conversation {
			result.Items = append(result.Items, chat)
			if t.remove(ctx, to.project, chat.ID, result) {
				left--
			}
		}
	}
	result.Candidates = len(result.Items)
	return result, ctx.Err()
}

// survey opens a Project and lists its unpinned chats.
func (t tab) survey(ctx context.Context, project string) (*tally, error) {
	chats, err := t.openChats(ctx, project)
	if err != nil {
		return nil, err
	}
	pinned, err := t.pinnedChats(ctx)
	if err != nil {
		return nil, err
	}
	result := &tally{Found: len(chats), Items: []entry{}}
	for _, chat := range chats {
		if slices.Contains(pinned, chat.ID) {
			result.Pinned++
		} else {
			result.Items = append(result.Items, chat)
		}
	}
	result.Candidates = len(result.Items)
	return result, nil
}

func (t tab) openChats(ctx context.Context, project string) ([]entry, error) {
	landing := place{project: project}
	if err := t.open(ctx, landing.path()); err != nil {
		return nil, err
	}
	chats, err := t.collect(ctx, "readChats", "the Project's chats")
	if err != nil {
		return nil, err
	}
	// Another page's chats must never be taken for the Project's.
	state, err := t.read(ctx)
	if shown, ok := placeOf(t.origin, state.URL); err == nil && (!ok || shown.project == "" || shown.conversation != "") {
		err = site.Unrecognised("ChatGPT shows %s in place of the Project's page", withoutQuery(state.URL))
	}
	return chats, err
}

// pinnedChats unfolds the sidebar's Pinned section and returns its ids.
func (t tab) pinnedChats(ctx context.Context) (ids []string, err error) {
	var section string
	if err := t.Eval(ctx, &section, "findPinnedSection"); err != nil {
		return nil, err
	}
	limit := time.Duration(0)
	if section != "" {
		if err := t.press(ctx, section); err != nil {
			return nil, err
		}
		limit = pinnedTimeout
	}
	var count site.Streak[int]
	_, err = site.Poll(ctx, limit, func() (bool, error) {
		err := t.Eval(ctx, &ids, "readPinned")
		return count.Of(len(ids)) >= scrollPause && len(ids) > 0, err
	})
	return ids, err
}

// press clicks a control that only reveals something. Where an overlay lies
// over it, as over the sidebar, the keyboard still reaches it.
func (t tab) press(ctx context.Context, selector string) error {
	err := t.Do(ctx, "click", map[string]any{"selector": selector, "timeout": 2})
	var focused bool
	if code := fault.CodeOf(err); (code == fault.Covered || code == fault.NotVisible) && t.Eval(ctx, &focused, "focusOn", selector) == nil && focused {
		return t.Do(ctx, "press_key", map[string]any{"key": "Enter"})
	}
	return err
}

// remove deletes a chat unless it is pinned, counts the outcome, and reports
// whether the chat is gone.
func (t tab) remove(ctx context.Context, project, id string, result *tally) (gone bool) {
	fate, err := t.deleteChat(ctx, id)
	if fate == missing {
		// A list that was drawn anew may only have forgotten how far it had loaded.
		_, err = t.openChats(ctx, project)
		if err == nil {
			fate, err = t.deleteChat(ctx, id)
		}
	}
	switch {
	case err != nil:
		result.Failed++
		result.Errors = append(result.Errors, id+": "+t.WithScreenshot(ctx, err).Error())
		t.dismiss(ctx)
		return false
	case fate == deleted:
		result.Deleted++
	default:
		result.Skipped++
	}
	return fate != pinned
}

// chatMenu is what readMenu in lists.js sees.
type chatMenu struct {
	Labels, Delete string
	Pinned         bool
}

type fate int

const (
	deleted fate = iota
	pinned
	missing
)

func (t tab) deleteChat(ctx context.Context, id string) (fate, error) {
	var chat struct{ Link, Options string }
	if err := t.Eval(ctx, &chat, "findChat", id); err != nil {
		return 0, err
	}
	if chat.Link == "" {
		return missing, nil
	}
	// The options button may exist, or show, only under the pointer.
	_ = t.Do(ctx, "hover", map[string]any{"selector": chat.Link, "timeout": 2})
	if err := t.Eval(ctx, &chat, "findChat", id); err != nil {
		return 0, err
	}
	if chat.Options == "" {
		return 0, site.Unrecognised("the chat has no options button")
	}
	if err := t.press(ctx, chat.Options); err != nil {
		return 0, err
	}

	var menu chatMenu
	var labels site.Streak[string]
	openedAt := time.Now()
	if _, err := site.Poll(ctx, menuTimeout, func() (bool, error) {
		err := t.Eval(ctx, &menu, "readMenu", time.Since(openedAt) > menuTimeout/4)
		return labels.Of(menu.Labels) >= menuQuiet && menu.Delete != "" || menu.Pinned, err
	}); err != nil {
		return 0, err
	}
	if menu.Pinned {
		t.dismiss(ctx)
		return pinned, nil
	}
	if menu.Delete == "" {
		return 0, site.Unrecognised("the chat's menu does not offer Delete")
	}
	if err := t.Click(ctx, menu.Delete); err != nil {
		return 0, err
	}
	return t.confirmDeletion(ctx, id)
}

func (t tab) confirmDeletion(ctx context.Context, id string) (fate, error) {
	button, err := t.Find(ctx, menuTimeout, "findDeleteConfirmation")
	if err != nil {
		return 0, err
	}
	if button == "" {
		return 0, site.Unrecognised("no dialog asked to confirm the deletion")
	}
	var nowPinned []string
	if err := t.Eval(ctx, &nowPinned, "readPinned"); err != nil || slices.Contains(nowPinned, id) {
		t.dismiss(ctx)
		return pinned, err
	}
	if err := t.Click(ctx, button); err != nil {
		return 0, err
	}
	t.KeepOpen(time.Now().Add(time.Second)) // the link may go before the request has
	removed, err := site.Poll(ctx, removalTimeout, func() (bool, error) {
		var chat struct{ Link string }
		err := t.Eval(ctx, &chat, "findChat", id)
		return chat.Link == "", err
	})
	if err == nil && !removed {
		err = fault.New(fault.OutcomeUnknown, "the chat was still listed %s after its deletion was confirmed", removalTimeout)
	}
	return deleted, err
}

// dismiss closes an open menu or dialog. If it stays, the next click says so.
func (t tab) dismiss(ctx context.Context) {
	_ = t.Do(ctx, "press_key", map[string]any{"key": "Escape"})
	// A menu that is still fading out would be taken for the next chat's.
	_, _ = site.Poll(ctx, menuTimeout, func() (bool, error) {
		var menu chatMenu
		err := t.Eval(ctx, &menu, "readMenu", false)
		return menu.Labels == "", err
	})
}
