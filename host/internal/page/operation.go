package page

import (
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

const (
	// readTimeout bounds a helper that has no timeout of its own.
	readTimeout = 10 * time.Second
	// answerGrace is how long past its timeout a call may still be answered.
	answerGrace = time.Second
	// probeTimeout is how long a renderer gets to show that it is alive.
	probeTimeout = time.Second
)

// errNoAnswer ends an operation whose page stopped answering.
var errNoAnswer = errors.New("the page did not answer")

// whileUsable returns a context that also ends, with the reason, when a dialog
// opens, the tab crashes or it closes.
func (t *Tab) whileUsable(ctx context.Context) (context.Context, func()) {
	t.mu.Lock()
	usable := t.usable
	t.mu.Unlock()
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

// run gives work a page that is awake and not blocked, and a little longer than
// timeout to hear from it.
func (t *Tab) run(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	ctx, done := t.whileUsable(ctx)
	defer done()
	if ctx.Err() != nil {
		return browser.Explain(context.Cause(ctx))
	}
	defer t.KeepAwake()()
	bounded, cancel := context.WithTimeoutCause(ctx, timeout+answerGrace, errNoAnswer)
	defer cancel()
	err := work(bounded)
	switch {
	case err == nil:
		return nil
	case errors.Is(context.Cause(bounded), errNoAnswer) && (errors.Is(err, errNoAnswer) || errors.Is(err, context.DeadlineExceeded)):
		return t.explainSilence(ctx, timeout)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, errDocumentGone):
		err = fault.New(fault.NotFound, "the page was replaced during the call").Then("try again")
	}
	return browser.Explain(err)
}

// read is run for work that needs the frames to be known.
func (t *Tab) read(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	return t.run(ctx, timeout, func(ctx context.Context) error {
		if err := browser.WaitAll(ctx, t.setup...); err != nil && browser.AsCDPError(err) == nil {
			return err
		}
		return work(ctx)
	})
}

// Run bounds a raw CDP call as the tab's own calls are bounded.
func (t *Tab) Run(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	return t.run(ctx, timeout, work)
}

func (t *Tab) explainSilence(ctx context.Context, waited time.Duration) error {
	if err := t.breakLoops(ctx, waited); err != nil {
		return err
	}
	if url := t.pendingURL(); url != "" {
		return fault.New(fault.Timeout, "the tab is still waiting for %s", url).Then("try again, or leave with goto_url()")
	}
	return fault.New(fault.Timeout, "the page did not answer within %s", waited).Then("try again with a longer timeout")
}

// breakLoops terminates the script of each renderer that does not answer, and then says so.
func (t *Tab) breakLoops(ctx context.Context, waited time.Duration) error {
	stuck := t.silentChannels(ctx)
	if ctx.Err() != nil {
		return browser.Explain(context.Cause(ctx))
	}
	if len(stuck) == 0 || t.pendingURL() != "" { // Chrome holds calls back while it waits for a document
		return nil
	}
	for _, channel := range stuck {
		channel.SendNamed("Runtime.terminateExecution", nil)
	}
	if len(t.silentChannels(ctx)) > 0 {
		// Chrome tells a new connection nothing of a dialog that is open already.
		return fault.New(fault.PageUnresponsive, "the page did not answer for %s, even after its script was terminated; "+
			"a dialog from before the daemon started has that effect", waited).Then("reload() it, or leave it with goto_url()")
	}
	return fault.New(fault.PageUnresponsive, "a script kept the page busy for over %s, as an endless loop does, and was terminated", waited).
		Then("the tab works again; look at it before you repeat an action, or reload()")
}

func (t *Tab) silentChannels(ctx context.Context) (silent []*browser.Channel) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	probes := map[*browser.Channel]*browser.Pending{}
	for _, channel := range t.renderers() {
		probes[channel] = channel.SendNamed("Runtime.evaluate", map[string]string{"expression": "0"})
	}
	for channel, probe := range probes {
		if errors.Is(probe.Wait(ctx, nil), context.DeadlineExceeded) {
			silent = append(silent, channel)
		}
	}
	return silent
}

// renderers lists the CDP sessions that serve the tab's frames.
func (t *Tab) renderers() []*browser.Channel {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.renderersLocked()
}

func (t *Tab) renderersLocked() []*browser.Channel {
	channels := []*browser.Channel{t.root}
	for _, child := range t.attached {
		if t.frames[child.targetID] != nil {
			channels = append(channels, child.channel)
		}
	}
	return channels
}

// obstacle is why an element cannot be acted on yet, or ever if it is final.
type obstacle struct {
	Code        fault.Code
	Cause, Next string
	Final       bool

	doc *document // where to wait for a change
}

func (o *obstacle) Error() string { return o.Cause }

// retry repeats attempt after each change of the page, until its obstacle is
// gone or the time is up. It then reports the last obstacle.
func (t *Tab) retry(ctx context.Context, timeout time.Duration, attempt func() error) error {
	patience, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		err := attempt()
		var blocked *obstacle
		switch {
		case ctx.Err() != nil && err != nil:
			return err
		case errors.Is(err, errDocumentGone):
			continue // bounded by ctx
		case !errors.As(err, &blocked):
			return err
		case blocked.Final:
			return fault.New(blocked.Code, "%s", blocked.Cause).Then("%s", blocked.Next)
		case patience.Err() != nil:
			return fault.New(blocked.Code, "%s (waited %s)", blocked.Cause, timeout).Then("%s", blocked.Next)
		case blocked.doc != nil:
			_ = t.call(patience, blocked.doc, "awaitChange", nil, nil) // whatever ended the wait, the next attempt tells
		}
	}
}
