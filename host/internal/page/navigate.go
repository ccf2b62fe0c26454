package page

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

// subresourceTimeout is how long a parsed document may wait for its images and
// frames. A slow one must not hold up, or fail, a page that is there.
const subresourceTimeout = 5 * time.Second

// BlankPrefix starts the address under which a tab is opened, before its nonce.
const BlankPrefix = "about:blank#webhelm-"

// CleanURL checks an address and gives a bare host its scheme.
func CleanURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	scheme, rest, _ := strings.Cut(text, ":")
	switch strings.ToLower(scheme) {
	case "about", "data", "blob", "file", "chrome", "edge", "brave", "chrome-extension", "view-source":
		if rest != "" {
			return text, nil
		}
	case "http", "https":
		if host, ok := strings.CutPrefix(rest, "//"); ok && hostOf(host) != "" {
			return text, nil
		}
	default:
		host := hostOf(text)
		if host == "localhost" || net.ParseIP(host) != nil {
			return "http://" + text, nil
		}
		if strings.Contains(strings.Trim(host, "."), ".") && !strings.Contains(text, "@") && !strings.HasPrefix(rest, "//") {
			return "https://" + text, nil
		}
	}
	return "", fault.New(fault.InvalidURL, "%.200q is not a URL that a tab can load", text).Then("write it like https://example.com/page")
}

func hostOf(afterScheme string) string {
	if end := strings.IndexAny(afterScheme, `/\?#`); end >= 0 {
		afterScheme = afterScheme[:end]
	}
	parsed, err := url.Parse("http://" + afterScheme)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

// Goto loads a clean URL and waits for its document.
func (t *Tab) Goto(ctx context.Context, address string, timeout time.Duration) (Change, error) {
	return t.navigate(ctx, timeout, address, func(ctx context.Context) (sameDocument bool, err error) {
		var reply struct {
			LoaderID, ErrorText string
			IsDownload          bool
		}
		err = t.root.Call(ctx, "Page.navigate", map[string]string{"url": address}, &reply)
		switch {
		case browser.AsCDPError(err) != nil && strings.Contains(err.Error(), "invalid URL"):
			return false, fault.New(fault.InvalidURL, "Chrome cannot load %.200q", address).Then("check the address")
		case err != nil:
			return false, err
		case reply.IsDownload:
			return true, t.await(ctx, func() bool { return t.after.download != nil })
		case reply.ErrorText != "":
			t.awaitErrorPage(ctx)
			return false, loadFailed(address, reply.ErrorText)
		}
		t.update(func() { t.after.refusal = nil }) // this load passed, so any refusal was the last page's
		return reply.LoaderID == "", nil
	})
}

// awaitErrorPage keeps Chrome's own error page from overtaking the next call.
func (t *Tab) awaitErrorPage(ctx context.Context) {
	patience, cancel := context.WithTimeout(ctx, announceTimeout)
	defer cancel()
	_ = t.await(patience, func() bool { return !t.load.started }) // the load has failed either way
}

func loadFailed(address, reason string) error {
	return fault.New(fault.NavigationFailed, "%.200s did not load: %s", address, reason).Then("check the address and that its server is up")
}

// Reload loads the present address again.
func (t *Tab) Reload(ctx context.Context, timeout time.Duration) (Change, error) {
	return t.navigate(ctx, timeout, t.URL(), func(ctx context.Context) (bool, error) {
		return false, t.root.Call(ctx, "Page.reload", nil, nil)
	})
}

// Back goes to the page before this one. Check may refuse its address.
func (t *Tab) Back(ctx context.Context, timeout time.Duration, check func(string) error) (Change, error) {
	return t.navigate(ctx, timeout, "the previous page", func(ctx context.Context) (bool, error) {
		history, err := t.root.Typed().Page.GetNavigationHistory(ctx)
		if err != nil {
			return false, err
		}
		if history.CurrentIndex < 1 || strings.HasPrefix(history.Entries[history.CurrentIndex-1].URL, BlankPrefix) {
			return false, fault.New(fault.NavigationFailed, "this tab has no earlier page").Then("use goto_url()")
		}
		previous := history.Entries[history.CurrentIndex-1]
		if err := check(previous.URL); err != nil {
			return false, err
		}
		return false, t.root.Call(ctx, "Page.navigateToHistoryEntry", map[string]int{"entryId": previous.ID}, nil)
	})
}

// navigate works on a crashed or stuck tab too, since it is the way out of both.
func (t *Tab) navigate(ctx context.Context, timeout time.Duration, what string, begin func(context.Context) (sameDocument bool, err error)) (Change, error) {
	release, err := t.takeTurn(ctx)
	if err != nil {
		return Change{}, err
	}
	defer release()
	if err := t.prepareToLeave(ctx); err != nil {
		return Change{}, err
	}
	defer t.KeepAwake()()
	before := t.loadMark()
	usable, done := t.whileUsable(ctx)
	defer done()
	patience, cancel := context.WithTimeout(usable, timeout)
	defer cancel()

	sameDocument, err := begin(patience)
	if err == nil {
		err = t.awaitDocument(patience, before, sameDocument)
	}
	if errors.Is(err, context.DeadlineExceeded) && usable.Err() == nil {
		return Change{}, t.giveUpLoading(usable, what, timeout)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	change := Change{URL: t.frames[t.id].url, Dialog: t.dialog, Download: t.after.download}
	t.describeLoad(before, &change)
	switch {
	case t.after.refusal != nil:
		return Change{}, t.after.refusal
	case err != nil && fault.CodeOf(err) != fault.DialogOpen:
		return Change{}, browser.Explain(err)
	case change.LoadError != "":
		return Change{}, loadFailed(change.URL, change.LoadError)
	}
	return change, nil
}

// prepareToLeave clears a crash, and ends a loop that would keep the next document out of its renderer.
func (t *Tab) prepareToLeave(ctx context.Context) error {
	t.mu.Lock()
	blocked := context.Cause(t.usable)
	crashed := fault.CodeOf(blocked) == fault.TabCrashed
	if crashed {
		t.unblock()
	}
	idle := !t.load.started && !strings.HasPrefix(t.frames[t.id].url, BlankPrefix) && t.frames[t.id].url != ""
	t.mu.Unlock()
	if crashed {
		return nil
	}
	if blocked == nil {
		// Calls that a navigation overtakes are run after its commit, whose events would then be missed.
		patience, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		_ = browser.WaitAll(patience, t.setup...) // a stuck page never answers, and may still be left
	}
	if blocked == nil && idle {
		patience, cancel := context.WithTimeout(ctx, frameTimeout)
		defer cancel()
		err := t.root.Call(patience, "Runtime.evaluate", map[string]string{"expression": "0"}, nil)
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil && t.openDialog() == nil && t.pendingURL() == "" {
			t.root.SendNamed("Runtime.terminateExecution", nil)
			t.silentChannels(ctx)
		}
	}
	return browser.Explain(blocked)
}

func (t *Tab) openDialog() *Dialog {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.dialog
}

func (t *Tab) awaitDocument(ctx context.Context, before loadState, sameDocument bool) error {
	if sameDocument {
		patience, cancel := context.WithTimeout(ctx, announceTimeout)
		defer cancel()
		_ = t.await(patience, func() bool { return t.load.moves != before.moves || t.after.download != nil }) // only the reported address depends on it
		return nil
	}
	reached := func(stage loadStage) func() bool {
		return func() bool {
			return t.after.refusal != nil || t.after.download != nil || t.load.moves != before.moves && !t.load.started && t.load.stage >= stage
		}
	}
	if err := t.await(ctx, reached(parsed)); err != nil {
		return err
	}
	patience, cancel := context.WithTimeout(ctx, subresourceTimeout)
	defer cancel()
	if err := t.await(patience, reached(loaded)); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

func (t *Tab) giveUpLoading(ctx context.Context, what string, waited time.Duration) error {
	if t.pendingURL() != "" {
		_ = t.root.Call(ctx, "Page.stopLoading", nil, nil) // the timeout is the news
		return fault.New(fault.Timeout, "%.200s did not answer within %s", what, waited).Then("try again with a longer timeout")
	}
	if err := t.breakLoops(ctx, waited); err != nil {
		return err
	}
	return fault.New(fault.Timeout, "%.200s was still loading after %s", what, waited).Then("wait_for_load(), or use what is there")
}
