package session

import (
	"cmp"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
)

const (
	idDigits     = 12
	maxNameChars = 64
)

// newID has twelve digits, which are enough among one user's sessions, and cheap for a model to repeat.
func newID() string { return strings.ReplaceAll(uuid.NewString(), "-", "")[:idDigits] }

// LooksLikeID reports whether a text has the form of a session's id, and so is no name.
func LooksLikeID(text string) bool {
	return len(text) == idDigits && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

// checkName refuses a name that a command line could take for something else. "" is no name.
func checkName(name string) error {
	foreign := func(char rune) bool {
		return !unicode.In(char, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_.", char)
	}
	problem := ""
	switch {
	case strings.HasPrefix(name, "-"):
		problem = "looks like a flag"
	case LooksLikeID(name):
		problem = "looks like a session id"
	case utf8.RuneCountInString(name) > maxNameChars:
		problem = "is too long"
	case strings.ContainsFunc(name, foreign):
		problem = "has a character that names cannot have"
	default:
		return nil
	}
	return fault.New(fault.InvalidArgument, "the name %.80q %s", name, problem).
		Then("give a word such as mail: at most %d letters, digits, dots, dashes and underscores", maxNameChars)
}

// Resolve returns the id of the newest session of a name, stopped or not. Anything else is returned as it is.
func (m *Manager) Resolve(ctx context.Context, idOrName string) (string, error) {
	m.mu.Lock()
	s := m.findLocked(idOrName)
	m.mu.Unlock()
	if s != nil {
		return s.id, nil
	}
	if idOrName == "" || checkName(idOrName) != nil {
		return idOrName, nil
	}
	id, err := m.services.db.NewestSessionNamed(context.WithoutCancel(ctx), idOrName)
	return cmp.Or(id, idOrName), err
}

// findLocked returns the registered session with an id or a name, or nil.
func (m *Manager) findLocked(idOrName string) *Session {
	if s, ok := m.sessions[idOrName]; ok || idOrName == "" {
		return s
	}
	for _, s := range m.sessions {
		if s.fixed.Name == idOrName {
			return s
		}
	}
	return nil
}

// IsNameInUse reports whether a start failed because another session has the name.
func IsNameInUse(err error, name string) bool {
	return err != nil && err.Error() == nameInUse(name).Error()
}

// freeName removes a lost session of that name, whose agent has been told to start anew.
func (m *Manager) freeName(ctx context.Context, name string) {
	m.mu.Lock()
	s := m.findLocked(name)
	m.mu.Unlock()
	if s != nil && s.snapshot().State == store.SessionLost {
		s.stop(ctx, "")
	}
}

func nameInUse(name string) error {
	return fault.New(fault.InvalidArgument, "a session named %s exists already", name).
		Then("choose another name; if that session is yours, go on in it, or run `webhelm session stop %s` first", name)
}
