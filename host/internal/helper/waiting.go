package helper

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/wait"
	"github.com/webhelm/webhelm/internal/durations"
)

// inTime is for the waits that scripts from browser-harness expect to return False.
func inTime(err error) (bool, error) {
	if fault.CodeOf(err) == fault.Timeout {
		return false, nil
	}
	return err == nil, err
}

func pause(ctx context.Context, session Session, a struct {
	Seconds Seconds `json:"seconds" default:"1.0" obvious:"true" help:"how long"`
}) (nothing, error) {
	if tab, err := session.Tab(ctx, ""); err == nil {
		defer tab.KeepAwake()()
	}
	select {
	case <-time.After(a.Seconds.Duration()):
		return nil, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func waiting() []*Helper {
	return []*Helper{
		onTab("wait_for_text", "Wait until the page shows a text, or fail with timeout.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Text string `json:"text" log:"target" obvious:"true" help:"case matters, white space does not"`
				waitTimeout
			}) (bool, error) {
				return true, wait.Text(ctx, tab, a.Text, a.Timeout.Duration())
			}).readOnly().replayed().says("wait/waiting/waited", "for {text}"),

		onTab("wait_for_url", "Wait until the address matches and return it, or fail with timeout.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Pattern string `json:"pattern" log:"target" help:"a part of the address; or, with * for any text, its end"`
				waitTimeout
			}) (string, error) {
				return wait.URL(ctx, tab, a.Pattern, a.Timeout.Duration())
			}).readOnly().replayed().says("wait/waiting/waited", "for an address with {pattern}"),

		onTab("wait_for_element", "Wait until something matches a selector. Returns False on timeout.",
			func(ctx context.Context, tab *page.Tab, a struct {
				onElement
				waitTimeout
				Visible bool `json:"visible" default:"false" obvious:"true" help:"it must also be visible"`
			}) (bool, error) {
				return inTime(wait.Element(ctx, tab, a.Selector, a.Visible, a.Timeout.Duration()))
			}).readOnly().replayed().says("wait/waiting/waited", "for {selector}"),

		onTab("wait_for_load", "Wait until the document and its images have loaded. Returns False on timeout.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Timeout Seconds `json:"timeout" default:"15" obvious:"true" help:"seconds to wait"`
			}) (bool, error) {
				return inTime(wait.Load(ctx, tab, a.Timeout.Duration()))
			}).readOnly().replayed().says("wait/waiting/waited", "for the page to load"),

		onTab("wait_for_network_idle", "Wait until the tab has had no request under way for a while. Returns False on timeout.",
			func(ctx context.Context, tab *page.Tab, a struct {
				waitTimeout
				IdleMS float64 `json:"idle_ms" default:"500" obvious:"true" help:"milliseconds of quiet"`
			}) (bool, error) {
				return inTime(wait.NetworkIdle(ctx, tab, durations.Milliseconds(a.IdleMS), a.Timeout.Duration()))
			}).readOnly().replayed().says("wait/waiting/waited", "for the page to go quiet"),

		define("wait", "Let time pass. A wait for a condition is faster and surer.", pause).readOnly().replayed().
			says("wait/waiting/waited", "a moment"),
	}
}
