package activity

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	maxLoggedText = 2000
	maxValueChars = 500
	outcomeOK     = "ok"
)

// Entry is a call that has just ended.
type Entry struct {
	// Began is what NoteStep returned, if the step may have writes.
	Began time.Time
	Name  string
	// Tab is the call's tab when it ended, and URL its page's address when it began.
	Tab, URL string
	Record   helper.Record
	Failure  *fault.Error
	// Row is the text around the control, and Value what was typed or chosen. Neither holds a secret.
	Row, Value string
	Seen       Seen
	// SentInput is true if input went to the page, which it may have in a call that failed.
	SentInput bool
	// Outcome may be left without words, which are then made from Result and the rest.
	Outcome Doing
	Result  any
	// Follows is true of a call that only shows what the one before it led to.
	Follows bool
}

// Recorder writes one session's steps, without the passwords that it has typed.
type Recorder struct {
	// Resumed marks a session from an earlier daemon. Its pages' addresses and writes may hold passwords that this one does not know.
	Resumed bool

	log       *Log
	sessionID string
	typed     *redact.Typed
	changed   func()

	mu    sync.Mutex
	tasks []*Task
	// ended counts the steps, last is the outcome on show, and followed says that a look has come after it.
	ended    int
	last     Doing
	followed bool
	health   health
	// recent are the latest steps, and values what they typed or chose.
	recent []span
	values []string
	// unanswered are the requests that may be writes, by Chrome's id.
	unanswered map[string]*candidate
	// sockets has the address of each open WebSocket, by Chrome's id.
	sockets     map[string]string
	lastInput   span
	lastUnheard time.Time
}

// Recorder returns a new recorder for a session. It calls changed when Doing may have changed.
func (l *Log) Recorder(sessionID string, typed *redact.Typed, changed func()) *Recorder {
	return &Recorder{log: l, sessionID: sessionID, typed: typed, changed: changed, followed: true, unanswered: map[string]*candidate{}, sockets: map[string]string{}}
}

// Record logs a call.
func (r *Recorder) Record(entry Entry) {
	step := store.Step{
		SessionID: r.sessionID, Time: entry.Began, Duration: time.Since(entry.Began), Helper: entry.Name, Tab: entry.Tab,
		Outcome: outcomeOK, Unreplayable: entry.Record.Unreplayable,
		Began: entry.Began.UnixMicro(), Row: entry.Row, Value: bounded.Text(entry.Value, maxValueChars),
	}
	if entry.Failure != nil {
		step.Outcome = string(entry.Failure.Code)
	}
	// Text that never left, as when its field was not found, may be an ordinary word that the next attempt stores.
	if entry.Failure == nil || entry.SentInput {
		r.typed.Add(redact.Field, entry.Record.Secret)
	}
	r.typed.Add(redact.Answer, entry.Record.Answer)
	typed := r.passwords()

	step.Target = clip(typed.Scrub(entry.Record.Target))
	step.URL = r.storableURL(entry.URL)
	replay := withoutPrivateURL(entry.Record.Replay, typed)
	if bytes.Equal(typed.Blotter().BlotJSON(replay), replay) && (redact.Passwords{}).Scrub(string(replay)) == string(replay) {
		step.Replay = replay
	} else {
		step.Unreplayable = "its arguments hold a password"
	}
	if entry.Outcome.Words == "" {
		entry.Outcome = wordsOf(step, entry.Result)
	}
	entry.Seen.Failed = entry.Outcome.Failed
	step.Words, step.Seen = entry.Outcome.Words, r.storableSeen(entry.Seen)
	r.change(func() {
		r.ended++
		r.health.note(entry)
		r.endStepLocked(entry.Began, bounded.Text(entry.Value, redact.MaxPasswordBytes))
		if !entry.Follows || r.followed || entry.Outcome.Failed {
			r.last = entry.Outcome
		}
		r.followed = entry.Follows
	})
	r.log.add(step)
}

// storableURL also hides the answers to prompts. They are often plain names that later steps use, so they are kept only out of pages' addresses.
func (r *Recorder) storableURL(url string) string {
	if url = r.hiddenInWrites().Scrub(url); r.Resumed {
		url = redact.WithoutValues(url)
	}
	return clip(url)
}

// withoutPrivateURL takes an address with credentials out of a step's arguments. An export asks for it.
func withoutPrivateURL(replay json.RawMessage, typed redact.Passwords) json.RawMessage {
	var args map[string]json.RawMessage
	var url string
	if json.Unmarshal(replay, &args) != nil || json.Unmarshal(args["url"], &url) != nil || typed.Scrub(url) == url {
		return replay
	}
	delete(args, "url")
	args["secret_url"] = json.RawMessage("true")
	return plainjson.Must(args)
}

// passwords returns all that the session's steps must not hold.
func (r *Recorder) passwords() redact.Passwords {
	return r.typed.From(redact.Secret, redact.Field, redact.Person, redact.PersonSecret)
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxLoggedText)], "")
}
