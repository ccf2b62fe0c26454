package tab

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

const (
	// ProbeTimeout is how long a renderer gets to show that it is alive.
	ProbeTimeout = time.Second
	// browserProbeTimeout is the same for the browser, which is given up on less readily.
	browserProbeTimeout = 3 * time.Second
	// MaxBusy is how long the page's own script may keep it busy before it is terminated.
	MaxBusy = 5 * time.Second
)

// probes remembers since when each renderer has been silent, from one call to the next.
type probes struct {
	mu         sync.Mutex
	unanswered map[*browser.Channel]probe
}

type probe struct {
	sent time.Time
	call *browser.Pending
}

// probeRenderers pings each renderer that has no ping outstanding, and returns each one's oldest.
func (t *Tab) probeRenderers() map[*browser.Channel]probe {
	renderers, p := t.Frames.Renderers(), &t.probes
	p.mu.Lock()
	defer p.mu.Unlock()
	outstanding := map[*browser.Channel]probe{}
	for _, channel := range renderers {
		oldest, waiting := p.unanswered[channel]
		if !waiting {
			oldest = probe{time.Now(), browser.Then(channel, runtime.NewEvaluateArgs("0"), func(*struct{}, error) {
				p.mu.Lock()
				defer p.mu.Unlock()
				delete(p.unanswered, channel)
			})}
		}
		outstanding[channel] = oldest
	}
	p.unanswered = outstanding
	return maps.Clone(outstanding)
}

// keepProbing notices when a page falls silent during a call that takes long.
func (t *Tab) keepProbing(ctx context.Context) (stop func() bool) {
	return time.AfterFunc(ProbeTimeout/2, func() {
		for ticks := time.Tick(ProbeTimeout / 2); ctx.Err() == nil; {
			if t.Loads.PendingURL() == "" {
				t.probeRenderers()
			}
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	}).Stop
}

// explainSilence finds out why the tab does not answer.
func (t *Tab) explainSilence(ctx context.Context, waited, maxBusy time.Duration) error {
	if err := t.BreakLoops(ctx, maxBusy); err != nil {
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

// BreakLoops terminates the script of each renderer that has been silent for maxBusy, and then says so.
func (t *Tab) BreakLoops(ctx context.Context, maxBusy time.Duration) error {
	stuck := t.silentRenderers(ctx)
	if ctx.Err() != nil {
		return browser.Explain(context.Cause(ctx))
	}
	if len(stuck) == 0 || t.Loads.PendingURL() != "" { // Chrome answers no call until the document comes
		return nil
	}
	waited := slices.Max(slices.Collect(maps.Values(stuck))).Round(time.Second)
	if IsSilent(ctx, t.root.Conn().Browser().Send(browser.BrowserGetVersion), browserProbeTimeout) {
		return fault.New(fault.BrowserUnreachable, "the browser itself has not answered for %s", waited).
			Then("see whether it is suspended or overloaded, and look at the page before you repeat an action")
	}
	if maps.DeleteFunc(stuck, func(_ *browser.Channel, silent time.Duration) bool { return silent < maxBusy }); len(stuck) == 0 {
		return fault.New(fault.Timeout, "a script of the page has kept it busy for about %s", waited).
			Then("try again; one that goes on for %s is terminated", maxBusy)
	}
	if !terminate(ctx, slices.Collect(maps.Keys(stuck))...) {
		return cannotTerminate(waited)
	}
	if len(t.silentRenderers(ctx)) == 0 {
		return fault.New(fault.PageUnresponsive, "a script kept the page busy for %s, as an endless loop does, and was terminated", waited).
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

// terminate ends the script that each renderer is running. It reports false if Chrome refuses, as it does an extension.
func terminate(ctx context.Context, renderers ...*browser.Channel) (allowed bool) {
	var calls []*browser.Pending
	for _, channel := range renderers {
		calls = append(calls, channel.Send(browser.RuntimeTerminateExecution))
	}
	ctx, cancel := context.WithTimeout(ctx, ProbeTimeout)
	defer cancel()
	return !slices.ContainsFunc(calls, func(call *browser.Pending) bool {
		err := call.Wait(ctx, nil)
		return browser.AsCDPError(err) != nil && strings.Contains(err.Error(), "not allowed")
	})
}

func cannotTerminate(waited time.Duration) error {
	return fault.New(fault.PageUnresponsive, "a script has kept the page busy for %s, as an endless loop does, and Chrome lets no extension terminate it", waited).
		Then("wait for it to end, or leave the page with goto_url()")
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

// silentRenderers returns for how long each renderer that does not answer has been silent.
func (t *Tab) silentRenderers(ctx context.Context) map[*browser.Channel]time.Duration {
	deadline, silent := time.Now().Add(ProbeTimeout), map[*browser.Channel]time.Duration{}
	for channel, oldest := range t.probeRenderers() {
		if IsSilent(ctx, oldest.call, time.Until(deadline)) {
			silent[channel] = time.Since(oldest.sent)
		}
	}
	return silent
}

// OutlastScript is BreakLoops for a step that has itself set the page's script going. It waits until
// that script has ended or had its time, so that the step does not leave a stuck page behind.
func (t *Tab) OutlastScript(ctx context.Context) error {
	ctx, done := t.Dialogs.WhileUsable(ctx)
	defer done()
	if t.Loads.PendingURL() != "" || !t.staysBusy(ctx) {
		return nil
	}
	return t.BreakLoops(ctx, MaxBusy)
}

// staysBusy waits until the top document answers, or has been silent for MaxBusy.
func (t *Tab) staysBusy(ctx context.Context) bool {
	oldest := t.probeRenderers()[t.root]
	return IsSilent(ctx, oldest.call, time.Until(oldest.sent.Add(MaxBusy)))
}

// PrepareToLeave clears a crash, and ends a loop that would keep the next document out of its renderer.
// Where the loop cannot be ended, it goes to a blank page, which gets another renderer. That would spoil a reload or a step back.
func (t *Tab) PrepareToLeave(ctx context.Context, byHistory bool) error {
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
	if !hasPage || !t.staysBusy(ctx) || ctx.Err() != nil || t.Dialogs.Open() != nil || t.Loads.PendingURL() != "" {
		return nil
	}
	if !terminate(ctx, t.root) {
		if byHistory {
			return cannotTerminate(MaxBusy)
		}
		t.root.Send(cdppage.NewNavigateArgs("about:blank"))
		if t.AwaitFor(ctx, DefaultTimeout, func() bool { blank := t.Loads.Get(); return blank.Commits != now.Commits && blank.Stage == Loaded }) != nil {
			return cannotTerminate(MaxBusy)
		}
	}
	t.silentRenderers(ctx)
	return nil
}
