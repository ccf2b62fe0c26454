package page

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

// Reload loads the present address again. A form that was sent to get the page is sent again only with resend.
func (t *Tab) Reload(ctx context.Context, resend bool, timeout time.Duration) (Change, error) {
	if t.prompts.blocking() != "" {
		if err := t.dismissPrompt(ctx, timeout); err != nil {
			return Change{}, err
		}
	}
	posted, err := t.wasPosted(ctx)
	if err != nil {
		return Change{}, err
	}
	if posted && !resend {
		return t.loadWithoutForm(ctx, "reload", timeout)
	}
	change, err := t.navigate(ctx, timeout, t.URL(), func(ctx context.Context, n *navigation) error {
		n.byHistory = true
		return t.root.Typed().Page.Reload(ctx, cdppage.NewReloadArgs())
	})
	if posted && err == nil {
		change.Note = "the form that led to this page was sent again"
	}
	return change, err
}

// dismissPrompt leaves the site and comes back, which is all that closes a prompt of Chrome's.
func (t *Tab) dismissPrompt(ctx context.Context, timeout time.Duration) error {
	left, err := t.Goto(ctx, "about:blank", timeout)
	if err != nil || left.Dialog != nil {
		return cmp.Or(err, t.dialogs.blocker())
	}
	t.prompts.setOpen("")
	_, err = t.Back(ctx, false, timeout, func(string) error { return nil })
	return err
}

// wasPosted errs on the safe side for a page that was loaded before the tab was attached.
func (t *Tab) wasPosted(ctx context.Context) (bool, error) {
	if now := t.loads.get(); now.commits > 0 {
		return now.posted, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	history, err := t.root.Typed().Page.GetNavigationHistory(ctx)
	if err != nil || len(history.Entries) == 0 {
		return false, browser.Explain(browser.Cause(ctx, err))
	}
	entry := history.Entries[history.CurrentIndex]
	t.loads.noteAddress(entry.URL)
	return entry.TransitionType == cdppage.TransitionTypeFormSubmit, nil
}

// loadWithoutForm asks for the present address by GET.
func (t *Tab) loadWithoutForm(ctx context.Context, helper string, timeout time.Duration) (Change, error) {
	address, _, _ := strings.Cut(t.URL(), "#") // with a fragment, nothing would be loaded
	change, err := t.Goto(ctx, address, timeout)
	if err == nil {
		change.Note = fmt.Sprintf("this page was the answer to a form, which was not sent again: its address was loaded without it. "+
			"%s(resend=True) would have sent it", helper)
		t.recent.notice("%s", change.Note)
	}
	return change, err
}

// Back goes to the page before this one. Check may refuse its address. Resend is as for Reload.
func (t *Tab) Back(ctx context.Context, resend bool, timeout time.Duration, check func(string) error) (Change, error) {
	change, err := t.navigate(ctx, timeout, "the previous page", func(ctx context.Context, n *navigation) error {
		n.byHistory = true
		history, err := t.root.Typed().Page.GetNavigationHistory(ctx)
		if err != nil {
			return err
		}
		if history.CurrentIndex < 1 || strings.HasPrefix(history.Entries[history.CurrentIndex-1].URL, BlankPrefix) {
			return fault.New(fault.NavigationFailed, "this tab has no earlier page").Then("use goto_url()")
		}
		previous := history.Entries[history.CurrentIndex-1]
		if err := check(previous.URL); err != nil {
			return err
		}
		return t.root.Typed().Page.NavigateToHistoryEntry(ctx, cdppage.NewNavigateToHistoryEntryArgs(previous.ID))
	})
	// Chrome shows an error page where it would have to send a form again.
	switch now := t.loads.get(); {
	case fault.CodeOf(err) != fault.NavigationFailed || !now.posted || !now.unreachable:
		return change, err
	case resend:
		return t.Reload(ctx, true, timeout)
	}
	return t.loadWithoutForm(ctx, "go_back", timeout)
}
