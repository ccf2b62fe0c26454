// Package shape reads decoded JSON against rules, and collects every broken
// rule with its dotted path.
package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// Issue is one broken rule.
type Issue struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Describe lists issues on one line.
func Describe(issues []Issue) string {
	parts := make([]string, len(issues))
	for i, issue := range issues {
		parts[i] = strings.TrimPrefix(issue.Path+": "+issue.Reason, ": ")
	}
	return strings.Join(parts, "; ")
}

// Object reads one JSON object. A getter returns its fallback, or the zero
// value, for a key that is absent or that breaks the rule.
type Object struct {
	path   string
	values map[string]any // nil when the object is absent or is no object
	read   map[string]bool
	doc    *document
}

type document struct {
	strict  bool
	issues  []Issue
	objects []*Object
}

// Strict reads a value in which null and unknown keys are issues.
func Strict(path string, value any) *Object { return (&document{strict: true}).open(path, value) }

// Lenient reads a value in which null stands for an absent key, and unknown
// keys are only listed by Unknown.
func Lenient(path string, value any) *Object { return new(document).open(path, value) }

func (d *document) open(path string, value any) *Object {
	values, ok := value.(map[string]any)
	if !ok {
		d.issues = append(d.issues, Issue{path, "must be an object"})
	} else if values == nil {
		values = map[string]any{}
	}
	o := &Object{path: path, values: values, read: map[string]bool{}, doc: d}
	d.objects = append(d.objects, o)
	return o
}

// Issues returns what is wrong in the whole document. Call it last.
func (o *Object) Issues() []Issue {
	issues := slices.Clone(o.doc.issues)
	if o.doc.strict {
		for _, path := range o.Unknown() {
			issues = append(issues, Issue{path, "is not a known key"})
		}
	}
	return issues
}

// Unknown returns the paths of the document's keys that nothing has read.
func (o *Object) Unknown() []string {
	var paths []string
	for _, object := range o.doc.objects {
		for _, key := range object.Keys() {
			if !object.read[key] {
				paths = append(paths, object.pathOf(key))
			}
		}
	}
	return paths
}

func (o *Object) pathOf(key string) string {
	if o.path == "" {
		return key
	}
	return o.path + "." + key
}

// Keys returns the object's keys in order.
func (o *Object) Keys() []string { return slices.Sorted(maps.Keys(o.values)) }

// Fail records an issue with a key, unless it has one already.
func (o *Object) Fail(key, format string, args ...any) {
	path := o.pathOf(key)
	o.read[key] = true
	if !slices.ContainsFunc(o.doc.issues, func(issue Issue) bool { return issue.Path == path }) {
		o.doc.issues = append(o.doc.issues, Issue{path, fmt.Sprintf(format, args...)})
	}
}

// Value returns a key's value, whatever its type.
func (o *Object) Value(key string) (any, bool) {
	o.read[key] = true
	value, ok := o.values[key]
	return value, ok && (value != nil || o.doc.strict)
}

// Has reports whether the key is given.
func (o *Object) Has(key string) bool {
	_, ok := o.Value(key)
	return ok
}

// Require records the keys that are absent. Nothing is required of an object
// that is itself absent.
func (o *Object) Require(keys ...string) {
	for _, key := range keys {
		if o.values != nil && !o.Has(key) {
			o.Fail(key, "is required")
		}
	}
}

// Object reads a nested object.
func (o *Object) Object(key string) *Object {
	if value, ok := o.Value(key); ok {
		return o.doc.open(o.pathOf(key), value)
	}
	return &Object{path: o.pathOf(key), read: map[string]bool{}, doc: o.doc}
}

// Map returns a nested object whose keys are someone else's to check.
func (o *Object) Map(key string) map[string]any {
	return get(o, key, map[string]any{}, "must be an object", func(map[string]any) bool { return true })
}

func get[T any](o *Object, key string, fallback T, rule string, valid func(T) bool) T {
	value, ok := o.Value(key)
	if !ok {
		return fallback
	}
	if typed, ok := value.(T); ok && valid(typed) {
		return typed
	}
	o.Fail(key, "%s", rule)
	return fallback
}

// Bool returns true or false.
func (o *Object) Bool(key string, fallback bool) bool {
	return get(o, key, fallback, "must be true or false", func(bool) bool { return true })
}

// String returns any text.
func (o *Object) String(key string) string {
	return get(o, key, "", "must be a string", func(string) bool { return true })
}

// Text returns from 1 to limit characters.
func (o *Object) Text(key string, limit int) string {
	return get(o, key, "", fmt.Sprintf("must be a string of 1 to %d characters", limit), func(text string) bool {
		return text != "" && utf8.RuneCountInString(text) <= limit
	})
}

// Match returns a string that valid accepts; rule says what that is.
func (o *Object) Match(key, rule string, valid func(string) bool) string {
	return get(o, key, "", "must be "+rule, valid)
}

// OneOf returns one of the choices.
func (o *Object) OneOf(key, fallback string, choices ...string) string {
	rule := `must be "` + strings.Join(choices, `" or "`) + `"`
	return get(o, key, fallback, rule, func(text string) bool { return slices.Contains(choices, text) })
}

// URL returns an absolute URL with one of the schemes.
func (o *Object) URL(key string, schemes ...string) string {
	return o.Match(key, "a URL; only "+strings.Join(schemes, " and ")+" are allowed", func(text string) bool {
		parsed, err := url.Parse(text)
		return err == nil && parsed.Hostname() != "" && slices.Contains(schemes, parsed.Scheme)
	})
}

// Strings returns a list of strings.
func (o *Object) Strings(key string) []string {
	texts := []string{}
	get(o, key, nil, "must be a list of strings", func(list []any) bool {
		for _, item := range list {
			text, ok := item.(string)
			if !ok {
				return false
			}
			texts = append(texts, text)
		}
		return true
	})
	return texts
}

// Int returns a whole number within the bounds, or 0.
func (o *Object) Int(key string, low, high int) int {
	return int(o.number(key, 0, fmt.Sprintf("must be an integer from %d to %d", low, high), func(n float64) bool {
		return n == math.Trunc(n) && n >= float64(low) && n <= float64(high)
	}))
}

// Positive returns a number above 0 and up to limit.
func (o *Object) Positive(key string, fallback, limit float64) float64 {
	return o.number(key, fallback, fmt.Sprintf("must be a number above 0 and at most %g", limit), func(n float64) bool {
		return n > 0 && n <= limit
	})
}

func (o *Object) number(key string, fallback float64, rule string, valid func(float64) bool) float64 {
	value, ok := o.Value(key)
	if !ok {
		return fallback
	}
	n := math.NaN() // fails every rule
	switch typed := value.(type) {
	case json.Number:
		n, _ = typed.Float64()
	case float64:
		n = typed
	case int:
		n = float64(typed)
	}
	if !valid(n) {
		o.Fail(key, "%s", rule)
		return fallback
	}
	return n
}
