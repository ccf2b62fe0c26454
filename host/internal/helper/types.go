package helper

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/internal/durations"
)

// Seconds is a duration, written as a number of seconds or as "90s" or "2m".
type Seconds time.Duration

// UnmarshalJSON implements json.Unmarshaler.
func (s *Seconds) UnmarshalJSON(data []byte) error {
	var number float64
	err := json.Unmarshal(data, &number)
	if text := ""; err != nil && json.Unmarshal(data, &text) == nil {
		var duration time.Duration
		duration, err = time.ParseDuration(text)
		number = duration.Seconds()
	}
	if err != nil || number < 0 {
		return fault.New(fault.InvalidArgument, "%.40s is not a number of seconds", data)
	}
	*s = Seconds(durations.Seconds(number))
	return nil
}

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(s) }

// stringList is one string or a list of them.
type stringList []string

func (l *stringList) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = []byte("[" + string(data) + "]")
	}
	return json.Unmarshal(data, (*[]string)(l))
}

// tabID is a target id, or a dict from list_tabs() that holds one.
type tabID string

func (id *tabID) UnmarshalJSON(data []byte) error {
	var tab TabInfo
	if json.Unmarshal(data, &tab) == nil && tab.ID+tab.LegacyID != "" {
		*id = tabID(max(tab.ID, tab.LegacyID))
		return nil
	}
	if json.Unmarshal(data, (*string)(id)) != nil {
		return fault.New(fault.InvalidArgument, "%.60s is neither a target id nor a tab from list_tabs()", data)
	}
	return nil
}

// place is a selector, or a point [x, y].
type place act.Place

func (p *place) UnmarshalJSON(data []byte) error {
	var point []float64
	switch {
	case json.Unmarshal(data, &point) == nil && len(point) == 2:
		p.X, p.Y = point[0], point[1]
	case json.Unmarshal(data, &p.Selector) != nil || p.Selector == "":
		return fault.New(fault.InvalidArgument, "%.60s is neither a selector nor a point [x, y]", data)
	}
	return nil
}

// points is a list of [x, y].
type points []act.Place

func (p *points) UnmarshalJSON(data []byte) error {
	var places []place
	err := json.Unmarshal(data, &places)
	for _, each := range places {
		*p = append(*p, act.Place(each))
	}
	if err != nil || slices.ContainsFunc(places, func(each place) bool { return each.Selector != "" }) {
		return fault.New(fault.InvalidArgument, "%.60s is not a list of points [x, y]", data)
	}
	return nil
}

// keywords collects the named arguments that are no parameter's.
type keywords map[string]json.RawMessage

func typeName(kind reflect.Type) string {
	switch kind {
	case reflect.TypeFor[Seconds]():
		return "number"
	case reflect.TypeFor[stringList]():
		return "strings"
	case reflect.TypeFor[place]():
		return "place"
	case reflect.TypeFor[points]():
		return "points"
	case reflect.TypeFor[tabID]():
		return "tab"
	case reflect.TypeFor[keywords]():
		return "keywords"
	}
	switch kind.Kind() {
	case reflect.Pointer:
		return typeName(kind.Elem())
	case reflect.Bool:
		return "boolean"
	case reflect.Int:
		return "integer"
	case reflect.Float64:
		return "number"
	case reflect.Map:
		return "object"
	}
	return "string"
}

// Arguments that many helpers share.
type (
	onElement struct {
		Selector string `json:"selector" log:"selector" obvious:"true" help:"a ref such as e3, text=Save, label=Email, or CSS"`
	}
	actionTimeout struct {
		Timeout Seconds `json:"timeout" default:"5" obvious:"true" help:"seconds to wait"`
	}
	waitTimeout struct {
		Timeout Seconds `json:"timeout" default:"10" obvious:"true" help:"seconds to wait"`
	}
	loadTimeout struct {
		Timeout Seconds `json:"timeout" default:"30" obvious:"true" help:"seconds to wait"`
	}
)
