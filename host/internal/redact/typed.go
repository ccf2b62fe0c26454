package redact

import (
	"slices"
	"sync"
)

// Source is how a text came to be typed. It decides where the text is blotted out.
type Source int

const (
	// Secret is a stored secret or its one-time code. The agent is never shown it.
	Secret Source = iota
	// Field is text that an agent put into a password field.
	Field
	// Person is what the person typed at the dashboard.
	Person
	// Answer is the answer to a prompt, which is as often a plain name as a password.
	Answer
	sourceCount
)

const (
	// maxTexts is how many texts of each source a session keeps, and maxSecrets the same for Secret.
	maxTexts, maxSecrets = 64, 1024
	// MaxPasswordBytes is the longest text that is kept.
	MaxPasswordBytes = 16 << 10
)

// Store is the one record of typed passwords, in memory only. The zero value is ready to use.
type Store struct {
	// everywhere has the secrets that no page holds by chance, which are kept from every session.
	everywhere Typed

	mu       sync.Mutex
	sessions map[string]*Typed
}

// Of returns a session's part.
func (s *Store) Of(sessionID string) *Typed {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions == nil {
		s.sessions = map[string]*Typed{}
	}
	if s.sessions[sessionID] == nil {
		s.sessions[sessionID] = &Typed{everywhere: &s.everywhere}
	}
	return s.sessions[sessionID]
}

// AddEverywhere records a secret for every session.
func (s *Store) AddEverywhere(text string) { s.everywhere.Add(Secret, text) }

// Forget drops the part of a session that has ended.
func (s *Store) Forget(sessionID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, sessionID)
}

// Typed is what was typed in one session. It is safe for concurrent use, and the zero value is ready to use.
type Typed struct {
	everywhere *Typed

	mu sync.Mutex
	// texts are by source, latest last.
	texts [sourceCount]Passwords
}

// Add records a text. Call it before the text is sent, since a call that fails may still have typed it.
func (t *Typed) Add(source Source, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.texts[source] = slices.DeleteFunc(t.texts[source], func(known string) bool { return known == text })
	t.appendLocked(source, text)
}

// Revise records a text that is typed a key at a time. It replaces draft, the text before that key, if draft is the latest.
func (t *Typed) Revise(source Source, draft, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := len(t.texts[source]) - 1; last >= 0 && t.texts[source][last] == draft {
		t.texts[source] = t.texts[source][:last]
	}
	t.appendLocked(source, text)
}

func (t *Typed) appendLocked(source Source, text string) {
	if text == "" || len(text) > MaxPasswordBytes {
		return
	}
	limit := maxTexts
	if source == Secret {
		limit = maxSecrets
	}
	texts := append(t.texts[source], text)
	t.texts[source] = texts[max(0, len(texts)-limit):]
}

// From returns a copy of the texts of some sources.
func (t *Typed) From(sources ...Source) (texts Passwords) {
	if t.everywhere != nil {
		texts = t.everywhere.From(sources...)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, source := range sources {
		texts = append(texts, t.texts[source]...)
	}
	return texts
}
