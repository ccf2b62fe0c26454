package showing

import (
	"cmp"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/page/target"
)

// kind says what the person did. The page reports the first seven.
type kind string

const (
	click  kind = "click"
	fill   kind = "fill"
	choose kind = "choose"
	tick   kind = "tick"
	key    kind = "key"
	upload kind = "upload"
	// gap is something that no step can repeat. Its value says what, in words.
	gap kind = "gap"

	dialog kind = "dialog"
	open   kind = "open"
	back   kind = "back"
	reload kind = "reload"
)

// input is Step in inpage/showing/steps.js.
type input struct {
	Kind      kind
	Found     target.Found
	Element   string
	Label     string
	Values    []string
	Private   bool
	On        bool
	Button    string
	Modifiers []string
	OnField   bool
	Doubtful  bool
	Anew      bool
}

// deed is one thing that the person did, with what followed.
type deed struct {
	input
	id string
	// tab counts from 1, in the order in which the tabs opened.
	tab    int
	clicks int
	// active is when it, or something that followed from it, was last heard of.
	active time.Time
	// before and after are its tab's addresses.
	before, after string
	moved         bool
	writes        []*activity.Write
	alerts        []string
	// question is that of the dialog which it opened.
	question string
}

func (d deed) value() string {
	if len(d.Values) == 0 {
		return ""
	}
	return d.Values[0]
}

func (d deed) isEdit() bool { return d.Kind == fill || d.Kind == choose }

// continues reports whether d only corrects or completes an earlier deed.
func (d deed) continues(earlier deed) bool {
	if d.Kind == gap {
		return earlier.Kind == gap && earlier.value() == d.value() && earlier.Label == d.Label && earlier.Doubtful == d.Doubtful
	}
	return d.isEdit() && !d.Anew && earlier.Kind == d.Kind && earlier.Element == d.Element
}

// absorb takes over what followed a deed that is no step itself.
func (d *deed) absorb(other deed) {
	d.writes, d.alerts = slices.Concat(d.writes, other.writes), slices.Concat(d.alerts, other.alerts)
	d.question = cmp.Or(d.question, other.question)
	if other.tab == d.tab {
		d.after, d.moved = other.after, d.moved || other.moved
	}
}

// stepsOf reduces what the person did to what a replay must do. The first deed is always kept.
func stepsOf(deeds []*deed) (steps []deed) {
	for _, next := range deeds {
		d := *next
		if len(steps) == 0 {
			steps = append(steps, d)
			continue
		}
		if last := steps[len(steps)-1]; len(steps) > 1 && last.onlyLedTo(d) {
			if d.Kind == upload {
				d.Found, d.Label = last.Found, last.Label
			}
			steps = steps[:len(steps)-1]
			steps[len(steps)-1].absorb(last)
		}
		last := &steps[len(steps)-1]
		if d.leaves(*last) {
			d.input = input{Kind: key, Values: []string{"Tab"}, Element: last.Element, Doubtful: d.Doubtful}
		}
		if d.Doubtful && !d.moved && d.question == "" && d.writes == nil {
			last.absorb(d)
		} else if earlier := corrected(steps, d); earlier != nil {
			earlier.Values, earlier.Private = d.Values, earlier.Private || d.Private
			earlier.absorb(d)
		} else {
			steps = append(append(steps, focusFor(d, *last)...), d)
		}
	}
	return steps
}

// onlyLedTo reports whether d is a press that the next deed's own step makes: into its field, or on what opens its file chooser.
func (d deed) onlyLedTo(next deed) bool {
	return d.Kind == click && !d.moved && d.writes == nil && d.tab == next.tab &&
		(next.Kind == upload && next.On || next.Kind == fill && d.OnField && d.Element == next.Element)
}

// leaves reports whether d is a press that matters only because it takes the focus out of a field, which a page may then save.
func (d deed) leaves(last deed) bool {
	onNothing := !d.OnField && d.Found.Tied && d.Found.Target.Role == "" && !d.moved
	return d.Kind == click && d.Button == "left" && last.Kind == fill && last.tab == d.tab && (onNothing || d.OnField && d.writes != nil)
}

// corrected returns the step to which an edit belongs. A text may be corrected later, until the person does more than fill in.
func corrected(steps []deed, d deed) *deed {
	for i := len(steps) - 1; i >= 0; i-- {
		step := &steps[i]
		if d.continues(*step) {
			return step
		}
		if d.Kind != fill || !step.isEdit() && step.Kind != tick || step.writes != nil || step.moved {
			break
		}
	}
	return nil
}

// focusFor has the press that puts a replay in the field that a key went to, unless it is there.
func focusFor(d, last deed) []deed {
	if d.Kind != key || !d.OnField || last.Element == d.Element {
		return nil
	}
	focus := input{Kind: click, Found: d.Found, Element: d.Element, Label: d.Label, Button: "left"}
	return []deed{{input: focus, id: d.id + " focus", tab: d.tab, before: d.before, after: d.before}}
}
