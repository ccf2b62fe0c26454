package activity

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
)

// Story is what a session did: its steps, each with its writes.
type Story struct {
	Steps []Step
	// Unfinished are the writes of steps that are still running, or that a crash broke off.
	Unfinished []Write
}

// Step is a stored step with its writes.
type Step struct {
	store.Step
	Writes []Write
	// Failed is also true of a step whose Outcome is ok, if it gave up or the site answered it with an error.
	Failed bool
}

// Write is all that is known of one write.
type Write struct {
	write.Description
	Time    time.Time
	Verdict Verdict
	Reason  string
	// DecidedAt is zero without a verdict of the gate's.
	DecidedAt time.Time
	Status    int
	Error     string
}

// Story returns all that a session has done so far.
func (l *Log) Story(ctx context.Context, sessionID string) (story Story, err error) {
	steps, err := l.Steps(ctx, sessionID)
	if err != nil {
		return story, err
	}
	return l.storyOf(ctx, sessionID, steps, time.Time{})
}

// storyOf gives some steps the writes that have begun since a moment.
func (l *Log) storyOf(ctx context.Context, sessionID string, steps []store.Step, since time.Time) (story Story, err error) {
	writes, err := l.db.WritesSince(ctx, sessionID, since)
	places := map[int64]int{}
	for i, step := range steps {
		story.Steps, places[step.Began] = append(story.Steps, Step{Step: step}), i
	}
	for _, stored := range writes {
		at, known := places[stored.Step]
		if stored.Step == 0 { // it began after a restart of the daemon, and before any step
			at, known = lastBegunBy(steps, stored.Time)
		}
		switch {
		case known:
			story.Steps[at].Writes = append(story.Steps[at].Writes, writeOf(stored))
		case len(steps) == 0 || stored.Step > steps[0].Began: // otherwise its step has been pruned
			story.Unfinished = append(story.Unfinished, writeOf(stored))
		}
	}
	for i := range story.Steps {
		story.Steps[i].finishWords()
	}
	return story, err
}

// WritesSince returns those that a session's pages have begun since a moment, oldest first.
func (l *Log) WritesSince(ctx context.Context, sessionID string, since time.Time) (writes []Write, err error) {
	l.flushWrites()
	stored, err := l.db.WritesSince(ctx, sessionID, since)
	for _, w := range stored {
		writes = append(writes, writeOf(w))
	}
	return writes, err
}

func lastBegunBy(steps []store.Step, moment time.Time) (at int, found bool) {
	for i, step := range steps {
		if !step.Time.After(moment) {
			at, found = i, true
		}
	}
	return at, found
}

func writeOf(stored store.Write) Write {
	w := Write{Time: stored.Time, Verdict: Verdict(stored.Verdict), Reason: stored.Reason, Status: stored.Status, Error: stored.Error}
	_ = json.Unmarshal(stored.Description, &w.Description) // storable wrote it
	if w.Verdict != "" {
		w.DecidedAt = stored.DecidedAt
	} else if stored.ByPerson {
		w.Verdict = ByPerson
	}
	if !w.Sent() {
		w.Error = "" // it is the gate's own refusal
	}
	return w
}

// Sent reports whether the write was let go to its server.
func (w Write) Sent() bool {
	return w.Verdict == "" || w.Verdict == Approved || w.Verdict == Granted || w.Verdict == ByPerson
}

// Refused reports whether the person, or their setting, said no to it.
func (w Write) Refused() bool { return w.Verdict == Denied || w.Verdict == Declined }

// Failed reports whether it was sent, and met an error. A page that gives up a request has met none.
func (w Write) Failed() bool {
	return w.Status >= http.StatusBadRequest || w.Error != "" && w.Error != "net::ERR_ABORTED"
}

// Decision says what the gate did, in words. It is "" for a write that met none.
func (w Write) Decision() string {
	return map[Verdict]string{
		Held: "held", Approved: "approved", Granted: "allowed by a grant", ByPerson: "sent by the person", Denied: "denied",
		Declined: "declined", Expired: "not answered in time", Replaced: "replaced by a retry", Dropped: "dropped while held",
	}[w.Verdict]
}

// Answer says what came back, in words.
func (w Write) Answer() string {
	switch {
	case !w.Sent():
		return "not sent"
	case w.Status != 0:
		return strings.TrimSpace(fmt.Sprint(w.Status, " ", http.StatusText(w.Status)))
	case w.Method == write.Message:
		return "sent"
	case w.Error != "":
		return helper.NetworkReason(w.Error)
	}
	return "no answer seen"
}

// Result is Decision and Answer in one phrase, as in "approved, 302 Found".
func (w Write) Result() string { return strings.TrimPrefix(w.Decision()+", "+w.Answer(), ", ") }
