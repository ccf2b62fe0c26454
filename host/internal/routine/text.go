package routine

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Text is the routine's file. It is written by hand to keep each target on one line, and to number the steps.
func (r *Routine) Text() string {
	var out strings.Builder
	line := func(indent, key, value string) {
		if value != "" {
			fmt.Fprintf(&out, "%s%s: %s\n", indent, key, value)
		}
	}
	line("", "routine", strconv.Itoa(Format))
	line("", "name", unlessEmpty(r.Name))
	line("", "about", unlessEmpty(r.About))
	line("", "site", unlessEmpty(r.Site))
	if len(r.Params) > 0 {
		out.WriteString("params:\n")
	}
	for _, param := range r.Params {
		fallback := ""
		if param.Default != nil {
			fallback = scalar(*param.Default)
		}
		line("  ", scalar(param.Name), mapping("example", unlessEmpty(param.Example), "default", fallback, "secret", ifTrue(param.Secret)))
	}
	out.WriteString("steps:\n")
	for i, step := range r.Steps {
		first := ""
		h, _ := helper.Lookup(step.Helper) // Parse names an unknown one
		var params []helper.Param
		if h != nil && len(h.Params) > 0 {
			first, params = step.argText(h.Params[0].Name), h.Params[1:]
		}
		fmt.Fprintf(&out, "  - %s # %d\n", strings.TrimSpace(step.Helper+": "+first), i+1)
		for _, param := range params {
			line("    ", param.Name, step.argText(param.Name))
		}
		line("    ", "as", unlessEmpty(step.As))
		line("    ", "optional", ifTrue(step.Optional))
		line("    ", "expect", strings.TrimPrefix(step.Expect.text(), "{}"))
	}
	return out.String()
}

func (s Step) argText(name string) string {
	if t, isTarget := s.Targets[name]; isTarget {
		return targetText(t)
	}
	return valueText(s.Args[name])
}

func valueText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return scalar(value)
	case []any:
		return list(value, valueText)
	}
	return string(plainjson.Must(value))
}

func targetText(t target.Target) string {
	if t.AsSelector() == t.Selector {
		return scalar(t.Selector)
	}
	row := list(t.Row, func(cell target.Cell) string {
		if cell.Column == "" {
			return scalar(cell.Text)
		}
		return mapping(scalar(cell.Column), scalar(cell.Text))
	})
	if len(t.Row) < 2 {
		row = row[1 : len(row)-1]
	}
	return mapping("role", unlessEmpty(t.Role), "name", unlessEmpty(t.Name), "row", row,
		"in", unlessEmpty(t.In), "frame", unlessEmpty(t.Frame), "selector", unlessEmpty(t.Selector))
}

func (e Expect) text() string {
	return mapping("address", unlessEmpty(e.Address), "status", strings.TrimPrefix(strconv.Itoa(e.Status), "0"), "dialog", unlessEmpty(e.Dialog),
		"writes", strings.TrimPrefix(list(e.Writes, scalar), "[]"), "alerts", strings.TrimPrefix(list(e.Alerts, scalar), "[]"))
}

// mapping takes keys and values in turn, and leaves out those whose value is "".
func mapping(pairs ...string) string {
	var entries []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			entries = append(entries, pair[0]+": "+pair[1])
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func list[T any](items []T, text func(T) string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

var plainScalar = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL/](?:[\pL\pN_./()=*&'-]|[ :][\pL\pN/(*])*$`)
})

// scalar quotes all but the texts that every reader of YAML takes for themselves. Go's escapes are also YAML's.
func scalar(text string) string {
	if plainScalar().MatchString(text) && !slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}, strings.ToLower(text)) {
		return text
	}
	if quoted := strconv.Quote(text); !strings.Contains(text, `"`) || strings.Contains(text, "'") || strings.ReplaceAll(quoted, `\"`, `"`) != `"`+text+`"` {
		return quoted
	}
	return "'" + text + "'"
}

func unlessEmpty(text string) string {
	if text == "" {
		return ""
	}
	return scalar(text)
}

func ifTrue(flag bool) string {
	if flag {
		return "true"
	}
	return ""
}
