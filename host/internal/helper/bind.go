package helper

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Args are the arguments that a caller gave, by name.
type Args map[string]json.RawMessage

func (h *Helper) param(name string) (Param, bool) {
	at := slices.IndexFunc(h.Params, func(p Param) bool { return p.Name == name })
	if at < 0 {
		return Param{}, false
	}
	return h.Params[at], true
}

func (h *Helper) misuse(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...).Then("call %s", h.Signature())
}

// Bind checks a JSON object of arguments. A null counts as left out.
func (h *Helper) Bind(object json.RawMessage) (Args, error) {
	given := Args{}
	if len(object) > 0 && json.Unmarshal(object, &given) != nil {
		return nil, h.misuse("the arguments of %s must be an object", h.Name)
	}
	return h.check(given)
}

func (h *Helper) check(given Args) (Args, error) {
	for name, value := range given {
		param, known := h.param(name)
		switch {
		case !known:
			return nil, h.misuse("%s has no argument %.40q", h.Name, name)
		case string(value) == "null":
			delete(given, name)
		case (param.Type == "string" || param.Type == "strings") && strings.ContainsAny(string(value[:1]), "-0123456789"):
			given[name] = quoted(string(value)) // fill_input("#age", 30) means what it says
		}
	}
	for _, param := range h.Params {
		if param.Required && given[param.Name] == nil {
			return nil, h.misuse("%s needs %s", h.Name, param.Name)
		}
	}
	return given, nil
}

func (h *Helper) withDefaults(given Args) Args {
	all := Args{}
	for _, param := range h.Params {
		if !param.Required && string(param.Default) != "null" {
			all[param.Name] = param.Default
		}
	}
	maps.Copy(all, given)
	return all
}

// GivenTimeout returns the timeout that the caller gave, if any.
func (h *Helper) GivenTimeout(given Args) (timeout Seconds, has bool) {
	has = json.Unmarshal(given["timeout"], &timeout) == nil
	return timeout, has
}

func quoted(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // a string always encodes
	return encoded
}

// ParseWords reads a command line: arguments in order, and --NAME VALUE in any place.
func (h *Helper) ParseWords(words []string) (Args, error) {
	given, extra := Args{}, Args{}
	var positional []string
	for at := 0; at < len(words); at++ {
		if words[at] == "--" {
			positional = append(positional, words[at+1:]...)
			break
		}
		flag, isFlag := strings.CutPrefix(words[at], "--")
		if !isFlag {
			positional = append(positional, words[at])
			continue
		}
		name, value, hasValue := strings.Cut(flag, "=")
		param, known := h.param(strings.ReplaceAll(name, "-", "_"))
		switch {
		case !known && h.keywordsName() == "":
			return nil, h.misuse("%s has no argument --%.40s", h.Name, name)
		case hasValue:
		case param.Type == "boolean" && (at+1 == len(words) || parseBool(words[at+1]) == nil):
			value = "true"
		case at+1 == len(words):
			return nil, h.misuse("--%s needs a value", name)
		default:
			at++
			value = words[at]
		}
		if known {
			given[param.Name] = param.parse(value, given[param.Name])
		} else {
			extra[name] = Param{}.parse(value, nil)
		}
	}
	if len(extra) > 0 {
		given[h.keywordsName()], _ = json.Marshal(extra) // each value is JSON already
	}
	if err := h.placeInOrder(given, positional); err != nil {
		return nil, err
	}
	return h.check(given)
}

func (h *Helper) keywordsName() string {
	if at := slices.IndexFunc(h.Params, func(p Param) bool { return p.Type == "keywords" }); at >= 0 {
		return h.Params[at].Name
	}
	return ""
}

func (h *Helper) placeInOrder(given Args, words []string) error {
	for _, word := range words {
		// An object after a CDP method can only be its params.
		name := h.keywordsName()
		if name == "" || given[name] != nil || !strings.HasPrefix(word, "{") {
			at := slices.IndexFunc(h.Params, func(p Param) bool { return given[p.Name] == nil })
			if at < 0 {
				return h.misuse("%s was given too many arguments", h.Name)
			}
			name = h.Params[at].Name
		}
		param, _ := h.param(name)
		given[name] = param.parse(word, nil)
	}
	return nil
}

func parseBool(word string) json.RawMessage {
	switch strings.ToLower(word) {
	case "true", "yes", "1":
		return json.RawMessage("true")
	case "false", "no", "0":
		return json.RawMessage("false")
	}
	return nil
}

// Parse reads a word as the parameter's type.
func (p Param) Parse(word string) json.RawMessage { return p.parse(word, nil) }

// parse leaves a word that does not fit as a string, which decoding then refuses by name.
func (p Param) parse(word string, earlier json.RawMessage) json.RawMessage {
	var list stringList
	switch {
	case p.Type == "boolean":
		return json.RawMessage(cmp.Or(string(parseBool(word)), string(quoted(word))))
	case p.Type == "strings" && earlier != nil && json.Unmarshal(earlier, &list) == nil:
		joined, _ := json.Marshal(append(list, word))
		return joined
	case p.Type == "string", p.Type == "strings" && !strings.HasPrefix(word, `["`), p.Type == "tab" && !strings.HasPrefix(word, "{"),
		p.Type == "place" && !strings.HasPrefix(word, "["):
	case json.Valid([]byte(word)):
		return json.RawMessage(strings.TrimSpace(word))
	}
	return quoted(word)
}
