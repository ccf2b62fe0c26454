package page

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

// announceTimeout is how long a navigation or a popup that the page asked for may take to begin.
const announceTimeout = 1500 * time.Millisecond

// Change is what followed an action.
type Change struct {
	URL    string `json:"url,omitempty"`
	Status int    `json:"status,omitempty"`
	// Loading is a navigation that had not committed when the time was up.
	Loading   string    `json:"loading,omitempty"`
	LoadError string    `json:"load_error,omitempty"`
	NewTabs   []string  `json:"new_tabs,omitempty"`
	Dialog    *Dialog   `json:"dialog,omitempty"`
	Download  *Download `json:"download,omitempty"`
	TabClosed bool      `json:"tab_closed,omitempty"`
	Value     *string   `json:"value,omitempty"`
	Note      string    `json:"note,omitempty"`
	// FrameID and LoaderID are those of Page.navigate's reply. Only scripts get them.
	FrameID  string `json:"-"`
	LoaderID string `json:"-"`
}

// Download is one that has begun.
type Download struct {
	Filename string `json:"filename"`
}

// follow waits for the navigation, the popups and the download that an action asked for, and reports them.
func (a *action) follow(ctx context.Context, timeout time.Duration) (Change, error) {
	t := a.tab
	usable, done := t.dialogs.whileUsable(ctx)
	defer done()
	// A wait that runs out is no error: the report says how far things got.
	wait := func(limit time.Duration, holds func(loadState, effects) bool) {
		_ = t.awaitFor(usable, limit, func() bool {
			load, seen := t.loads.get(), t.effects.get()
			return seen.blockedError(inTab) != nil || holds(load, seen)
		})
	}
	wait(announceTimeout, func(load loadState, seen effects) bool {
		return (load.asked == "" || load.started) && len(seen.popups)+len(seen.opening) >= seen.popupsAsked
	})
	wait(timeout, func(_ loadState, seen effects) bool { return len(seen.opening) == 0 })
	wait(timeout, func(load loadState, _ effects) bool {
		return !load.started && (load.commits == a.before.commits || load.stage >= parsed)
	})
	if t.loads.get().commits != a.before.commits {
		a.awaitRefreshes(usable, timeout)
	}
	wait(announceTimeout, func(load loadState, seen effects) bool {
		return !seen.downloadAsked || seen.download != nil || load.commits != a.before.commits
	})
	wait(min(timeout, frameTimeout), func(_ loadState, seen effects) bool { return len(seen.framesLoading) == 0 })

	seen, change := t.effects.get(), a.change
	if err := seen.blockedError(inTab); err != nil {
		return Change{}, err
	}
	// A detached tab ends the waits a moment before it ends usable.
	switch cause := cmp.Or(context.Cause(usable), context.Cause(t.changes.life)); fault.CodeOf(browser.Explain(cause)) {
	case "", fault.DialogOpen, fault.Paused:
	case fault.TabGone:
		change.TabClosed = true
	default:
		return Change{}, cause
	}
	change.NewTabs, change.Dialog, change.Download = seen.popups, t.dialogs.open(), seen.download
	a.describeLoad(&change)
	if seen.prompt != "" {
		change.Note = seen.prompt
	} else if seen.chooser != nil {
		change.Note = "this opens a file chooser; give it a file with upload_file() on the same selector"
	} else if err := seen.blockedError(inFrame); err != nil {
		change.Note = "a frame was blocked: " + fault.From(err).Cause
	}
	if change.Note != "" && seen.prompt == "" {
		t.recent.notice("%s", change.Note)
	}
	return change, nil
}

// describeLoad adds to change where the tab has gone since the action began.
func (a *action) describeLoad(change *Change) {
	now := a.tab.loads.get()
	if now.commits != a.before.commits || now.url != a.before.url {
		change.URL = now.url
	}
	if now.started && change.Dialog == nil {
		change.Loading = now.asked
		if held := a.tab.connectionsHeld(now.asked); held != nil {
			change.Note = held.Cause + "; " + held.Next
		}
	}
	if now.commits == a.before.commits {
		return
	}
	request := a.tab.network.ofLoad(now.loader)
	if now.unreachable {
		change.LoadError = cmp.Or(request.Error, "the page could not be loaded")
	}
	if request.Status >= http.StatusBadRequest {
		change.Status = request.Status
	}
}
