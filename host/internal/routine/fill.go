package routine

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const paramName = `[\p{L}_][\p{L}\p{N}_-]{0,63}`

// placeholder finds {{name}}, and the {{{{ that stands for two plain braces.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\{\{|\{\{ ?(` + paramName + `) ?\}\}`) })

// literal writes a text so that nothing in it is taken for a parameter.
func literal(text string) string { return strings.ReplaceAll(text, "{{", "{{{{") }

// expand replaces each parameter by what value returns, which is given all that has been written before it.
func expand(template string, value func(name, before string) string) string {
	var out strings.Builder
	end := 0
	for _, at := range placeholder().FindAllStringSubmatchIndex(template, -1) {
		out.WriteString(template[end:at[0]])
		if end = at[1]; at[2] < 0 {
			out.WriteString("{{")
		} else {
			out.WriteString(value(template[at[2]:at[3]], out.String()))
		}
	}
	return out.String() + template[end:]
}

func namesIn(template string) (names []string) {
	expand(template, func(name, _ string) string {
		names = append(names, name)
		return ""
	})
	return names
}

// mapTexts rewrites the strings of a JSON value.
func mapTexts(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		changed := make([]any, len(value))
		for i, item := range value {
			changed[i] = mapTexts(item, change)
		}
		return changed
	}
	return value
}

// paramNames lists the parameters that the step's call uses.
func (s Step) paramNames() (names []string) {
	note := func(text string) string {
		names = append(names, namesIn(text)...)
		return text
	}
	for _, name := range slices.Sorted(maps.Keys(s.Args)) {
		mapTexts(s.Args[name], note)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Targets)) {
		note(s.Targets[name].WithTexts(note).Selector)
	}
	return names
}

// Call is a step with its parameters filled in.
type Call struct {
	Helper *helper.Helper
	Args   helper.Args
	Expect Expect
	// Exact refuses an element or an option that matches only by a part.
	Exact bool
}

// filled keeps each argument text: it becomes no part of a selector's syntax, or of an address's.
func (s Step) filled(site string, args map[string]string) (call Call, err error) {
	if call.Helper, err = helper.Lookup(s.Helper); err != nil {
		return call, err
	}
	names := s.paramNames()
	for _, name := range names {
		if _, given := args[name]; !given {
			return call, fault.New(fault.LoginExpired, "the site asks to sign in, and %s was not given", name).Then("give that argument, or sign in first")
		}
	}
	plain := func(text string) string { return expand(text, func(name, _ string) string { return args[name] }) }
	given := helper.Args{}
	for _, param := range call.Helper.Params {
		value, has := s.Args[param.Name]
		text, isText := value.(string)
		switch t, isTarget := s.Targets[param.Name]; {
		case isTarget:
			// An empty name or row would fit any.
			note := func(text string) string {
				if names := namesIn(text); names != nil && strings.TrimSpace(args[names[0]]) == "" {
					err = fault.New(fault.InvalidArgument, "%s is empty, and so names no element", names[0]).Then("give it a value")
				}
				return text
			}
			note(t.WithTexts(note).Selector)
			t = t.WithTexts(plain)
			t.Selector = expand(t.Selector, func(name, _ string) string { return inQuotes(args[name]) })
			given[param.Name] = plainjson.Must(t.AsSelector())
		case !has:
		case isText && param.Name == "url":
			given[param.Name] = plainjson.Must(fillAddress(site, text, args))
		case isText && param.Type != "string" && param.Type != "strings":
			if given[param.Name] = param.Parse(plain(text)); !fitsType(param, given[param.Name]) {
				err = fault.New(fault.InvalidArgument, "%s cannot be %.60q", param.Name, plain(text)).Then("give a %s", param.Type)
			}
		default:
			given[param.Name] = plainjson.Must(mapTexts(value, plain))
		}
	}
	if err != nil {
		return call, err
	}
	call.Exact, call.Expect = call.Helper.Acts() || names != nil, s.Expect
	call.Expect.Dialog, call.Expect.Alerts = plain(s.Expect.Dialog), nil
	for _, alert := range s.Expect.Alerts {
		call.Expect.Alerts = append(call.Expect.Alerts, plain(alert))
	}
	call.Expect.Address = expand(s.Expect.Address, func(name, _ string) string { return url.QueryEscape(args[name]) })
	call.Args, err = call.Helper.Bind(plainjson.Must(given))
	return call, err
}

func fitsType(param helper.Param, value json.RawMessage) bool {
	switch param.Type {
	case "boolean":
		return json.Unmarshal(value, new(bool)) == nil
	case "integer":
		return json.Unmarshal(value, new(int)) == nil
	case "number":
		return json.Unmarshal(value, new(float64)) == nil || json.Unmarshal(value, new(helper.Seconds)) == nil
	}
	return true
}

// inQuotes escapes a text for either kind of quotes in a selector.
func inQuotes(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\n", " ", "\r", " ").Replace(text)
}

// fillAddress takes a parameter at the very start for an address of its own, and any other for a part of one.
func fillAddress(site, template string, args map[string]string) string {
	address := expand(template, func(name, before string) string {
		switch {
		case before == "":
			return args[name]
		case strings.Contains(before, "?"):
			return url.QueryEscape(args[name])
		}
		return url.PathEscape(args[name])
	})
	if strings.HasPrefix(address, "/") {
		return site + address
	}
	return address
}
