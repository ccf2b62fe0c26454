package tab

import (
	"bytes"
	"context"
	"image/jpeg"
	"slices"
	"sync"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

const (
	// tinySide is enough to make a tab paint, when nobody looks at the pictures.
	tinySide       = 16
	pictureQuality = 70
)

// Picture is what a tab shows, as a JPEG. Width and Height are its window's, whatever the picture's own size.
type Picture struct {
	JPEG          []byte
	Width, Height float64
}

// Screencast owns the one screencast that a CDP session can have. Any makes a background tab paint.
type Screencast struct {
	channel *browser.Channel

	mu       sync.Mutex
	awake    bool
	watchers []*watcher
	// side is the longest of the running screencast's pictures, or 0.
	side   int
	latest *Picture
	// lent is true while the session's raw CDP has a screencast of its own.
	lent bool
}

type watcher struct {
	side int
	see  func(Picture)
}

func newScreencast(channel *browser.Channel) *Screencast {
	s := &Screencast{channel: channel}
	browser.On(channel, s.onFrame)
	return s
}

// update changes what is wanted, and has Chrome follow.
func (s *Screencast) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	side := 0
	if s.awake {
		side = tinySide
	}
	for _, w := range s.watchers {
		side = max(side, w.side)
	}
	if side == s.side || s.lent {
		return
	}
	if s.side != 0 {
		s.channel.Send(browser.PageStopScreencast)
	}
	s.side, s.latest = side, nil
	if side == 0 {
		return
	}
	args := cdppage.NewStartScreencastArgs().SetFormat("jpeg").SetQuality(pictureQuality).SetMaxWidth(side).SetMaxHeight(side)
	if side == tinySide {
		args.SetQuality(1).SetEveryNthFrame(1000)
	}
	browser.Then(s.channel, args, func(_ *struct{}, err error) {
		if err != nil { // a tab between two documents has nothing to cast, so the next update tries again
			s.forget()
		}
	})
}

func (s *Screencast) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.side != 0 {
		s.side = 0
		s.channel.Send(browser.PageStopScreencast)
	}
}

func (s *Screencast) start() { s.update(func() { s.awake = true }) }

func (s *Screencast) stop() { s.update(func() { s.awake = false }) }

// Retry starts the pictures again, if Chrome refused them or raw CDP has stopped them.
func (s *Screencast) Retry() { s.update(func() {}) }

// Watch calls see with each picture, at most side pixels long, until stop is called. See must not block.
func (s *Screencast) Watch(side int, see func(Picture)) (stop func()) {
	w := &watcher{side: max(side, tinySide+1), see: see}
	s.update(func() {
		s.watchers = append(s.watchers, w)
		if s.latest != nil { // a page that stands still sends no other
			see(*s.latest)
		}
	})
	return func() {
		s.update(func() { s.watchers = slices.DeleteFunc(s.watchers, func(other *watcher) bool { return other == w }) })
	}
}

// Take returns one JPEG, at most side pixels long, or nil if ctx ends first. It needs no answer from the page's script.
func (s *Screencast) Take(ctx context.Context, side int) []byte {
	first := make(chan []byte, 1)
	defer s.Watch(side, func(picture Picture) {
		select {
		case first <- picture.JPEG:
		default:
		}
	})()
	select {
	case picture := <-first:
		return picture
	case <-ctx.Done():
		return nil
	}
}

func (s *Screencast) onFrame(frame *cdppage.ScreencastFrameReply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.lent && s.side <= tinySide {
		return
	}
	if !s.lent {
		s.channel.Send(cdppage.NewScreencastFrameAckArgs(frame.SessionID))
	}
	if isTiny(frame.Data) { // one that was on its way when the size changed
		return
	}
	s.latest = &Picture{JPEG: frame.Data, Width: frame.Metadata.DeviceWidth, Height: frame.Metadata.DeviceHeight}
	for _, w := range s.watchers {
		w.see(*s.latest)
	}
}

func isTiny(picture []byte) bool {
	size, err := jpeg.DecodeConfig(bytes.NewReader(picture))
	return err != nil || max(size.Width, size.Height) <= tinySide
}

func (s *Screencast) lend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.side, s.lent = 0, true
	s.channel.Send(browser.PageStopScreencast)
}

// takeBack is called just before raw CDP stops the screencast, whoever's it is.
func (s *Screencast) takeBack() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.side, s.latest, s.lent = 0, nil, false
}

// owns reports whether an event is a frame that the session did not ask to see.
func (s *Screencast) owns(event browser.Event) bool {
	if event.Method != browser.MethodOf((*cdppage.ScreencastFrameReply)(nil)) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.lent
}
