package page

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

// promiseTimeout is how long js() awaits a promise by default, on a page that still answers.
const promiseTimeout = 60 * time.Second

var evaluations atomic.Int64

// Evaluate runs an expression, or statements, in the page's own world of a
// frame or worker; "" is the top document. A zero timeout is the default.
func (t *Tab) Evaluate(ctx context.Context, expression, targetID string, timeout time.Duration) (Value, error) {
	var value Value
	limit := timeout
	if timeout == 0 {
		limit = promiseTimeout
	}
	err := t.read(ctx, limit, func(ctx context.Context) error {
		channel, params := t.root, map[string]any{
			"awaitPromise": true, "userGesture": true, "objectGroup": "webhelm-js" + strconv.FormatInt(evaluations.Add(1), 10),
			"serializationOptions": map[string]any{"serialization": "deep", "maxDepth": maxValueDepth},
		}
		if targetID != "" && targetID != t.id {
			if channel = t.ChannelOf(targetID); channel == nil {
				return browser.ErrDetached
			}
			if world := t.mainWorldOf(targetID); world != "" {
				params["uniqueContextId"] = world
			}
		}
		result, err := t.evaluateLeniently(ctx, channel, expression, params, timeout == 0)
		if result.Result.ObjectID != "" || result.ExceptionDetails != nil {
			channel.SendNamed("Runtime.releaseObjectGroup", map[string]any{"objectGroup": params["objectGroup"]})
		}
		switch refusal := browser.AsCDPError(err); {
		case refusal != nil:
			return fault.New(fault.JSError, "the script did not finish: %s", refusal.Message).Then("if it navigates, wait_for_load() and run the rest")
		case err != nil:
			return err
		case result.ExceptionDetails != nil:
			return fault.New(fault.JSError, "%.1000s", result.ExceptionDetails.summary())
		}
		value, err = valueOf(result.Result.DeepSerializedValue)
		return err
	})
	return value, err
}

// evaluateLeniently accepts what a console would: return, await, and a name that is declared again.
// It tries another form only after an error in compiling, when nothing has run.
func (t *Tab) evaluateLeniently(ctx context.Context, channel *browser.Channel, source string, params map[string]any, watchful bool) (evaluation, error) {
	try := func(form string) (result evaluation, err error) {
		params["expression"] = form
		err = t.awaitScript(ctx, channel.SendNamed("Runtime.evaluate", params), watchful, &result)
		return result, err
	}
	first, err := try(source)
	if err != nil || !first.didNotCompile() {
		return first, err
	}
	forms := []string{"(async () => (\n" + source + "\n))()", "(async () => {\n" + source + "\n})()"}
	switch complaint := first.ExceptionDetails.summary(); {
	case strings.Contains(complaint, "already been declared"):
		forms = []string{"{\n" + source + "\n}"}
	case strings.Contains(source, "await") && !strings.Contains(source, "return"):
		// The value of statements that await is to be had only in the console's own mode.
		forms = forms[:1]
		defer delete(params, "replMode")
		if result, err := try(forms[0]); err != nil || !result.didNotCompile() {
			return result, err
		}
		params["replMode"], forms[0] = true, source
	}
	for _, form := range forms {
		if result, err := try(form); err != nil || !result.didNotCompile() {
			return result, err
		}
	}
	return first, nil
}

// awaitScript tells a promise that is pending, which may take its time, from a page that is stuck.
func (t *Tab) awaitScript(ctx context.Context, call *browser.Pending, watchful bool, result *evaluation) error {
	for watchful {
		patience, cancel := context.WithTimeout(ctx, readTimeout)
		err := call.Wait(patience, result)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if err := t.breakLoops(ctx, readTimeout); err != nil {
			return err
		}
	}
	return call.Wait(ctx, result)
}

func (e evaluation) didNotCompile() bool {
	return e.ExceptionDetails != nil && e.ExceptionDetails.Exception.ClassName == "SyntaxError" &&
		e.ExceptionDetails.Text == "Uncaught" && e.ExceptionDetails.StackTrace == nil &&
		!strings.Contains(e.ExceptionDetails.Exception.Description, "\n    at ")
}

// summary is what was thrown, without its stack.
func (d *exceptionDetails) summary() string {
	text, _, _ := strings.Cut(d.Exception.text(), "\n    at ")
	if text == "" {
		return d.Text
	}
	return text
}

func (o remoteObject) text() string {
	switch {
	case o.Type == "string":
		return decode[string](o.Value)
	case o.Description != "":
		return o.Description
	case o.Value != nil:
		return string(o.Value)
	}
	return o.Type
}
