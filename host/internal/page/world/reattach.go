package world

import (
	"context"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// apiSlot is where a world keeps its api, for an attachment that comes after the one that installed it.
const apiSlot = `globalThis[Symbol.for('webhelm')]`

// Worlds are the isolated worlds of an attachment that has ended, by the unique id of each one's main
// world. A later attachment goes on in those whose documents still stand, so their refs stay valid.
type Worlds map[string]runtime.ExecutionContextID

// Worlds returns the tab's, with those that it inherited and has not used yet.
func (d *Documents) Worlds() Worlds {
	worlds := Worlds{}
	for _, id := range d.tab.Frames.Matching(func(known *tab.Frame) bool { return known.MainWorld != "" }) {
		mainWorld := d.tab.Frames.Frame(id).MainWorld
		if inherited, ok := d.inherited[mainWorld]; ok {
			worlds[mainWorld] = inherited
		}
		if doc := d.Of(id); doc != nil && doc.installing.TryAcquire(1) {
			if doc.api != "" {
				worlds[mainWorld] = doc.context
			}
			doc.installing.Release(1)
		}
	}
	if len(worlds) == 0 { // it ended before Chrome had named any document
		return d.inherited
	}
	return worlds
}

// inherit reports whether the document had a world already, which it now uses.
func (doc *Document) inherit(ctx context.Context) bool {
	if len(doc.all.inherited) == 0 {
		return false
	}
	// Chrome names a renderer's documents before it answers this.
	if doc.channel.Send(browser.RuntimeEnable).Wait(ctx, nil) != nil {
		return false
	}
	world, ok := doc.all.inherited[doc.frame().MainWorld]
	if !ok {
		return false
	}
	found, err := doc.channel.Typed().Runtime.CallFunctionOn(ctx, runtime.NewCallFunctionOnArgs("() => "+apiSlot).SetExecutionContextID(world))
	if err != nil || found.Result.ObjectID == nil || !doc.IsCurrent() {
		return false
	}
	doc.context, doc.api = world, *found.Result.ObjectID
	return true
}
