package session

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/trace"
)

// loggedStep shows one run of a helper in words while it lasts, and logs it afterwards.
type loggedStep struct {
	ctx    context.Context
	call   *call
	traced *trace.Trace
	told   helper.Narration
	entry  activity.Entry
	task   *activity.Task
}

func (c *call) beginStep(ctx context.Context, request Request) *loggedStep {
	s, h := c.session, request.Helper
	step := &loggedStep{ctx: ctx, call: c, traced: request.Traced, entry: activity.Entry{Began: s.recorder.NoteStep(time.Now(), c.tabID), Name: h.Name, URL: s.tabs.URL(c.tabID)}}
	if step.traced == nil {
		step.traced = trace.New(ctx)
	}
	step.told = helper.Narration{Helper: h, Args: request.Args, Names: step.traced.Names, Scrub: s.recorder.Scrub, Traced: step.traced}
	step.traced.URL = func() string { return s.tabs.URL(c.tabID) }
	if h.Acts() {
		step.traced.Acts = !h.Scripted
		step.traced.ShowRow = step.told.Row
	}
	step.task = s.recorder.Begin(step.told.Doing())
	if step.traced.OnSending = func() { s.recorder.NoteInput(c.tabID) }; h.Scripted {
		step.traced.OnSending()
	}
	step.traced.OnName = func() { step.task.Reword(step.told.Doing()) }
	if h.Acts() {
		step.traced.OnBlocked = step.task.SetBlocked
	}
	return step
}

func (step *loggedStep) end(result any, err error) {
	defer step.task.End(activity.Doing{})
	c, h, entry := step.call, step.told.Helper, step.entry
	entry.Tab, entry.Record, entry.Failure = c.tabID, h.Record(step.told.Args, step.traced), fault.From(err)
	entry.Row, entry.Value = step.traced.Row, step.told.Value()
	entry.SentInput = step.traced.Progress == trace.Acted
	// An export cannot tell it from the step before, which may have named another tab.
	entry.Record.Target = cmp.Or(entry.Record.Target, c.closedID)
	shown := result
	if h.TabEffect == helper.OpensTab {
		shown = c.session.firstPage(c.tabID)
	}
	entry.Outcome.Words, entry.Outcome.Failed = step.told.Outcome(shown, err)
	entry.Follows = h.Follows
	entry.Seen = step.seen(entry.Record, result)
	c.session.recorder.Record(entry)
	c.session.keepPicture(step.ctx, entry.Began, c.tabID)
}

func (step *loggedStep) seen(record helper.Record, result any) activity.Seen {
	h, traced := step.told.Helper, step.traced
	seen := activity.Seen{Found: record.Found, After: activity.Page{URL: traced.URL()}, GaveUp: h.ReadOnly && result == any(false)}
	if traced.Address != "" {
		seen.Before = &activity.Page{URL: traced.Address, Alerts: traced.Alerts}
	}
	if !traced.Sent.IsZero() {
		seen.Sent = traced.Sent.UnixMilli()
	} else if h.Scripted {
		seen.Sent = step.entry.Began.UnixMilli()
	}
	if seen.Sent != 0 {
		step.call.session.unseenInput.Store(true)
	}
	change, _ := result.(act.Change)
	if seen.Status = change.Status; change.Dialog != nil {
		seen.Dialog = change.Dialog.Message
	}
	if change.Value != nil && step.told.Args["option"] != nil {
		seen.Chosen = *change.Value
	}
	return seen
}

// firstPage tells what a tab that has just been opened shows, which is in no result.
func (s *Session) firstPage(tabID string) (change act.Change) {
	if tab := s.tabs.Attached(tabID); tab != nil {
		if status := tab.Network.OfLoad(tab.Loads.Get().Loader).Status; status >= http.StatusBadRequest {
			change.Status = status
		} else if _, asked := tab.Challenge(); asked {
			change.Status = http.StatusUnauthorized
		}
	}
	return change
}

// NoteRun logs how a run of a routine, a pipeline or an action has ended, also after the session has stopped.
// Subject begins a sentence, as `The routine "refund"` does.
func (s *Session) NoteRun(subject string, failure *fault.Error) { s.recorder.MarkRun(subject, failure) }

// logPause tells that a pause with this reason has begun, or has ended.
func (s *Session) logPause(begun bool, reason string) {
	switch {
	case begun && reason == takenOver:
		s.recorder.MarkPerson("A person took over")
	case begun:
		s.recorder.MarkPerson("A person paused the agent")
	case reason == takenOver:
		s.recorder.MarkPerson("The person gave it back")
	default:
		s.recorder.MarkPerson("The person let the agent go on")
	}
}
