package sharing

import (
	"context"
	"log/slog"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Keep gives the person the tab that is, or contains, a target, and returns the tab's id.
// ByPerson says that they asked for it, and not the agent.
func (t *Tabs) Keep(ctx context.Context, targetID string, byPerson bool) (string, error) {
	tab, _, err := t.findAndConnect(ctx, targetID)
	if err != nil {
		return "", err
	}
	if t.browser.Headless() || t.browser.can.Disposable || t.jar.Disposable {
		return "", fault.New(fault.Unsupported, "nobody could keep this tab: its browser is headless, or its window ends with the session").
			Then("give the person its address instead")
	}
	how := givenToPerson
	if byPerson {
		how = takenByPerson
	}
	t.browser.handOver(ctx, tab.TargetID, how)
	return tab.TargetID, nil
}

// GiveBack returns a tab that was claimed but cannot be used.
func (t *Tabs) GiveBack(ctx context.Context, targetID string) {
	t.browser.handOver(ctx, targetID, givenToPerson)
}

// NoteTaken gives up a tab that the person has taken out of its group.
func (b *Browser) NoteTaken(targetID string) { b.disown(targetID, takenByPerson) }

// disown ends a session's ownership of a tab that stays open.
func (b *Browser) disown(targetID, how string) {
	var tab *ownedTab
	b.update(func() {
		tab = b.ownedLocked(targetID)
		if tab == nil {
			return
		}
		tab.set.dropLocked(tab, how)
		tab.set.clients.WithdrawTab(targetID)
	})
	if tab == nil {
		return
	}
	if err := b.pool.config.DB.PutTab(context.Background(), store.Tab{Tab: tab.Tab, GivenUp: true}); err != nil {
		slog.Warn("cannot store that the person took a tab", "error", err)
	}
}

// handOver disowns a tab, and has the extension take it out of its group.
func (b *Browser) handOver(ctx context.Context, targetID, how string) {
	b.disown(targetID, how)
	if err := b.pool.config.Extension.Release(context.WithoutCancel(ctx), b.key, targetID); err != nil {
		slog.Debug("the extension will let go of the tab when no session lists it", "error", err)
	}
}

// GiveUpTaken gives up the tabs that the person took while there was no daemon. A stop may be a new daemon's first
// call, and would otherwise close them before the extension has connected.
func (t *Tabs) GiveUpTaken(ctx context.Context) {
	b := t.browser
	b.mu.Lock()
	inDoubt := t.restored && b.isLiveLocked() && !b.connection.Headless
	b.mu.Unlock()
	if !inDoubt || !b.AwaitExtension(ctx) {
		return
	}
	taken, err := b.pool.config.Extension.Taken(ctx, b.key)
	if err != nil {
		slog.Warn("cannot learn which tabs the person took", "error", err)
	}
	for _, id := range taken {
		b.NoteTaken(id)
	}
}
