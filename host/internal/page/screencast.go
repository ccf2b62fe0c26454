package page

import (
	"sync"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// screencast owns the one screencast that a CDP session can have. A tiny one is what makes a background tab paint.
type screencast struct {
	channel *browser.Channel

	mu      sync.Mutex
	running bool
	// lent is true while the session's raw CDP has a screencast of its own.
	lent bool
}

func (s *screencast) start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running || s.lent {
		return
	}
	s.running = true
	tiny := cdppage.NewStartScreencastArgs().SetFormat("jpeg").SetQuality(1).SetMaxWidth(16).SetMaxHeight(16).SetEveryNthFrame(1000)
	browser.Then(s.channel, tiny, func(_ *struct{}, err error) {
		if err != nil { // a tab between two documents has nothing to cast, so the next call tries again
			s.stop()
		}
	})
}

func (s *screencast) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running {
		s.running = false
		s.channel.Send(browser.PageStopScreencast)
	}
}

func (s *screencast) lend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running, s.lent = false, true
	s.channel.Send(browser.PageStopScreencast)
}

// takeBack is called just before raw CDP stops the screencast, whoever's it is.
func (s *screencast) takeBack() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running, s.lent = false, false
}

// owns reports whether an event is a frame that nobody asked to see.
func (s *screencast) owns(event browser.Event) bool {
	if event.Method != browser.MethodOf((*cdppage.ScreencastFrameReply)(nil)) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.lent
}
