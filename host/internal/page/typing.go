package page

import (
	"sync"

	"github.com/webhelm/webhelm/host/internal/redact"
)

// Typing records the text that goes into a tab's private fields, in its session's store.
type Typing struct {
	store *redact.Typed

	mu sync.Mutex
	// draft is what has gone into the present field so far, perhaps a key at a time.
	draft string
}

// Note is called before text is sent. With adds, the text follows what was typed there before.
func (t *Typing) Note(text string, secret, adds bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !secret || !adds || len(t.draft) > redact.MaxPasswordBytes {
		t.draft = ""
	}
	if !secret || text == "" {
		return
	}
	before := t.draft
	t.draft += text
	if len(text) == 1 {
		t.store.Revise(redact.Field, before, t.draft)
		return
	}
	t.store.Add(redact.Field, text) // it may be the first text of another field
	t.store.Add(redact.Field, t.draft)
}
