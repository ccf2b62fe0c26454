package showing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/webhelm/webhelm/host/internal/secret"
	"github.com/webhelm/webhelm/internal/bounded"
)

// maxNameWords is how many of a label's words make the name that is suggested for a parameter.
const maxNameWords = 3

// Value is something in a recording that can be a parameter.
type Value struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Name is the one that is suggested.
	Name string `json:"name"`
	Text string `json:"text"`
	// Kind is "text", or for what was not kept and so must be given, "private" or "file".
	Kind string `json:"kind"`
	// Secrets are the stored ones that may be typed there.
	Secrets []string `json:"secrets"`

	// whole is the text uncut, and steps are the ids of those that have it.
	whole string
	steps []string
}

type valueList []Value

// valuesIn lists what was entered, and then the texts by which records were picked. Each text is there once.
func valuesIn(steps []deed, secrets []secret.Info) []Value {
	var list valueList
	steps = slices.DeleteFunc(slices.Clone(steps), func(d deed) bool { return d.missed() != "" })
	for _, d := range steps {
		label := cmp.Or(d.Found.Target.Name, d.Label)
		switch {
		case d.Kind == upload:
			list.add(d, Value{Label: cmp.Or(label, "File"), Kind: "file"})
		case d.Private:
			private := Value{Label: cmp.Or(label, map[kind]string{open: "Address", dialog: "Answer"}[d.Kind], "Password"), Kind: "private"}
			for _, stored := range secrets {
				if d.Kind == fill && stored.Check(d.before) == nil {
					private.Secrets = append(private.Secrets, stored.Name)
				}
			}
			list.add(d, private)
		case d.isEdit():
			for _, text := range d.Values {
				list.addText(d, cmp.Or(label, "Text"), text)
			}
		}
	}
	for _, d := range steps {
		t := d.Found.Target
		if d.Kind == key {
			continue
		}
		for _, cell := range t.Row {
			if cell.Text != t.Name || t.Role == "radio" {
				list.addText(d, cmp.Or(cell.Column, "Row"), cell.Text)
			}
		}
		if label := map[string]string{"option": "Option", "radio": "Option", "link": "Link", "": "Item"}[t.Role]; label != "" && len(t.Row) == 0 && !d.isEdit() {
			list.addText(d, label, t.Name)
		}
	}
	return list
}

func (l *valueList) addText(d deed, label, text string) {
	at := slices.IndexFunc(*l, func(v Value) bool { return v.whole == text })
	switch {
	case strings.TrimSpace(text) == "":
	case at < 0:
		l.add(d, Value{Label: label, Kind: "text", Text: bounded.Text(text, maxShownChars), whole: text})
	default:
		v := &(*l)[at]
		if v.steps = append(v.steps, d.id); d.isEdit() && !strings.Contains(v.Label, label) {
			v.Label += ", " + label
		}
	}
}

func (l *valueList) add(d deed, v Value) {
	words := strings.FieldsFunc(strings.ToLower(v.Label), func(char rune) bool { return !unicode.IsLetter(char) })
	stem := cmp.Or(strings.Join(words[:min(len(words), maxNameWords)], "_"), "value")
	v.ID, v.Name, v.Secrets, v.steps = fmt.Sprint(len(*l)), stem, append([]string{}, v.Secrets...), []string{d.id}
	for n := 2; slices.ContainsFunc(*l, func(other Value) bool { return other.Name == v.Name }); n++ {
		v.Name = fmt.Sprint(stem, n)
	}
	*l = append(*l, v)
}
