package platforms

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

// field is a manifest's rule for one key of a post. A limit of 0 is none.
type field struct {
	name, kind            string
	required, implemented bool
	fallback              any
	values                []string

	minChars, maxChars, maxWithTags       int
	maxCount, maxCharsEach, maxTotalChars int
}

// publishes reports whether an action's config is a post, to be held to the
// manifest's fields.
func publishes(action string) bool { return action == "post" || action == "publish" }

func readFields(listed *Object) []field {
	var fields []field
	for _, name := range listed.Keys() {
		rule := listed.Object(name)
		limit := func(key string) int { return rule.Int(key, 0, math.MaxInt32) }
		f := field{
			name:     name,
			kind:     rule.OneOf("type", "", "string", "string_list", "boolean", "enum", "operation"),
			required: rule.Bool("required", false), implemented: rule.Bool("implemented", true),
			minChars: limit("min_chars"), maxChars: limit("max_chars"), maxWithTags: limit("max_chars_including_tags"),
			maxCount: limit("max_count"), maxCharsEach: limit("max_chars_each"), maxTotalChars: limit("max_total_chars"),
		}
		f.fallback, _ = rule.Value("default")
		if values, given := rule.Value("values"); given {
			list, ok := values.([]any)
			if !ok {
				rule.Fail("values", "must be a list")
			}
			for _, value := range list {
				f.values = append(f.values, fmt.Sprint(value))
			}
		}
		fields = append(fields, f)
	}
	return fields
}

// checkFields holds a post to the manifest. It returns the config with its
// defaults, and with each string list as a list.
func (p *Platform) checkFields(path string, given map[string]any) (map[string]any, []Issue) {
	values := map[string]any{}
	maps.Copy(values, given)
	for _, f := range p.fields {
		if values[f.name] == nil && f.fallback != nil {
			values[f.name] = f.fallback
		}
		if text, ok := values[f.name].(string); ok && f.kind == "string_list" {
			values[f.name] = splitList(text)
		}
	}
	config := shape.Lenient(path, values)
	for _, f := range p.fields {
		f.check(config, site.Hashtags(listOf(values["tags"])))
	}
	if count := len(listOf(values["images"])); p.maxImages > 0 && count > p.maxImages {
		config.Fail("images", "has %d images, and the limit is %d", count, p.maxImages)
	}
	return values, config.Issues()
}

func (f field) check(config *Object, hashtags string) {
	value, given := config.Value(f.name)
	text, isText := value.(string)
	list, isList := value.([]any)
	switch {
	case !given || isText && strings.TrimSpace(text) == "" && f.kind != "boolean" || isList && len(list) == 0 && f.kind == "string_list":
		if f.required {
			config.Fail(f.name, "is required")
		}
	case !f.implemented && value != false && !reflect.DeepEqual(value, f.fallback):
		config.Fail(f.name, "is not implemented by this platform")
	case f.kind == "boolean":
		config.Bool(f.name, false)
	case f.kind == "string_list", f.kind == "" && isList:
		f.checkList(config)
	case len(f.values) > 0 && !slices.Contains(f.values, fmt.Sprint(value)):
		config.Fail(f.name, "must be one of %s", strings.Join(f.values, ", "))
	case f.kind == "string", isText:
		f.checkText(config, hashtags)
	}
}

func (f field) checkText(config *Object, hashtags string) {
	switch chars := utf8.RuneCountInString(config.String(f.name)); {
	case chars < f.minChars:
		config.Fail(f.name, "has %d characters, and needs at least %d", chars, f.minChars)
	case f.maxChars > 0 && chars > f.maxChars:
		config.Fail(f.name, "has %d characters, and the limit is %d", chars, f.maxChars)
	case f.maxWithTags > 0 && chars+utf8.RuneCountInString(hashtags) > f.maxWithTags:
		config.Fail(f.name, "has %d characters with the tags, and the limit is %d", chars+utf8.RuneCountInString(hashtags), f.maxWithTags)
	}
}

func (f field) checkList(config *Object) {
	items, total := config.Strings(f.name), 0
	if f.maxCount > 0 && len(items) > f.maxCount {
		config.Fail(f.name, "has %d items, and the limit is %d", len(items), f.maxCount)
	}
	for _, item := range items {
		chars := utf8.RuneCountInString(item)
		total += chars
		if f.maxCharsEach > 0 && chars > f.maxCharsEach {
			config.Fail(f.name, "has %q, and the limit for each is %d characters", item, f.maxCharsEach)
		}
		if len(f.values) > 0 && !slices.Contains(f.values, item) {
			config.Fail(f.name, "has %q, which is not one of %s", item, strings.Join(f.values, ", "))
		}
	}
	if f.maxTotalChars > 0 && total > f.maxTotalChars {
		config.Fail(f.name, "has %d characters in all, and the limit is %d", total, f.maxTotalChars)
	}
}

// splitList reads "a, b", with either width of comma.
func splitList(text string) []any {
	items := []any{}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '，' }) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// listOf returns the strings of a list, or of a comma-separated text.
func listOf(value any) []string {
	if text, ok := value.(string); ok {
		value = splitList(text)
	}
	list, _ := value.([]any)
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = fmt.Sprint(item)
	}
	return items
}

// checkMediaPaths refuses media that the caller may not name. A script could
// read them without a helper, which would otherwise do the refusing.
func checkMediaPaths(config map[string]any, resolve func(string) (string, error)) error {
	for _, key := range []string{"video", "image", "images", "thumbnail", "cover"} {
		paths := listOf(config[key])
		if whole, ok := config[key].(string); ok && whole != "" {
			paths = append(paths, whole)
		}
		for _, path := range paths {
			if _, err := resolve(path); err != nil {
				return err
			}
		}
	}
	return nil
}
