// Package trace carries what one helper call learns on the page to the activity log.
package trace

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/target"
)

// Trace is what a call learns for the activity log.
type Trace struct {
	// Progress is how far the call has come, which decides whether it may start over.
	Progress Progress
	// Found describes the call's elements, by selector, so that a replay can find them again. Without it none is described.
	Found map[string]target.Found
	// Acts has every element described. Otherwise only those of refs are: the text of what is read is no name.
	Acts bool
	// URL returns the tab's address, and Address is what it was once earlier steps had finished, or "".
	URL     func() string
	Address string
	// Alerts are those that the page showed by then, or had shown since they were last asked for.
	Alerts []string
	// Sent is when its first input left, or its load was asked for.
	Sent time.Time
	// Exact refuses an element or an option that matches only by a part, as a replay must.
	Exact bool
	// Public is true once typed text is known not to be a password.
	Public bool
	// Names are what the page calls the controls that the call has met, by selector. That of "" has the keyboard.
	Names map[string]string
	// Row is the text of the row, or the like, around the control that the call acts on, or "". It is known before input is sent.
	Row string
	// ShowRow turns a row's text into Row. Without it no row is looked for.
	ShowRow func(text string) string
	// OnSending, if set, is called before each input leaves.
	OnSending func()
	// OnName, if set, is called when Names has changed.
	OnName func()
	// OnBlocked, if set, is told when the call waits for an obstacle to go, and when it no longer does.
	OnBlocked func(blocked bool)

	// rowOf is the selector whose row is Row.
	rowOf string
	// inexact has, by selector, the quoted texts of which it matched only a part.
	inexact map[string]string
}

// Progress only advances. Its zero value stands for a call that is neither an action nor a navigation.
type Progress int

// Preparing has sent nothing yet, Loading has asked for a document, and Acted has sent input.
const (
	Preparing Progress = iota + 1
	Loading
	Acted
)

// Reach advances Progress.
func (t *Trace) Reach(progress Progress) { t.Progress = max(t.Progress, progress) }

// NoteSending comes just before input leaves, or a load is asked for.
func (t *Trace) NoteSending() {
	if t.OnSending != nil {
		t.OnSending()
	}
	if t.Sent.IsZero() {
		t.NotePage(nil)
		t.Sent = time.Now()
	}
}

// NotePage keeps what the steps before this one led to, until it sends input itself.
func (t *Trace) NotePage(alerts []string) {
	if t.URL != nil && t.Sent.IsZero() {
		t.Address, t.Alerts = t.URL(), append(t.Alerts, alerts...)
	}
}

type traceKey struct{}

// New returns the trace for one call. If ctx has a trace already, that one learns what the call finds too.
func New(ctx context.Context) *Trace {
	if outer := From(ctx); outer.Found != nil {
		return &Trace{Found: outer.Found, Names: map[string]string{}}
	}
	return &Trace{Found: map[string]target.Found{}, Names: map[string]string{}}
}

// With has the one call that runs under ctx fill trace in.
func With(ctx context.Context, trace *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

// From returns the trace of the call that runs under ctx, or one that nobody reads.
func From(ctx context.Context) *Trace {
	if trace, ok := ctx.Value(traceKey{}).(*Trace); ok {
		return trace
	}
	return &Trace{}
}

// NoteName keeps the first name that a selector is found to have.
func (t *Trace) NoteName(selector, name string) {
	if t.Names == nil || name == "" || t.Names[selector] != "" {
		return
	}
	t.Names[selector] = name
	if t.OnName != nil {
		t.OnName()
	}
}

// NoteBlocked calls OnBlocked.
func (t *Trace) NoteBlocked(blocked bool) {
	if t.OnBlocked != nil {
		t.OnBlocked(blocked)
	}
}

// WantsRow is true for the call's first selector, each time that it is looked for before input is sent.
func (t *Trace) WantsRow(selector string) bool {
	return t.ShowRow != nil && t.Progress < Acted && (t.rowOf == "" || t.rowOf == selector)
}

// NoteRow keeps the row of a selector for which it was wanted. One that only repeats the control's name is none.
func (t *Trace) NoteRow(selector, text string) {
	if t.rowOf, t.Row = selector, ""; text != "" && text != t.Names[selector] {
		t.Row = t.ShowRow(text)
	}
}

// NoteInexact keeps what a selector last matched by a part, which may be nothing.
func (t *Trace) NoteInexact(selector, texts string) {
	if texts == "" {
		delete(t.inexact, selector)
		return
	}
	if t.inexact == nil {
		t.inexact = map[string]string{}
	}
	t.inexact[selector] = texts
}

// TakeInexact returns a note on the matches that were not exact, once.
func (t *Trace) TakeInexact() string {
	defer clear(t.inexact)
	if len(t.inexact) == 0 {
		return ""
	}
	return "matched " + strings.Join(slices.Sorted(maps.Values(t.inexact)), ", ")
}
