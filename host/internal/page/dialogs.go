package page

import (
	"context"
	"errors"
	"time"

	"github.com/mafredri/cdp/protocol/inspector"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/pause"
)

// Dialog is an alert, confirm, prompt or beforeunload that awaits an answer.
type Dialog struct {
	Type          string `json:"type"`
	Message       string `json:"message"`
	DefaultPrompt string `json:"defaultPrompt,omitempty"`
	URL           string `json:"url,omitempty"`

	channel *browser.Channel
}

type dialogState struct {
	open *Dialog
	// usable ends, with the reason, while a dialog or a crash blocks the page.
	usable context.Context
	block  context.CancelCauseFunc
}

// dialogs knows what blocks the page: one of its dialogs, or a crash.
type dialogs struct {
	guarded[dialogState]
	life context.Context
	// end blocks the page for good.
	end context.CancelCauseFunc
}

func newDialogs(attached context.Context, changes *signal) *dialogs {
	d := &dialogs{}
	d.changes = changes
	d.life, d.end = context.WithCancelCause(attached)
	d.state.usable, d.state.block = context.WithCancelCause(d.life)
	return d
}

func (d *dialogs) listen(channel *browser.Channel, isRoot bool) {
	browser.On(channel, func(event *cdppage.JavascriptDialogOpeningReply) {
		dialog := &Dialog{Type: string(event.Type), Message: event.Message, DefaultPrompt: orZero(event.DefaultPrompt), URL: event.URL, channel: channel}
		d.replace(dialog, fault.New(fault.DialogOpen, "the page shows a dialog (%s): %.200q", dialog.Type, dialog.Message).
			Then("answer it with handle_dialog(True) or handle_dialog(False)"))
	})
	browser.On(channel, func(*cdppage.JavascriptDialogClosedReply) { d.closed(d.open()) })
	if isRoot {
		browser.On(channel, func(*inspector.TargetCrashedReply) { d.noteCrash() })
	}
}

// replace sets what blocks the page. A nil reason makes it usable.
func (d *dialogs) replace(open *Dialog, reason error) {
	d.update(func(state *dialogState) { state.replace(d.life, open, reason) })
}

func (state *dialogState) replace(life context.Context, open *Dialog, reason error) {
	state.open = open
	if state.usable.Err() != nil {
		state.usable, state.block = context.WithCancelCause(life)
	}
	if reason != nil {
		state.block(reason)
	}
}

func (d *dialogs) clear() { d.replace(nil, nil) }

func (d *dialogs) noteCrash() {
	d.replace(nil, fault.New(fault.TabCrashed, "the tab crashed").Then("recover it with goto_url() or reload()"))
}

// closed leaves alone a dialog that has opened since.
func (d *dialogs) closed(dialog *Dialog) {
	d.update(func(state *dialogState) {
		if dialog != nil && state.open == dialog {
			state.replace(d.life, nil, nil)
		}
	})
}

func (d *dialogs) open() *Dialog { return d.get().open }

// blocker is why the page cannot be used now, or nil.
func (d *dialogs) blocker() error { return context.Cause(d.get().usable) }

// whileUsable returns a context that also ends, with the reason, when a dialog opens, the tab crashes or it closes.
func (d *dialogs) whileUsable(ctx context.Context) (context.Context, func()) {
	usable := d.get().usable
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(usable, func() { cancel(context.Cause(usable)) })
	if usable.Err() != nil {
		cancel(context.Cause(usable))
	}
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// HandleDialog answers the open dialog, and reports what the page did next.
func (t *Tab) HandleDialog(ctx context.Context, accept bool, text *string, timeout time.Duration) (Change, error) {
	// A dialog that a timer or a request opens may be a moment behind the action that led to it.
	var dialog *Dialog
	err := pause.Repeat(ctx, func(ctx context.Context) error {
		return t.awaitFor(ctx, min(timeout, announceTimeout), func() bool {
			dialog = t.dialogs.open()
			return dialog != nil
		})
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return Change{}, fault.New(fault.NoDialog, "the page shows no dialog").Then("for one drawn by the page itself, click its button")
	}
	if err != nil {
		return Change{}, browser.Explain(err)
	}
	answer := cdppage.NewHandleJavaScriptDialogArgs(accept).SetPromptText(dialog.DefaultPrompt)
	if text != nil {
		answer.SetPromptText(*text)
	}
	defer t.recent.noteAction()()
	a := t.newAction(timeout)
	if err := dialog.channel.Typed().Page.HandleJavaScriptDialog(ctx, answer); err != nil {
		return Change{}, browser.Explain(browser.Cause(ctx, err))
	}
	t.dialogs.closed(dialog)
	if dialog.Type == "beforeunload" && !accept {
		t.loads.abandon()
	}
	err = t.read(ctx, timeout, func(ctx context.Context) error {
		_, err := a.settle(ctx, element{doc: t.frames.top()})
		return err
	})
	if code := fault.CodeOf(err); err != nil && code != fault.DialogOpen && code != fault.TabGone {
		return Change{}, err
	}
	return a.follow(ctx, timeout)
}
