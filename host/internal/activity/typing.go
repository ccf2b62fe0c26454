package activity

import (
	"slices"
)

// Conceal keeps what the person types at the dashboard out of later steps, as a form sent by GET would put it
// in their addresses. Text is all that they have typed into one field so far, and replaces the draft before it.
func (r *Recorder) Conceal(draft, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(r.byPerson), func(known string) bool { return known == draft })
	r.byPerson = others.With(text)
}
