package page

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/pause"
)

// promiseTimeout is how long js() awaits a promise by default, on a page that still answers.
const promiseTimeout = 60 * time.Second

// Evaluate runs an expression, or statements, in the page's own world of a
// frame or worker; "" is the top document. A zero timeout is the default.
func (t *Tab) Evaluate(ctx context.Context, expression, targetID string, timeout time.Duration) (value Value, err error) {
	defer t.recent.noteAction()()
	t.recent.noteScrolling()
	err = t.read(ctx, cmp.Or(timeout, promiseTimeout), func(ctx context.Context) error {
		if top := t.frames.top(); top.walked.Swap(false) {
			top.send("recordIdentities", nil) // the script may redraw the page
		}
		t.links.hold() // the script counts as a press
		t.clipboard.shim.hold()
		group := newObjectGroup()
		params := runtime.NewEvaluateArgs(expression).SetAwaitPromise(true).SetUserGesture(true).SetObjectGroup(group).
			SetSerializationOptions(runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(maxValueDepth)})
		channel := t.root
		if targetID != "" && targetID != t.id {
			channel = t.frames.channelOf(targetID)
			if channel == nil {
				return browser.ErrDetached
			}
			if world := t.frames.frame(targetID).mainWorld; world != "" {
				params.SetUniqueContextID(world)
			}
		}
		result, err := evaluation{t, channel, timeout == 0}.run(ctx, params)
		if result.Result.ObjectID != nil || result.ExceptionDetails != nil {
			channel.Send(runtime.NewReleaseObjectGroupArgs(group))
		}
		switch refused := browser.AsCDPError(err); {
		case refused != nil:
			return fault.New(fault.JSError, "the script did not finish: %s", refused.Message).Then("if it navigates, wait_for_load() and run the rest")
		case err != nil:
			return err
		case result.ExceptionDetails != nil:
			return fault.New(fault.JSError, "%.1000s", summaryOf(result.ExceptionDetails))
		}
		value, err = valueOf(orZero(result.Result.DeepSerializedValue))
		return err
	})
	return value, err
}

// evaluation is one run of a caller's script.
type evaluation struct {
	tab     *Tab
	channel *browser.Channel
	// watchful has a stuck page told from a promise that is pending, which may take its time.
	watchful bool
}

// run accepts what a console would: return, await, and a name that is declared again.
// It tries another form only after an error in compiling, when nothing has run.
func (e evaluation) run(ctx context.Context, params *runtime.EvaluateArgs) (runtime.EvaluateReply, error) {
	source := params.Expression
	first, err := e.await(ctx, params)
	if err != nil || !didNotCompile(first) {
		return first, err
	}
	in := func(form string) *runtime.EvaluateArgs {
		changed := *params
		changed.Expression = form
		return &changed
	}
	forms := []*runtime.EvaluateArgs{in("(async () => (\n" + source + "\n))()"), in("(async () => {\n" + source + "\n})()")}
	switch {
	case strings.Contains(summaryOf(first.ExceptionDetails), "already been declared"):
		forms = []*runtime.EvaluateArgs{in("{\n" + source + "\n}")}
	case strings.Contains(source, "await") && !strings.Contains(source, "return"):
		// The value of statements that await is to be had only in the console's own mode.
		forms[1] = in(source).SetReplMode(true)
	}
	for _, form := range forms {
		if result, err := e.await(ctx, form); err != nil || !didNotCompile(result) {
			return result, err
		}
	}
	return first, nil
}

func (e evaluation) await(ctx context.Context, params *runtime.EvaluateArgs) (result runtime.EvaluateReply, err error) {
	if _, err := pause.Wait(ctx); err != nil {
		return result, err
	}
	call := e.channel.Send(params)
	for e.watchful && isSilent(ctx, call, readTimeout) && ctx.Err() == nil {
		if err := (watchdog{e.tab}).breakLoops(ctx, readTimeout); err != nil {
			return result, err
		}
	}
	err = call.Wait(ctx, &result)
	return result, err
}

func didNotCompile(result runtime.EvaluateReply) bool {
	details := orZero(result.ExceptionDetails)
	thrown := orZero(details.Exception)
	return orZero(thrown.ClassName) == "SyntaxError" && details.Text == "Uncaught" && details.StackTrace == nil &&
		!strings.Contains(orZero(thrown.Description), "\n    at ")
}

// summaryOf is what was thrown, without its stack.
func summaryOf(details *runtime.ExceptionDetails) string {
	text, _, _ := strings.Cut(textOf(orZero(details.Exception)), "\n    at ")
	return cmp.Or(text, details.Text)
}

func textOf(object runtime.RemoteObject) string {
	var text string
	if object.Type == "string" && json.Unmarshal(object.Value, &text) == nil {
		return text
	}
	return cmp.Or(orZero(object.Description), string(object.Value), object.Type)
}
