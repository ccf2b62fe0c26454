// Package page drives one tab: snapshots, selectors, trusted input and waits.
// An action waits until its element can take the input, sends it, confirms the
// effect and reports what followed, or else fails with the cause.
//
// A Tab is made of parts that each follow some of Chrome's events under a lock of their own.
// Its operations are grouped as Mouse, Keyboard, Form, Reader and Waiter.
package page

import (
	"context"
	"encoding/json"

	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/target"
	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Config is what a tab shares with the other tabs of its session.
type Config struct {
	Refs      *Refs
	Clipboard *Clipboard
	// Worlds are those of the attachment before this one, if any.
	Worlds Worlds
	// Evicted is set if another extension's frame has ended an attachment to this tab.
	Evicted bool
	// OnEvent sees each event of the tab and its frames, in order. It must not block.
	OnEvent func(browser.Event)
	// OnAttach, if set, gets the CDP session of the tab and of each out-of-process frame. It must not block.
	OnAttach func(*browser.Channel)
	// OnNewTab, if set, opens the tabs that links and forms ask for, in Chrome's place. It must not block.
	OnNewTab func(*NewTab)
	// Neighbours, if set, lists the tabs that draw on the same connections as this one, which is among them.
	Neighbours func() []*Tab
}

// Tab is safe for concurrent use. Its actions take turns; reads and waits do not.
type Tab struct {
	id     string
	root   *browser.Channel
	config Config
	// setup are the calls after whose replies the frames are known.
	setup   []*browser.Pending
	turn    *semaphore.Weighted
	changes *signal

	frames    *frames
	finder    finder
	loads     *loads
	network   *networkLog
	console   *consoleLog
	dialogs   *dialogs
	effects   *effectLog
	waking    *waking
	prompts   *prompts
	timers    *timedShim
	links     *links
	clipboard *tabClipboard
	recent    *recentLog
	snapshots snapshotHistory
}

// Attach opens a CDP session on a tab. It does not wait for the page, which may be stuck.
func Attach(ctx context.Context, conn *browser.Conn, targetID string, config Config) (*Tab, error) {
	root, err := conn.Attach(ctx, targetID)
	if err != nil {
		return nil, err
	}
	changes := newSignal(root.Context())
	t := &Tab{id: targetID, root: root, config: config, turn: semaphore.NewWeighted(1), changes: changes}
	t.frames = newFrames(targetID, root, changes)
	t.frames.inherited = config.Worlds
	t.finder = finder{t.frames, config.Refs}
	t.loads = newLoads(targetID, changes, t.onCommit)
	t.network = newNetworkLog(changes)
	t.console = newConsoleLog(changes)
	t.dialogs = newDialogs(root.Context(), changes)
	t.effects = newEffectLog(targetID, changes)
	t.recent = newRecentLog(changes)
	t.waking = &waking{screencast: newScreencast(root), renderers: t.frames.renderers}
	t.prompts = newPrompts(t.frames.renderers, t.notePrompt)
	t.timers = newTimerShim(t.frames.renderers)
	t.links = &links{tab: t}
	t.clipboard = newTabClipboard(config.Clipboard, t.frames)
	t.setup = t.listen(root)
	if config.Evicted {
		t.catchUp(ctx)
	}
	return t, nil
}

// listen follows one renderer. Listeners run on the connection's reader, so the tab's state is never behind a reply.
func (t *Tab) listen(channel *browser.Channel) []*browser.Pending {
	isRoot := channel == t.root
	t.frames.listen(channel)
	t.effects.listen(channel)
	t.network.listen(channel)
	t.console.listen(channel)
	t.prompts.listen(channel)
	t.timers.addRenderer(channel)
	t.links.listen(channel)
	t.clipboard.listen(channel)
	t.dialogs.listen(channel, isRoot)
	if isRoot {
		t.loads.listen(channel) // last, so that whoever sees a commit finds the other parts up to date
	}
	browser.On(channel, func(event *childAttached) { t.adoptChild(channel, event) })
	browser.On(channel, func(event *target.DetachedFromTargetReply) {
		for _, sessionID := range t.frames.dropChild(string(event.SessionID)) {
			t.network.forget(sessionID)
		}
	})
	channel.Listen(t.forward)
	if t.config.OnAttach != nil {
		t.config.OnAttach(channel)
	}

	channel.Send(network.NewEnableArgs().SetMaxTotalBufferSize(32 << 20).SetMaxResourceBufferSize(16 << 20))
	// Shared and service workers belong to no one tab.
	children := target.Filter{{Type: new("iframe")}, {Type: new("worker")}}
	return []*browser.Pending{
		browser.Then(channel, browser.PageEnable, func(*struct{}, error) {
			// Focus emulation makes a background tab's clicks land. It waits for the renderer's first answer,
			// because it crashes a renderer that a new popup has left in the meantime, and the opener with it.
			if isRoot {
				t.emulateFocus()
			}
		}),
		t.frames.readTree(channel, t.loads.noteFound),
		channel.Send(browser.RuntimeEnable),
		channel.Send(target.NewSetAutoAttachArgs(true, false).SetFlatten(true).SetFilter(children)),
	}
}

func (t *Tab) forward(event browser.Event) {
	if !t.waking.screencast.owns(event) {
		t.config.OnEvent(event)
	}
}

func (t *Tab) adoptChild(parent *browser.Channel, event *childAttached) {
	channel := parent.Conn().Channel(string(event.SessionID))
	t.frames.addChild(parent, channel, event)
	t.network.handOver(string(event.TargetInfo.TargetID))
	if event.TargetInfo.Type != "iframe" {
		channel.Listen(t.config.OnEvent)
		return
	}
	t.listen(channel)
	t.waking.addRenderer(channel)
}

// onCommit runs when the tab has a new document, before anyone who waits for it hears of it.
func (t *Tab) onCommit(loaderID string) {
	t.effects.forgetFrameLoads()
	t.network.leavePage(loaderID)
	t.console.leavePage()
	t.recent.noteCommit()
	t.dialogs.clear()
	t.waking.renew()
}

// ID is the tab's target id.
func (t *Tab) ID() string { return t.id }

// Channel is the tab's own CDP session.
func (t *Tab) Channel() *browser.Channel { return t.root }

// Detach lets go of the tab, and fails its calls with reason.
func (t *Tab) Detach(reason error) {
	t.dialogs.end(reason)
	t.prompts.release()
	t.timers.release()
	t.links.release()
	t.clipboard.shim.release()
	t.waking.close()
	t.frames.forgetChildren()
	t.root.Detach()
}

// Holds reports whether id names the tab, or one of its frames or workers.
func (t *Tab) Holds(id string) bool { return t.frames.channelOf(id) != nil }

// HasChannel reports whether a CDP session is the tab's, or that of one of its frames or workers.
func (t *Tab) HasChannel(sessionID string) bool {
	return sessionID == t.root.ID() || t.frames.hasChild(sessionID)
}

// URL is the address of the last document that was committed.
func (t *Tab) URL() string { return t.loads.get().url }

// KeepAwake makes a background tab paint, as input and animations need, until a little after release is called.
func (t *Tab) KeepAwake() (release func()) { return t.waking.hold() }

// Doze stops painting a tab that nobody is using, and gives its file chooser and Chrome's prompts back to the person.
func (t *Tab) Doze() {
	t.waking.doze()
	t.prompts.release()
	t.timers.release()
	t.links.release()
	t.clipboard.shim.release()
}

func (t *Tab) notePrompt(note string) {
	t.effects.update(func(e *effects) { e.prompt = note })
	t.recent.notice("%s", note)
}

// Yield hands over what a raw CDP call on the tab's own session is about to take.
// It reports whether the call would turn off something that the tab needs, and so must not be sent.
func (t *Tab) Yield(method string, params json.RawMessage) (needed bool) {
	switch method {
	case "Page.startScreencast":
		t.waking.screencast.lend()
	case "Page.stopScreencast":
		t.waking.screencast.takeBack()
	case "Page.setInterceptFileChooserDialog":
		var args struct{ Enabled *bool }
		if json.Unmarshal(params, &args) != nil || args.Enabled == nil {
			return false // Chrome says what is wrong with it
		}
		t.waking.setCallerIntercepts(*args.Enabled)
		return !*args.Enabled
	case "WebAuthn.enable":
		t.prompts.leavePasskeys()
	case "Page.disable", "Runtime.disable", "Network.disable", "DOM.disable", "Accessibility.disable", "Target.setAutoAttach",
		"Emulation.setFocusEmulationEnabled":
		return true
	}
	return false
}

// NoteCrash records that the tab's renderer has died.
func (t *Tab) NoteCrash() { t.dialogs.noteCrash() }

// NotePopup records a tab that this one opened.
func (t *Tab) NotePopup(targetID string) {
	t.effects.update(func(e *effects) { e.popups = append(e.popups, targetID) })
	t.recent.notice("a tab opened: switch_tab(%q)", targetID)
}

// NoteOffer records that the person has offered the session one of their tabs.
func (t *Tab) NoteOffer(targetID string) {
	t.recent.notice("the person offers you a tab: claim_tab(%q)", targetID)
}

// NoteDownload records a download that this tab, or a popup of its, began.
func (t *Tab) NoteDownload(filename string) {
	t.effects.update(func(e *effects) { e.download, e.framesLoading = &Download{filename}, nil })
	t.loads.abandon()
	t.recent.notice("downloading %.100q: wait_for_download()", filename)
}

// NoteBlocked records a blocked load. One in a frame does not fail its page.
func (t *Tab) NoteBlocked(load BlockedLoad) {
	now := t.loads.get()
	byPage := load.LoaderID == "" || load.LoaderID == now.plainLoader
	t.effects.update(func(e *effects) {
		e.blocked = append(e.blocked, blockedLoad{BlockedLoad: load, commits: now.commits, byPage: byPage})
	})
}
