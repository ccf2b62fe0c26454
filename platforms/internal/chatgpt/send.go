package chatgpt

import (
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	maxTypedLines = 300
	inputTimeout  = 5 * time.Second
	buttonTimeout = 10 * time.Second
	// afterClickLimit bounds the work that goes on although the caller has left.
	afterClickLimit = 40 * time.Second
	// linger keeps a closing tab from cutting off the request that Send began.
	linger = 3 * time.Second
)

// delivery is how far a message got.
type delivery struct {
	// clicked means that the message may have been sent, whatever the error.
	clicked bool
	// shown means that the page showed it as a new turn.
	shown bool

	url, conversation, messageID string
}

// send is the one routine by which a message is sent. The tab is at the place
// or on its way there. Send is clicked at most once.
func (t tab) send(ctx context.Context, to place, prompt string, timeouts Patience) (delivery, error) {
	prompt = strings.ReplaceAll(strings.ReplaceAll(prompt, "\r\n", "\n"), "\r", "\n")
	if isBlank(prompt) {
		return delivery{}, fault.New(fault.ComposerInputFailed, "the message is only white space").Then("give some text")
	}
	state, err := t.awaitReady(ctx, to, prompt, timeouts)
	if err != nil {
		return delivery{}, err
	}
	// A draft that is the prompt itself was left by an attempt that never clicked.
	typing := isBlank(state.Drafts[0])
	if typing {
		err = t.insert(ctx, prompt)
	}
	var button string
	if err == nil {
		button, state, err = t.awaitSend(ctx, to, prompt)
	}
	if err == nil {
		err = t.BeforeSend(ctx)
	}
	// From here on, giving up would leave a draft behind or a result unknown.
	ctx, cancel := site.WithTimeout(context.WithoutCancel(ctx), afterClickLimit)
	defer cancel()
	if err != nil {
		if typing {
			t.withdraw(ctx, prompt)
		}
		return delivery{}, err
	}

	err = t.Click(ctx, button)
	t.KeepOpen(time.Now().Add(linger))
	if err != nil {
		return delivery{clicked: true}, unconfirmed(fault.New(fault.SendClickFailed, "the click on Send failed with %s", fault.CodeOf(err)))
	}
	return t.confirm(ctx, to, prompt, state)
}

// insert types the prompt. Chrome takes quadratic time to type line breaks (10 s
// for a thousand), so all but the last of very many lines are first laid into
// the editor as blocks. An editor that will not have that gets them typed after all.
func (t tab) insert(ctx context.Context, prompt string) error {
	lastLine := strings.LastIndexByte(strings.TrimRightFunc(prompt, unicode.IsSpace), '\n') + 1
	head := prompt[:lastLine]
	laying := strings.Count(head, "\n") > maxTypedLines && !isBlank(head)
	if laying {
		if err := t.write(ctx, head, prompt[lastLine:], false); fault.CodeOf(err) != fault.ComposerInputFailed {
			return err
		}
	}
	return t.write(ctx, "", prompt, laying)
}

// write fills the composer, which must be blank unless replacing. What is typed
// goes in one piece: a line break of its own would be an Enter key to the
// editor, and send what is there.
func (t tab) write(ctx context.Context, laid, typed string, replacing bool) error {
	focused, err := site.Poll(ctx, inputTimeout, func() (focused bool, err error) {
		err = t.Eval(ctx, &focused, "selectComposer", replacing)
		return focused, err
	})
	if err == nil && !focused {
		err = fault.New(fault.SendNotReady, "the composer does not take the focus, or has just got a draft").Then("nothing was sent")
	}
	if err == nil && laid != "" {
		err = t.Eval(ctx, nil, "layLines", laid)
	}
	if err == nil {
		err = t.CDP(ctx, "Input.insertText", map[string]any{"text": typed}, nil)
	}
	if err != nil {
		return err
	}
	taken, err := site.Poll(ctx, inputTimeout, func() (bool, error) {
		state, err := t.read(ctx)
		return len(state.Drafts) == 1 && sameDraft(state.Drafts[0], laid+typed), err
	})
	if err == nil && !taken {
		return fault.New(fault.ComposerInputFailed, "the composer's text differs from the message").Then("nothing was sent; clear the composer")
	}
	return err
}

// awaitSend waits for a Send button that can be clicked, and returns it with
// the page as it was at that moment.
func (t tab) awaitSend(ctx context.Context, to place, prompt string) (selector string, state pageState, err error) {
	var failure *fault.Error
	ready, err := site.Poll(ctx, buttonTimeout, func() (bool, error) {
		var button struct{ Selector, Obstacle string }
		if err := t.Eval(ctx, &button, "findSend"); err != nil {
			return false, err
		}
		state, err = t.read(ctx)
		if err != nil {
			return false, err
		}
		switch blocked := t.sendObstacle(state, to, prompt); {
		case blocked != nil:
			failure = blocked.Error
		case isBlank(state.Drafts[0]):
			return false, fault.New(fault.ComposerInputFailed, "the page emptied the composer").Then("nothing was sent")
		case button.Selector == "" && state.LimitText:
			failure = rateLimited()
		case button.Selector == "":
			failure = fault.New(fault.SendNotReady, "the Send button %s", button.Obstacle).Then("nothing was sent")
		default:
			selector = button.Selector
		}
		return selector != "", nil
	})
	if err == nil && !ready {
		err = failure
	}
	return selector, state, err
}

// withdraw takes an unsent prompt out of the composer, where the site would
// keep it as a draft that stops later messages. Any other text stays: it may
// be the person's, restored late.
func (t tab) withdraw(ctx context.Context, prompt string) {
	ctx, cancel := site.WithTimeout(ctx, inputTimeout)
	defer cancel()
	state, err := t.read(ctx)
	if err != nil || len(state.Drafts) != 1 || !sameDraft(state.Drafts[0], prompt) {
		return
	}
	var focused bool
	if t.Eval(ctx, &focused, "selectComposer", true) == nil && focused {
		_ = t.Do(ctx, "press_key", map[string]any{"key": "Backspace"}) // the failure that led here is the one to report
	}
}

func unconfirmed(cause *fault.Error) *fault.Error {
	return cause.Then("the message may have been sent, so look at the conversation before sending it again")
}
