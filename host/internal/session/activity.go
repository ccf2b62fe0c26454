package session

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	flushDelay      = 250 * time.Millisecond
	maxUnflushed    = 10_000
	pruneEverySteps = 5000
	maxLoggedText   = 2000
	maxSecrets      = 16
	// A shorter secret would blot out ordinary text, and so give itself away.
	minSecretLength = 4
	redacted        = "***"
)

// activityWriter stores steps in batches, off the calls' path.
type activityWriter struct {
	db *store.DB

	flushing   sync.Mutex
	sincePrune int

	mu     sync.Mutex
	queue  []store.Step
	closed bool
}

func (w *activityWriter) add(step store.Step) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed || len(w.queue) >= maxUnflushed {
		return
	}
	if w.queue = append(w.queue, step); len(w.queue) == 1 {
		time.AfterFunc(flushDelay, w.flush)
	}
}

func (w *activityWriter) flush() {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	w.mu.Lock()
	batch := w.queue
	w.queue = nil
	w.mu.Unlock()
	if len(batch) == 0 {
		return
	}
	if err := w.db.AddActivity(context.Background(), batch); err != nil {
		slog.Warn("cannot store activity", "steps", len(batch), "error", err)
	}
	if w.sincePrune += len(batch); w.sincePrune >= pruneEverySteps {
		w.sincePrune = 0
		w.prune()
	}
}

func (w *activityWriter) prune() {
	if err := w.db.PruneHistory(context.Background(), time.Now()); err != nil {
		slog.Warn("cannot prune history", "error", err)
	}
}

func (w *activityWriter) close() {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.flush()
}

// FlushActivity returns once every step so far is in the store.
func (m *Manager) FlushActivity() { m.activity.flush() }

// Activity returns what a session did, also after it has stopped.
func (m *Manager) Activity(ctx context.Context, id string) ([]store.Step, error) {
	if _, known, err := m.DB.SessionReason(ctx, id); !known {
		_, unknown := m.Get(id)
		return nil, cmp.Or(err, unknown)
	}
	m.FlushActivity()
	return m.DB.Activity(ctx, id)
}

func (s *Session) logStart(began time.Time, url string) {
	replay, _ := plainjson.Marshal(map[string]string{"url": url}) // a string always encodes
	s.log(began, "start", s.currentURL(), helper.Record{Target: url, Replay: replay}, nil)
}

func (s *Session) logCall(began time.Time, url string, h *helper.Helper, record helper.Record, err error) {
	s.log(began, h.Name, url, record, fault.From(err))
}

func (s *Session) log(began time.Time, name, url string, record helper.Record, failure *fault.Error) {
	step := store.Step{
		SessionID: s.id, Time: began, Duration: time.Since(began), Helper: name, Outcome: "ok", Unreplayable: record.Unreplayable,
	}
	if failure != nil {
		step.Outcome = string(failure.Code)
	}
	s.m.mu.Lock()
	if len(record.Secret) >= minSecretLength && len(record.Secret) <= maxLoggedText && failure == nil && !slices.Contains(s.secrets, record.Secret) {
		s.secrets = append(s.secrets[max(0, len(s.secrets)-maxSecrets):], record.Secret)
	}
	step.Tab = s.row.CurrentTab
	step.Target, step.URL = clip(s.scrub(record.Target)), clip(s.scrub(url))
	if replay := string(record.Replay); s.scrub(replay) == replay {
		step.Replay = record.Replay
	} else {
		step.Unreplayable = "its arguments hold a password"
	}
	s.lastAction = strings.TrimSpace(name + " " + step.Target)
	select {
	case s.m.changes <- struct{}{}:
	default:
	}
	s.m.mu.Unlock()
	s.m.activity.add(step)
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxLoggedText)], "")
}

// scrub hides passwords that found their way into an address, as those of a form sent by GET do.
// The caller holds the lock.
func (s *Session) scrub(text string) string {
	for _, secret := range s.secrets {
		inJSON, _ := json.Marshal(secret) // a string always encodes
		asChromeSends := strings.NewReplacer("~", "%7E", "%2A", "*").Replace(url.QueryEscape(secret))
		for _, form := range []string{secret, asChromeSends, url.QueryEscape(secret), url.PathEscape(secret), strings.Trim(string(inJSON), `"`)} {
			text = replaceWhole(text, form)
		}
	}
	if !strings.ContainsAny(text, "@=") {
		return text
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return text
	}
	if password, has := address.User.Password(); has && password != "" {
		text = strings.Replace(text, address.User.String()+"@", address.User.Username()+":"+redacted+"@", 1)
	}
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if lower := strings.ToLower(name); value != "" && (strings.Contains(lower, "passw") || lower == "pwd" || lower == "pass") {
			text = strings.Replace(text, pair, name+"="+redacted, 1)
		}
	}
	return text
}

// replaceWhole leaves alone a password such as "admin" where it is only part of a longer word.
func replaceWhole(text, secret string) string {
	const wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	parts := strings.Split(text, secret)
	var out strings.Builder
	for i, part := range parts {
		if out.WriteString(part); i == len(parts)-1 {
			break
		}
		next := parts[i+1]
		if len(secret) < 8 && (strings.TrimRight(part, wordCharacters) != part || strings.TrimLeft(next, wordCharacters) != next) {
			out.WriteString(secret)
		} else {
			out.WriteString(redacted)
		}
	}
	return out.String()
}
