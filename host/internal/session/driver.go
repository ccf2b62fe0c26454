package session

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/gate"
	"github.com/webhelm/webhelm/host/internal/rawcdp"
)

// Driver serves a CDP client outside the daemon, which drives the session's tabs without
// helpers and needs replies and events in Chrome's order. It keeps the session from idling.
type Driver struct {
	session *Session
	client  *rawcdp.Client
	ctx     context.Context
	end     func()
	held    *heldCalls
	// awake has the CDP sessions for which a tab is kept painting.
	awake sync.Map
	// step is its entry in the log, from its first input on.
	step atomic.Pointer[activity.Entry]
}

// Drive returns a driver that lasts until it is closed, or until ctx, the session or its
// connection to the browser ends. Deliver gets the events of the CDP sessions that the
// driver attaches, and the browser's about the session's tabs; it must not block.
func (s *Session) Drive(ctx context.Context, deliver func(browser.Event)) (*Driver, error) {
	ctx, finish, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := s.browser.Connect(ctx)
	if err != nil {
		finish()
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	unwatch := context.AfterFunc(conn.Context(), cancel)
	task := s.recorder.Begin("Being driven by a CDP client")
	d := &Driver{session: s, client: s.raw.Open(deliver, nil), ctx: ctx, held: &heldCalls{gate: s.gate}}
	d.end = func() {
		outcome := activity.Doing{Words: "Was driven by a CDP client"}
		if step := d.step.Swap(nil); step != nil {
			step.Outcome = outcome
			s.recorder.Record(*step)
		}
		task.End(outcome)
		unwatch()
		cancel()
		finish()
	}
	return d, nil
}

// noteInput makes all that the client does one step of the log, like a script, so that its writes are not blamed on the step before.
func (d *Driver) noteInput(tabID string) {
	s := d.session
	if d.step.Load() == nil {
		d.step.Store(&activity.Entry{Began: s.recorder.NoteStep(time.Now(), tabID), Name: "exec", Tab: tabID, URL: s.tabs.URL(tabID)})
	}
	if tab := s.tabs.Attached(tabID); tab != nil && s.writes.Active() {
		s.writes.NoteClientInput(tab.Tab, gate.Words{Step: "Drove the page as a CDP client"})
	}
}

// Done is closed when the driver can carry no more.
func (d *Driver) Done() <-chan struct{} { return d.ctx.Done() }

// Ended says why the session has ended, or returns "".
func (d *Driver) Ended() string {
	if err := context.Cause(d.session.ctx); err != nil {
		return fault.From(err).Cause
	}
	return ""
}

// Close detaches the CDP sessions that the driver attached, and closes no tab.
func (d *Driver) Close() {
	d.client.Close()
	d.end()
}

// TabIDs lists the session's tabs, oldest first.
func (d *Driver) TabIDs() []string { return d.session.tabs.IDs() }

// NewTab runs new_tab() for the caller in ctx, and returns the tab's target id.
func (d *Driver) NewTab(ctx context.Context, url string) (targetID string, err error) {
	opened, err := d.session.Call(ctx, "new_tab", map[string]string{"url": url})
	if err == nil {
		err = json.Unmarshal(opened, &targetID)
	}
	return targetID, err
}

// Send is rawcdp.Client.Send. It does not wait for a pause to end: the call does.
func (d *Driver) Send(sessionID, method string, params json.RawMessage, reply func(json.RawMessage, error)) {
	via, onTab := d.client.Find(sessionID)
	if onTab {
		d.wake(via)
	}
	d.held.pass(d.ctx, method, params, heldCall{
		since: time.Now(),
		send: func() {
			if onTab && givesInput(method) {
				d.noteInput(via.TabID)
			}
			if tab := d.session.tabs.Attached(via.TabID); tab != nil && strings.HasPrefix(method, "Input.") {
				tab.Shims.ArmClipboard(d.ctx)
			}
			d.client.Send(d.ctx, sessionID, method, params, reply)
		},
		fail: func(err error) { reply(nil, err) },
	})
}

// wake keeps a background tab painting while the client is attached to it,
// since the client's waits for a frame would otherwise never end.
func (d *Driver) wake(via rawcdp.Channel) {
	tab, err := d.session.Tab(d.ctx, via.TabID)
	if err != nil {
		return // the call itself meets the same fault
	}
	// Asked at every call, since Chrome refuses while a tab is between documents.
	release := tab.KeepAwake()
	if _, kept := d.awake.LoadOrStore(via.ID(), true); kept {
		release()
		return
	}
	tab.Doze() // it stays awake, and its prompts are the client's to handle
	context.AfterFunc(via.Context(), func() {
		d.awake.Delete(via.ID())
		release()
	})
}
