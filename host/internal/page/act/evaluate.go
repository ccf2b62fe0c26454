package act

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/internal/pause"
)

// promiseTimeout is how long js() awaits a promise by default, on a page that still answers.
const promiseTimeout = 60 * time.Second

// Evaluate runs an expression, or statements, in the page's own world of a
// frame or worker; "" is the top document. A zero timeout is the default.
func Evaluate(ctx context.Context, t *page.Tab, expression, targetID string, timeout time.Duration) (value Value, err error) {
	defer t.Settle.NoteStep()()
	t.Settle.NoteScrolling()
	err = t.RunScript(ctx, cmp.Or(timeout, promiseTimeout), func(ctx context.Context) error {
		t.Docs.Top().BeforeScript()
		defer t.Settle.AroundScript()()
		t.Shims.Arm() // the script counts as a press
		tab.GateOf(ctx).NoteInput(t.Tab)
		group := world.NewObjectGroup()
		params := runtime.NewEvaluateArgs(expression).SetAwaitPromise(true).SetUserGesture(true).SetObjectGroup(group).
			SetSerializationOptions(runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(maxValueDepth)})
		channel := t.Channel()
		if targetID != "" && targetID != t.ID() {
			channel = t.Frames.ChannelOf(targetID)
			if channel == nil {
				return browser.ErrDetached
			}
			if mainWorld := t.Frames.Frame(targetID).MainWorld; mainWorld != "" {
				params.SetUniqueContextID(mainWorld)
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
			return fault.New(fault.JSError, "%s", bounded.Text(tab.SummaryOf(result.ExceptionDetails), 1000))
		}
		value, err = valueOf(browser.OrZero(result.Result.DeepSerializedValue))
		return err
	})
	return value, err
}

// evaluation is one run of a caller's script.
type evaluation struct {
	tab     *page.Tab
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
	case strings.Contains(tab.SummaryOf(first.ExceptionDetails), "already been declared"):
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
	for e.watchful && tab.IsSilent(ctx, call, tab.DefaultTimeout) && ctx.Err() == nil {
		if err := e.tab.BreakLoops(ctx, tab.MaxBusy); err != nil && fault.CodeOf(err) != fault.Timeout {
			return result, err
		}
	}
	err = call.Wait(ctx, &result)
	return result, err
}

func didNotCompile(result runtime.EvaluateReply) bool {
	details := browser.OrZero(result.ExceptionDetails)
	thrown := browser.OrZero(details.Exception)
	return browser.OrZero(thrown.ClassName) == "SyntaxError" && details.Text == "Uncaught" && details.StackTrace == nil &&
		!strings.Contains(browser.OrZero(thrown.Description), "\n    at ")
}
