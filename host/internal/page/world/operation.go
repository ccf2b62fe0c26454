package world

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// None stands for no arguments, or for no result.
type None struct{}

// UnmarshalJSON takes any result.
func (*None) UnmarshalJSON([]byte) error { return nil }

// Trait tells the in-page code how to run an operation.
type Trait string

const (
	// Repeatable has no side effects until every name is known, so it can be run again once Chrome's tree has started.
	Repeatable Trait = "repeatable"
	// BeforeInput prepares trusted input, which needs the page to have been painted.
	BeforeInput Trait = "beforeInput"
	// OnField acts on a field, so a text in its selector may be that field's label.
	OnField Trait = "onField"
)

// Signature describes one entry of inpage/api.js. inpage/operations.d.ts is generated from these,
// and the type checker then checks the JavaScript against the Go types.
type Signature struct {
	Name string
	// Takes is "" for an operation on a document, and otherwise one of the constants below.
	Takes        string
	Args, Result reflect.Type
	traits       []Trait
}

// What an operation takes besides its arguments.
const (
	TakesElement = "element"
	TakesNodes   = "nodes"
)

var signatures []Signature

// Signatures lists every operation that has been defined.
func Signatures() []Signature { return signatures }

func register[A, R any](name, takes string, traits []Trait) Signature {
	signature := Signature{name, takes, reflect.TypeFor[A](), reflect.TypeFor[R](), traits}
	signatures = append(signatures, signature)
	return signature
}

// Operation is an in-page function on a document, which takes an A and returns an R.
// A field that the JavaScript may leave out, or Go may, is a pointer or has the tag omitzero.
type Operation[A, R any] struct{ signature Signature }

// Define declares an operation, in a package-level variable.
func Define[A, R any](name string, traits ...Trait) Operation[A, R] {
	return Operation[A, R]{register[A, R](name, "", traits)}
}

// Call runs the operation.
func (op Operation[A, R]) Call(ctx context.Context, doc *Document, args A) (result R, err error) {
	if err := doc.Install(ctx); err != nil {
		return result, err
	}
	return op.Send(doc, args).Wait(ctx)
}

// AfterInput is Call for a document that input may be replacing.
func (op Operation[A, R]) AfterInput(ctx context.Context, doc *Document, args A) (R, error) {
	doc.NoteInput()
	ctx, done := doc.UntilReplaced(ctx)
	defer done()
	return op.Call(ctx, doc, args)
}

// Send starts the operation in a document whose world is installed, in order with the input around it.
func (op Operation[A, R]) Send(doc *Document, args A) Pending[R] {
	return Pending[R]{doc.send(request{Name: op.signature.Name, Traits: op.signature.traits, Args: args})}
}

// Pending is an operation that has been sent.
type Pending[R any] struct{ call pendingCall }

// Wait returns the operation's result, or its obstacle.
func (p Pending[R]) Wait(ctx context.Context) (result R, err error) {
	_, err = p.call.wait(ctx, &result)
	return result, err
}

// ElementOperation is an in-page function on one element.
type ElementOperation[A, R any] struct{ signature Signature }

// DefineOnElement is Define for an operation on an element.
func DefineOnElement[A, R any](name string, traits ...Trait) ElementOperation[A, R] {
	return ElementOperation[A, R]{register[A, R](name, TakesElement, traits)}
}

// Call runs the operation once, and also returns the element on which it ran.
func (op ElementOperation[A, R]) Call(ctx context.Context, where Locator, args A) (result R, found Handle, err error) {
	found, err = where.run(ctx, request{Name: op.signature.Name, Traits: op.signature.traits, Args: args}, &result)
	return result, found, err
}

// request is Request in inpage/run.js.
type request struct {
	Name       string  `json:"name"`
	Traits     []Trait `json:"traits,omitzero"`
	Args       any     `json:"args"`
	TreeIsLive bool    `json:"treeIsLive"`
	// An operation on an element has one of these two.
	Selector string   `json:"selector,omitzero"`
	Handle   HandleID `json:"handle,omitzero"`
	// Exact refuses an element or an option that matches only by a part.
	Exact bool `json:"exact,omitzero"`
	// These ask for logDetails.
	WantsTarget bool `json:"wantsTarget,omitzero"`
	WantsAlerts bool `json:"wantsAlerts,omitzero"`
	WantsName   bool `json:"wantsName,omitzero"`
	WantsRow    bool `json:"wantsRow,omitzero"`
}

// logDetails describe an operation's element for the activity log.
type logDetails struct {
	Name, Row string
	Found     *target.Found
	Alerts    []string
}

// reply is Reply in inpage/run.js.
type reply struct {
	Value    any
	Obstacle *Obstacle
	Handle   HandleID
	// Inexact quotes the texts of which the selector had only a part.
	Inexact string
	// See inpage/name/tree.js.
	WantsTree, Repeat bool
	logDetails
}

type pendingCall struct {
	doc     *Document
	request request
	sent    *browser.Pending
}

func (doc *Document) send(asked request) pendingCall {
	asked.TreeIsLive = doc.treeIsLive.Load()
	call := doc.invocation("run", byValue(asked)).SetReturnByValue(true).SetAwaitPromise(true)
	return pendingCall{doc, asked, doc.channel.Send(call)}
}

// wait decodes the operation's result into value.
func (p pendingCall) wait(ctx context.Context, value any) (reply, error) {
	var raw runtime.CallFunctionOnReply
	if err := p.sent.Wait(ctx, &raw); err != nil {
		return reply{}, p.doc.explain(ctx, err)
	}
	if raw.ExceptionDetails != nil {
		return reply{}, ScriptFailure(raw.ExceptionDetails)
	}
	answer := reply{Value: value}
	if err := json.Unmarshal(raw.Result.Value, &answer); err != nil {
		return reply{}, fmt.Errorf("cannot read what webhelm's script answered: %w", err)
	}
	if answer.WantsTree {
		p.doc.startAccessibility()
	}
	if answer.Repeat {
		return p.doc.send(p.request).wait(ctx, value)
	}
	if answer.Obstacle != nil {
		answer.Obstacle.doc = p.doc
		return answer, answer.Obstacle
	}
	return answer, nil
}

// invocation calls a function of inpage/run.js in a world that is installed.
func (doc *Document) invocation(function string, arguments ...runtime.CallArgument) *runtime.CallFunctionOnArgs {
	return runtime.NewCallFunctionOnArgs("function(...a){return this." + function + "(...a)}").SetObjectID(doc.api).SetArguments(arguments)
}

// byValue passes plain data, which always encodes.
func byValue(value any) runtime.CallArgument {
	return runtime.CallArgument{Value: plainjson.Must(value)}
}

// ScriptFailure reports an exception in one of webhelm's own scripts, or returns nil.
func ScriptFailure(thrown *runtime.ExceptionDetails) error {
	if thrown == nil {
		return nil
	}
	return fmt.Errorf("webhelm's script failed in the page: %s %s", thrown.Text, browser.OrZero(browser.OrZero(thrown.Exception).Description))
}
