package act

import (
	"context"
	"errors"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/internal/pause"
)

// subresourceTimeout is how long a parsed document may wait for its images and
// frames. A slow one must not delay, or fail, a page that is there.
const subresourceTimeout = 5 * time.Second

// navigation is an action that loads a document.
type navigation struct {
	*action
	// loaderID is set by a navigation to an address. Chrome does not name the load of a reload or a step through history.
	loaderID  string
	byHistory bool
	// sameDocument is true when no new document is to be expected.
	sameDocument bool
}

// blockedError counts this load, and those that its page then asked for, but none of the page before.
func (n *navigation) blockedError() error {
	return n.tab.Effects.Get().BlockedError(func(load tab.Blocked) bool {
		own := n.byHistory && !load.ByPage || n.loaderID != "" && load.LoaderID == n.loaderID
		return !load.InFrame && (own || load.Commits != n.before.Commits)
	})
}

// Goto loads a clean URL and waits for its document.
func Goto(ctx context.Context, t *page.Tab, address string, timeout time.Duration) (Change, error) {
	var frameID, loaderID string
	change, err := navigate(ctx, t, timeout, address, false, func(ctx context.Context, n *navigation) error {
		var reply struct {
			cdppage.NavigateReply
			IsDownload bool // newer than the library
		}
		err := t.Channel().Send(cdppage.NewNavigateArgs(address)).Wait(ctx, &reply)
		n.loaderID = string(browser.OrZero(reply.LoaderID))
		frameID, loaderID = string(reply.FrameID), n.loaderID
		n.sameDocument = n.loaderID == "" || reply.IsDownload
		switch {
		case browser.AsCDPError(err) != nil && strings.Contains(err.Error(), "invalid URL"):
			return fault.New(fault.InvalidURL, "Chrome cannot load %q", bounded.Text(address, 200)).Then("check the address")
		case err != nil:
			return err
		case reply.IsDownload:
			return t.Await(ctx, func() bool { return t.Effects.Get().Download != nil })
		case browser.OrZero(reply.ErrorText) != "":
			// Chrome's own error page must not overtake the next call. The load has failed either way.
			_ = t.AwaitFor(ctx, tab.AnnounceTimeout, func() bool { return !t.Loads.Get().Started })
			if _, asked := t.Challenge(); asked {
				return nil
			}
			return loadFailed(address, *reply.ErrorText)
		}
		return nil
	})
	change.FrameID, change.LoaderID = frameID, loaderID
	return change, err
}

func loadFailed(address, reason string) error {
	return fault.New(fault.NavigationFailed, "%s did not load: %s", bounded.Text(address, 200), reason).Then("check the address and that its server is up")
}

// navigate works on a crashed or stuck tab too, since it is the way out of both.
func navigate(ctx context.Context, t *page.Tab, timeout time.Duration, what string, byHistory bool, begin func(context.Context, *navigation) error) (Change, error) {
	release, err := t.TakeTurn(ctx)
	if err != nil {
		return Change{}, err
	}
	defer release()
	trace.From(ctx).Reach(trace.Preparing)
	unfinished := t.Settle.BeforeLeaving(ctx, timeout)
	defer t.Settle.NoteStep()()
	_, err = pause.Wait(ctx)
	if err == nil {
		err = t.PrepareToLeave(ctx, byHistory)
	}
	if err == nil {
		_, err = pause.Wait(ctx) // a stuck page takes seconds to leave
	}
	if err != nil {
		return Change{}, err
	}
	defer t.KeepAwake()()
	t.Shims.Arm()
	n := &navigation{action: newAction(t, timeout), byHistory: byHistory}
	usable, done := t.Dialogs.WhileUsable(ctx)
	defer done()
	limited, cancel := pause.WithTimeout(usable, timeout)
	defer cancel()

	if t.Channel().Context().Err() == nil {
		trace.From(ctx).Reach(trace.Loading)
	}
	trace.From(ctx).NoteSending()
	tab.GateOf(ctx).NoteInput(t.Tab)
	err = browser.Cause(limited, begin(limited, n))
	if err == nil {
		err = n.awaitDocument(limited)
	}
	if err == nil && !n.sameDocument {
		n.awaitRefreshes(limited, timeout)
	}
	if errors.Is(err, context.DeadlineExceeded) && usable.Err() == nil {
		return Change{}, n.giveUp(usable, what)
	}
	change := Change{URL: t.URL(), Dialog: t.Dialogs.Open(), Download: t.Effects.Get().Download, Note: t.Effects.Get().Prompt}
	n.describeLoad(&change)
	change.addNote(unfinished)
	switch blocked := n.blockedError(); {
	case blocked != nil:
		return Change{}, blocked
	case err != nil && fault.CodeOf(err) != fault.DialogOpen:
		return Change{}, browser.Explain(err)
	case change.LoadError != "":
		return Change{}, loadFailed(change.URL, change.LoadError)
	}
	return change, nil
}

func (n *navigation) awaitDocument(ctx context.Context) error {
	t := n.tab
	if n.sameDocument {
		// Only the reported address depends on this wait.
		_ = t.AwaitFor(ctx, tab.AnnounceTimeout, func() bool { return t.Loads.Get().Moves != n.before.Moves || t.Effects.Get().Download != nil })
		return nil
	}
	reached := func(stage tab.Stage) func() bool {
		return func() bool {
			now := t.Loads.Get()
			return n.blockedError() != nil || t.Effects.Get().Download != nil || now.Moves != n.before.Moves && !now.Started && now.Stage >= stage
		}
	}
	if err := t.Await(ctx, reached(tab.Parsed)); err != nil {
		return err
	}
	if err := t.AwaitFor(ctx, subresourceTimeout, reached(tab.Loaded)); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

func (n *navigation) giveUp(ctx context.Context, what string) error {
	if pending := n.tab.Loads.PendingURL(); pending != "" {
		shortage := n.tab.ConnectionShortage(pending)
		_ = n.tab.Channel().Typed().Page.StopLoading(ctx) // the timeout matters more than a failure to stop
		if shortage != nil {
			return fault.New(fault.Timeout, "%s did not load within %s: %s", bounded.Text(what, 200), n.timeout, shortage.Cause).Then("%s", shortage.Next)
		}
		return fault.New(fault.Timeout, "%s did not answer within %s", bounded.Text(what, 200), n.timeout).Then("try again with a longer timeout")
	}
	if err := n.tab.OutlastScript(ctx); err != nil {
		return err
	}
	return fault.New(fault.Timeout, "%s was still loading after %s", bounded.Text(what, 200), n.timeout).Then("wait_for_load(), or use what is there")
}

// maxRefreshes bounds a chain of pages that each ask to be replaced at once.
const maxRefreshes = 5

// awaitRefreshes follows such pages to the one that stays. What stands when the time is up is reported.
func (a *action) awaitRefreshes(ctx context.Context, timeout time.Duration) {
	t := a.tab
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for range maxRefreshes {
		hop := t.Loads.Get()
		if hop.Asked == "" && !a.refreshesAtOnce(ctx) {
			return
		}
		// A refresh begins once the page has loaded.
		left := func() bool { return t.Loads.Get().Started || t.Loads.Get().Commits != hop.Commits }
		_ = t.AwaitFor(ctx, subresourceTimeout, func() bool { return left() || t.Loads.Get().Stage == tab.Loaded })
		if t.AwaitFor(ctx, tab.AnnounceTimeout, left) != nil {
			return
		}
		err := t.Await(ctx, func() bool {
			now := t.Loads.Get()
			return !now.Started && now.Stage >= tab.Parsed
		})
		if err != nil || t.Loads.Get().Commits == hop.Commits { // it was blocked, or became a download
			return
		}
	}
}

// refreshesAtOnce asks the page, since Chrome says so only when the refresh is about to begin.
func (a *action) refreshesAtOnce(ctx context.Context) bool {
	t := a.tab
	top := t.Docs.Top()
	ctx, done := top.UntilReplaced(ctx)
	defer done()
	ctx, cancel := context.WithTimeout(ctx, tab.ProbeTimeout)
	defer cancel()
	if t.Loads.Get().Unreachable || !tab.IsWebURL(t.URL()) {
		return false
	}
	const ask = `() => /^\s*0+(\.\d*)?\s*[;,]\s*\S/.test(document.querySelector('meta[http-equiv=refresh i]')?.getAttribute('content') ?? '')`
	answer, err := top.Peek(ctx, ask) // this also starts the watch for a password that is shown
	return string(answer) == "true" || errors.Is(err, tab.ErrDocumentGone)
}
