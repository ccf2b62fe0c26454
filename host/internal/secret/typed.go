package secret

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/redact"
)

const (
	// maxUses is how many uses of one secret a restart recalls.
	maxUses = 64
	// maxEarlier is how many replaced values of one secret a restart recalls.
	maxEarlier = 4
	// codeMargin is how long a one-time code must still last, so that it can be sent.
	codeMargin = 2 * time.Second
)

// noteTyped has a text blotted out from now on. A code may be on a page by chance,
// so it is blotted out only in the session that typed it.
func (v *Vault) noteTyped(text string, used use, isCode bool) {
	sessionID := used.Session
	if used.User != nil {
		v.typed.Of(sessionID).AddSecret(redact.BasicToken(*used.User, text))
	}
	if isCode {
		v.typed.Of(sessionID).Add(redact.Secret, text)
	} else {
		v.typed.Of(sessionID).AddSecret(text)
	}
}

// Use returns the text that a session is to type into an origin. From then on it is blotted out.
func (v *Vault) Use(ctx context.Context, name, origin, sessionID string) (string, error) {
	return v.use(ctx, name, origin, use{Session: sessionID})
}

// UseAsLogin is Use for the password of an HTTP login.
func (v *Vault) UseAsLogin(ctx context.Context, name, origin, user, sessionID string) (string, error) {
	return v.use(ctx, name, origin, use{Session: sessionID, User: &user})
}

func (v *Vault) use(ctx context.Context, name, origin string, noted use) (string, error) {
	found, err := v.find(name)
	if err == nil {
		err = found.Check(origin)
	}
	if err != nil {
		return "", err
	}
	value, err := found.value(ctx)
	if err != nil {
		return "", err
	}
	at := time.Now().Add(codeMargin)
	text, err := textAt(value, found.TOTP, at)
	if err != nil {
		return "", err
	}
	if now, _ := textAt(value, found.TOTP, time.Now()); now != text {
		select {
		case <-time.After(codeMargin):
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
	noted.At = at
	v.noteTyped(text, noted, found.TOTP)
	return text, v.update(func(all map[string]entry) error {
		if used, exists := all[name]; exists {
			used.Uses = append(used.Uses[max(0, len(used.Uses)-maxUses+1):], noted)
			all[name] = used
		}
		return nil
	})
}

// restore works out what earlier daemons typed. Commands are left to Recall.
func (v *Vault) restore() {
	all, err := v.read()
	if err != nil {
		slog.Warn("cannot read the secrets", "error", err)
	}
	v.pending = map[string][]*recollection{}
	var typed []entry
	for _, each := range all {
		typed = append(typed, each.typedVersions()...)
	}
	for _, each := range typed {
		if !each.Command {
			v.recall(context.Background(), each)
			continue
		}
		later := &recollection{entry: each}
		for _, used := range each.Uses {
			v.pending[used.Session] = append(v.pending[used.Session], later)
		}
	}
}

// typedVersions lists the values of a secret that sessions have typed, oldest first.
func (e entry) typedVersions() []entry {
	versions := slices.Clone(e.Earlier)
	if len(e.Uses) > 0 {
		e.Earlier = nil
		versions = append(versions, e)
	}
	return versions
}

// recollection is a secret whose command gave an earlier daemon a value.
type recollection struct {
	entry

	mu   sync.Mutex
	done bool
}

// Recall asks again, once, for the values that a session got from commands before the daemon was restarted.
func (v *Vault) Recall(ctx context.Context, sessionID string) {
	for _, later := range v.pending[sessionID] {
		later.mu.Lock()
		if !later.done {
			v.recall(ctx, later.entry)
			later.done = ctx.Err() == nil
		}
		later.mu.Unlock()
	}
}

func (v *Vault) recall(ctx context.Context, secret entry) {
	value, err := secret.value(ctx)
	if err != nil {
		slog.Warn("cannot blot out a secret that was typed earlier", "error", err)
		return
	}
	for _, used := range secret.Uses {
		if text, err := textAt(value, secret.TOTP, used.At); err == nil {
			v.noteTyped(text, used, secret.TOTP)
		}
	}
}
