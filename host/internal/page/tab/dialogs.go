package tab

import (
	"context"
	"time"

	"github.com/mafredri/cdp/protocol/inspector"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/bounded"
)

// Dialog is an alert, confirm, prompt or beforeunload that awaits an answer.
type Dialog struct {
	Type          string    `json:"type"`
	Message       string    `json:"message"`
	DefaultPrompt string    `json:"defaultPrompt,omitempty"`
	URL           string    `json:"url,omitempty"`
	Opened        time.Time `json:"-"`

	channel *browser.Channel
}

type dialogState struct {
	open *Dialog
	// usable ends, with the reason, while a dialog or a crash blocks the page.
	usable context.Context
	block  context.CancelCauseFunc
}

// Dialogs knows what blocks the page: one of its dialogs, or a crash.
type Dialogs struct {
	guarded[dialogState]
	life context.Context
	// end blocks the page for good.
	end context.CancelCauseFunc
}

func newDialogs(attached context.Context, changes *signal) *Dialogs {
	d := &Dialogs{}
	d.changes = changes
	d.life, d.end = context.WithCancelCause(attached)
	d.state.usable, d.state.block = context.WithCancelCause(d.life)
	return d
}

func (d *Dialogs) listen(channel *browser.Channel, isRoot bool) {
	browser.On(channel, func(event *cdppage.JavascriptDialogOpeningReply) {
		dialog := &Dialog{Type: string(event.Type), Message: event.Message, DefaultPrompt: browser.OrZero(event.DefaultPrompt), URL: event.URL, Opened: time.Now(), channel: channel}
		d.replace(dialog, fault.New(fault.DialogOpen, "the page shows a dialog (%s): %q", dialog.Type, bounded.Text(dialog.Message, 200)).
			Then("answer it with handle_dialog(True) or handle_dialog(False)"))
	})
	browser.On(channel, func(*cdppage.JavascriptDialogClosedReply) { d.closed(d.Open()) })
	if isRoot {
		browser.On(channel, func(*inspector.TargetCrashedReply) { d.noteCrash() })
	}
}

// replace sets what blocks the page. A nil reason makes it usable.
func (d *Dialogs) replace(open *Dialog, reason error) {
	d.Update(func(state *dialogState) { state.replace(d.life, open, reason) })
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

func (d *Dialogs) clear() { d.replace(nil, nil) }

func (d *Dialogs) noteCrash() {
	d.replace(nil, fault.New(fault.TabCrashed, "the tab crashed").Then("recover it with goto_url() or reload()"))
}

// closed leaves alone a dialog that has opened since.
func (d *Dialogs) closed(dialog *Dialog) {
	d.Update(func(state *dialogState) {
		if dialog != nil && state.open == dialog {
			state.replace(d.life, nil, nil)
		}
	})
}

// Open returns the dialog that awaits an answer, or nil.
func (d *Dialogs) Open() *Dialog { return d.Get().open }

// Blocker is why the page cannot be used now, or nil.
func (d *Dialogs) Blocker() error { return context.Cause(d.Get().usable) }

// WhileUsable returns a context that also ends, with the reason, when a dialog opens, the tab crashes or it closes.
func (d *Dialogs) WhileUsable(ctx context.Context) (context.Context, func()) {
	usable := d.Get().usable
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

// AnswerDialog accepts or dismisses a dialog. Text is for a prompt.
func (t *Tab) AnswerDialog(dialog *Dialog, accept bool, text string) *browser.Pending {
	return browser.Then(dialog.channel, cdppage.NewHandleJavaScriptDialogArgs(accept).SetPromptText(text), func(_ *struct{}, err error) {
		if err != nil {
			return
		}
		t.Dialogs.closed(dialog)
		if dialog.Type == "beforeunload" && !accept {
			t.Loads.abandon()
		}
	})
}
