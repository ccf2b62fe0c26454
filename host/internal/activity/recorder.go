package activity

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
)

const maxLoggedText = 2000

// Entry is a call that has just ended.
type Entry struct {
	Began time.Time
	Name  string
	// Tab is the call's tab when it ended, and URL its page's address when it began.
	Tab, URL string
	Record   helper.Record
	Failure  *fault.Error
}

// Recorder writes one session's steps, and remembers the passwords that it has typed.
type Recorder struct {
	log        *Log
	sessionID  string
	lastAction atomic.Value

	mu        sync.Mutex
	passwords redact.Passwords
	byPerson  redact.Passwords
}

// Recorder returns a new recorder for a session.
func (l *Log) Recorder(sessionID string) *Recorder { return &Recorder{log: l, sessionID: sessionID} }

// Record logs a call.
func (r *Recorder) Record(entry Entry) {
	step := store.Step{
		SessionID: r.sessionID, Time: entry.Began, Duration: time.Since(entry.Began), Helper: entry.Name, Tab: entry.Tab,
		Outcome: "ok", Unreplayable: entry.Record.Unreplayable,
	}
	r.mu.Lock()
	if entry.Failure == nil {
		r.passwords = r.passwords.With(entry.Record.Secret)
	} else {
		step.Outcome = string(entry.Failure.Code)
	}
	typed := slices.Concat(r.passwords, r.byPerson)
	r.mu.Unlock()

	step.Target = clip(typed.Scrub(entry.Record.Target))
	step.URL = clip(typed.Scrub(entry.URL))
	replay := string(entry.Record.Replay)
	if typed.Scrub(replay) == replay {
		step.Replay = entry.Record.Replay
	} else {
		step.Unreplayable = "its arguments hold a password"
	}
	r.lastAction.Store(strings.TrimSpace(step.Helper + " " + step.Target))
	r.log.add(step)
}

// LastAction is the latest step's helper and target.
func (r *Recorder) LastAction() string {
	action, _ := r.lastAction.Load().(string)
	return action
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxLoggedText)], "")
}
