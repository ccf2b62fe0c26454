// Package target says which element a step acted on, in words that hold after the page has changed.
package target

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const prefix = "target="

// Target is an element's role, name and row. Every part that is given must fit, and each text is a whole one.
// inpage/target describes elements, and finds them again.
type Target struct {
	Role string `json:"role,omitzero"`
	Name string `json:"name,omitzero"`
	// Row has the texts that tell the element's row, list item or card from the others.
	Row []Cell `json:"row,omitempty"`
	// In is the dialog, table, form or other part of the page around it: a role, and then any name.
	In string `json:"in,omitzero"`
	// Frame is the path of the frame's address, or "" for the page itself.
	Frame string `json:"frame,omitzero"`
	// Selector serves where the words do not single it out. It has no position and no generated id.
	Selector string `json:"selector,omitzero"`
}

// Cell is one text of a row, under its column's heading if it has one.
type Cell struct {
	Column string `json:"column,omitzero"`
	Text   string `json:"text"`
}

// Found is a target with what else was true of its element.
type Found struct {
	Target Target `json:"target,omitzero"`
	// Cells are all the texts of its row, of which a parameter may name another than Target does.
	Cells []Cell `json:"cells,omitempty"`
	// Alone is true if no other row has an element of its name.
	Alone bool `json:"alone,omitzero"`
	// Tied is true if only a position tells it from another element.
	Tied bool `json:"tied,omitzero"`
}

// AsSelector is the form that helpers take. It is JSON, so that no text of a page is read as syntax.
func (t Target) AsSelector() string {
	if t.Selector != "" && t.Role+t.Name+t.In+t.Frame == "" && len(t.Row) == 0 {
		return t.Selector
	}
	encoded, _ := json.Marshal(t) // strings always encode, and this way no >> is left in them
	return prefix + string(encoded)
}

// Of reads what AsSelector wrote.
func Of(selector string) (t Target, ok bool) {
	encoded, ok := strings.CutPrefix(selector, prefix)
	return t, ok && json.Unmarshal([]byte(encoded), &t) == nil
}

// WithTexts returns a copy in which change has rewritten the name and the texts around it.
func (t Target) WithTexts(change func(string) string) Target {
	t.Name, t.In, t.Row = change(t.Name), change(t.In), slices.Clone(t.Row)
	for i, cell := range t.Row {
		t.Row[i].Text = change(cell.Text)
	}
	return t
}

// String reads as in `button "Remove" in the row "Radio"`.
func (t Target) String() string {
	words := cmp.Or(t.Role, t.Selector, "text")
	if t.Name != "" {
		words += fmt.Sprintf(" %q", t.Name)
	}
	var texts []string
	for _, cell := range t.Row {
		texts = append(texts, cell.Text)
	}
	if texts != nil {
		words += fmt.Sprintf(" in the row %q", strings.Join(texts, " · "))
	}
	if t.In != "" {
		words += " in the " + t.In
	}
	return words
}
