package act

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// Reload loads the present address again. A form that was sent to get the page is sent again only with resend.
func Reload(ctx context.Context, t *page.Tab, resend bool, timeout time.Duration) (Change, error) {
	if t.Shims.Prompts.Blocking() != "" {
		if err := dismissPrompt(ctx, t, timeout); err != nil {
			return Change{}, err
		}
	}
	posted, err := wasPosted(ctx, t)
	if err != nil {
		return Change{}, err
	}
	if posted && !resend {
		return loadWithoutForm(ctx, t, "reload", timeout)
	}
	change, err := navigate(ctx, t, timeout, t.URL(), true, func(ctx context.Context, _ *navigation) error {
		return t.Channel().Typed().Page.Reload(ctx, cdppage.NewReloadArgs())
	})
	if posted && err == nil {
		change.Note = "the form that led to this page was sent again"
	}
	return change, err
}

// dismissPrompt leaves the site and comes back, which is all that closes a prompt of Chrome's.
func dismissPrompt(ctx context.Context, t *page.Tab, timeout time.Duration) error {
	left, err := Goto(ctx, t, "about:blank", timeout)
	if err != nil || left.Dialog != nil {
		return cmp.Or(err, t.Dialogs.Blocker())
	}
	t.Shims.Prompts.Dismissed()
	_, err = Back(ctx, t, false, timeout, func(string) error { return nil })
	return err
}

// wasPosted errs on the safe side for a page that was loaded before the tab was attached.
func wasPosted(ctx context.Context, t *page.Tab) (bool, error) {
	if now := t.Loads.Get(); now.Commits > 0 {
		return now.Posted, nil
	}
	ctx, cancel := context.WithTimeout(ctx, tab.DefaultTimeout)
	defer cancel()
	history, err := t.Channel().Typed().Page.GetNavigationHistory(ctx)
	if err != nil || len(history.Entries) == 0 {
		return false, browser.Explain(browser.Cause(ctx, err))
	}
	entry := history.Entries[history.CurrentIndex]
	t.Loads.NoteAddress(entry.URL)
	return entry.TransitionType == cdppage.TransitionTypeFormSubmit, nil
}

// loadWithoutForm asks for the present address by GET.
func loadWithoutForm(ctx context.Context, t *page.Tab, helper string, timeout time.Duration) (Change, error) {
	address, _, _ := strings.Cut(t.URL(), "#") // with a fragment, nothing would be loaded
	change, err := Goto(ctx, t, address, timeout)
	if err == nil {
		change.Note = fmt.Sprintf("this page was the answer to a form, which was not sent again: its address was loaded without it. "+
			"%s(resend=True) would have sent it", helper)
		t.Notices.Add("%s", change.Note)
	}
	return change, err
}

// Back goes to the page before this one. Check may refuse its address. Resend is as for Reload.
func Back(ctx context.Context, t *page.Tab, resend bool, timeout time.Duration, check func(string) error) (Change, error) {
	change, err := navigate(ctx, t, timeout, "the previous page", true, func(ctx context.Context, _ *navigation) error {
		history, err := t.Channel().Typed().Page.GetNavigationHistory(ctx)
		if err != nil {
			return err
		}
		if history.CurrentIndex < 1 || strings.HasPrefix(history.Entries[history.CurrentIndex-1].URL, tab.BlankPrefix) {
			return fault.New(fault.NavigationFailed, "this tab has no earlier page").Then("use goto_url()")
		}
		previous := history.Entries[history.CurrentIndex-1]
		if err := check(previous.URL); err != nil {
			return err
		}
		return t.Channel().Typed().Page.NavigateToHistoryEntry(ctx, cdppage.NewNavigateToHistoryEntryArgs(previous.ID))
	})
	// Chrome shows an error page where it would have to send a form again.
	switch now := t.Loads.Get(); {
	case fault.CodeOf(err) != fault.NavigationFailed || !now.Posted || !now.Unreachable:
		return change, err
	case resend:
		return Reload(ctx, t, true, timeout)
	}
	return loadWithoutForm(ctx, t, "go_back", timeout)
}
