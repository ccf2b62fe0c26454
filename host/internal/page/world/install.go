package world

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"sync"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// Name is what Chrome calls the isolated world.
const Name = "webhelm"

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

// Install makes the isolated world on first use, so that frames nobody looks at pay nothing.
func (doc *Document) Install(ctx context.Context) error {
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
	api, err := doc.resultOf(ctx, doc.sendTo(world, installScript()))
	if err == nil && api.ObjectID == nil {
		api, err = doc.resultOf(ctx, doc.sendTo(world, "function(){"+depositScript()+";return("+installScript()+")()}"))
	}
	if err == nil {
		doc.context, doc.api = world, browser.OrZero(api.ObjectID)
	}
	return err
}

// deposit has Chrome keep the bundle for the tab's documents, since sending it takes ten times as long as running it.
func (doc *Document) deposit() {
	if doc.channel == doc.all.tab.Channel() {
		doc.all.deposited.Do(func() {
			doc.channel.Send(cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(depositScript()).SetWorldName(Name).SetRunImmediately(true))
		})
	}
}

// Peek runs a function that needs none of the in-page code, and returns its value.
// It then starts that code ahead of any later call, and does not wait for it.
func (doc *Document) Peek(ctx context.Context, function string) (json.RawMessage, error) {
	world, err := doc.world(ctx)
	if err != nil {
		return nil, err
	}
	asked := doc.sendTo(world, function)
	doc.deposit()
	doc.sendTo(world, installScript())
	answer, err := doc.resultOf(ctx, asked)
	return answer.Value, err
}

// world returns the isolated world, which Chrome makes if there is none.
func (doc *Document) world(ctx context.Context) (runtime.ExecutionContextID, error) {
	if made := doc.madeWorld.Load(); made != nil {
		return *made, nil
	}
	world, err := doc.channel.Typed().Page.CreateIsolatedWorld(ctx, cdppage.NewCreateIsolatedWorldArgs(cdppage.FrameID(doc.FrameID)).SetWorldName(Name))
	if err != nil {
		return 0, doc.explain(ctx, err)
	}
	if !doc.IsCurrent() {
		return 0, tab.ErrDocumentGone
	}
	doc.madeWorld.Store(&world.ExecutionContextID)
	return world.ExecutionContextID, nil
}

func (doc *Document) sendTo(world runtime.ExecutionContextID, function string) *browser.Pending {
	return doc.channel.Send(runtime.NewCallFunctionOnArgs(function).SetExecutionContextID(world))
}

func (doc *Document) resultOf(ctx context.Context, call *browser.Pending) (runtime.RemoteObject, error) {
	var reply runtime.CallFunctionOnReply
	switch err := call.Wait(ctx, &reply); {
	case err != nil:
		return runtime.RemoteObject{}, doc.explain(ctx, err)
	case !doc.IsCurrent(): // Chrome put the call off during a navigation, and ran it in the next document
		return runtime.RemoteObject{}, tab.ErrDocumentGone
	}
	return reply.Result, ScriptFailure(reply.ExceptionDetails)
}
