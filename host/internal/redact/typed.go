package redact

import (
	"cmp"
	"slices"
	"sync"
)

// Source is how a text came to be typed. It decides where the text is blotted out.
type Source int

const (
	// Secret is a stored secret or its one-time code. The agent is never shown it.
	Secret Source = iota
	// Field is a password, a card's number, a code or a key that an agent typed.
	Field
	// Person is all that the person typed while they had the session. The agent may read it only on the page.
	Person
	// PersonSecret is the part of that which counts as a secret.
	PersonSecret
	// Answer is the answer to a prompt, which is as often a plain name as a password.
	Answer
	sourceCount
)

const (
	// A session keeps maxSecrets texts of Secret, maxPersons of Person, and maxTexts of each other source.
	maxTexts, maxPersons, maxSecrets = 64, 256, 1024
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
	shown shown
}

// shared is the part that all sessions have in common.
func (t *Typed) shared() *Typed { return cmp.Or(t.everywhere, t) }

// keeperOf keeps a secret from every session, unless a page may hold the same text by chance.
func (t *Typed) keeperOf(secret string) *Typed {
	if IsOrdinary(secret) {
		return t
	}
	return t.shared()
}

// AddSecret records a stored secret's value.
func (t *Typed) AddSecret(text string) { t.keeperOf(text).Add(Secret, text) }

// Secrets returns the texts that the agent may see nowhere.
func (t *Typed) Secrets() Passwords { return t.From(Secret, PersonSecret) }

// ForPage hides what the agent may not see of a page, and remembers the blots.
func (t *Typed) ForPage() Blotter {
	blotter := newBlotter(t.Secrets(), t.From(Person))
	blotter.shownTo = t
	return blotter
}

// ForTraffic is ForPage for requests and raw events, which hold nothing that the person typed.
func (t *Typed) ForTraffic() Blotter {
	blotter := t.From(Secret, PersonSecret, Person).Blotter()
	blotter.shownTo = t
	return blotter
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
	switch source {
	case Secret:
		limit = maxSecrets
	case Person:
		limit = maxPersons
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
