// Package settle decides when a page has finished what an action, or its own load, began.
package settle

import (
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// span is what has been done in a tab since the last look.
type span struct {
	// began and ended enclose the actions. They are zero if there were none.
	began, ended time.Time
	typed        bool
	// scrolled is true after an action whose point may have been to scroll. Others scroll only to reach their element.
	scrolled bool
	// unfinished is true when the last look gave up waiting. The next action starts a new span.
	unfinished bool
	// loaded is true when the span is that of a document's load.
	loaded bool
	// polls are the signatures of requests that the page makes by itself.
	polls    []uint64
	lookedAt time.Time
}

// Tracker follows one tab's actions.
type Tracker struct {
	tab  *tab.Tab
	docs *world.Documents

	mu   sync.Mutex
	span span
}

// NewTracker starts with nothing to wait for.
func NewTracker(t *tab.Tab, docs *world.Documents) *Tracker { return &Tracker{tab: t, docs: docs} }

func (t *Tracker) update(change func(*span)) span {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.span)
	return t.span
}

func (t *Tracker) get() span { return t.update(func(*span) {}) }

// NoteAction records that an action begins, and returns the function that records its end.
func (t *Tracker) NoteAction() (end func()) {
	t.update(func(s *span) {
		if s.began.IsZero() || s.unfinished {
			s.began, s.unfinished, s.loaded = time.Now(), false, false
		}
		s.ended = time.Now()
	})
	return func() { t.update(func(s *span) { s.ended = time.Now() }) }
}

// NoteCommit starts a span for a new document, whose own load is something to wait for.
func (t *Tracker) NoteCommit() {
	t.update(func(s *span) {
		s.began, s.ended = time.Now(), time.Now()
		s.typed, s.unfinished, s.loaded, s.polls = false, true, true, nil
	})
}

// NoteTyping records that keys were sent.
func (t *Tracker) NoteTyping() { t.update(func(s *span) { s.typed = true }) }

// NoteScrolling records an action whose point may have been to scroll.
func (t *Tracker) NoteScrolling() { t.update(func(s *span) { s.scrolled = true }) }

// TakeScrolled reports whether there was such an action since it was last called.
func (t *Tracker) TakeScrolled() (scrolled bool) {
	t.update(func(s *span) { scrolled, s.scrolled = s.scrolled, false })
	return scrolled
}

// NoteLook ends the span, unless the look gave up waiting.
func (t *Tracker) NoteLook(finished bool) {
	t.update(func(s *span) {
		s.lookedAt, s.unfinished = time.Now(), !finished
		if finished {
			s.began, s.ended, s.typed, s.loaded = time.Time{}, time.Time{}, false, false
		}
	})
}
