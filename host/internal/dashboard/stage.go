package dashboard

import (
	"context"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/input"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/showing"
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

	mu     sync.Mutex
	tab    *page.Tab
	screen screenInfo
	// undrawn is true from when a picture is sent until the page has drawn it. Meanwhile only the latest is kept.
	undrawn bool
	next    *tab.Picture
}

// run shows the tab until ctx ends, also through a lost connection.
func (s *stage) run(ctx context.Context) {
	for {
		if shown, err := s.session.Tab(ctx, s.targetID); err == nil {
			s.show(ctx, shown)
		}
		if !sleep(ctx, time.Second) {
			return
		}
	}
}

func (s *stage) show(ctx context.Context, shown *page.Tab) {
	s.mu.Lock()
	s.tab, s.screen = shown, screenInfo{Zoom: 1}
	s.mu.Unlock()
	defer shown.Screencast.Watch(stageSide, s.offer)()
	var told *tab.Dialog
	for shown.Channel().Context().Err() == nil {
		dialog := shown.Dialogs.Open()
		if dialog != told {
			told = dialog
			s.outbox.put("dialog", object{"type": "dialog", "target": s.targetID, "dialog": dialog})
		}
		if dialog == nil { // a page with a dialog answers nothing
			s.measure(ctx, shown)
		}
		if !sleep(ctx, checkInterval) {
			return
		}
		shown.Screencast.Retry()
	}
}

func (s *stage) measure(ctx context.Context, shown *page.Tab) {
	ctx, cancel := context.WithTimeout(ctx, checkInterval)
	defer cancel()
	if screen, err := measureScreen(ctx, shown); err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.screen = screen
	}
}

func (s *stage) offer(picture tab.Picture) {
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
	shown, screen := s.tab, s.screen
	if m.Action == "drawn" {
		s.undrawn = false
		s.sendLocked()
	}
	s.mu.Unlock()
	// Person and agent never work a tab at once.
	if m.Action == "drawn" || shown == nil || !s.session.Paused() {
		return
	}
	switch m.Action {
	case "pointer":
		point(shown, screen, m.Pointer)
	case "key":
		press(shown, screen, m.Key)
	case "text":
		shown.Channel().Send(input.NewInsertTextArgs(m.Text))
	case "address":
		if address, err := showing.WebAddress(m.Text); err != nil {
			s.outbox.put("failure", object{"type": "failure", "text": showing.InWords(err)})
		} else {
			shown.Channel().Send(cdppage.NewNavigateArgs(address))
		}
	case "dialog":
		if dialog := shown.Dialogs.Open(); dialog != nil {
			shown.AnswerDialog(dialog, m.Accept, m.Text)
		}
	}
}
