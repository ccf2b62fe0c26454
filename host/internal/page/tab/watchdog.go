package tab

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

const (
	// ProbeTimeout is how long a renderer gets to show that it is alive.
	ProbeTimeout = time.Second
	// browserProbeTimeout is the same for the browser, which is given up on less readily.
	browserProbeTimeout = 3 * time.Second
)

// explainSilence finds out why the tab does not answer.
func (t *Tab) explainSilence(ctx context.Context, waited time.Duration) error {
	if err := t.BreakLoops(ctx, waited); err != nil {
		return err
	}
	if url := t.Loads.PendingURL(); url != "" {
		if shortage := t.ConnectionShortage(url); shortage != nil {
			return fault.New(fault.Timeout, "the tab is still waiting for %s: %s", url, shortage.Cause).Then("%s", shortage.Next)
		}
		return fault.New(fault.Timeout, "the tab is still waiting for %s", url).Then("try again, or leave with goto_url()")
	}
	return fault.New(fault.Timeout, "the page did not answer within %s", waited).Then("try again with a longer timeout")
}

// BreakLoops terminates the script of each renderer that does not answer, and then says so.
func (t *Tab) BreakLoops(ctx context.Context, waited time.Duration) error {
	stuck := t.silentRenderers(ctx)
	if ctx.Err() != nil {
		return browser.Explain(context.Cause(ctx))
	}
	if len(stuck) == 0 || t.Loads.PendingURL() != "" { // Chrome holds calls back while it waits for a document
		return nil
	}
	if IsSilent(ctx, t.root.Conn().Browser().Send(browser.BrowserGetVersion), browserProbeTimeout) {
		return fault.New(fault.BrowserUnreachable, "the browser itself has not answered for %s", waited).
			Then("see whether it is suspended or overloaded, and look at the page before you repeat an action")
	}
	for _, channel := range stuck {
		channel.Send(browser.RuntimeTerminateExecution)
	}
	if len(t.silentRenderers(ctx)) == 0 {
		return fault.New(fault.PageUnresponsive, "a script kept the page busy for over %s, as an endless loop does, and was terminated", waited).
			Then("the tab works again; look at it before you repeat an action, or reload()")
	}
	const silent = "the page did not answer for %s, even after its script was terminated; "
	if IsSilent(ctx, t.setup[0], 0) { // Chrome tells a new connection nothing of a dialog that is open already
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

// IsSilent reports whether a call goes unanswered for timeout.
func IsSilent(ctx context.Context, call *browser.Pending, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return errors.Is(call.Wait(ctx, nil), context.DeadlineExceeded)
}

func (t *Tab) silentRenderers(ctx context.Context) (silent []*browser.Channel) {
	deadline := time.Now().Add(ProbeTimeout)
	probes := map[*browser.Channel]*browser.Pending{}
	for _, channel := range t.Frames.Renderers() {
		probes[channel] = ping(channel)
	}
	for channel, probe := range probes {
		if IsSilent(ctx, probe, time.Until(deadline)) {
			silent = append(silent, channel)
		}
	}
	return silent
}

// PrepareToLeave clears a crash, and ends a loop that would keep the next document out of its renderer.
func (t *Tab) PrepareToLeave(ctx context.Context) error {
	if blocked := t.Dialogs.Blocker(); fault.CodeOf(blocked) == fault.TabCrashed {
		t.Dialogs.clear()
		return nil
	} else if blocked != nil {
		return browser.Explain(blocked)
	}
	now := t.Loads.Get()
	hasPage := !now.Started && now.URL != "" && !strings.HasPrefix(now.URL, BlankPrefix)
	// Calls that a navigation overtakes are run after its commit, whose events would then be missed.
	t.awaitFrames(ctx, DefaultTimeout)
	if hasPage && IsSilent(ctx, ping(t.root), FrameTimeout) && ctx.Err() == nil && t.Dialogs.Open() == nil && t.Loads.PendingURL() == "" {
		t.root.Send(browser.RuntimeTerminateExecution)
		t.silentRenderers(ctx)
	}
	return nil
}
