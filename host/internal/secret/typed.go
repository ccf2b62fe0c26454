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
	maxUses  = 64
	maxTyped = 1024
	// codeMargin is how long a one-time code must still last, so that it can be sent.
	codeMargin = 2 * time.Second
)

// typedValues are the texts that sessions have been given to type.
type typedValues struct {
	mu     sync.Mutex
	latest []typedValue
	// pending is by session, and does not change once the vault is open.
	pending map[string][]*recollection
}

type typedValue struct {
	text, session string
	// everywhere is true of a text that no page holds by chance.
	everywhere bool
}

func (t *typedValues) add(text, sessionID string, isCode bool) {
	added := typedValue{text: text, session: sessionID}
	if !isCode && !redact.IsOrdinary(text) {
		added = typedValue{text: text, everywhere: true}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.latest = slices.DeleteFunc(t.latest, func(known typedValue) bool { return known == added })
	if len(t.latest) >= maxTyped { // codes and words go first: each session adds its own
		oldest := max(0, slices.IndexFunc(t.latest, func(known typedValue) bool { return !known.everywhere }))
		t.latest = slices.Delete(t.latest, oldest, oldest+1)
	}
	t.latest = append(t.latest, added)
}

// Typed returns the texts to blot out of all that a session is told.
func (v *Vault) Typed(sessionID string) (texts redact.Passwords) {
	v.typed.mu.Lock()
	defer v.typed.mu.Unlock()
	for _, known := range v.typed.latest {
		if known.everywhere || known.session == sessionID {
			texts = append(texts, known.text)
		}
	}
	return texts
}

// Use returns the text that a session is to type into an origin. From then on Typed has it.
func (v *Vault) Use(ctx context.Context, name, origin, sessionID string) (string, error) {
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
	v.typed.add(text, sessionID, found.TOTP)
	return text, v.update(func(all map[string]entry) error {
		if used, exists := all[name]; exists {
			used.Uses = append(used.Uses[max(0, len(used.Uses)-maxUses+1):], use{sessionID, at})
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
	v.typed.pending = map[string][]*recollection{}
	for _, each := range all {
		if len(each.Uses) == 0 {
			continue
		}
		if !each.Command {
			v.recall(context.Background(), each)
			continue
		}
		later := &recollection{entry: each}
		for _, used := range each.Uses {
			v.typed.pending[used.Session] = append(v.typed.pending[used.Session], later)
		}
	}
}

// recollection is a secret whose command gave an earlier daemon a value.
type recollection struct {
	entry

	mu   sync.Mutex
	done bool
}

// Recall asks again, once, for the values that a session got from commands before the daemon was restarted.
func (v *Vault) Recall(ctx context.Context, sessionID string) {
	for _, later := range v.typed.pending[sessionID] {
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
			v.typed.add(text, used.Session, secret.TOTP)
		}
	}
}
