package helper

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Routines are the saved tasks, as one session uses them.
type Routines interface {
	Save(ctx context.Context, name string, params map[string]string, about, steps string) (any, error)
	Run(ctx context.Context, name string, args json.RawMessage, start int) (any, error)
	List(ctx context.Context) any
	// Naming returns a line that names a site's routines, or "".
	Naming(origin string) string
}

// stepList is "1,2-4?", or a list of numbers and such texts.
type stepList string

func (l *stepList) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = []byte("[" + string(data) + "]")
	}
	var parts []any
	if json.Unmarshal(data, &parts) != nil || len(parts) == 0 {
		return fault.New(fault.InvalidArgument, "%.60s names no steps", data)
	}
	*l = stepList(strings.Trim(fmt.Sprint(parts), "[]"))
	return nil
}

func saveRoutine(ctx context.Context, session Session, a struct {
	Name   string                     `json:"name" obvious:"true" help:"small letters, digits, - and _"`
	Params map[string]json.RawMessage `json:"params" default:"null" help:"{name: a text that was typed, chosen or named a row}"`
	About  string                     `json:"about" default:"\"\"" obvious:"true" help:"what it does"`
	Steps  stepList                   `json:"steps" default:"null" help:"those to keep, as in 1,2-4?,6- where ? is optional"`
}) (any, error) {
	params := map[string]string{}
	for name, value := range a.Params {
		text := string(value) // a number, as it was typed
		_ = json.Unmarshal(value, &text)
		params[name] = text
	}
	return session.Routines().Save(ctx, a.Name, params, a.About, string(a.Steps))
}

func routines() []*Helper {
	return []*Helper{
		define("run_routine", "Do a saved task, checking each step. A failure names its step: do that by hand, then start at the next.",
			func(ctx context.Context, session Session, a struct {
				Name  string                     `json:"name" obvious:"true" help:"from a site's first look, or list_routines()"`
				Args  map[string]json.RawMessage `json:"args" default:"null" obvious:"true" help:"a value for each parameter"`
				Start int                        `json:"start" default:"1" obvious:"true" help:"the number of the first step to do"`
			}) (any, error) {
				return session.Routines().Run(ctx, a.Name, plainjson.Must(a.Args), a.Start)
			}).destructive().core().composite().says("run/running/ran", "the routine {name}"),

		define("save_routine", "Save this session's steps as a routine, and return them numbered.", saveRoutine).captures().composite().
			says("save/saving/saved", "the routine {name}"),

		define("list_routines", "Return the saved routines, with their sites and parameters.",
			func(ctx context.Context, session Session, _ struct{}) (any, error) {
				return session.Routines().List(ctx), nil
			}).readOnly().composite().says("list/listing/listed", "the routines"),
	}
}
