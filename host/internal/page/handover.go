package page

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/host/internal/redact"
)

//go:embed person.bundle.js
var personBundle string

// showingBundle does all that personBundle does, and also reports the person's steps.
//
//go:embed showing.bundle.js
var showingBundle string

// personBinding is the function through which inpage/person.js reports. Only the isolated world has it.
const personBinding = "webhelmPersonTyped"

// Handover knows when the person has a session: while it is paused, asks for help, or is there to record a routine.
// Its tabs then record what is typed in them, at the dashboard or in Chrome's own window. The zero value is ready to use.
type Handover struct {
	// mu also guards the watchers.
	mu       sync.Mutex
	paused   bool
	requests int
	since    time.Time
	// hear is set for a recording, before the session has a tab, and recording is true until that ends.
	hear      func(*Tab, browser.Event)
	recording bool
	watchers  notify.Listeners[bool]
	// pauses hear of the pause alone. During a request for help, other calls may still act.
	pauses notify.Listeners[bool]
}

// SetPaused follows the session's pause.
func (h *Handover) SetPaused(paused bool) {
	h.change(func() {
		h.paused = paused
		h.pauses.Publish(paused)
	})
}

// yieldOnPause gives the person Chrome's own behaviour in a tab whenever they pause the session.
func (h *Handover) yieldOnPause(t *Tab) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t.Shims.SetPaused(h.paused)
	context.AfterFunc(t.Channel().Context(), h.pauses.Add(func(paused bool) {
		if t.Shims.SetPaused(paused); paused {
			t.Doze()
		}
	}))
}

// Ask begins a request for help, which lasts until end is called.
func (h *Handover) Ask() (end func()) {
	h.change(func() { h.requests++ })
	return func() { h.change(func() { h.requests-- }) }
}

// Record gives the person a session, before it has a tab. Hear then gets its tabs' events in place of
// the session, with the person's steps among them: see PersonReport. It must not block.
func (h *Handover) Record(hear func(*Tab, browser.Event)) {
	h.change(func() { h.hear, h.recording = hear, true })
}

// EndRecording has the pages stop their reports, and take down their sign of it.
func (h *Handover) EndRecording() { h.change(func() { h.recording = false }) }

// Since returns when the person took the session, or the zero time if they do not have it.
func (h *Handover) Since() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.isOnLocked() {
		return time.Time{}
	}
	return h.since
}

func (h *Handover) isOnLocked() bool { return h.paused || h.requests > 0 || h.recording }

func (h *Handover) change(apply func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	was := h.isOnLocked()
	apply()
	if h.isOnLocked() != was {
		h.since = time.Now()
		h.watchers.Publish(!was)
	}
}

// watch follows one renderer until its channel ends.
func (h *Handover) watch(channel *browser.Channel, typed *redact.Typed) {
	w := &personWatcher{handover: h, channel: channel}
	browser.On(channel, func(event *runtime.BindingCalledReply) {
		var edit struct {
			Before, Now string
			Private     bool
		}
		if event.Name == personBinding && json.Unmarshal([]byte(event.Payload), &edit) == nil && edit.Now != "" {
			typed.NotePerson(edit.Before, edit.Now, edit.Private)
		}
	})
	browser.On(channel, func(event *cdppage.JavascriptDialogClosedReply) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.isOnLocked() { // nothing says what a prompt asks for
			typed.NotePerson("", event.UserInput, true)
		}
	})
	browser.On(channel, func(event *cdppage.FrameNavigatedReply) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if event.Type == cdppage.NavigationTypeBackForwardCacheRestore && w.round > 0 { // it has missed what changed meanwhile
			w.setLocked(h.isOnLocked())
		}
	})
	// Chrome gives a new world its bindings only once it reports contexts.
	begin := sync.OnceFunc(func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		context.AfterFunc(channel.Context(), h.watchers.Add(w.setLocked))
		if h.isOnLocked() {
			w.setLocked(true)
		}
	})
	browser.On(channel, func(*runtime.ExecutionContextCreatedReply) { begin() })
}

// personWatcher turns inpage/person.js on and off in one renderer.
type personWatcher struct {
	handover *Handover
	channel  *browser.Channel
	// round counts the scripts that were sent, and kept is the one that new documents get.
	round int
	kept  cdppage.ScriptIdentifier
}

func (w *personWatcher) setLocked(on bool) {
	remove := func(id cdppage.ScriptIdentifier) {
		w.channel.Send(cdppage.NewRemoveScriptToEvaluateOnNewDocumentArgs(id))
	}
	if w.kept != "" {
		remove(w.kept)
	}
	w.round, w.kept = w.round+1, ""
	round := w.round
	w.channel.Send(runtime.NewAddBindingArgs(personBinding).SetExecutionContextName(world.Name))
	bundle := personBundle
	if w.handover.hear != nil {
		bundle = showingBundle
	}
	script := cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(fmt.Sprintf("(%s)()(%t,%q)", bundle, on, personBinding))
	browser.Then(w.channel, script.SetWorldName(world.Name).SetRunImmediately(true), func(added *cdppage.AddScriptToEvaluateOnNewDocumentReply, err error) {
		w.handover.mu.Lock()
		defer w.handover.mu.Unlock()
		switch {
		case err != nil: // the frame has gone
		case on && round == w.round:
			w.kept = added.Identifier
		default:
			remove(added.Identifier)
		}
	})
}

// PersonReport returns what the in-page code said, or "" if the event is another.
func PersonReport(event browser.Event) string {
	if event.Method == browser.MethodOf(&runtime.BindingCalledReply{}) {
		if called := browser.Decode[runtime.BindingCalledReply](event); called.Name == personBinding {
			return called.Payload
		}
	}
	return ""
}

// route keeps the person's reports from whoever hears a tab's events, and during a recording all events.
func (h *Handover) route(t *Tab, hear func(browser.Event)) func(browser.Event) {
	if h.hear != nil {
		return func(event browser.Event) { h.hear(t, event) }
	}
	return func(event browser.Event) {
		if PersonReport(event) == "" {
			hear(event)
		}
	}
}
