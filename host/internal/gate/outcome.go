package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/internal/bounded"
)

// outcome is what became of a write, until the agent has been told.
type outcome struct {
	tabID, note string
	// failure is set if a step must fail for it: step, while that runs, or else the next.
	failure error
	step    *step
}

func noteOf(failure error) string {
	return fmt.Sprintf("%s: %s", fault.CodeOf(failure), fault.From(failure).Cause)
}

func (g *Gate) noteLocked(tabID, note string) {
	g.outcomes = bounded.Append(g.outcomes, maxRemembered, &outcome{tabID: tabID, note: note})
}

// failLocked has the agent's step fail. A CDP client has had a network error, and no step of its own.
func (g *Gate) failLocked(cause *input, tabID string, failure error) {
	g.noteLocked(tabID, noteOf(failure))
	last := g.outcomes[len(g.outcomes)-1]
	if cause == nil || cause.step != nil {
		last.failure = failure
	}
	if cause != nil {
		last.step = cause.step
	}
}

func (o *outcome) fails(s *step) bool { return o.failure != nil && !s.Looks && s.answersFor(o.step) }

// takeFailureLocked returns the first failure that is a step's to report, and forgets all such.
func (s *step) takeFailureLocked() (failure error) {
	g := s.gate
	if at := slices.IndexFunc(g.outcomes, func(o *outcome) bool { return o.fails(s) }); at >= 0 {
		failure = g.outcomes[at].failure
		if g.outcomes[at].step != s && g.outcomes[at].step != nil {
			late := fault.From(failure)
			failure = fault.New(late.Code, "after an earlier step, %s", late.Cause).Then("%s", late.Next)
		}
	}
	g.outcomes = slices.DeleteFunc(g.outcomes, func(o *outcome) bool { return o.fails(s) })
	return failure
}

// Notes implements tab.Gate.
func (s *step) Notes(t *tab.Tab) (notes []string) {
	g := s.gate
	g.update(func() {
		g.outcomes = slices.DeleteFunc(g.outcomes, func(o *outcome) bool {
			if s.answersFor(o.step) && !slices.Contains(notes, o.note) {
				notes = append(notes, o.note)
			}
			return s.answersFor(o.step)
		})
		notes = notes[max(0, len(notes)-tab.MaxNotices):]
		for _, p := range g.prompts {
			p.told = true
			notes = append(notes, fmt.Sprintf("%s: %s waits for the person's yes", fault.WriteHeld, p.name))
		}
		notes = append(notes, g.backgroundLocked(t.ID())...)
	})
	return notes
}

// backgroundLocked lists a tab's writes that nobody was asked about: the latest of each kind.
func (g *Gate) backgroundLocked(tabID string) []string {
	var listed, kinds []string
	for _, w := range slices.Backward(g.held) {
		if kind := w.description.String(); w.TabID == tabID && w.prompt == nil && !slices.Contains(kinds, kind) {
			kinds, listed = append(kinds, kind), append(listed, fmt.Sprintf("write %d, %s", w.number, kind))
		}
	}
	if len(listed) == 0 {
		return nil
	}
	if more := len(listed) - tab.MaxNotices; more > 0 {
		listed = append(listed[:tab.MaxNotices], fmt.Sprintf("%d more", more))
	}
	return []string{"held in the background: " + strings.Join(listed, "; ") + ". If the task needs one: request_write(number)"}
}
