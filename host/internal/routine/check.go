package routine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	// followTimeout is how long what was recorded may take to begin, unless the step has a longer timeout.
	followTimeout = 5 * time.Second
	// answerTimeout is how long a write that has been sent may take to be answered.
	answerTimeout = 60 * time.Second
	recheckEvery  = 50 * time.Millisecond
)

// Checker does recorded steps in one session, and holds each to what followed it then.
// Routines and exported pipelines both go through it. It is not safe for concurrent use.
type Checker struct {
	Session *session.Session
	// Tab is the one to work on, or "" for whichever is current.
	Tab string
	// Site is the origin of the kinds of address that name none.
	Site string

	// page is as the last step left it, if that is known.
	page *read.Aftermath
	// sentInput says whether the last step gave the page any.
	sentInput bool
	// wasBusy says whether the page has been slow to finish the last step.
	wasBusy bool
	// mayDetour says that optional steps come next, so another address is no reason to wait.
	mayDetour bool
}

// mismatch is a step after which something else followed.
type mismatch struct {
	code           fault.Code
	expected, came string
	// onlyAddress is true if all else was as recorded.
	onlyAddress bool
}

func (m *mismatch) Error() string { return m.Unwrap().Error() }

func (m *mismatch) Unwrap() error {
	return fault.New(m.code, "expected %s, but %s", m.expected, m.came).Then("see what the site holds now before you do it again")
}

// Do makes a call once, and returns when what was recorded has followed and its writes have been answered.
func (c *Checker) Do(ctx context.Context, call Call) (value json.RawMessage, err error) {
	c.sentInput, c.wasBusy = false, false
	comparesAlerts := call.Helper.Destructive
	if comparesAlerts && c.page == nil {
		if err := c.observe(ctx, followTimeout); err != nil {
			return nil, err
		}
	}
	began, traced := time.Now(), trace.New(ctx)
	traced.Exact = call.Exact
	result, err := c.Session.Run(ctx, session.Request{Helper: call.Helper, Args: call.Args, Tab: c.Tab, Traced: traced})
	c.sentInput = !traced.Sent.IsZero() || call.Helper.Scripted
	if err != nil {
		return nil, inWords(err, call)
	}
	change, _ := result.(act.Change)
	if err := compareResult(call, result, change); err != nil {
		return nil, err
	}
	if call.Helper.Acts() || call.Expect.Address != "" || call.Expect.Writes != nil {
		var known []string
		if comparesAlerts {
			known = slices.Concat([]string{""}, c.page.Alerts, call.Expect.Alerts)
		}
		err = c.await(ctx, call, cmp.Or(traced.Sent, began), known, change.TabClosed || call.Helper.Name == "close_tab")
	}
	return plainjson.Must(result), err
}

// inWords puts a target's words in place of its selector.
func inWords(err error, call Call) error {
	failure := *fault.From(err)
	for _, value := range call.Args {
		var selector string
		_ = json.Unmarshal(value, &selector) // other types name no element
		if t, isTarget := target.Of(selector); isTarget {
			failure.Cause = strings.ReplaceAll(failure.Cause, selector, t.String())
			failure.Next = strings.ReplaceAll(failure.Next, selector, "…")
		}
	}
	return &failure
}

func compareResult(call Call, result any, change act.Change) error {
	differs := func(expected, came string) error {
		return &mismatch{code: fault.UnexpectedOutcome, expected: expected, came: came}
	}
	switch want := call.Expect; {
	case result == any(false) && !call.Helper.Scripted: // how some waits tell of their timeout
		return fault.New(fault.Timeout, "what it waits for did not come").Then("see the page, or give the step a longer timeout")
	case change.LoadError != "":
		return fault.New(fault.NavigationFailed, "the next page failed: %s", change.LoadError).Then("see what the site holds now before you do it again")
	case change.Status != 0 && change.Status != want.Status:
		return differs("a page", fmt.Sprintf("%s answered %d %s", change.URL, change.Status, http.StatusText(change.Status)))
	case change.Dialog != nil && want.Dialog != "" && !saysTheSame(change.Dialog.Message, want.Dialog):
		return differs(fmt.Sprintf("the question %q", want.Dialog), fmt.Sprintf("it was %q", change.Dialog.Message))
	}
	return nil
}

func (c *Checker) observe(ctx context.Context, timeout time.Duration) error {
	page, err := c.Session.Aftermath(ctx, c.Tab, timeout)
	if c.page = &page; err != nil {
		c.page = nil
	}
	return err
}

// await compares again and again, until all agrees or something cannot come right any more. Known is nil for a step
// that changes nothing, after which any alert may appear and any further write may fail.
func (c *Checker) await(ctx context.Context, call Call, since time.Time, known []string, tabClosed bool) error {
	limit := followTimeout
	if given, has := call.Helper.GivenTimeout(call.Args); has {
		limit = max(limit, given.Duration())
	}
	ctx = c.Session.Pausable(ctx)
	for began := pause.Now(ctx); ; {
		if c.page = (&read.Aftermath{}); !tabClosed {
			err := c.observe(ctx, limit)
			if fault.CodeOf(err) == fault.Timeout && ctx.Err() == nil && pause.Now(ctx).Sub(began) < answerTimeout {
				c.wasBusy = true
				continue // a page that is starting up may not answer for a while
			} else if err != nil {
				return err
			}
		}
		c.wasBusy = c.wasBusy || c.page.Busy
		writes, err := c.Session.WritesSince(ctx, since)
		if err != nil {
			return err
		}
		patience, differs := c.compare(call.Expect, writes, c.Session.MayHaveMissed(since), known, limit)
		if differs == nil || pause.Now(ctx).Sub(began) >= patience {
			return differs
		}
		select {
		case <-time.After(recheckEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// compare returns the first difference, and for how long after the step it may yet go away.
func (c *Checker) compare(want Expect, writes []activity.Write, mayHaveMissed bool, known []string, limit time.Duration) (patience time.Duration, _ error) {
	differs := func(expected, came string) *mismatch {
		return &mismatch{code: fault.UnexpectedOutcome, expected: expected, came: came}
	}
	alert := ""
	for _, text := range c.page.Alerts {
		if known != nil && !slices.ContainsFunc(known, func(other string) bool { return saysTheSame(text, other) }) {
			alert = cmp.Or(alert, fmt.Sprintf("the page says %q", text))
		}
	}
	andAlert := strings.TrimSuffix(", and "+alert, ", and ")
	var missing string
	others := slices.Clone(writes)
	for _, line := range want.Writes {
		expected, _ := parseWrite(line) // one that cannot be read is never met
		at := slices.IndexFunc(others, func(w activity.Write) bool { return expected.is(w, c.Site) && w.Verdict != activity.Replaced })
		if at < 0 {
			missing = cmp.Or(missing, line)
			continue
		}
		switch w := others[at]; {
		case !w.Sent():
			return 0, notSent(w)
		case isUnanswered(w):
			return max(limit, answerTimeout), unanswered(w)
		case w.Status == 0 && (w.Failed() || expected.status != 0):
			return 0, unanswered(w)
		case !expected.answeredAlike(w):
			return 0, differs(line, "the answer was "+w.Answer()+andAlert)
		}
		others = slices.Delete(others, at, at+1)
	}
	for _, w := range others {
		if !isOwn(w, cmp.Or(c.Site, c.page.URL)) && !isOwn(w, c.page.URL) {
			continue
		}
		if w.Sent() && isUnanswered(w) && c.wasBusy { // a long poll does not keep a page busy
			return max(limit, answerTimeout), unanswered(w)
		}
		if known != nil && w.Failed() && !slices.ContainsFunc(want.Writes, func(line string) bool {
			expected, _ := parseWrite(line)
			return expected.is(w, c.Site) && expected.answeredAlike(w)
		}) {
			return 0, differs("no failed write", w.String()+" was answered with "+w.Answer()+andAlert)
		}
		if !w.Sent() && missing != "" {
			return 0, notSent(w)
		}
	}
	switch {
	case c.page.Loading:
		return max(limit, answerTimeout), differs("the next page", "it is still loading")
	case alert != "":
		return 0, differs(cmp.Or(missing, want.Address, "no alert"), alert)
	case missing != "" && mayHaveMissed:
		return limit, &mismatch{code: fault.OutcomeUnknown, expected: missing, came: "a new tab loaded before its writes could be heard"}
	case missing != "":
		return limit, differs(missing, "no such write was sent")
	case want.Address != "" && c.page.URL != "" && !isOfKind(c.page.URL, want.Address, c.Site):
		elsewhere := differs("an address like "+want.Address, "it is "+c.page.URL)
		if elsewhere.onlyAddress = true; c.page.SignIn || c.mayDetour {
			return 0, elsewhere
		}
		return limit, elsewhere
	}
	return 0, nil
}

func isUnanswered(w activity.Write) bool {
	return w.Status == 0 && w.Error == "" && w.Method != write.Message
}

func unanswered(w activity.Write) error {
	return &mismatch{code: fault.OutcomeUnknown, expected: "an answer to " + w.String(), came: "there was " + cmp.Or(w.Error, "none")}
}

func notSent(w activity.Write) error {
	code := map[activity.Verdict]fault.Code{activity.Denied: fault.WriteDenied, activity.Declined: fault.Declined}[w.Verdict]
	return fault.New(cmp.Or(code, fault.WriteHeld), "%s was %s", w, w.Decision()).Then("it was not sent")
}

// isOwn reports whether a write is the site's own business, and not that of a counter of visits or of a timer.
func isOwn(w activity.Write, page string) bool {
	return w.IsFor(page) && !isBackground(w)
}

func isBackground(w activity.Write) bool {
	return kinds().background.MatchString(w.Path + " " + w.Operation)
}

// Explain calls a failure by its name if the page asks to sign in, which the step did not expect.
func (c *Checker) Explain(ctx context.Context, err error) error {
	codes := []fault.Code{fault.NotFound, fault.NotVisible, fault.Timeout, fault.UnexpectedOutcome}
	if !slices.Contains(codes, fault.CodeOf(err)) || c.observe(ctx, 0) != nil || !c.page.SignIn {
		return err
	}
	return fault.New(fault.LoginExpired, "the login has expired: %s asks to sign in (%s)", placeOf(c.page.URL).host, fault.From(err).Cause).
		Then("sign in there, in the same browser or identity")
}
