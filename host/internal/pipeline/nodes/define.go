package nodes

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/host/internal/rpc"
)

// none is the inputs or outputs of a node that has none.
type none struct{}

// text is a lone string named value, in or out.
type text struct {
	Value string `json:"value"`
}

// define makes a node from a function. The fields of In and Out are its
// ports: omitempty marks an optional input, and a choices tag lists the
// strings that it takes.
func define[In, Out any](name, doc string, run func(context.Context, *Env, In) (Out, error)) *Node {
	node := &Node{Name: name, Doc: doc, Inputs: portsOf(reflect.TypeFor[In]()), Outputs: portsOf(reflect.TypeFor[Out]())}
	node.Run = func(ctx context.Context, env *Env, inputs json.RawMessage) (json.RawMessage, error) {
		var in In
		if err := json.Unmarshal(inputs, &in); err != nil {
			return nil, rpc.DecodeError(err)
		}
		out, err := run(ctx, env, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
	return node
}

// transform makes a node that turns one string into another.
func transform(name, doc string, run func(string) (string, error)) *Node {
	return define(name, doc, func(_ context.Context, _ *Env, in text) (text, error) {
		value, err := run(in.Value)
		return text{value}, err
	})
}

func portsOf(fields reflect.Type) []Port {
	ports := []Port{}
	for _, field := range reflect.VisibleFields(fields) {
		if field.Anonymous {
			continue
		}
		tag := strings.Split(field.Tag.Get("json"), ",")
		ports = append(ports, Port{
			Name: tag[0], Type: typeOf(field.Type), Optional: slices.Contains(tag[1:], "omitempty"),
			Choices: slices.Collect(strings.FieldsSeq(field.Tag.Get("choices"))),
		})
	}
	return ports
}

func typeOf(field reflect.Type) Type {
	switch {
	case field == reflect.TypeFor[tabs.PageHandle]():
		return Page
	case field == reflect.TypeFor[tabs.BrowserHandle]():
		return Browser
	case field.Kind() == reflect.String:
		return String
	case field.Kind() == reflect.Bool:
		return Boolean
	case field.Kind() == reflect.Map:
		return Object
	case field.Kind() == reflect.Float64, field == reflect.TypeFor[*float64]():
		return Number
	}
	return Any
}

func failure(format string, args ...any) *fault.Error {
	return fault.New(fault.NodeFailed, format, args...)
}
