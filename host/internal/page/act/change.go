package act

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/internal/pause"
)

// Change is what followed an action.
type Change struct {
	URL    string `json:"url,omitempty"`
	Status int    `json:"status,omitempty"`
	// Loading is a navigation that had not committed when the time was up.
	Loading   string        `json:"loading,omitempty"`
	LoadError string        `json:"load_error,omitempty"`
	NewTabs   []string      `json:"new_tabs,omitempty"`
	Dialog    *tab.Dialog   `json:"dialog,omitempty"`
	Download  *tab.Download `json:"download,omitempty"`
	TabClosed bool          `json:"tab_closed,omitempty"`
	Value     *string       `json:"value,omitempty"`
	Note      string        `json:"note,omitempty"`
	// FrameID and LoaderID are those of Page.navigate's reply. Only scripts get them.
	FrameID  string `json:"-"`
	LoaderID string `json:"-"`
}

func (c *Change) addNote(note string) { c.Note = strings.Trim(c.Note+"; "+note, "; ") }

// follow waits for the navigation, the popups and the download that an action asked for, and reports them.
func (a *action) follow(ctx context.Context, timeout time.Duration) (Change, error) {
	t := a.tab
	usable, done := t.Dialogs.WhileUsable(ctx)
	defer done()
	// A wait that runs out is no error: the report says how far things got.
	waitWithin := func(ctx context.Context, limit time.Duration, condition func(tab.Load, tab.Effects) bool) {
		_ = t.AwaitFor(ctx, limit, func() bool {
			load, seen := t.Loads.Get(), t.Effects.Get()
			return seen.BlockedError(tab.InTab) != nil || condition(load, seen)
		})
	}
	wait := func(limit time.Duration, condition func(tab.Load, tab.Effects) bool) {
		waitWithin(usable, limit, condition)
	}
	wait(tab.AnnounceTimeout, func(load tab.Load, seen tab.Effects) bool {
		return (load.Asked == "" || load.Started) && len(seen.Popups)+len(seen.Opening) >= seen.PopupsAsked
	})
	wait(timeout, func(_ tab.Load, seen tab.Effects) bool { return len(seen.Opening) == 0 })
	loading, cancel := pause.WithTimeout(usable, timeout) // it stands still while the load is held for the person's yes
	defer cancel()
	waitWithin(loading, pause.Unlimited, func(load tab.Load, _ tab.Effects) bool {
		return !load.Started && (load.Commits == a.before.Commits || load.Stage >= tab.Parsed)
	})
	if t.Loads.Get().Commits != a.before.Commits {
		a.awaitRefreshes(usable, timeout)
	}
	wait(tab.AnnounceTimeout, func(load tab.Load, seen tab.Effects) bool {
		return !seen.DownloadAsked || seen.Download != nil || load.Commits != a.before.Commits
	})
	wait(min(timeout, tab.FrameTimeout), func(_ tab.Load, seen tab.Effects) bool {
		// Chrome also reports the load that a link asks of another tab, by its name, but never the end of that.
		return !slices.ContainsFunc(seen.FramesLoading, func(id cdppage.FrameID) bool { return t.HasTarget(string(id)) })
	})

	seen, change := t.Effects.Get(), a.change
	if err := seen.BlockedError(tab.InTab); err != nil {
		return Change{}, err
	}
	// A detached tab ends the waits a moment before it ends usable.
	switch cause := cmp.Or(context.Cause(usable), context.Cause(t.Channel().Context())); fault.CodeOf(browser.Explain(cause)) {
	case "", fault.DialogOpen, fault.Paused:
	case fault.TabGone:
		change.TabClosed = true
	default:
		return Change{}, cause
	}
	change.NewTabs, change.Dialog, change.Download = seen.Popups, t.Dialogs.Open(), seen.Download
	a.describeLoad(&change)
	if seen.Prompt != "" {
		change.Note = seen.Prompt
	} else if seen.Chooser != nil {
		change.Note = "this opens a file chooser; give it a file with upload_file() on the same selector"
	} else if err := seen.BlockedError(tab.InFrame); err != nil {
		change.Note = "a frame was blocked: " + fault.From(err).Cause
	}
	if _, asked := t.Challenge(); change.Note != "" && seen.Prompt == "" && !asked { // a look names a challenge by itself
		t.Notices.Add("%s", change.Note)
	}
	change.addNote(trace.From(ctx).TakeInexact())
	return change, nil
}

// describeLoad adds to change where the tab has gone since the action began.
func (a *action) describeLoad(change *Change) {
	now := a.tab.Loads.Get()
	if now.Commits != a.before.Commits || now.URL != a.before.URL {
		change.URL = now.URL
	}
	if now.Started && change.Dialog == nil {
		change.Loading = now.Asked
		if shortage := a.tab.ConnectionShortage(now.Asked); shortage != nil {
			change.Note = shortage.Cause + "; " + shortage.Next
		}
	}
	if now.Commits == a.before.Commits {
		return
	}
	request := a.tab.Network.OfLoad(now.Loader)
	if now.Unreachable {
		change.LoadError = cmp.Or(request.Error, "the page could not be loaded")
	}
	if request.Status >= http.StatusBadRequest {
		change.Status = request.Status
	}
	if challenge, asked := a.tab.Challenge(); asked {
		change.Status, change.LoadError, change.Note = http.StatusUnauthorized, "", challenge.Advice()
	}
}
