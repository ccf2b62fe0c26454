package page

import (
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/view"
)

// maxNotices bounds each kind of notice in one look.
const maxNotices = 5

// recent is what has been done in a tab since the last look, and what that look saw.
type recent struct {
	// began and ended span the actions. They are zero if there were none.
	began, ended time.Time
	typed        bool
	// scrolled is true after an action whose point may have been to scroll. Others scroll only to reach their element.
	scrolled bool
	// unfinished is true when the last look gave up waiting. The next action starts a new span.
	unfinished bool
	// loaded is true when the span is that of a document's load.
	loaded  bool
	notices []string

	// messages are the latest that looks have told of.
	messages []string
	// polls are the signatures of requests that the page makes by itself.
	polls    []uint64
	lookedAt time.Time
	doc      *document
	url      string
	title    string
	// page is the last sight of the page itself, and layer that of what blocked it, if anything did.
	page, layer *view.Page
}

type recentLog struct{ guarded[recent] }

func newRecentLog(changes *signal) *recentLog {
	log := &recentLog{}
	log.changes = changes
	return log
}

// noteAction records that an action begins, and returns the function that records its end.
func (l *recentLog) noteAction() (end func()) {
	l.read(func(r *recent) {
		if r.began.IsZero() || r.unfinished {
			r.began, r.unfinished, r.loaded = time.Now(), false, false
		}
		r.ended = time.Now()
	})
	return func() { l.read(func(r *recent) { r.ended = time.Now() }) }
}

// noteCommit starts a span for a new document, whose own load is something to wait for.
func (l *recentLog) noteCommit() {
	l.read(func(r *recent) {
		r.began, r.ended = time.Now(), time.Now()
		r.typed, r.unfinished, r.loaded, r.polls = false, true, true, nil
	})
}

func (l *recentLog) noteTyping() { l.read(func(r *recent) { r.typed = true }) }

func (l *recentLog) noteScrolling() { l.read(func(r *recent) { r.scrolled = true }) }

// notice keeps something that a script may not have printed, for the next look.
func (l *recentLog) notice(format string, args ...any) {
	l.read(func(r *recent) { r.notices = bounded(r.notices, maxNotices, fmt.Sprintf(format, args...)) })
}
