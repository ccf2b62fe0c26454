package page

import (
	"context"
	"crypto/rand"
	_ "embed"
	"sync"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"
)

const worldName = "webhelm"

// inpageBundle is a function declaration that runs the modules of inpage/ and returns their api.
// After changing a module, run `go generate ./...`.
//
//go:embed inpage.bundle.js
var inpageBundle string

// bundleSlot is where a world keeps that function. Each daemon has its own.
var bundleSlot = sync.OnceValue(func() string { return "globalThis[Symbol.for('webhelm." + rand.Text() + "')]" })

// depositScript leaves the bundle in a world, and runs none of it.
func depositScript() string { return bundleSlot() + "=" + inpageBundle }

// installScript runs the bundle once, and returns the api. In a world that lacks the bundle it returns nothing.
func installScript() string {
	return "function(){const bundle=" + bundleSlot() + ";return bundle&&(" + apiSlot + "=bundle.api??=bundle())}"
}

// install makes the isolated world on first use, so that frames nobody looks at pay nothing.
func (doc *document) install(ctx context.Context) error {
	if doc.installing.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer doc.installing.Release(1)
	if doc.api != "" || doc.inherit(ctx) {
		return nil
	}
	doc.deposit()
	world, err := doc.world(ctx)
	if err != nil {
		return err
	}
	api, err := doc.runIn(ctx, world, installScript())
	if err == nil && api.ObjectID == nil {
		api, err = doc.runIn(ctx, world, "function(){"+depositScript()+";return("+installScript()+")()}")
	}
	if err == nil {
		doc.context, doc.api = world, orZero(api.ObjectID)
	}
	return err
}

// deposit has Chrome keep the bundle for the tab's documents, since sending it takes ten times as long as running it.
func (doc *document) deposit() {
	if doc.channel == doc.frames.root {
		doc.frames.deposited.Do(func() {
			doc.channel.Send(cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(depositScript()).SetWorldName(worldName).SetRunImmediately(true))
		})
	}
}

// beginInstall puts the in-page code to work ahead of any later call, and does not wait for that.
func (doc *document) beginInstall(world runtime.ExecutionContextID) {
	doc.deposit()
	doc.channel.Send(runtime.NewCallFunctionOnArgs(installScript()).SetExecutionContextID(world))
}

// world returns the isolated world, which Chrome makes if there is none.
func (doc *document) world(ctx context.Context) (runtime.ExecutionContextID, error) {
	if made := doc.madeWorld.Load(); made != nil {
		return *made, nil
	}
	world, err := doc.channel.Typed().Page.CreateIsolatedWorld(ctx, cdppage.NewCreateIsolatedWorldArgs(cdppage.FrameID(doc.frameID)).SetWorldName(worldName))
	if err != nil {
		return 0, doc.explain(ctx, err)
	}
	if !doc.isCurrent() {
		return 0, errDocumentGone
	}
	doc.madeWorld.Store(&world.ExecutionContextID)
	return world.ExecutionContextID, nil
}

func (doc *document) runIn(ctx context.Context, world runtime.ExecutionContextID, function string) (runtime.RemoteObject, error) {
	reply, err := doc.channel.Typed().Runtime.CallFunctionOn(ctx, runtime.NewCallFunctionOnArgs(function).SetExecutionContextID(world))
	switch {
	case err != nil:
		return runtime.RemoteObject{}, doc.explain(ctx, err)
	case !doc.isCurrent(): // Chrome held the call back during a navigation, and ran it in the next document
		return runtime.RemoteObject{}, errDocumentGone
	}
	return reply.Result, scriptFailure(reply.ExceptionDetails)
}
