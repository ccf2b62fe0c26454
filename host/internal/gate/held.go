package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/workspace"
)

// maxHeld bounds a session's held writes. The oldest that nobody was asked about is dropped.
const maxHeld = 100

// held is a write that needs a yes. The gate's lock guards it.
type held struct {
	Request
	// number is what the agent knows it by, once it is held.
	number      int
	began       time.Time
	description write.Description
	shape       write.Shape
	identity    string
	// unprovoked is set if no input is behind it.
	unprovoked bool
	// prompt is nil for a write in the background.
	prompt *prompt
}

func (g *Gate) describeLocked(r Request) *held {
	return &held{Request: r, began: time.Now(), description: r.Describe(g.passwords(), g.typed), shape: r.Shape(), identity: r.Identity()}
}

func (g *Gate) log(w *held, verdict activity.Verdict, reason string) {
	g.config.Log(activity.Decision{Key: cmp.Or(w.NetworkID, w.ID), Began: w.began, Tab: w.TabID, Write: w.description, Verdict: verdict, Reason: reason})
}

func (g *Gate) holdLocked(w *held, cause *input, setting workspace.Writes) {
	g.count++
	w.number, w.unprovoked = g.count, cause == nil
	w.Hold()
	w.noteGated(true)
	g.log(w, activity.Held, "")
	mayAsk := w.Top || cause != nil && (cause.prompt == nil || cause.prompt.takesMore())
	switch {
	case setting == workspace.DenyWrites:
		g.listRefusal(w, nil)
	case mayAsk:
		g.replaceLocked(w, cause)
		g.promptForLocked(w, cause)
	}
	g.held = append(g.held, w)
	if at := slices.IndexFunc(g.held, func(other *held) bool { return other.prompt == nil }); len(g.held) > maxHeld {
		g.dropLocked(g.held[max(at, 0)], activity.Dropped, "")
	}
}

// replaceLocked drops the copies that an earlier attempt left, so that the person cannot approve both.
func (g *Gate) replaceLocked(w *held, cause *input) {
	for _, other := range slices.Clone(g.held) {
		if other.identity == w.identity && (cause == nil || other.prompt == nil || other.prompt != cause.prompt) {
			g.dropLocked(other, activity.Replaced, "")
		}
	}
}

// forgetLocked takes a write out of the gate, and out of its prompt.
func (g *Gate) forgetLocked(w *held) {
	g.held = slices.DeleteFunc(g.held, func(other *held) bool { return other == w })
	if p := w.prompt; p != nil {
		if p.writes = slices.DeleteFunc(p.writes, func(other *held) bool { return other == w }); len(p.writes) == 0 {
			g.closeLocked(p)
		}
	}
}

func (g *Gate) sendLocked(w *held, verdict activity.Verdict) {
	g.forgetLocked(w)
	g.sent = bounded.Append(g.sent, maxRemembered, w.ID)
	g.log(w, verdict, "")
	if w.Page != nil && w.number != 0 && !w.Top {
		defer w.Page.Settle.NoteStep()() // so that the next step waits for its answer
	}
	w.noteGated(false)
	w.Continue(func() {
		g.update(func() {
			g.log(w, activity.Dropped, "")
			g.failLocked(nil, w.TabID, givenUp(w))
		})
	})
}

func (g *Gate) dropLocked(w *held, verdict activity.Verdict, reason string) {
	g.forgetLocked(w)
	g.log(w, verdict, reason)
	w.Abort()
	w.noteGated(false)
}

// denyLocked refuses a write that an input, or a load, led to.
func (g *Gate) denyLocked(w *held, cause *input) {
	g.dropLocked(w, activity.Denied, "")
	g.listRefusal(w, cause)
	g.failLocked(cause, w.TabID, g.denied(w))
}

func (g *Gate) denied(w *held) error {
	why := "this session may only read"
	if !g.mayGrantSite(w) {
		why = "the person lets agents only read there"
	}
	return fault.New(fault.WriteDenied, "%s was not sent: %s", w.description, why).
		Then("do not work around it; tell the user, who can grant it if it only reads. The page may show a change that was not saved")
}

func givenUp(w *held) error {
	return fault.New(fault.WriteDenied, "%s was not sent: its page gave it up while it was held", w.description).Then("look() before you repeat the step")
}

// giveUpLocked drops the writes that can no longer be sent.
func (g *Gate) giveUpLocked(which func(*held) bool) {
	for _, w := range slices.Clone(g.held) {
		if !which(w) {
			continue
		}
		if w.prompt != nil {
			g.reportLocked(w.prompt, givenUp(w))
		}
		g.dropLocked(w, activity.Dropped, "")
	}
}

// NoteEnd records that a request has failed, as one does that its page gives up.
func (g *Gate) NoteEnd(networkID string) {
	g.update(func() {
		g.giveUpLocked(func(w *held) bool {
			return w.NetworkID == networkID && !w.Top // a navigation that ends may be about to be retried
		})
		if slices.ContainsFunc(g.held, func(w *held) bool { return w.NetworkID == networkID }) {
			time.AfterFunc(personLag, func() {
				g.update(func() { g.giveUpLocked(func(w *held) bool { return w.NetworkID == networkID }) })
			})
		}
	})
}

// NoteCommit records that a tab has a new document. A write that the person is asked about may outlive its page, as a beacon does.
func (g *Gate) NoteCommit(tabID string) {
	g.update(func() {
		if in := g.inputs[tabID]; in != nil {
			in.left = true
		}
		g.giveUpLocked(func(w *held) bool { return w.TabID == tabID && (w.prompt == nil || w.Method == write.Message) })
	})
}

// Leave drops a tab's writes. It comes before anything that makes Chrome let go of the tab, which would send them.
func (g *Gate) Leave(tabID string) {
	g.update(func() {
		g.giveUpLocked(func(w *held) bool { return w.TabID == tabID })
		delete(g.inputs, tabID)
	})
}

// Review applies a change in the person's rules or grants to the writes that are held.
// A looser rule sends none that the person is being asked about.
func (g *Gate) Review() { g.update(g.reviewLocked) }

func (g *Gate) reviewLocked() {
	for _, w := range slices.Clone(g.held) {
		_, setting := g.settings(w.Request)
		switch {
		case w.prompt == nil && (!setting.Limits() || w.shape.Grantable && g.config.Book.Has(w.shape.Key)):
			g.sendLocked(w, activity.Granted)
		case w.prompt != nil && setting == workspace.DenyWrites:
			g.reportLocked(w.prompt, g.denied(w))
			g.dropLocked(w, activity.Denied, "")
		}
	}
}
