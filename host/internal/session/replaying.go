package session

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/internal/pause"
)

// These serve the checks between the steps of a replay. They are no steps themselves, and are not logged.

// Aftermath waits for what earlier steps began on a tab, and returns what came of it, without passwords.
func (s *Session) Aftermath(ctx context.Context, tabID string, timeout time.Duration) (read.Aftermath, error) {
	tab, err := s.Tab(ctx, tabID)
	if err != nil {
		return read.Aftermath{}, err
	}
	after, err := read.Settled(ctx, tab, timeout)
	after.URL = s.Scrub(after.URL)
	for i, alert := range after.Alerts {
		after.Alerts[i] = s.Scrub(alert)
	}
	return after, err
}

// Shows reports whether the current tab shows exactly the element that a selector names, within a time.
func (s *Session) Shows(ctx context.Context, selector string, timeout time.Duration) (bool, error) {
	tab, err := s.Tab(ctx, "")
	if err != nil {
		return false, err
	}
	return read.Shows(trace.With(ctx, &trace.Trace{Exact: true}), tab, selector, timeout)
}

// WritesSince returns the writes that the session's pages have begun since a moment, with what is known of their answers.
func (s *Session) WritesSince(ctx context.Context, since time.Time) ([]activity.Write, error) {
	return s.services.activity.WritesSince(ctx, s.id, since)
}

// MayHaveMissed reports whether WritesSince may lack one.
func (s *Session) MayHaveMissed(since time.Time) bool { return s.recorder.MayHaveMissed(since) }

// Pausable has the time limits under ctx stand still while the session is paused.
func (s *Session) Pausable(ctx context.Context) context.Context { return pause.With(ctx, s.gate) }

// Scrub takes the passwords that were typed in the session out of a text.
func (s *Session) Scrub(text string) string { return s.recorder.Scrub(text) }

// Hide treats a text as a password from now on, whichever field it is typed into.
func (s *Session) Hide(text string) { s.typed.Add(redact.Field, text) }
