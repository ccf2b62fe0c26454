package showing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/internal/bounded"
)

// maxShownChars bounds a value as it is shown. The routine gets all of it.
const maxShownChars = 200

// View is a recording as extension/shared/recording.js draws it. Its Phase is "" if there is none.
type View struct {
	Phase   phase  `json:"phase"`
	Session string `json:"session"`
	Site    string `json:"site"`
	Since   int64  `json:"since"`
	// Note states its limits, or why it ended by itself.
	Note   string  `json:"note"`
	Steps  []Step  `json:"steps,omitzero"`
	Values []Value `json:"values,omitzero"`
	// Taken are the names that routines have.
	Taken []string `json:"taken,omitzero"`
	// Name is that of the saved routine, and Command runs it.
	Name    string `json:"name"`
	Command string `json:"command"`
}

// Step is one in words.
type Step struct {
	ID      string `json:"id"`
	Words   string `json:"words"`
	Value   string `json:"value"`
	Follows string `json:"follows"`
	// Gap is true if it could not be recorded.
	Gap bool `json:"gap"`
}

// View has only the phase unless it is detailed.
func (s *Studio) View(detailed bool) View {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.take
	if t == nil {
		return View{}
	}
	view := View{Phase: t.phase, Session: t.session, Since: t.since.UnixMilli()}
	if !detailed {
		return view
	}
	steps := t.steps
	switch t.phase {
	case saved:
		view.Name, view.Command = t.routine.Name, commandFor(t.routine)
	case review:
		view.Note, view.Values, view.Taken = t.note, t.values, s.shelf.Names()
	default:
		steps = t.tape.steps()
		view.Note = fmt.Sprintf("Only this tab and those that its pages open, for up to %d steps or %.0f minutes. No agent can see them meanwhile.", maxSteps, maxTime.Minutes())
	}
	view.Steps = []Step{}
	for _, d := range steps {
		view.Site, view.Steps = cmp.Or(view.Site, consent.HostOf(d.after)), append(view.Steps, d.shown())
	}
	return view
}

func commandFor(r *routine.Routine) string {
	command := "webhelm routine run " + r.Name
	for _, param := range r.Params {
		command += " --arg " + param.Name + "=…"
	}
	return command
}

func (d deed) shown() Step {
	if missed := d.missed(); missed != "" {
		return Step{ID: d.id, Words: "Not recorded: you " + missed, Follows: "A run stops here and asks you to do it", Gap: true}
	}
	step := Step{ID: d.id, Words: d.words(), Value: bounded.Text(strings.Join(d.Values, ", "), maxShownChars)}
	switch {
	case d.Private:
		step.Value = "••••••"
	case d.Kind == key:
		step.Value = d.chord()
	}
	var follows []string
	for _, w := range d.writes {
		follows = append(follows, fmt.Sprintf("%s %s: %s", w.Method, w.Path, w.Answer()))
	}
	for _, alert := range d.alerts {
		follows = append(follows, fmt.Sprintf("The page said “%s”", alert))
	}
	step.Follows = bounded.Text(strings.Join(follows, " · "), maxShownChars)
	return step
}

func (d deed) chord() string {
	return strings.Join(slices.Concat(d.Modifiers, d.Values), "+")
}

// element names what was acted on, as in `“Remove” in the row “Radio”`.
func (d deed) element() string {
	t := d.Found.Target
	words := "something without a name"
	if name := cmp.Or(t.Name, d.Label); name != "" {
		words = "“" + name + "”"
	} else if t.Role != "" {
		words = "a " + t.Role
	}
	var texts []string
	for _, cell := range t.Row {
		if cell.Text != t.Name {
			texts = append(texts, cell.Text)
		}
	}
	if texts != nil {
		words += " in the row “" + strings.Join(texts, " · ") + "”"
	}
	return words
}

func (d deed) words() string {
	either := func(yes, no string) string { return map[bool]string{true: yes, false: no}[d.On] }
	switch d.Kind {
	case click:
		verb := map[string]string{"right": "Right-click ", "middle": "Middle-click "}[d.Button]
		if d.clicks == 2 {
			verb = "Double-click "
		}
		return cmp.Or(verb, "Click ") + d.element()
	case fill:
		if d.value() == "" && !d.Private {
			return "Empty " + d.element()
		}
		return "Type into " + d.element()
	case choose:
		return "Choose in " + d.element()
	case tick:
		return either("Tick ", "Untick ") + d.element()
	case upload:
		return "Give a file to " + d.element()
	case dialog:
		return "Answer the dialog with " + either("OK", "Cancel")
	}
	return map[kind]string{key: "Press", open: "Open", back: "Go back", reload: "Reload the page"}[d.Kind]
}

// missed says what the person did that no step can repeat, or is "".
func (d deed) missed() string {
	switch {
	case d.Kind == gap && d.Label != "":
		return fmt.Sprintf("%s (“%s”)", d.value(), d.Label)
	case d.Kind == gap:
		return d.value()
	case d.Found.Tied && d.Kind != key:
		return "used " + d.element() + ", which only its place tells from others"
	}
	return ""
}
