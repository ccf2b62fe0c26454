package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Handler is one row of a method table. Make it with Method or Hijack.
type Handler struct {
	call   func(context.Context, json.RawMessage) (any, error)
	hijack func(context.Context, json.RawMessage, io.ReadWriteCloser)
}

// Method adapts a typed function. Its context ends when the client cancels
// the call or goes away, and carries the caller's settings. A method whose
// params are struct{} ignores any; every other refuses a field that it does not know.
func Method[P, R any](serve func(context.Context, P) (R, error)) Handler {
	return Handler{call: func(ctx context.Context, raw json.RawMessage) (any, error) {
		var params P
		if _, takesNone := any(params).(struct{}); !takesNone && len(raw) > 0 {
			if err := decodeKnown("params", raw, &params); err != nil {
				return nil, err
			}
		}
		return serve(ctx, params)
	}}
}

// decodeKnown refuses an unknown field at any depth, since it could be a limit.
func decodeKnown(name string, raw json.RawMessage, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		return nil
	}
	if field, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return fault.New(fault.InvalidArgument, "this daemon knows no field %.80s in %s, and so did nothing", field, name).
			Then("check it against docs/rpc.md; if a newer webhelm has it, run `webhelm daemon stop` and use that one")
	}
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) && name != "params" {
		mismatch.Field = strings.TrimSuffix(name+"."+mismatch.Field, ".")
	}
	return DecodeError(err)
}

// Hijack answers {} and then hands the connection to serve, which owns it
// until it returns. The connection is closed when the server stops.
func Hijack(serve func(ctx context.Context, params json.RawMessage, conn io.ReadWriteCloser)) Handler {
	return Handler{hijack: serve}
}

// DecodeError explains a JSON decoding error without Go's type names.
func DecodeError(err error) error {
	var mismatch *json.UnmarshalTypeError
	if !errors.As(err, &mismatch) {
		var explained *fault.Error
		if errors.As(err, &explained) {
			return explained
		}
		return fault.New(fault.InvalidArgument, "%v", err)
	}
	field := mismatch.Field
	if field == "" {
		field = "params"
	}
	return fault.New(fault.InvalidArgument, "%s must be %s, not %s", field, describe(mismatch.Type), mismatch.Value)
}

func describe(kind reflect.Type) string {
	switch kind.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Pointer:
		return describe(kind.Elem())
	}
	return "a whole number"
}

type callKey struct{}

type callInfo struct {
	peer *peer
	id   json.RawMessage
}

// Emit sends a notification to the client of the call that ctx belongs to. It
// arrives before the call's reply, and does not wait for the client to read it.
func Emit(ctx context.Context, kind string, data any) {
	call, ok := ctx.Value(callKey{}).(callInfo)
	if !ok || call.id == nil {
		return
	}
	encoded, err := plainjson.Marshal(data)
	if err != nil {
		return
	}
	params, _ := plainjson.Marshal(emitted{call.id, kind, encoded}) // every part is valid JSON already
	call.peer.writeWith(call.peer.outbox.Post, &message{Version: "2.0", Method: emitMethod, Params: params})
}

// Connection returns a context that ends with the connection that made the call.
func Connection(ctx context.Context) context.Context {
	if call, ok := ctx.Value(callKey{}).(callInfo); ok {
		return call.peer.ctx
	}
	return context.WithoutCancel(ctx)
}
