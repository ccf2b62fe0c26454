package page

import (
	"context"
	"errors"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/pause"
)

// subresourceTimeout is how long a parsed document may wait for its images and
// frames. A slow one must not hold up, or fail, a page that is there.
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
	return n.tab.effects.get().blockedError(func(load blockedLoad) bool {
		own := n.byHistory && !load.byPage || n.loaderID != "" && load.LoaderID == n.loaderID
		return !load.InFrame && (own || load.commits != n.before.commits)
	})
}

// Goto loads a clean URL and waits for its document.
func (t *Tab) Goto(ctx context.Context, address string, timeout time.Duration) (Change, error) {
	var frameID, loaderID string
	change, err := t.navigate(ctx, timeout, address, func(ctx context.Context, n *navigation) error {
		var reply struct {
			cdppage.NavigateReply
			IsDownload bool // newer than the library
		}
		err := t.root.Send(cdppage.NewNavigateArgs(address)).Wait(ctx, &reply)
		n.loaderID = string(orZero(reply.LoaderID))
		frameID, loaderID = string(reply.FrameID), n.loaderID
		n.sameDocument = n.loaderID == "" || reply.IsDownload
		switch {
		case browser.AsCDPError(err) != nil && strings.Contains(err.Error(), "invalid URL"):
			return fault.New(fault.InvalidURL, "Chrome cannot load %.200q", address).Then("check the address")
		case err != nil:
			return err
		case reply.IsDownload:
			return t.changes.await(ctx, func() bool { return t.effects.get().download != nil })
		case orZero(reply.ErrorText) != "":
			// Chrome's own error page must not overtake the next call. The load has failed either way.
			_ = t.awaitFor(ctx, announceTimeout, func() bool { return !t.loads.get().started })
			return loadFailed(address, *reply.ErrorText)
		}
		return nil
	})
	change.FrameID, change.LoaderID = frameID, loaderID
	return change, err
}

func loadFailed(address, reason string) error {
	return fault.New(fault.NavigationFailed, "%.200s did not load: %s", address, reason).Then("check the address and that its server is up")
}

// navigate works on a crashed or stuck tab too, since it is the way out of both.
func (t *Tab) navigate(ctx context.Context, timeout time.Duration, what string, begin func(context.Context, *navigation) error) (Change, error) {
	release, err := t.takeTurn(ctx)
	if err != nil {
		return Change{}, err
	}
	defer release()
	traceOf(ctx).reach(Preparing)
	_, err = pause.Wait(ctx)
	if err == nil {
		err = t.prepareToLeave(ctx)
	}
	if err == nil {
		_, err = pause.Wait(ctx) // a stuck page takes seconds to leave
	}
	if err != nil {
		return Change{}, err
	}
	defer t.KeepAwake()()
	t.prompts.hold()
	t.clipboard.shim.hold()
	n := &navigation{action: t.newAction(timeout)}
	usable, done := t.dialogs.whileUsable(ctx)
	defer done()
	limited, cancel := pause.WithTimeout(usable, timeout)
	defer cancel()

	if t.root.Context().Err() == nil {
		traceOf(ctx).reach(Loading)
	}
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
	change := Change{URL: t.URL(), Dialog: t.dialogs.open(), Download: t.effects.get().download, Note: t.effects.get().prompt}
	n.describeLoad(&change)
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

// prepareToLeave clears a crash, and ends a loop that would keep the next document out of its renderer.
func (t *Tab) prepareToLeave(ctx context.Context) error {
	if blocked := t.dialogs.blocker(); fault.CodeOf(blocked) == fault.TabCrashed {
		t.dialogs.clear()
		return nil
	} else if blocked != nil {
		return browser.Explain(blocked)
	}
	now := t.loads.get()
	hasPage := !now.started && now.url != "" && !strings.HasPrefix(now.url, BlankPrefix)
	// Calls that a navigation overtakes are run after its commit, whose events would then be missed.
	limited, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	_ = browser.WaitAll(limited, t.setup...) // a stuck page never answers, and may still be left
	if hasPage && isSilent(ctx, ping(t.root), frameTimeout) && ctx.Err() == nil && t.dialogs.open() == nil && t.loads.pendingURL() == "" {
		t.root.Send(browser.RuntimeTerminateExecution)
		(watchdog{t}).silentRenderers(ctx)
	}
	return nil
}

func (n *navigation) awaitDocument(ctx context.Context) error {
	t := n.tab
	if n.sameDocument {
		// Only the reported address depends on this wait.
		_ = t.awaitFor(ctx, announceTimeout, func() bool { return t.loads.get().moves != n.before.moves || t.effects.get().download != nil })
		return nil
	}
	reached := func(stage loadStage) func() bool {
		return func() bool {
			now := t.loads.get()
			return n.blockedError() != nil || t.effects.get().download != nil || now.moves != n.before.moves && !now.started && now.stage >= stage
		}
	}
	if err := t.changes.await(ctx, reached(parsed)); err != nil {
		return err
	}
	if err := t.awaitFor(ctx, subresourceTimeout, reached(loaded)); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

func (n *navigation) giveUp(ctx context.Context, what string) error {
	if pending := n.tab.loads.pendingURL(); pending != "" {
		held := n.tab.connectionsHeld(pending)
		_ = n.tab.root.Typed().Page.StopLoading(ctx) // the timeout matters more than a failure to stop
		if held != nil {
			return fault.New(fault.Timeout, "%.200s did not load within %s: %s", what, n.timeout, held.Cause).Then("%s", held.Next)
		}
		return fault.New(fault.Timeout, "%.200s did not answer within %s", what, n.timeout).Then("try again with a longer timeout")
	}
	if err := (watchdog{n.tab}).breakLoops(ctx, n.timeout); err != nil {
		return err
	}
	return fault.New(fault.Timeout, "%.200s was still loading after %s", what, n.timeout).Then("wait_for_load(), or use what is there")
}

// maxRefreshes bounds a chain of pages that each ask to be replaced at once.
const maxRefreshes = 5

// awaitRefreshes follows such pages to the one that stays. What stands when the time is up is reported.
func (a *action) awaitRefreshes(ctx context.Context, timeout time.Duration) {
	t := a.tab
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for range maxRefreshes {
		hop := t.loads.get()
		if hop.asked == "" && !a.refreshesAtOnce(ctx) {
			return
		}
		// A refresh begins once the page has loaded.
		left := func() bool { return t.loads.get().started || t.loads.get().commits != hop.commits }
		_ = t.awaitFor(ctx, subresourceTimeout, func() bool { return left() || t.loads.get().stage == loaded })
		if t.awaitFor(ctx, announceTimeout, left) != nil {
			return
		}
		err := t.changes.await(ctx, func() bool {
			now := t.loads.get()
			return !now.started && now.stage >= parsed
		})
		if err != nil || t.loads.get().commits == hop.commits { // it was blocked, or became a download
			return
		}
	}
}

// refreshesAtOnce asks the page, since Chrome says so only when the refresh is about to begin.
func (a *action) refreshesAtOnce(ctx context.Context) bool {
	t := a.tab
	top := t.frames.top()
	ctx, done := t.untilReplaced(ctx, top)
	defer done()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if t.loads.get().unreachable || !isWebURL(t.URL()) {
		return false
	}
	const ask = `() => /^\s*0+(\.\d*)?\s*[;,]\s*\S/.test(document.querySelector('meta[http-equiv=refresh i]')?.getAttribute('content') ?? '')`
	var answer runtime.RemoteObject
	world, err := top.world(ctx)
	if err == nil {
		answer, err = top.runIn(ctx, world, ask)
		top.beginInstall(world) // it watches for a password that is shown
	}
	return string(answer.Value) == "true" || errors.Is(err, errDocumentGone)
}

// awaitParsed gives a document that has only just come a moment to have its content.
func (t *Tab) awaitParsed(ctx context.Context) {
	_ = t.awaitFor(ctx, announceTimeout, func() bool { return t.loads.get().stage >= parsed })
}
