// Package tab follows what Chrome reports of one tab: its frames, loads, requests, console and dialogs.
// It keeps a background tab painting while it is used, and runs none of webhelm's in-page code.
package tab

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Config says who else hears of a tab.
type Config struct {
	// Evicted is set if another extension's frame has ended an attachment to this tab.
	Evicted bool
	// OnEvent sees each event of the tab and its frames, in order. It must not block.
	OnEvent func(browser.Event)
	// OnAttach, if set, gets the CDP session of the tab and of each out-of-process frame. It must not block.
	OnAttach func(*browser.Channel)
	// Neighbours, if set, lists the tabs that draw on the same connections as this one, which is among them.
	Neighbours func() []*Tab
}

// Hooks let the packages above follow the tab. They run on the connection's reader, and must not block.
type Hooks struct {
	// OnRenderer gets the CDP session of the tab and of each out-of-process frame, before any of its events.
	OnRenderer func(*browser.Channel)
	// OnCommit runs when the tab has a new document, before anyone who waits for that document hears of it.
	OnCommit func()
}

// Tab is safe for concurrent use. Each part follows its own events, under its own lock.
type Tab struct {
	Frames     *Frames
	Loads      *Loads
	Network    *Network
	Console    *Console
	Dialogs    *Dialogs
	Effects    *EffectLog
	Notices    *Notices
	Screencast *Screencast

	id     string
	root   *browser.Channel
	config Config
	hooks  Hooks
	// setup are the calls after whose replies the frames are known.
	setup   []*browser.Pending
	changes *signal
	waking  *waking
	probes  probes
}

// New takes the tab's own CDP session. The tab hears nothing until Start.
func New(root *browser.Channel, targetID string, config Config) *Tab {
	changes := newSignal(root.Context())
	t := &Tab{id: targetID, root: root, config: config, changes: changes, Notices: &Notices{}}
	t.Frames = newFrames(targetID, root, changes)
	t.Loads = newLoads(targetID, changes, t.onCommit)
	t.Network = newNetwork(changes)
	t.Console = newConsole(changes)
	t.Dialogs = newDialogs(root.Context(), changes)
	t.Effects = newEffectLog(targetID, changes)
	t.Screencast = newScreencast(root)
	t.waking = &waking{screencast: t.Screencast, renderers: t.Frames.Renderers}
	return t
}

// Start begins to follow the tab. It does not wait for the page, which may be stuck.
func (t *Tab) Start(ctx context.Context, hooks Hooks) {
	t.hooks = hooks
	t.setup = t.listen(t.root)
	if t.config.Evicted {
		// Otherwise the next action would report the page that was already there as a new one.
		t.awaitFrames(ctx, FrameTimeout)
	}
}

// awaitFrames gives up quietly: the next call reports a page that is stuck.
func (t *Tab) awaitFrames(ctx context.Context, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_ = browser.WaitAll(ctx, t.setup...)
}

// listen follows one renderer. Listeners run on the connection's reader, so the tab's state is never behind a reply.
func (t *Tab) listen(channel *browser.Channel) []*browser.Pending {
	isRoot := channel == t.root
	t.Frames.listen(channel)
	t.Effects.listen(channel)
	t.Network.listen(channel)
	t.Console.listen(channel)
	t.hooks.OnRenderer(channel)
	t.Dialogs.listen(channel, isRoot)
	if isRoot {
		t.Loads.listen(channel) // last, so that whoever sees a commit finds the other parts up to date
	}
	t.listenForChildren(channel)
	channel.Listen(t.forward)
	if t.config.OnAttach != nil {
		t.config.OnAttach(channel)
	}

	channel.Send(network.NewEnableArgs().SetMaxTotalBufferSize(32 << 20).SetMaxResourceBufferSize(16 << 20))
	return []*browser.Pending{
		browser.Then(channel, browser.PageEnable, func(*struct{}, error) {
			// Focus emulation makes a background tab's clicks land. It waits for the renderer's first answer,
			// because it crashes a renderer that a new popup has left in the meantime, and the opener with it.
			if isRoot {
				t.emulateFocus()
			}
		}),
		t.Frames.readTree(channel, t.Loads.noteFound),
		channel.Send(browser.RuntimeEnable),
		channel.Send(holdChildren),
	}
}

func (t *Tab) forward(event browser.Event) {
	if !t.Screencast.owns(event) {
		t.config.OnEvent(event)
	}
}

func (t *Tab) onCommit(loaderID string) {
	t.Effects.forgetFrameLoads()
	t.Network.leavePage(loaderID)
	t.Console.leavePage()
	t.hooks.OnCommit()
	t.Dialogs.clear()
	t.waking.renew()
}

// ID is the tab's target id, which is also the id of its top frame.
func (t *Tab) ID() string { return t.id }

// Channel is the tab's own CDP session.
func (t *Tab) Channel() *browser.Channel { return t.root }

// Detach lets go of the tab, and fails its calls with reason.
func (t *Tab) Detach(reason error) {
	t.Dialogs.end(reason)
	t.waking.close()
	t.Frames.forgetChildren()
	t.root.Detach()
}

// HasTarget reports whether id names the tab, or one of its frames or workers.
func (t *Tab) HasTarget(id string) bool { return t.Frames.ChannelOf(id) != nil }

// HasChannel reports whether a CDP session is the tab's, or that of one of its frames or workers.
func (t *Tab) HasChannel(sessionID string) bool {
	return sessionID == t.root.ID() || t.Frames.hasChild(sessionID)
}

// URL is the address of the last document that was committed.
func (t *Tab) URL() string { return t.Loads.Get().URL }

// KeepAwake makes a background tab paint, as input and animations need, until a little after release is called.
func (t *Tab) KeepAwake() (release func()) { return t.waking.keepAwake() }

// Doze stops painting a tab that nobody is using, and gives its file chooser back to the person.
func (t *Tab) Doze() { t.waking.doze() }

// Yield hands over what a raw CDP call on the tab's own session is about to take.
// It reports whether the call would turn off something that the tab needs, and so must not be sent.
func (t *Tab) Yield(method string, params json.RawMessage) (needed bool) {
	switch method {
	case "Page.startScreencast":
		t.Screencast.lend()
	case "Page.stopScreencast":
		t.Screencast.takeBack()
	case "Page.setInterceptFileChooserDialog":
		var args struct{ Enabled *bool }
		if json.Unmarshal(params, &args) != nil || args.Enabled == nil {
			return false // Chrome says what is wrong with it
		}
		t.waking.setCallerIntercepts(*args.Enabled)
		return !*args.Enabled
	case "Page.disable", "Runtime.disable", "Network.disable", "DOM.disable", "Accessibility.disable", "Target.setAutoAttach",
		"Emulation.setFocusEmulationEnabled":
		return true
	}
	return false
}
