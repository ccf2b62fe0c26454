package dashboard

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/keys"
)

// pageTimeout is how long a page has to tell of a dropdown, or to take a choice.
const pageTimeout = 5 * time.Second

// opensDropdown is true of the keys with which Chrome opens a <select>.
func opensDropdown(in keyInput) bool {
	return in.Up && (in.Key == " " || in.Key == "F4" || in.Modifiers == keys.Alt && (in.Key == "ArrowDown" || in.Key == "ArrowUp"))
}

// offerDropdown sends the viewer the list that an input has opened, if it has.
func (s *stage) offerDropdown(shown *page.Tab, input *browser.Pending, clicked bool) {
	s.work.Go(func() {
		ctx, cancel := context.WithTimeout(s.ctx, pageTimeout)
		defer cancel()
		if input.Wait(ctx, nil) != nil {
			return
		}
		if dropdown := act.TakeDropdown(ctx, shown, clicked); dropdown != nil {
			s.dropdown.Store(dropdown)
			s.outbox.put("dropdown", object{"type": "dropdown", "target": s.targetID, "options": dropdown.Options})
		}
	})
}

// choose holds up the viewer's next input, which must find the choice made.
func (s *stage) choose(shown *page.Tab, screen screenInfo, index int) {
	dropdown := s.dropdown.Swap(nil)
	if dropdown == nil {
		return
	}
	ctx, cancel := context.WithTimeout(s.ctx, pageTimeout)
	defer cancel()
	ctx, done := shown.Dialogs.WhileUsable(ctx)
	defer done()
	if dropdown.Choose(ctx, index, screen.Mac) != nil && shown.Dialogs.Open() == nil {
		s.fail("The page did not take that choice. Open the list again.")
	}
}
