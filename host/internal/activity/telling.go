package activity

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
)

// lastSteps is how many of a session's steps are read to see how it went.
const lastSteps = 20

// Script is the subject of a sentence about one.
const Script = "The script"

// wordsOf describes a step from what is stored of it. That serves a session's start, a failed
// script, and the steps that were stored without words.
func wordsOf(step store.Step, result any) Doing {
	var failure error
	if step.Outcome != outcomeOK {
		failure = &fault.Error{Code: fault.Code(step.Outcome)}
	}
	name := step.Helper
	switch {
	case name == "exec" && failure != nil:
		return Doing{Words: helper.Failure(Script, fault.From(failure)), Failed: true}
	case name == "start":
		name = "goto_url"
	}
	h, err := helper.Lookup(name)
	if err != nil {
		h = &helper.Helper{Name: name}
	}
	scrubbed := func(text string) string { return text }
	words, failed := helper.Narration{Helper: h, Args: h.StoredArgs(step.Replay, step.Target), Scrub: scrubbed}.Outcome(result, failure)
	return Doing{Words: words, Failed: failed}
}

// finishWords adds what was not known, or not said, when the step was stored.
func (s *Step) finishWords() {
	seen, _ := SeenBy(*s)
	s.Failed = s.Outcome != outcomeOK || seen.Failed || seen.GaveUp || seen.Status != 0
	switch at := slices.IndexFunc(s.Writes, func(w Write) bool { return w.Failed() && w.IsFor(s.URL) }); {
	case seen.Failed || IsMark(s.Helper):
	case seen.Status != 0:
		s.Words += ", but " + helper.StatusReason(seen.Status)
	case s.Failed && strings.HasPrefix(s.Words, "Could not") && s.Outcome != string(fault.NotFound) && !strings.Contains(s.Words, ": "):
		s.Words += ": " + helper.Reason(&fault.Error{Code: fault.Code(s.Outcome)})
	case !s.Failed && seen.Sent != 0 && at >= 0: // its answer may have come after the step had ended
		s.Words, s.Failed = s.Words+", but "+s.Writes[at].failure(), true
	}
}

func (w Write) failure() string {
	if w.Status >= http.StatusBadRequest {
		return helper.StatusReason(w.Status)
	}
	return helper.NetworkReason(w.Error)
}

// IsFor reports whether the write seems to be for the site of a page, and not for a third party's statistics.
func (w Write) IsFor(page string) bool {
	domain := func(host string) string { return write.Domain(write.NameOf(host)) } // a site's API may be on another port
	// A service on another domain may keep the site's data.
	holdsData := w.Method != http.MethodPost && w.Method != http.MethodGet || slices.ContainsFunc(w.Fields, func(f write.Field) bool { return f.Typed })
	return w.Method != write.Message && (holdsData || domain(w.Host) == domain(write.Request{URL: page}.Host()))
}

// UnsaidValue is the step's Value, unless its words have that already.
func (s Step) UnsaidValue() string {
	if h, err := helper.Lookup(s.Helper); err == nil && h.Chooses() {
		words := strings.ToLower(s.Words)
		if strings.Contains(words, strings.ToLower(s.Value)) || strings.Contains(words, "tick") {
			return ""
		}
	}
	return s.Value
}

// LedTo is the address that a press led to, or "".
func (s Step) LedTo() string {
	seen, _ := SeenBy(s)
	if h, err := helper.Lookup(s.Helper); err != nil || !h.Destructive || seen.Before == nil || seen.Before.URL == seen.After.URL {
		return ""
	}
	return seen.After.URL
}

// Ending tells how a session ended.
type Ending struct {
	Words string
	// State is one of the three below.
	State string
}

// A session that EndedEarly was stopped before its agent had finished, with nothing gone wrong.
const (
	EndedWell  = "done"
	EndedBadly = "failed"
	EndedEarly = "stopped"
)

// HowItWent judges a session by its runs, or without any by its last step.
func (l *Log) HowItWent(ctx context.Context, sessionID string) (Ending, error) {
	l.flush()
	runs, err := l.db.ActivityOf(ctx, sessionID, RunMark)
	if err != nil {
		return Ending{}, err
	}
	failed, lastFailure := 0, ""
	for _, run := range runs {
		if run.Outcome != outcomeOK {
			failed, lastFailure = failed+1, run.Words
		}
	}
	switch {
	case failed > 0 && len(runs) > 1:
		return Ending{fmt.Sprintf("%d of %d runs failed. %s", failed, len(runs), lastFailure), EndedBadly}, nil
	case failed > 0:
		return Ending{lastFailure, EndedBadly}, nil
	}
	steps, err := l.db.LastActivity(ctx, sessionID, lastSteps)
	if err != nil || len(steps) == 0 {
		return Ending{"No steps are kept", EndedEarly}, err
	}
	story, err := l.storyOf(ctx, sessionID, withWords(steps), steps[0].Time)
	for _, step := range slices.Backward(story.Steps) {
		h, unknown := helper.Lookup(step.Helper)
		switch {
		case step.Failed:
			return Ending{"Last step: " + step.Words, EndedBadly}, err
		case step.Helper == RunMark && len(runs) > 1:
			return Ending{fmt.Sprintf("All %d runs finished", len(runs)), EndedWell}, err
		case step.Helper == RunMark:
			return Ending{step.Words, EndedWell}, err
		case step.Helper == PersonMark, unknown == nil && (h.Follows || h.Captures): // a look after a failure mends nothing
		default:
			return Ending{"Last step: " + step.Words, EndedWell}, err
		}
	}
	return Ending{"Last step: " + story.Steps[len(story.Steps)-1].Words, EndedWell}, err
}

// Told returns a step as it is told before any of its writes is known.
func Told(stored store.Step) Step {
	step := Step{Step: stored}
	step.finishWords()
	return step
}
