// Package jsvm keeps a pipeline's values in QuickJS, which gives them
// JavaScript's numbers, strings, regular expressions and dates. Only the
// embedded modules ever run: a pipeline supplies data, never code.
package jsvm

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"modernc.org/quickjs"
	"modernc.org/quickjs/intl"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/plainjson"
)

//go:embed js/*.js
var modules embed.FS

// MemoryLimit bounds the values of one run.
const MemoryLimit = 512 << 20

// VM is one run's memory. It is not safe for concurrent use.
type VM struct {
	js       *quickjs.VM
	dispatch quickjs.Value
	hasIntl  bool
}

// New starts a machine, which the caller must close.
func New() (*VM, error) {
	js, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	js.SetMemoryLimit(MemoryLimit)
	js.SetModuleLoader(
		func(_ *quickjs.VM, name string) (string, error) {
			source, err := modules.ReadFile("js/" + name)
			return string(source), err
		},
		func(_ *quickjs.VM, _, name string) (string, error) { return path.Base(name), nil },
	)
	vm := &VM{js: js}
	_, err = js.Eval(`import {dispatch} from "machine.js"; globalThis.dispatch = dispatch`, quickjs.EvalModule)
	if err == nil {
		vm.dispatch, err = js.EvalValue("dispatch", quickjs.EvalGlobal)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("loading the node library: %w", err), js.Close())
	}
	return vm, nil
}

// Close frees the machine.
func (vm *VM) Close() {
	vm.dispatch.Free()
	_ = vm.js.Close() // only reports a machine that was closed before
}

// Call runs a method of machine.js on up to two JSON arguments and decodes
// its answer into result, unless that is nil. It stops when ctx ends, even
// inside a regular expression.
func (vm *VM) Call(ctx context.Context, method string, result any, args ...json.RawMessage) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	texts := [2]string{"null", "null"}
	for i, arg := range args {
		texts[i] = string(arg)
	}
	returned := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { vm.interruptUntil(returned) })
	answer, err := vm.dispatch.Call(quickjs.UndefinedValue, method, texts[0], texts[1])
	stop()
	close(returned)
	if err != nil {
		return explain(ctx, err)
	}
	if result == nil {
		return nil
	}
	text, _ := answer.(string)
	return json.Unmarshal([]byte(text), result)
}

// interruptUntil repeats itself because QuickJS forgets an interrupt that
// comes just before a call starts.
func (vm *VM) interruptUntil(returned <-chan struct{}) {
	again := time.NewTicker(10 * time.Millisecond)
	defer again.Stop()
	for {
		select {
		case <-returned:
			return
		case <-again.C:
			vm.js.Interrupt()
		}
	}
}

func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	message := err.Error()
	var thrown *quickjs.Error
	if errors.As(err, &thrown) && thrown.Message != "" {
		message = thrown.Message
	}
	// With no memory left for an error object, QuickJS throws null.
	if message == "null" || strings.HasPrefix(message, "out of memory") || message == "string too long" {
		return fault.New(fault.TooLarge, "the run's values passed %d MiB", MemoryLimit>>20).Then("keep less in lists and strings")
	}
	return fault.New(fault.NodeFailed, "%s", message)
}

// Time returns the milliseconds since 1970 of a date, as the date nodes read it.
func (vm *VM) Time(ctx context.Context, date string) (int64, error) {
	var ms int64
	err := vm.Call(ctx, "time", &ms, plainjson.Must(date))
	return ms, err
}

// FormatEnglish is Intl.DateTimeFormat for en-US, the one locale that QuickJS has data for.
func (vm *VM) FormatEnglish(ctx context.Context, ms int64, options map[string]any) (string, error) {
	if !vm.hasIntl {
		if err := intl.Register(vm.js); err != nil {
			return "", err
		}
		vm.hasIntl = true
	}
	var text string
	err := vm.Call(ctx, "formatEnglish", &text, plainjson.Must(ms), plainjson.Must(options))
	return text, err
}
