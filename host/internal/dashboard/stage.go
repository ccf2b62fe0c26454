package dashboard

import (
	"context"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/session"
)

const (
	stageSide = 1600
	// checkInterval is how often the tab is looked at for a dialog, and for a change of zoom.
	checkInterval = 250 * time.Millisecond
)

// stage is the one tab that a viewer sees live, and may work while its session is paused.
type stage struct {
	session  *session.Session
	targetID string
	outbox   *outbox
	// typed is the text that has gone into the present field. Only the viewer's goroutine uses it.
	typed []rune

	mu     sync.Mutex
	tab    *page.Tab
	screen page.Screen
	// undrawn is true from when a picture is sent until the page has drawn it. Meanwhile only the latest is kept.
	undrawn bool
	next    *page.Picture
}

// run shows the tab until ctx ends, also through a lost connection.
func (s *stage) run(ctx context.Context) {
	for {
		if tab, err := s.session.Tab(ctx, s.targetID); err == nil {
			s.show(ctx, tab)
		}
		if !sleep(ctx, time.Second) {
			return
		}
	}
}

func (s *stage) show(ctx context.Context, tab *page.Tab) {
	s.mu.Lock()
	s.tab, s.screen = tab, page.Screen{Zoom: 1}
	s.mu.Unlock()
	person := tab.Person()
	defer person.Watch(stageSide, s.offer)()
	var told *page.Dialog
	for tab.Channel().Context().Err() == nil {
		dialog := person.Dialog()
		if dialog != told {
			told = dialog
			s.outbox.put("dialog", object{"type": "dialog", "target": s.targetID, "dialog": dialog})
		}
		if dialog == nil { // a page with a dialog answers nothing
			s.measure(ctx, person)
		}
		if !sleep(ctx, checkInterval) {
			return
		}
		person.KeepWatching()
	}
}

func (s *stage) measure(ctx context.Context, person page.Person) {
	ctx, cancel := context.WithTimeout(ctx, checkInterval)
	defer cancel()
	if screen, err := person.Screen(ctx); err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.screen = screen
	}
}

func (s *stage) offer(picture page.Picture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = &picture
	s.sendLocked()
}

func (s *stage) sendLocked() {
	if s.undrawn || s.next == nil {
		return
	}
	s.outbox.put("picture", object{"type": "picture", "target": s.targetID, "jpeg": s.next.JPEG, "width": s.next.Width, "height": s.next.Height})
	s.undrawn, s.next = true, nil
}

func (s *stage) handle(m message) {
	s.mu.Lock()
	tab, screen := s.tab, s.screen
	if m.Action == "drawn" {
		s.undrawn = false
		s.sendLocked()
	}
	s.mu.Unlock()
	// Person and agent never work a tab at once.
	if m.Action == "drawn" || tab == nil || !s.session.Paused() {
		return
	}
	s.conceal(m)
	switch person := tab.Person(); m.Action {
	case "pointer":
		person.Point(screen, m.Pointer)
	case "key":
		person.Press(screen, m.Key)
	case "text":
		person.Insert(m.Text)
	case "dialog":
		person.AnswerDialog(m.Accept, m.Text)
	}
}

// conceal follows what the person types into each field, so that the session's log can leave it out.
func (s *stage) conceal(m message) {
	draft := string(s.typed)
	switch {
	case m.Key.Up:
		return
	case m.Pointer.Type == "mousePressed", m.Key.Key == "Enter", m.Key.Key == "Tab":
		s.typed = nil
		return
	case m.Action == "dialog":
		s.session.Conceal("", m.Text)
		return
	case m.Key.Key == "Backspace":
		s.typed = s.typed[:max(0, len(s.typed)-1)]
	default:
		s.typed = append(s.typed, []rune(m.Key.Text+m.Text)...)
	}
	if text := string(s.typed); text != draft {
		s.session.Conceal(draft, text)
	}
}
