package dashboard

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mafredri/cdp/protocol/input"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/act"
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
	// ctx ends when another tab takes the stage. The viewer waits for work.
	ctx  context.Context
	work *sync.WaitGroup
	// dropdown is the list that the viewer was last sent.
	dropdown  atomic.Pointer[act.Dropdown]
	loggingIn sync.Mutex

	mu     sync.Mutex
	tab    *page.Tab
	screen screenInfo
	// undrawn is true from when a picture is sent until the page has drawn it. Meanwhile only the latest is kept.
	undrawn bool
	next    *tab.Picture
}

// obstacles stand before the page, and are in no picture of it.
type obstacles struct {
	Dialog    *tab.Dialog   `json:"dialog"`
	Challenge tab.Challenge `json:"challenge"`
	Crashed   bool          `json:"crashed"`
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
	var told obstacles
	for shown.Channel().Context().Err() == nil {
		now := obstacles{Dialog: shown.Dialogs.Open(), Crashed: fault.CodeOf(shown.Dialogs.Blocker()) == fault.TabCrashed}
		now.Challenge, _ = shown.Challenge()
		if now != told {
			told = now
			s.outbox.put("obstacles", object{"type": "obstacles", "target": s.targetID, "obstacles": now})
		}
		if now.Dialog == nil { // a page with a dialog answers nothing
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

func (s *stage) fail(text string) { s.outbox.put("failure", object{"type": "failure", "text": text}) }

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
		if sent := point(shown, screen, m.Pointer); m.Pointer.Type == "mouseReleased" {
			s.offerDropdown(shown, sent, true)
		}
	case "key":
		if sent := press(shown, screen, m.Key); opensDropdown(m.Key) {
			s.offerDropdown(shown, sent, false)
		}
	case "login":
		s.work.Go(func() { s.logIn(shown, m.Login) })
	case "choose":
		s.choose(shown, screen, m.Index)
	case "text":
		shown.Channel().Send(input.NewInsertTextArgs(m.Text))
	case "address":
		if address, err := showing.WebAddress(m.Text); err != nil {
			s.fail(showing.InWords(err))
		} else {
			shown.Channel().Send(cdppage.NewNavigateArgs(address))
		}
	case "dialog":
		if dialog := shown.Dialogs.Open(); dialog != nil {
			shown.AnswerDialog(dialog, m.Accept, m.Text)
		}
	}
}

// loginInput is the person's answer to a challenge.
type loginInput struct {
	Challenge      tab.Challenge
	User, Password string
}

func (s *stage) logIn(shown *page.Tab, in loginInput) {
	if !s.loggingIn.TryLock() {
		return
	}
	defer s.loggingIn.Unlock()
	switch refused, err := s.session.LogInByPerson(s.ctx, shown, in.Challenge, in.User, in.Password); {
	case err != nil && s.ctx.Err() == nil:
		s.fail(fault.From(err).Cause)
	case refused:
		s.outbox.put("refused", object{"type": "refused"})
	}
}
