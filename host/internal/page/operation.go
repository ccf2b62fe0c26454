package page

import (
	"context"
	"errors"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/pause"
)

const (
	// readTimeout bounds a helper that has no timeout of its own.
	readTimeout = 10 * time.Second
	// answerGrace is how long past its timeout a call may still be answered.
	answerGrace = time.Second
	// probeTimeout is how long a renderer gets to show that it is alive.
	probeTimeout = time.Second
	// browserProbeTimeout is the same for the browser, which is given up on less readily.
	browserProbeTimeout = 3 * time.Second
	// frameTimeout is how long a frame may keep the rest of its page waiting.
	frameTimeout = 3 * time.Second
)

// errNoAnswer ends an operation whose page stopped answering.
var errNoAnswer = errors.New("the page did not answer")

// Run gives work a page that is awake and not blocked, and a little longer than timeout to hear from it.
func (t *Tab) Run(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	ctx, done := t.dialogs.whileUsable(ctx)
	defer done()
	if ctx.Err() != nil {
		return browser.Explain(context.Cause(ctx))
	}
	defer t.KeepAwake()()
	limited, cancel := pause.WithLimit(ctx, 0, timeout+answerGrace, errNoAnswer)
	defer cancel()
	err := work(limited)
	switch {
	case err == nil:
		return nil
	case errors.Is(context.Cause(limited), errNoAnswer) && (errors.Is(err, errNoAnswer) || errors.Is(err, context.DeadlineExceeded)):
		return (watchdog{t}).explainSilence(ctx, timeout)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, errDocumentGone):
		err = fault.New(fault.NotFound, "the page was replaced during the call").Then("try again")
	}
	return browser.Explain(err)
}

// read is Run for work that needs the frames to be known.
func (t *Tab) read(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	return t.Run(ctx, timeout, func(ctx context.Context) error {
		if err := browser.WaitAll(ctx, t.setup...); err != nil && browser.AsCDPError(err) == nil {
			return err
		}
		return work(ctx)
	})
}

// poll is Waiter.watch and retry together.
func (t *Tab) poll(ctx context.Context, timeout time.Duration, attempt func(context.Context) error) error {
	return t.WaitFor().watch(ctx, timeout, func(ctx context.Context) error {
		return retry(ctx, timeout, func() error { return attempt(ctx) })
	})
}

// awaitFor waits until holds is true of the tab, and fails with context.DeadlineExceeded after timeout.
func (t *Tab) awaitFor(ctx context.Context, timeout time.Duration, holds func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return t.changes.await(ctx, holds)
}

// watchdog finds out why a tab does not answer, and ends the scripts that keep it busy.
type watchdog struct{ tab *Tab }

func (w watchdog) explainSilence(ctx context.Context, waited time.Duration) error {
	t := w.tab
	if err := w.breakLoops(ctx, waited); err != nil {
		return err
	}
	if url := t.loads.pendingURL(); url != "" {
		if held := t.connectionsHeld(url); held != nil {
			return fault.New(fault.Timeout, "the tab is still waiting for %s: %s", url, held.Cause).Then("%s", held.Next)
		}
		return fault.New(fault.Timeout, "the tab is still waiting for %s", url).Then("try again, or leave with goto_url()")
	}
	return fault.New(fault.Timeout, "the page did not answer within %s", waited).Then("try again with a longer timeout")
}

// breakLoops terminates the script of each renderer that does not answer, and then says so.
func (w watchdog) breakLoops(ctx context.Context, waited time.Duration) error {
	t := w.tab
	stuck := w.silentRenderers(ctx)
	if ctx.Err() != nil {
		return browser.Explain(context.Cause(ctx))
	}
	if len(stuck) == 0 || t.loads.pendingURL() != "" { // Chrome holds calls back while it waits for a document
		return nil
	}
	if isSilent(ctx, t.root.Conn().Browser().Send(browser.BrowserGetVersion), browserProbeTimeout) {
		return fault.New(fault.BrowserUnreachable, "the browser itself has not answered for %s", waited).
			Then("see whether it is suspended or overloaded, and look at the page before you repeat an action")
	}
	for _, channel := range stuck {
		channel.Send(browser.RuntimeTerminateExecution)
	}
	if len(w.silentRenderers(ctx)) == 0 {
		return fault.New(fault.PageUnresponsive, "a script kept the page busy for over %s, as an endless loop does, and was terminated", waited).
			Then("the tab works again; look at it before you repeat an action, or reload()")
	}
	const silent = "the page did not answer for %s, even after its script was terminated; "
	if isSilent(ctx, t.setup[0], 0) { // Chrome tells a new connection nothing of a dialog that is open already
		return fault.New(fault.PageUnresponsive, silent+"a dialog from before the daemon started has that effect", waited).
			Then("reload() it, or leave it with goto_url()")
	}
	return fault.New(fault.PageUnresponsive, silent+"a dialog in another tab that shares its process, such as its popup or opener, has that effect", waited).
		Then("switch_tab() there and handle_dialog(), or go on in a new_tab()")
}

// ping is answered once the renderer has run all that was sent before it.
func ping(channel *browser.Channel) *browser.Pending {
	return channel.Send(runtime.NewEvaluateArgs("0"))
}

func isSilent(ctx context.Context, call *browser.Pending, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return errors.Is(call.Wait(ctx, nil), context.DeadlineExceeded)
}

func (w watchdog) silentRenderers(ctx context.Context) (silent []*browser.Channel) {
	t := w.tab
	deadline := time.Now().Add(probeTimeout)
	probes := map[*browser.Channel]*browser.Pending{}
	for _, channel := range t.frames.renderers() {
		probes[channel] = ping(channel)
	}
	for channel, probe := range probes {
		if isSilent(ctx, probe, time.Until(deadline)) {
			silent = append(silent, channel)
		}
	}
	return silent
}
