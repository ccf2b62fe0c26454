package routine

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/redact"
)

// minPartChars is the shortest value that is also looked for inside a longer text.
const minPartChars = 3

// values finds the texts that become parameters in what was recorded.
type values struct {
	byName map[string]string
	// names has those of the longest texts first, so that "Blue kettle" goes before "Blue".
	names []string
}

func newValues(draft Draft) (*values, error) {
	v := &values{byName: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(draft.Params)) {
		text := draft.Params[name]
		switch other := v.nameOf(text); {
		case !isParamName(name):
			return nil, fault.New(fault.InvalidArgument, "%.70q cannot name a parameter", name).Then("use up to 64 letters, digits, _ and -, and begin with a letter")
		case strings.TrimSpace(text) == "":
			return nil, fault.New(fault.InvalidArgument, "the parameter %s has no text", name).Then("give the text that was typed, chosen or clicked")
		case other != "":
			return nil, fault.New(fault.InvalidArgument, "%s and %s both stand for %.80q", other, name, text).Then("do the task with a different text for each")
		}
		v.byName[name], v.names = text, append(v.names, name)
	}
	for _, name := range slices.Sorted(maps.Keys(draft.baseArgs)) {
		if text := draft.baseArgs[name]; v.byName[name] == "" && strings.TrimSpace(text) != "" {
			v.byName[name], v.names = text, append(v.names, name)
		}
	}
	slices.SortStableFunc(v.names, func(a, b string) int { return cmp.Compare(len(v.byName[b]), len(v.byName[a])) })
	return v, nil
}

func (v *values) nameOf(text string) string {
	if at := slices.IndexFunc(v.names, func(name string) bool { return v.byName[name] == text }); at >= 0 {
		return v.names[at]
	}
	return ""
}

func (v *values) isOne(value any) bool {
	text, _ := value.(string)
	return v.nameOf(text) != ""
}

// asWhole makes a template of a text, which is a parameter only if it is all of one.
func (v *values) asWhole(text string) string {
	if name := v.nameOf(text); name != "" {
		return "{{" + name + "}}"
	}
	return literal(text)
}

// inText makes a template of a text, with a parameter wherever a value stands as whole words.
func (v *values) inText(text string) string {
	if v.isOne(text) {
		return v.asWhole(text)
	}
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); at++ {
		for _, name := range v.names {
			value := v.byName[name]
			if utf8.RuneCountInString(value) >= minPartChars && strings.HasPrefix(text[at:], value) && isBreak(text, at) && isBreak(text, at+len(value)) {
				out.WriteString(literal(text[done:at]) + "{{" + name + "}}")
				done = at + len(value)
				at = done - 1
				break
			}
		}
	}
	return out.String() + literal(text[done:])
}

func isBreak(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	joins := func(char rune) bool {
		return char == '_' || unicode.IsDigit(char) || unicode.In(char, unicode.Latin, unicode.Cyrillic, unicode.Greek)
	}
	return !joins(before) || !joins(after)
}

// inAddress makes a template of an address, in which a value is a whole part of the path or a whole field.
func (v *values) inAddress(address, site string) string {
	if v.isOne(address) {
		return v.asWhole(address)
	}
	origin := tab.OriginOf(address)
	rest, plain := strings.CutPrefix(address, origin)
	if origin == "" || !plain {
		return literal(address)
	}
	if origin == site {
		origin, rest = "", "/"+strings.TrimPrefix(rest, "/")
	}
	return origin + regexp.MustCompile(`[/=][^/?&#=]+=?`).ReplaceAllStringFunc(literal(rest), func(part string) string {
		if name := v.nameOf(redact.Unescape(part[1:])); name != "" {
			return part[:1] + "{{" + name + "}}"
		}
		return part
	})
}

// inSelector makes a template of a selector, in which a parameter must stand in quotes.
func (v *values) inSelector(selector string) string {
	bare := regexp.MustCompile(`((?:^|>>)\s*(?:text|label|placeholder)\s*=\s*)([^"'\s>][^>]*?)(\s*(?:$|>))`)
	selector = bare.ReplaceAllStringFunc(selector, func(step string) string {
		if parts := bare.FindStringSubmatch(step); v.isOne(parts[2]) {
			return parts[1] + `"` + inQuotes(parts[2]) + `"` + parts[3]
		}
		return step
	})
	return quoted().ReplaceAllStringFunc(literal(selector), func(text string) string {
		plain := regexp.MustCompile(`\\(.)`).ReplaceAllString(text[1:len(text)-1], "$1")
		if v.isOne(plain) {
			return text[:1] + v.asWhole(plain) + text[:1]
		}
		return text
	})
}

// inTarget makes a template of a target. Where a parameter names the row, the row's other texts go: they are the example's.
// Earlier and later are the texts that other steps entered.
func (v *values) inTarget(found target.Found, earlier, later []string) target.Target {
	t, template := found.Target, v.asWhole
	if len(found.Cells) > 0 || t.In != "" {
		template = v.inText // as in "Edit Radio"
	}
	t.Name, t.In, t.Selector, t.Row = template(t.Name), v.inText(t.In), v.inSelector(t.Selector), nil
	key := found.Target.Row
	for _, cell := range slices.Concat(key, found.Cells) {
		named := target.Cell{Column: cell.Column, Text: v.inText(cell.Text)}
		names := namesIn(named.Text)
		if names == nil || slices.Contains(t.Row, named) {
			continue
		}
		// A value that is entered only afterwards, such as a new status, is in the row by chance, unless it is what tells the row apart.
		value := v.byName[names[0]]
		byChance := slices.Contains(later, value) && !slices.Contains(earlier, value) || !v.isOne(cell.Text) && !slices.Contains(key, cell)
		if !byChance || len(key) > 0 && cell == key[len(key)-1] {
			t.Row = append(t.Row, named)
		}
	}
	if t.Row == nil && (namesIn(t.Name) == nil || !found.Alone) {
		t.Row = found.Target.WithTexts(literal).Row
	}
	return t
}
