package session

import (
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// dialogGrace is how long an agent has to answer a dialog before it counts as waiting there.
	dialogGrace    = 2 * time.Second
	maxDialogChars = 80
)

// trouble says in words why the agent is getting nowhere, or returns "". Time alone may change it, so no change is announced.
func (s *Session) trouble(currentTab string) string {
	if tab := s.tabs.Attached(currentTab); tab != nil {
		if fault.CodeOf(tab.Dialogs.Blocker()) == fault.TabCrashed {
			return "Its tab has crashed"
		}
		if dialog := tab.Dialogs.Open(); dialog != nil && time.Since(dialog.Opened) > dialogGrace {
			message := s.typed.ForPage().Unremembered().Blot(s.recorder.Scrub(dialog.Message))
			if message == "" {
				return "Waits at a dialog"
			}
			return fmt.Sprintf("Waits at a dialog: “%s”", bounded.Text(message, maxDialogChars))
		}
	}
	return s.recorder.Trouble()
}
