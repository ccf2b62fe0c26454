package page

import (
	"context"

	"github.com/mafredri/cdp/protocol/emulation"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// apiSlot is where a world keeps its api, for an attachment that comes after the one that installed it.
const apiSlot = `globalThis[Symbol.for('webhelm')]`

// Worlds are the isolated worlds of an attachment that has ended, by the unique id of each one's main
// world. A later attachment goes on in those whose documents still stand, so their refs stay valid.
type Worlds map[string]runtime.ExecutionContextID

// Worlds returns the tab's, with those that it inherited and has not used yet.
func (t *Tab) Worlds() Worlds {
	worlds := Worlds{}
	for _, id := range t.frames.matching(func(known *frame) bool { return known.mainWorld != "" }) {
		known := t.frames.frame(id)
		if inherited, ok := t.frames.inherited[known.mainWorld]; ok {
			worlds[known.mainWorld] = inherited
		}
		if known.doc != nil && known.doc.installing.TryAcquire(1) {
			if known.doc.api != "" {
				worlds[known.mainWorld] = known.doc.context
			}
			known.doc.installing.Release(1)
		}
	}
	if len(worlds) == 0 { // it ended before Chrome had named any document
		return t.frames.inherited
	}
	return worlds
}

// inherit reports whether the document had a world already, which it now uses.
func (doc *document) inherit(ctx context.Context) bool {
	if len(doc.frames.inherited) == 0 {
		return false
	}
	// Chrome names a renderer's documents before it answers this.
	if doc.channel.Send(browser.RuntimeEnable).Wait(ctx, nil) != nil {
		return false
	}
	world, ok := doc.frames.inherited[doc.frames.frame(doc.frameID).mainWorld]
	if !ok {
		return false
	}
	found, err := doc.channel.Typed().Runtime.CallFunctionOn(ctx, runtime.NewCallFunctionOnArgs("() => "+apiSlot).SetExecutionContextID(world))
	if err != nil || found.Result.ObjectID == nil || !doc.isCurrent() {
		return false
	}
	doc.context, doc.api = world, *found.Result.ObjectID
	return true
}

// A background tab loses its emulated focus with its attachment. Were the page to hear the focus come back, a
// password manager would show its menu again, and end this attachment too.
const (
	muteFocus = `{
		const heard = new AbortController();
		const options = { capture: true, signal: heard.signal };
		for (const type of ['focus', 'focusin']) addEventListener(type, (event) => event.stopImmediatePropagation(), options);
		addEventListener('webhelm-refocused', () => heard.abort(), options);
		setTimeout(() => heard.abort(), 1000); // in case this attachment ends first
	}`
	unmuteFocus = `dispatchEvent(new Event('webhelm-refocused'))`
)

func (t *Tab) emulateFocus() {
	if t.config.Evicted {
		t.root.Send(runtime.NewEvaluateArgs(muteFocus))
		defer t.root.Send(runtime.NewEvaluateArgs(unmuteFocus))
	}
	t.root.Send(emulation.NewSetFocusEmulationEnabledArgs(true))
}

// catchUp learns of the page as it stands, so that the next action does not report it as a new one.
func (t *Tab) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	_ = browser.WaitAll(ctx, t.setup...) // the next call reports a page that is stuck
}
