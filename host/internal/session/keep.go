package session

import "context"

// KeepTab is the person's Keep: it gives them one of a session's tabs, or one that they had lent.
func (m *Manager) KeepTab(ctx context.Context, sessionID, targetID string) error {
	s, err := m.Get(sessionID)
	if err != nil {
		return err
	}
	tab, _, err := s.tabs.reach(ctx, targetID)
	if err == nil {
		s.browser.giveToPerson(tab.TargetID)
	}
	return err
}
