package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// errDocumentGone means that a navigation, or the frame's removal, overtook a call.
var errDocumentGone = errors.New("the document is gone")

// document is one load of a frame, and webhelm's isolated world in it.
type document struct {
	frameID string
	channel *browser.Channel
	// installing guards the two fields after it.
	installing chan struct{}
	context    int
	api        string
	enableDOM  sync.Once

	mu sync.Mutex
	// told holds the frames (by id) and listening nodes (by backend id) that the world knows of.
	told map[any]bool
	// uncounted is how many nodes Chrome's count had over the world's, after the last search for closed roots.
	uncounted  int
	accessible bool
	// mainDocument is the page's own `document`, as an object of the context mainWorld.
	mainDocument, mainWorld string
}

func newDocument(frameID string, channel *browser.Channel) *document {
	return &document{frameID: frameID, channel: channel, installing: make(chan struct{}, 1), told: map[any]bool{}}
}

// documentOf returns a frame's present document, or nil.
func (t *Tab) documentOf(frameID string) *document {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.frames[frameID]; known != nil {
		return known.doc
	}
	return nil
}

func (t *Tab) top() *document { return t.documentOf(t.id) }

func (t *Tab) parentOf(doc *document) *document {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.frames[doc.frameID]; known != nil && t.frames[known.parent] != nil {
		return t.frames[known.parent].doc
	}
	return nil
}

func (t *Tab) childFrames(doc *document) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	children := []string{}
	for id, child := range t.frames {
		if child.parent == doc.frameID {
			children = append(children, id)
		}
	}
	slices.Sort(children)
	return children
}

type remoteObject struct {
	Type, Subtype, ClassName, Description, ObjectID, UnserializableValue string
	Value, DeepSerializedValue                                           json.RawMessage
}

type exceptionDetails struct {
	Text       string
	Exception  remoteObject
	StackTrace *struct{}
}

type evaluation struct {
	Result           remoteObject
	ExceptionDetails *exceptionDetails
}

// world makes the isolated world on first use, so that frames nobody looks at pay nothing.
func (t *Tab) world(ctx context.Context, doc *document) error {
	select {
	case doc.installing <- struct{}{}:
		defer func() { <-doc.installing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if doc.api != "" {
		return nil
	}
	var world struct{ ExecutionContextID int }
	err := doc.channel.Call(ctx, "Page.createIsolatedWorld", map[string]string{"frameId": doc.frameID, "worldName": "webhelm"}, &world)
	var installed evaluation
	if err == nil {
		// V8 keeps a called function's code for the next document, which it does not do for an evaluated one.
		install := map[string]any{"functionDeclaration": worldScript(), "executionContextId": world.ExecutionContextID}
		err = doc.channel.Call(ctx, "Runtime.callFunctionOn", install, &installed)
	}
	if err == nil {
		err = installed.failure()
	}
	doc.context, doc.api = world.ExecutionContextID, installed.Result.ObjectID
	if err != nil {
		doc.api = ""
	}
	return t.noticeGone(doc, err)
}

func (e evaluation) failure() error {
	if e.ExceptionDetails == nil {
		return nil
	}
	return fmt.Errorf("webhelm's script failed in the page: %s %s", e.ExceptionDetails.Text, e.ExceptionDetails.Exception.Description)
}

// noticeGone recognises the many ways in which Chrome says that a document is no more.
func (t *Tab) noticeGone(doc *document, err error) error {
	refusal := browser.AsCDPError(err)
	gone := errors.Is(err, browser.ErrDetached) && doc.channel != t.root || refusal != nil && slices.ContainsFunc([]string{
		"Cannot find context", "context was destroyed", "navigated or closed", "No frame", "Frame with the given", "Could not find object",
		"Promise was collected", "Cannot find default execution context", "uniqueContextId not found", "Not attached to an active page",
		"Session with given id not found", "Execution was terminated",
	}, func(phrase string) bool { return strings.Contains(refusal.Message, phrase) })
	if !gone {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// document.open() replaces the world with no navigation to announce it.
	if known := t.frames[doc.frameID]; known != nil && known.doc == doc && refusal != nil && strings.Contains(refusal.Message, "find") {
		known.doc = newDocument(doc.frameID, doc.channel)
	}
	return errDocumentGone
}

type argument struct {
	Value    any    `json:"value,omitempty"`
	ObjectID string `json:"objectId,omitempty"`
}

// invocation is a call of one of the api's methods in a world that exists.
type invocation struct {
	ObjectID             string     `json:"objectId"`
	FunctionDeclaration  string     `json:"functionDeclaration"`
	Arguments            []argument `json:"arguments"`
	ReturnByValue        bool       `json:"returnByValue,omitempty"`
	AwaitPromise         bool       `json:"awaitPromise,omitempty"`
	ObjectGroup          string     `json:"objectGroup,omitempty"`
	SerializationOptions any        `json:"serializationOptions,omitempty"`
}

func (doc *document) invocation(method string, arguments ...argument) invocation {
	return invocation{
		ObjectID: doc.api, FunctionDeclaration: "function(...a){return this." + method + "(...a)}", Arguments: arguments,
	}
}

// args are the arguments of an in-page operation.
type args map[string]any

// pendingCall is an in-page operation that has been sent.
type pendingCall struct {
	tab  *Tab
	doc  *document
	sent *browser.Pending
}

// send starts an operation of api.js in a world that exists.
func (t *Tab) send(doc *document, operation string, given args) pendingCall {
	if given == nil {
		given = args{}
	}
	call := doc.invocation("run", argument{Value: operation}, argument{Value: given})
	call.ReturnByValue, call.AwaitPromise = true, true
	return pendingCall{t, doc, doc.channel.SendNamed("Runtime.callFunctionOn", call)}
}

// wait decodes the operation's value, and returns the durable selector if one was asked for.
func (p pendingCall) wait(ctx context.Context, value any) (durable string, err error) {
	var reply struct {
		Result struct {
			Value struct {
				Value    any
				Obstacle *obstacle
				Durable  string
			}
		}
		ExceptionDetails *exceptionDetails
	}
	answer := &reply.Result.Value
	if value != nil {
		answer.Value = value
	}
	if err := p.sent.Wait(ctx, &reply); err != nil {
		return "", p.tab.noticeGone(p.doc, err)
	}
	if answer.Obstacle != nil {
		answer.Obstacle.doc = p.doc
		return "", answer.Obstacle
	}
	return answer.Durable, evaluation{ExceptionDetails: reply.ExceptionDetails}.failure()
}

// call runs an operation of api.js and decodes its value, which may be nil.
func (t *Tab) call(ctx context.Context, doc *document, operation string, given args, value any) error {
	if err := t.world(ctx, doc); err != nil {
		return err
	}
	_, err := t.send(doc, operation, given).wait(ctx, value)
	return err
}
