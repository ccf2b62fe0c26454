package page

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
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
}

// Download is one that has begun.
type Download struct {
	Filename string `json:"filename"`
}

// aftermath gathers what happens from the start of one action to the next.
type aftermath struct {
	// sent is true once input has left, after which nothing is tried again.
	sent        bool
	popupsAsked int
	popups      []string
	// downloadAsked is true when a link, or a response that was not shown, is about to become a download.
	downloadAsked bool
	download      *Download
	refusal       error
	frameRefusal  error
	// framesAsked are the child frames that a link or a form is navigating.
	framesAsked map[string]bool
	chooser     *fileChooser
	dragData    json.RawMessage
}

// NotePopup records a tab that this one opened.
func (t *Tab) NotePopup(targetID string) {
	t.update(func() { t.after.popups = append(t.after.popups, targetID) })
}

// NoteDownload records a download that this tab, or a popup of its, began.
func (t *Tab) NoteDownload(filename string) {
	t.update(func() {
		t.after.download = &Download{filename}
		t.load.asked, t.load.started, t.after.framesAsked = "", false, nil
	})
}

// BlockedLoad is a document that the session was not allowed to load.
type BlockedLoad struct {
	Err error
	// LoaderID names the load if it was this tab's own, and is "" for a popup's.
	LoaderID string
	InFrame  bool
}

// NoteBlocked records a blocked load. One in a frame does not fail its page.
func (t *Tab) NoteBlocked(load BlockedLoad) {
	t.update(func() {
		if load.InFrame {
			t.after.frameRefusal = load.Err
		} else {
			t.after.refusal = load.Err
		}
	})
}

// action is one turn at the tab's input.
type action struct {
	*Tab
	timeout time.Duration
	change  Change
}

func (t *Tab) takeTurn(ctx context.Context) (release func(), err error) {
	select {
	case t.acting <- struct{}{}:
		t.update(func() { t.after = aftermath{} })
		return func() { <-t.acting }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// act runs an action's steps, and then waits for what they set off.
func (t *Tab) act(ctx context.Context, timeout time.Duration, steps func(context.Context, *action) error) (Change, error) {
	return t.actFor(ctx, timeout, timeout, steps)
}

// actFor is act for steps that together may take up to total.
func (t *Tab) actFor(ctx context.Context, timeout, total time.Duration, steps func(context.Context, *action) error) (Change, error) {
	release, err := t.takeTurn(ctx)
	if err != nil {
		return Change{}, err
	}
	defer release()
	a, before := &action{Tab: t, timeout: timeout}, t.loadMark()
	err = t.read(ctx, total, func(ctx context.Context) error { return steps(ctx, a) })
	t.mu.Lock()
	sent := t.after.sent
	t.mu.Unlock()
	switch code := fault.CodeOf(err); {
	case !sent && err != nil:
		return Change{}, err
	case code == fault.TabGone:
		a.change.TabClosed = true
		return a.change, nil
	case code == fault.PageUnresponsive || code == fault.Timeout && t.pendingURL() == "":
		failure := fault.From(err)
		return Change{}, fault.New(code, "the input was sent, and then %s", failure.Cause).Then("%s", failure.Next)
	case code == fault.Timeout:
		timeout = 0
	case err != nil && code != fault.DialogOpen:
		return Change{}, err
	}
	return t.follow(ctx, timeout, before, a.change)
}

// input sends events in order and waits until the page has handled them all.
func (a *action) input(ctx context.Context, events ...inputEvent) error {
	a.update(func() { a.after.sent = true })
	calls := make([]*browser.Pending, len(events))
	for i, event := range events {
		calls[i] = a.root.SendNamed(event.method, event.params)
	}
	return browser.WaitAll(ctx, calls...)
}

// unsend records that the guard swallowed the input, so that it is safe to try again.
func (a *action) unsend() { a.update(func() { a.after.sent = false }) }

type inputEvent struct {
	method string
	params map[string]any
}

// callAfterInput is call for a document that the input may be replacing.
func (a *action) callAfterInput(ctx context.Context, doc *document, operation string, given args, value any) error {
	ctx, done := a.untilReplaced(ctx, doc)
	defer done()
	return a.call(ctx, doc, operation, given, value)
}

// untilReplaced ends with errDocumentGone as soon as a navigation has begun, since Chrome holds calls back during one.
func (a *action) untilReplaced(ctx context.Context, doc *document) (context.Context, func()) {
	racing, cancel := context.WithCancelCause(ctx)
	go func() {
		if a.await(racing, func() bool { return a.load.started || a.frames[doc.frameID] == nil || a.frames[doc.frameID].doc != doc }) == nil {
			cancel(errDocumentGone)
		}
	}()
	return racing, func() { cancel(nil) }
}

// pointerReport is what the pointer guard saw.
type pointerReport struct {
	Pressed, PressedUnseen, Hovered, Unclicked, Downloads, DragStarted, TakesDrop, Dropped bool
	Missed, Application                                                                    string
	// replaced is true when the input made the document go away.
	replaced bool
}

// settle lets the page run what the input queued, and accepts the element's new label.
func (a *action) settle(ctx context.Context, target element) (report pointerReport, err error) {
	err = a.callAfterInput(ctx, target.doc, "settle", args{"held": target.Held}, &report)
	if errors.Is(err, errDocumentGone) {
		return pointerReport{replaced: true}, nil
	}
	return report, err
}

// follow waits for the navigation and the popups that an action asked for.
func (t *Tab) follow(ctx context.Context, timeout time.Duration, before loadState, change Change) (Change, error) {
	usable, done := t.whileUsable(ctx)
	defer done()
	wait := func(limit time.Duration, holds func() bool) {
		patience, cancel := context.WithTimeout(usable, limit)
		defer cancel()
		_ = t.await(patience, func() bool { return t.after.refusal != nil || holds() }) // what stands at the end is reported
	}
	wait(announceTimeout, func() bool {
		return (t.load.asked == "" || t.load.started) && len(t.after.popups) >= t.after.popupsAsked
	})
	wait(timeout, func() bool {
		return !t.load.started && (t.load.commits == before.commits || t.load.stage >= parsed)
	})
	wait(announceTimeout, func() bool {
		return !t.after.downloadAsked || t.after.download != nil || t.load.commits != before.commits
	})
	wait(min(timeout, frameTimeout), func() bool { return len(t.after.framesAsked) == 0 })

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.after.refusal != nil {
		return Change{}, t.after.refusal
	}
	switch cause := context.Cause(usable); fault.CodeOf(browser.Explain(cause)) {
	case "", fault.DialogOpen:
	case fault.TabGone:
		change.TabClosed = true
	default:
		return Change{}, cause
	}
	t.describeLoad(before, &change)
	change.NewTabs, change.Dialog, change.Download = t.after.popups, t.dialog, t.after.download
	switch {
	case t.after.chooser != nil:
		change.Note = "this opens a file chooser; give it a file with upload_file() on the same selector"
	case t.after.frameRefusal != nil:
		change.Note = "a frame was blocked: " + fault.From(t.after.frameRefusal).Cause
	}
	return change, nil
}

// HandleDialog answers the open dialog, and reports what the page did next.
func (t *Tab) HandleDialog(ctx context.Context, accept bool, text *string, timeout time.Duration) (Change, error) {
	// A dialog that a timer or a request opens may be a moment behind the action that led to it.
	patience, cancel := context.WithTimeout(ctx, min(timeout, announceTimeout))
	defer cancel()
	var dialog *Dialog
	if err := t.await(patience, func() bool { dialog = t.dialog; return dialog != nil }); errors.Is(err, context.DeadlineExceeded) {
		return Change{}, fault.New(fault.NoDialog, "the page shows no dialog").Then("for one drawn by the page itself, click its button")
	} else if err != nil {
		return Change{}, browser.Explain(err)
	}
	answer := map[string]any{"accept": accept, "promptText": dialog.DefaultPrompt}
	if text != nil {
		answer["promptText"] = *text
	}
	before := t.loadMark()
	t.update(func() { t.after = aftermath{} })
	if err := dialog.channel.Call(ctx, "Page.handleJavaScriptDialog", answer, nil); err != nil {
		return Change{}, browser.Explain(err)
	}
	t.update(func() {
		if t.dialog == dialog {
			t.unblock()
		}
		if dialog.Type == "beforeunload" && !accept {
			t.load.asked, t.load.started = "", false
		}
	})
	err := t.read(ctx, timeout, func(ctx context.Context) error {
		_, err := (&action{Tab: t}).settle(ctx, element{doc: t.top()})
		return err
	})
	if code := fault.CodeOf(err); err != nil && code != fault.DialogOpen && code != fault.TabGone {
		return Change{}, err
	}
	return t.follow(ctx, timeout, before, Change{})
}

func isWebURL(url string) bool {
	return strings.HasPrefix(url, "http") || strings.HasPrefix(url, "file:") || strings.HasPrefix(url, "blob:")
}
