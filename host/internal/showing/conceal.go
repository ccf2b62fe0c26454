package showing

import (
	"slices"

	"github.com/webhelm/webhelm/host/internal/redact"
)

// conceal takes the passwords out of a step, and leaves it sharing nothing with the tape.
func (d *deed) conceal(passwords redact.Passwords) {
	blot := passwords.Blotter().Blot
	each := func(texts []string, change func(string) string) (changed []string) {
		for _, text := range texts {
			changed = append(changed, change(text))
		}
		return changed
	}
	text := d.value()
	switch {
	case d.Kind == fill && (redact.HoldsKey(text) || blot(text) != text), d.Kind == open && passwords.Scrub(text) != text:
		d.Private = true
	case text == "":
		d.Private = false
	}
	if d.Private {
		d.Values = nil
	}
	named := d.Found.Target
	if d.Found.Target = named.WithTexts(blot); d.Found.Target.AsSelector() != named.AsSelector() || blot(named.Selector) != named.Selector {
		d.Found.Tied, d.Found.Target.Selector = true, "" // no page will show the blot
	}
	d.Found.Cells = slices.Clone(d.Found.Cells)
	for i, cell := range d.Found.Cells {
		d.Found.Cells[i].Text = blot(cell.Text)
	}
	d.Label, d.question, d.Values, d.alerts = blot(d.Label), blot(d.question), each(d.Values, blot), each(d.alerts, passwords.Scrub)
	d.before, d.after = passwords.Scrub(d.before), passwords.Scrub(d.after)
	d.writes = slices.Clone(d.writes)
	for i, w := range d.writes {
		d.writes[i] = new(*w)
	}
}
