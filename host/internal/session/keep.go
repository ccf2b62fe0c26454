package session

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/webhelm/webhelm/host/fault"
)

// KeepTab is the person's Keep: it gives them one of a session's tabs, or one that they had lent.
func (m *Manager) KeepTab(ctx context.Context, sessionID, targetID string) error {
	s, err := m.Get(sessionID)
	if err != nil {
		return err
	}
	_, err = s.tabs.keep(ctx, targetID, takenByPerson)
	return err
}

func (c *call) KeepTab(ctx context.Context, targetID string) error {
	id, err := c.session.tabs.keep(ctx, cmp.Or(targetID, c.tabID), givenToPerson)
	if err == nil {
		err = c.session.tabs.leaveCurrent(id)
		c.closedID, c.tabID = id, c.session.snapshot().CurrentTab
	}
	return err
}

// keep returns the id of the tab that is, or holds, the target.
func (t *tabSet) keep(ctx context.Context, targetID, how string) (string, error) {
	tab, _, err := t.reach(ctx, targetID)
	if err != nil {
		return "", err
	}
	connection, _ := t.browser.latest()
	if connection.Headless || t.browser.can.Disposable || t.session.fixed.Jar.Disposable {
		return "", fault.New(fault.Unsupported, "nobody could keep this tab: its browser is headless, or its window ends with the session").
			Then("give the person its address instead")
	}
	t.browser.handOver(ctx, tab.TargetID, how)
	return tab.TargetID, nil
}

// handOver is giveToPerson for a tab that is still in its group.
func (b *sharedBrowser) handOver(ctx context.Context, targetID, how string) {
	b.giveToPerson(targetID, how)
	if err := b.services.extension.Release(context.WithoutCancel(ctx), b.key, targetID); err != nil {
		slog.Debug("the extension will let go of the tab when no session lists it", "error", err)
	}
}

// giveUpTaken learns which tabs the person took while there was no daemon. A stop may be a new daemon's first
// call, and would otherwise close them before the extension has connected.
func (t *tabSet) giveUpTaken(ctx context.Context) {
	b := t.browser
	b.mu.Lock()
	inDoubt := t.restored && b.isLiveLocked() && !b.connection.Headless
	b.mu.Unlock()
	if !inDoubt || !b.awaitExtension(ctx) {
		return
	}
	taken, err := b.services.extension.Taken(ctx, b.key)
	if err != nil {
		slog.Warn("cannot learn which tabs the person took", "error", err)
	}
	for _, id := range taken {
		b.giveToPerson(id, takenByPerson)
	}
}
