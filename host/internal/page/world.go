package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mafredri/cdp/protocol/runtime"
	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// errDocumentGone means that a navigation, or the frame's removal, overtook a call.
var errDocumentGone = errors.New("the document is gone")

// document is one load of a frame, and webhelm's isolated world in it.
type document struct {
	frames  *frames
	frameID string
	channel *browser.Channel

	// installing guards the two fields after it, which do not change once the world exists.
	installing *semaphore.Weighted
	context    runtime.ExecutionContextID
	api        runtime.RemoteObjectID

	// madeWorld is set once Chrome has named the world, which may be before the api is in it.
	madeWorld atomic.Pointer[runtime.ExecutionContextID]

	enableDOM, enableAccessibility sync.Once
	// treeIsLive is set once Chrome has been asked to keep an accessibility tree.
	treeIsLive atomic.Bool
	// mayHaveRoots is set while the last census found signs of shadow roots.
	mayHaveRoots atomic.Bool
	// tookInput is set once an action has sent input here.
	tookInput atomic.Bool
	// walked is set by a walk, which may leave work for later; see recordLater in refs.js.
	walked atomic.Bool
	// pdfPages is the text of a PDF, once it has been read.
	pdfPages atomic.Pointer[[]string]

	// mu is never held across a round trip.
	mu sync.Mutex
	// told holds the frames (by id) and listening nodes (by backend id) that the world knows of.
	told map[any]bool
	// uncounted is how many nodes Chrome's count had over the world's, after the last search for closed roots.
	uncounted int
	// mainDocument is the page's own `document`, as an object of the context mainWorld.
	mainDocument runtime.RemoteObjectID
	mainWorld    string
}

func newDocument(frames *frames, frameID string, channel *browser.Channel) *document {
	return &document{frames: frames, frameID: frameID, channel: channel, installing: semaphore.NewWeighted(1), told: map[any]bool{}}
}

// parent returns the document that holds this one's frame, or nil.
func (doc *document) parent() *document {
	return doc.frames.document(doc.frames.frame(doc.frameID).parent)
}

func (doc *document) childFrames() []string {
	return doc.frames.matching(func(inner *frame) bool { return inner.parent == doc.frameID })
}

func (doc *document) isCurrent() bool { return doc.frames.document(doc.frameID) == doc }

func scriptFailure(thrown *runtime.ExceptionDetails) error {
	if thrown == nil {
		return nil
	}
	return fmt.Errorf("webhelm's script failed in the page: %s %s", thrown.Text, orZero(orZero(thrown.Exception).Description))
}

// goneMessages are the many ways in which Chrome says that a document is no more.
var goneMessages = []string{
	"Cannot find context", "context was destroyed", "navigated or closed", "No frame", "Frame with the given", "Could not find object",
	"Promise was collected", "Cannot find default execution context", "uniqueContextId not found", "Not attached to an active page",
	"Session with given id not found", "Execution was terminated",
}

// explain turns the error of a call on the document into errDocumentGone, or into the reason for which ctx ended.
func (doc *document) explain(ctx context.Context, err error) error {
	if errors.Is(err, browser.ErrDetached) && doc.channel != doc.frames.root {
		return errDocumentGone
	}
	refused := browser.AsCDPError(err)
	if refused == nil || !slices.ContainsFunc(goneMessages, func(phrase string) bool { return strings.Contains(refused.Message, phrase) }) {
		return browser.Cause(ctx, err)
	}
	if strings.Contains(refused.Message, "find") { // document.open() replaces the world with no navigation to announce it
		doc.frames.renew(doc)
	}
	return errDocumentGone
}

// byValue passes plain data, which always encodes.
func byValue(value any) runtime.CallArgument {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return runtime.CallArgument{Value: encoded}
}

// invocation calls one of the api's methods in a world that exists.
func (doc *document) invocation(method string, arguments ...runtime.CallArgument) *runtime.CallFunctionOnArgs {
	return runtime.NewCallFunctionOnArgs("function(...a){return this." + method + "(...a)}").SetObjectID(doc.api).SetArguments(arguments)
}

// args are the arguments of an in-page operation.
type args map[string]any

// pendingCall is an in-page operation that has been sent.
type pendingCall struct {
	doc       *document
	operation string
	given     args
	sent      *browser.Pending
}

// send starts an operation of api.js in a world that exists.
func (doc *document) send(operation string, given args) pendingCall {
	if given == nil {
		given = args{}
	}
	call := doc.invocation("run", byValue(operation), byValue(given), byValue(doc.treeIsLive.Load())).SetReturnByValue(true).SetAwaitPromise(true)
	return pendingCall{doc, operation, given, doc.channel.Send(call)}
}

// aside is what an operation tells of its element for the activity log, if it was asked to.
type aside struct{ Durable, Name string }

// wait decodes the operation's value.
func (p pendingCall) wait(ctx context.Context, value any) (aside, error) {
	var reply runtime.CallFunctionOnReply
	if err := p.sent.Wait(ctx, &reply); err != nil {
		return aside{}, p.doc.explain(ctx, err)
	}
	if reply.ExceptionDetails != nil {
		return aside{}, scriptFailure(reply.ExceptionDetails)
	}
	answer := struct {
		Value    any
		Obstacle *obstacle
		// See inpage/name/tree.js.
		WantsTree, Repeat bool
		aside
	}{Value: value}
	if err := json.Unmarshal(reply.Result.Value, &answer); err != nil {
		return aside{}, fmt.Errorf("cannot read what webhelm's script answered: %w", err)
	}
	if answer.WantsTree {
		p.doc.startAccessibility()
	}
	if answer.Repeat {
		return p.doc.send(p.operation, p.given).wait(ctx, value)
	}
	if answer.Obstacle != nil {
		answer.Obstacle.doc = p.doc
		return answer.aside, answer.Obstacle
	}
	return answer.aside, nil
}

// call runs an operation of api.js and decodes its value, which may be nil.
func (doc *document) call(ctx context.Context, operation string, given args, value any) error {
	if err := doc.install(ctx); err != nil {
		return err
	}
	_, err := doc.send(operation, given).wait(ctx, value)
	return err
}

// objectOf returns a held element as an object of the world. The caller releases it.
func (doc *document) objectOf(ctx context.Context, held string) (runtime.RemoteObjectID, error) {
	reply, err := doc.channel.Typed().Runtime.CallFunctionOn(ctx, doc.invocation("element", byValue(held)))
	if err != nil {
		return "", doc.explain(ctx, err)
	}
	return orZero(reply.Result.ObjectID), scriptFailure(reply.ExceptionDetails)
}

func (doc *document) release(object runtime.RemoteObjectID) {
	doc.channel.Send(runtime.NewReleaseObjectArgs(object))
}

// inFrames works in several frames at once. One that goes away or does not
// answer gives a zero value, so that an advertisement cannot fail its page.
func inFrames[T any](ctx context.Context, all *frames, ids []string, work func(context.Context, *document) (T, error)) ([]T, error) {
	limited, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	results, failures := make([]T, len(ids)), make([]error, len(ids))
	var working sync.WaitGroup
	for i, id := range ids {
		if doc := all.document(id); doc != nil {
			working.Go(func() { results[i], failures[i] = work(limited, doc) })
		}
	}
	working.Wait()
	for _, err := range failures {
		if blocked := asObstacle(err); blocked != nil && blocked.Final {
			return nil, err
		}
	}
	return results, context.Cause(ctx)
}
