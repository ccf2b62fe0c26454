package session

import (
	"cmp"
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/sharing"
)

// NoteOffer tells a session, in its next look, that the person has offered it a tab.
func (m *Manager) NoteOffer(browserKey, sessionID, targetID string) {
	if s, err := m.Get(sessionID); err == nil && s.browser.Key() == browserKey {
		s.tabs.NoteOffer(targetID)
	}
}

// KeepTab is the person's Keep: it gives them one of a session's tabs, or one that they had lent.
func (m *Manager) KeepTab(ctx context.Context, sessionID, targetID string) error {
	s, err := m.Get(sessionID)
	if err != nil {
		return err
	}
	_, err = s.tabs.Keep(ctx, targetID, true)
	return err
}

// claimTab borrows an offered tab and makes it current.
func (s *Session) claimTab(ctx context.Context, targetID string, wait time.Duration) error {
	if err := s.tabs.Claim(ctx, targetID, wait); err != nil {
		return err
	}
	_, err := s.makeCurrent(targetID)
	if err != nil {
		s.tabs.GiveBack(ctx, targetID)
	}
	return err
}

func (c *call) OfferedTabs(ctx context.Context) ([]helper.TabInfo, error) {
	offers, err := c.session.tabs.Offers(ctx)
	tabs := []helper.TabInfo{}
	for _, offer := range offers {
		tabs = append(tabs, tabInfo(sharing.TabInfo{TargetID: offer.TargetID, URL: offer.URL, Title: offer.Title}))
	}
	return tabs, err
}

func (c *call) ClaimTab(ctx context.Context, targetID string) error {
	err := c.session.claimTab(ctx, targetID, 0)
	if err == nil {
		c.tabID = targetID
	}
	return err
}

func (c *call) KeepTab(ctx context.Context, targetID string) error {
	id, err := c.session.tabs.Keep(ctx, cmp.Or(targetID, c.tabID), false)
	if err == nil {
		c.session.leaveCurrent(id)
		c.closedID, c.tabID = id, c.session.snapshot().CurrentTab
	}
	return err
}
