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

const (
	maxLoggedText = 2000
	outcomeOK     = "ok"
)

// Entry is a call that has just ended.
type Entry struct {
	Began time.Time
	Name  string
	// Tab is the call's tab when it ended, and URL its page's address when it began.
	Tab, URL string
	Record   helper.Record
	Failure  *fault.Error
	// Outcome may be left without words, which are then made from the rest.
	Outcome Doing
	// Follows is true of a call that only shows what the one before it led to.
	Follows bool
}

// Recorder writes one session's steps, and remembers the passwords that it has typed.
type Recorder struct {
	log        *Log
	sessionID  string
	lastAction atomic.Value
	changed    func()

	mu        sync.Mutex
	passwords redact.Passwords
	byPerson  redact.Passwords
	tasks     []*Task
	// ended counts the steps, last is the outcome on show, and followed says that a look has come after it.
	ended    int
	last     Doing
	followed bool
}

// Recorder returns a new recorder for a session. It calls changed when Doing may have changed.
func (l *Log) Recorder(sessionID string, changed func()) *Recorder {
	return &Recorder{log: l, sessionID: sessionID, changed: changed, followed: true}
}

// Record logs a call.
func (r *Recorder) Record(entry Entry) {
	step := store.Step{
		SessionID: r.sessionID, Time: entry.Began, Duration: time.Since(entry.Began), Helper: entry.Name, Tab: entry.Tab,
		Outcome: outcomeOK, Unreplayable: entry.Record.Unreplayable,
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
	if entry.Outcome.Words == "" {
		entry.Outcome = Doing{Words: wordsOf(step), Failed: entry.Failure != nil}
	}
	step.Words = entry.Outcome.Words
	r.change(func() {
		r.ended++
		if !entry.Follows || r.followed || entry.Outcome.Failed {
			r.last = entry.Outcome
		}
		r.followed = entry.Follows
	})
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
