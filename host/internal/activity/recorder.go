package activity

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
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
	// Secrets, if set before the first step, returns more texts to leave out.
	Secrets func() redact.Passwords
	// Resumed marks a session from an earlier daemon. Its pages' addresses may hold passwords that this one does not know.
	Resumed bool

	log        *Log
	sessionID  string
	lastAction atomic.Value
	changed    func()

	mu        sync.Mutex
	passwords redact.Passwords
	byPerson  redact.Passwords
	// answers to prompts are often plain names that later steps use, so they are kept only out of pages' addresses.
	answers redact.Passwords
	tasks   []*Task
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
	r.answers = r.answers.With(entry.Record.Answer)
	answers := r.answers
	r.mu.Unlock()
	typed := r.typed()

	step.Target = clip(typed.Scrub(entry.Record.Target))
	step.URL = slices.Concat(typed, answers).Scrub(entry.URL)
	if r.Resumed {
		step.URL = redact.WithoutValues(step.URL)
	}
	step.URL = clip(step.URL)
	replay := withoutPrivateURL(entry.Record.Replay)
	if bytes.Equal(typed.BlotJSON(replay), replay) && redact.Addresses(string(replay)) == string(replay) {
		step.Replay = replay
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

// withoutPrivateURL takes an address with credentials out of a step's arguments. An export asks for it.
func withoutPrivateURL(replay json.RawMessage) json.RawMessage {
	var args map[string]json.RawMessage
	var url string
	if json.Unmarshal(replay, &args) != nil || json.Unmarshal(args["url"], &url) != nil || redact.Addresses(url) == url {
		return replay
	}
	delete(args, "url")
	args["secret_url"] = json.RawMessage("true")
	return plainjson.Must(args)
}

// typed returns all that the session's steps must not hold.
func (r *Recorder) typed() (all redact.Passwords) {
	if r.Secrets != nil {
		all = r.Secrets()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Concat(all, r.passwords, r.byPerson)
}

// LastAction is the latest step's helper and target.
func (r *Recorder) LastAction() string {
	action, _ := r.lastAction.Load().(string)
	return action
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxLoggedText)], "")
}
