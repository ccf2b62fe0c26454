package gate

import (
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// personLag is how much later than a write the report of the press that caused it may come, or than an agent's press its report.
	personLag = 300 * time.Millisecond
	// rhythmSlack is how far a page's timer may be off.
	rhythmSlack = 250 * time.Millisecond
)

// Words tell the person of a step.
type Words struct {
	// Step is what the agent did, and Row the text around its control.
	Step, Row string
	// Value is what it typed or chose, unless that is private.
	Value string
}

// input is all that one step sent to one tab. The gate's lock guards it.
type input struct {
	words        Words
	confirmation string
	// step is nil for a CDP client's input.
	step *step
	tab  *tab.Tab
	// began is when the step first sent the tab something, and at when it last did.
	began, at time.Time
	// left is set once the tab has another document, and sawDocument once the gate has seen a request for one.
	left, sawDocument bool
	// prompt is the one that the input has had, if any.
	prompt *prompt
}

// isRecent also counts the whole time for which a caller's script runs.
func (in *input) isRecent() bool {
	return in != nil && (time.Since(in.at) < write.InputWindow || in.step != nil && in.step.scriptRuns())
}

// NoteClientInput records what a CDP client is about to send a tab.
func (g *Gate) NoteClientInput(t *tab.Tab, words Words) {
	g.update(func() { g.noteInputLocked(t, nil, words) })
}

func (g *Gate) noteInputLocked(t *tab.Tab, by *step, words Words) {
	in, earlier := g.inputs[t.ID()], g.inputs[t.ID()]
	if in == nil || in.step != by || by == nil || in.left {
		in = &input{step: by, tab: t, began: time.Now()}
	}
	in.words, in.at = words, time.Now()
	// The answer to a dialog finishes the step that opened it.
	if dialog := t.Dialogs.Open(); dialog != nil && earlier != nil {
		in.words, in.confirmation = earlier.words, dialog.Message
	}
	g.noteTypedLocked(words.Value)
	g.inputs[t.ID()], g.latest, g.personAt = in, in, time.Time{}
}

func (g *Gate) noteTypedLocked(value string) {
	if value != "" && !slices.Contains(g.typed, value) {
		g.typed = bounded.Append(g.typed, maxRemembered, value)
	}
}

// causeLocked returns the input that a write follows, or nil for one that the page sends by itself.
func (g *Gate) causeLocked(r Request) *input {
	in := g.inputs[r.TabID]
	switch {
	case r.Type == "CSPViolationReport" || r.Type == "Ping" && !consent.SameDomain(r.URL, r.PageURL):
		return nil // on many sites each press sends one to count it
	case r.Top && in == nil: // a popup
		in = g.latest
	case in != nil && !r.Top && (in.left || in.step != nil && in.step.Navigates || in.sawDocument && r.Type == "Ping"):
		return nil // what a page sends as it is left, or as it loads
	}
	if !in.isRecent() {
		return nil
	}
	return in
}

// keepsRhythmLocked reports whether a write comes just when the page's own last two of its kind would have the next.
// A page that polls by POST would otherwise be blamed on every input.
func (g *Gate) keepsRhythmLocked(w *held) bool {
	var times []time.Time
	for _, other := range g.held {
		if other.unprovoked && other.TabID == w.TabID && other.shape.Key == w.shape.Key {
			times = append(times, other.began)
		}
	}
	if len(times) < 2 || w.Top {
		return false
	}
	period, since := times[len(times)-1].Sub(times[len(times)-2]), w.began.Sub(times[len(times)-1])
	return (since - period).Abs() < min(period/2, rhythmSlack)
}

// noteDocumentLocked records that a tab asks for a document, which ends a navigation that was held there.
func (g *Gate) noteDocumentLocked(r Request) {
	if in := g.inputs[r.TabID]; in != nil {
		in.sawDocument = true
	}
	identity := ""
	if r.IsWrite() {
		identity = r.Identity()
	}
	g.giveUpLocked(func(w *held) bool { return w.Top && w.TabID == r.TabID && w.identity != identity })
}

// NoteInput records a press or a key in one of the session's tabs, which is the person's if they have the session.
func (g *Gate) NoteInput() {
	g.update(func() {
		in := g.latest
		if byAgent := in != nil && (time.Since(in.at) < personLag || in.step != nil && in.step.scriptRuns()); !byAgent {
			g.personAt = time.Now()
		}
	})
}

// personLocked reports whether the person has the session, and whether they have given a tab input since they took it.
// Until then a page's writes are still its own, or the agent's.
func (g *Gate) personLocked() (inControl, acted bool) {
	since := g.config.Handover.Since()
	return !since.IsZero(), !since.IsZero() && g.personAt.After(since)
}
