// Package page drives one tab: snapshots, selectors, trusted input and waits.
// An action waits until its element can take the input, sends it, confirms the
// effect and reports what followed, or else fails with the cause.
package page

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

// Config is what a tab shares with the other tabs of its session.
type Config struct {
	Refs *Refs
	// OnEvent sees each event of the tab and its frames, in order. It must not block.
	OnEvent func(browser.Event)
	// OnAttach, if set, gets the CDP session of the tab and of each out-of-process frame. It must not block.
	OnAttach func(*browser.Channel)
}

// Tab is safe for concurrent use. Its actions take turns; reads and waits do not.
type Tab struct {
	id     string
	root   *browser.Channel
	config Config
	setup  []*browser.Pending
	acting chan struct{}

	mu sync.Mutex
	// changed is closed and replaced whenever anything below changes.
	changed chan struct{}
	// usable ends, with the reason, while a dialog or a crash blocks the page.
	usable   context.Context
	block    context.CancelCauseFunc
	dialog   *Dialog
	frames   map[string]*frame
	attached map[string]attachment
	load     loadState
	after    aftermath
	network  networkLog
	console  []ConsoleMessage
	waking   wakeState
	last     lastSnapshot
}

// attachment is an out-of-process frame or a worker.
type attachment struct {
	targetID string
	channel  *browser.Channel
	parent   *browser.Channel
}

// Dialog is an alert, confirm, prompt or beforeunload that awaits an answer.
type Dialog struct {
	Type          string `json:"type"`
	Message       string `json:"message"`
	DefaultPrompt string `json:"defaultPrompt,omitempty"`
	URL           string `json:"url,omitempty"`

	channel *browser.Channel
}

// Attach opens a CDP session on a tab. It does not wait for the page, which may be stuck.
func Attach(ctx context.Context, conn *browser.Conn, targetID string, config Config) (*Tab, error) {
	root, err := conn.Attach(ctx, targetID)
	if err != nil {
		return nil, err
	}
	t := &Tab{
		id: targetID, root: root, config: config, acting: make(chan struct{}, 1), changed: make(chan struct{}),
		frames:   map[string]*frame{targetID: {id: targetID, doc: newDocument(targetID, root)}},
		attached: map[string]attachment{},
	}
	t.usable, t.block = context.WithCancelCause(root.Context())
	t.setup = t.listen(root)
	return t, nil
}

// listen turns on what the tab needs from one renderer.
func (t *Tab) listen(channel *browser.Channel) []*browser.Pending {
	channel.Listen(func(event browser.Event) { t.handle(channel, event) })
	if t.config.OnAttach != nil {
		t.config.OnAttach(channel)
	}
	channel.SendNamed("Network.enable", map[string]int{"maxTotalBufferSize": 32 << 20, "maxResourceBufferSize": 16 << 20})
	return []*browser.Pending{
		channel.SendRaw("Page.enable", nil, func(json.RawMessage, *browser.CDPError) { t.emulateFocus(channel) }),
		channel.SendRaw("Page.getFrameTree", nil, t.frameTreeReader(channel)),
		channel.SendNamed("Runtime.enable", nil),
		channel.SendNamed("Target.setAutoAttach", map[string]any{
			"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true,
			// Shared and service workers belong to no one tab.
			"filter": []map[string]string{{"type": "iframe"}, {"type": "worker"}},
		}),
	}
}

// emulateFocus is what makes a background tab's clicks land. It waits for the renderer's first
// answer, because it crashes one that a new popup has left in the meantime, and the opener with it.
func (t *Tab) emulateFocus(channel *browser.Channel) {
	if channel == t.root {
		channel.SendNamed("Emulation.setFocusEmulationEnabled", map[string]bool{"enabled": true})
	}
}

// ID is the tab's target id.
func (t *Tab) ID() string { return t.id }

// Channel is the tab's own CDP session.
func (t *Tab) Channel() *browser.Channel { return t.root }

// Detach lets go of the tab, and fails its calls with reason.
func (t *Tab) Detach(reason error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.block(reason)
	if t.waking.timer != nil {
		t.waking.timer.Stop()
	}
	for _, child := range t.attached {
		child.channel.Forget()
	}
	t.root.Detach()
}

// Holds reports whether id names the tab, or one of its frames or workers.
func (t *Tab) Holds(id string) bool { return t.ChannelOf(id) != nil }

// ChannelOf returns the CDP session that serves a frame or a worker of the tab, or nil.
func (t *Tab) ChannelOf(id string) *browser.Channel {
	t.mu.Lock()
	defer t.mu.Unlock()
	if frame := t.frames[id]; frame != nil {
		return frame.doc.channel
	}
	for _, child := range t.attached {
		if child.targetID == id {
			return child.channel
		}
	}
	return nil
}

// HasChannel reports whether a CDP session is the tab's, or that of one of its frames or workers.
func (t *Tab) HasChannel(sessionID string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, isChild := t.attached[sessionID]
	return isChild || sessionID == t.root.ID()
}

// URL is the address of the last document that was committed.
func (t *Tab) URL() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.frames[t.id].url
}

// update changes the tab's state and wakes whoever waits on it.
func (t *Tab) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	close(t.changed)
	t.changed = make(chan struct{})
}

// await blocks until holds, which runs under the tab's lock, is true.
func (t *Tab) await(ctx context.Context, holds func() bool) error {
	for {
		t.mu.Lock()
		done, changed := holds(), t.changed
		t.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-t.root.Context().Done():
			return context.Cause(t.root.Context())
		}
	}
}

// NoteCrash records that the tab's renderer has died.
func (t *Tab) NoteCrash() {
	t.update(func() {
		t.unblock()
		t.block(fault.New(fault.TabCrashed, "the tab crashed").Then("recover it with goto_url() or reload()"))
	})
}

func (t *Tab) unblock() {
	t.dialog = nil
	if t.usable.Err() != nil {
		t.usable, t.block = context.WithCancelCause(t.root.Context())
	}
}
