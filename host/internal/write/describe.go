package write

import (
	"cmp"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/internal/bounded"
)

// Bounds on a description.
const (
	MaxFields     = 60
	MaxValueChars = 500
	maxNameChars  = 120
)

// Description is a write as a person is shown it, and as it is stored. It holds no secret.
type Description struct {
	// Method is the one that the server acts on, which a form may name in a field. It is Message for a WebSocket's.
	Method string `json:"method"`
	Host   string `json:"host"`
	Path   string `json:"path"`
	// Operation has the fields that say what is to be done, as in "action=trash", or is "".
	Operation string `json:"operation,omitempty"`
	// Deletes is true if it names an operation that takes something away.
	Deletes bool `json:"deletes,omitempty"`
	// Fields have the agent's own typing first, and hidden values last. More counts those that were left out or empty.
	Fields []Field `json:"fields,omitempty"`
	More   int     `json:"more,omitempty"`
}

// Describe hides the passwords, and whatever is named or shaped like a credential. Typed are the texts that the agent typed or chose.
func (r Request) Describe(hide redact.Passwords, typed []string) Description {
	all := r.fields()
	host, path, _ := r.address()
	d := Description{Method: bounded.Text(r.trueMethod(all), maxNameChars), Host: host, Deletes: r.deletes(all)}
	d.Path = bounded.Text(strings.TrimPrefix(hide.Scrub("http://host"+path), "http://host"), MaxValueChars)
	shown := func(f Field) Field {
		f.Typed = slices.ContainsFunc(typed, func(text string) bool { return text == f.Value || len(text) > 3 && strings.Contains(f.Value, text) })
		for name := range strings.SplitSeq(f.Name, ".") { // all inside a secret is secret
			if f.Value = hide.Field(name, f.Value); isToken(name) {
				f.Value = redact.Mark
			}
		}
		f.Name, f.Value = bounded.Text(hide.Body(f.Name), maxNameChars), bounded.Text(f.Value, MaxValueChars)
		return f
	}
	var operations []string
	for _, field := range r.operations(all) {
		if field = shown(field); field.Name != "_method" && field.Value != "-1" { // a menu in which nothing is chosen
			operations = append(operations, field.Name+"="+field.Value)
		}
	}
	d.Operation = bounded.Text(strings.Join(slices.Compact(operations), " "), maxNameChars)
	for _, field := range all {
		if field.Value != "" && len(d.Fields) < 20*MaxFields {
			d.Fields = append(d.Fields, shown(field))
		}
	}
	slices.SortStableFunc(d.Fields, func(a, b Field) int { return cmp.Compare(a.rank(), b.rank()) })
	d.Fields = d.Fields[:min(len(d.Fields), MaxFields)]
	d.More = len(all) - len(d.Fields)
	return d
}

func (f Field) rank() int {
	switch {
	case f.Typed:
		return 0
	case f.Value == redact.Mark:
		return 2
	}
	return 1
}

// String names the write in a line, as in "GET example.com/post.php (action=trash)".
func (d Description) String() string {
	line := d.Method + " " + d.Host + bounded.Text(d.Path, maxNameChars)
	if d.Operation != "" {
		line += " (" + d.Operation + ")"
	}
	return line
}
