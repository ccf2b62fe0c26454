package session

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/identity"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/rawcdp"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// How a tab left its session.
const (
	closedByOthers = "was closed by its page or by the person"
	closedByCaller = "was closed"
	takenByPerson  = "was taken by the person, and is theirs now"
	givenToPerson  = "was given to the person"
)

func staysOpen(how string) bool { return how == takenByPerson || how == givenToPerson }

const maxDepartures = 256

// tabSet is the tabs that one session owns. The browser's lock guards it.
type tabSet struct {
	session  *Session
	browser  *sharedBrowser
	owned    map[string]*ownedTab
	departed []departure
	// restored is set if it has tabs from an earlier daemon.
	restored bool
}

type departure struct{ targetID, how string }

type ownedTab struct {
	workspace.Tab
	set       *tabSet
	attaching *semaphore.Weighted
	// unstored marks a popup whose row is written before it is first used.
	unstored bool
	// lent marks a tab of the person's, which is never closed.
	lent bool
	// windowName is the target of the link or form that opened the tab, which later ones load in too.
	windowName string
	// standingIn is true while a new tab holds the empty document that its first page is asked for from.
	standingIn bool
	opener     *page.Tab
	page       *page.Tab
	fence      *browser.Channel
	// storage follows an identity's tab. Attaching guards it.
	storage *identity.Watcher
	// foreignFrame is when an extension last began to load a frame in it.
	foreignFrame time.Time
}

func (t *ownedTab) detachLocked(reason error) {
	if t.page != nil {
		t.page.Detach(reason)
	}
}

func (t *tabSet) addLocked(place workspace.Tab) *ownedTab {
	tab := &ownedTab{Tab: place, set: t, attaching: semaphore.NewWeighted(1)}
	t.owned[place.TargetID] = tab
	return tab
}

// find returns the tab that is, or holds, a target.
func (t *tabSet) find(targetID string) (*ownedTab, error) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	tab := t.holderLocked(targetID)
	if tab == nil {
		return nil, t.missingLocked(targetID)
	}
	return tab, nil
}

func (t *tabSet) holderLocked(targetID string) *ownedTab {
	if tab, ok := t.owned[targetID]; ok {
		return tab
	}
	for _, tab := range t.owned {
		if tab.page != nil && tab.page.Holds(targetID) {
			return tab
		}
	}
	return nil
}

// ids lists the tabs, oldest first.
func (t *tabSet) ids() (ids []string) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for _, place := range t.browser.services.ledger.tabs(t.session.id) {
		if t.owned[place.TargetID] != nil {
			ids = append(ids, place.TargetID)
		}
	}
	return ids
}

// url is the address of a tab's last committed document, or "".
func (t *tabSet) url(targetID string) string {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	tab := t.owned[targetID]
	if tab == nil || tab.page == nil {
		return ""
	}
	return tab.page.URL()
}

// lendChannel finds one of the CDP sessions by which webhelm drives the tabs, which cdp() may use too.
func (t *tabSet) lendChannel(sessionID string) (rawcdp.Channel, bool) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for id, tab := range t.owned {
		if tab.page != nil && tab.page.HasChannel(sessionID) {
			return rawcdp.Channel{Channel: tab.page.Channel().Conn().Channel(sessionID), TargetID: id, TabID: id}, true
		}
	}
	return rawcdp.Channel{}, false
}

// attach returns the tab's page on the present connection.
func (t *tabSet) attach(ctx context.Context, tab *ownedTab) (*page.Tab, error) {
	b := t.browser
	conn, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	if tab.attaching.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer tab.attaching.Release(1)
	b.mu.Lock()
	attached, unstored, gone := tab.page, tab.unstored, t.missingLocked(tab.TargetID)
	b.mu.Unlock()
	if gone != nil || attached != nil && attached.Channel().Context().Err() == nil {
		return attached, gone
	}
	if unstored {
		if err := b.services.db.PutTab(context.WithoutCancel(ctx), store.Tab{Tab: tab.Tab}); err != nil {
			return nil, err
		}
	}
	attached, err = t.openPage(ctx, conn, tab)
	b.mu.Lock()
	defer b.mu.Unlock()
	tab.page, tab.unstored = attached, false
	if tab.lent && attached != nil {
		holdOpen(attached)
	}
	if err := t.missingLocked(tab.TargetID); err != nil {
		tab.detachLocked(err)
		return nil, err
	}
	if browser.AsCDPError(err) != nil && strings.Contains(err.Error(), "No target") {
		return nil, t.goneLocked(tab.TargetID, closedByOthers)
	}
	return attached, browser.Explain(err)
}

func (t *tabSet) openPage(ctx context.Context, conn *browser.Conn, tab *ownedTab) (*page.Tab, error) {
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	if err := t.browser.fence.raise(ctx, conn, tab); err != nil {
		return nil, err
	}
	readStorage, err := t.watchStorage(ctx, conn, tab)
	if err != nil {
		return nil, err
	}
	t.browser.mu.Lock()
	earlier, evicted := tab.page, !tab.foreignFrame.IsZero()
	t.browser.mu.Unlock()
	var worlds page.Worlds
	if earlier != nil {
		worlds = earlier.Worlds()
	}
	s := t.session
	return page.Attach(ctx, conn, tab.TargetID, page.Config{
		Refs:       s.refs,
		OnEvent:    s.events.Publish,
		OnNewTab:   t.backgroundOpener(tab),
		Worlds:     worlds,
		Evicted:    evicted,
		Clipboard:  &s.clipboard,
		Neighbours: tab.neighbours,
		OnAttach: func(channel *browser.Channel) {
			t.browser.popups.listen(tab, channel)
			tab.watchForeignFrames(channel)
			readStorage(channel)
			s.attachments.Publish(Attached{TabID: tab.TargetID, Channel: channel})
		},
	})
}

// attachSoon listens to a tab before anyone asks for it, so that its dialogs and downloads are not missed.
func (t *tabSet) attachSoon(tab *ownedTab) {
	t.browser.services.tasks.start(func(ctx context.Context) {
		if _, err := t.attach(ctx, tab); err != nil {
			slog.Debug("cannot attach to a tab yet", "session", t.session.id, "error", err)
		}
	})
}

// missingLocked explains why a tab is not the session's, or returns nil.
func (t *tabSet) missingLocked(targetID string) error {
	if err := context.Cause(t.session.ctx); err != nil || t.owned[targetID] != nil {
		return err
	}
	how := t.departureLocked(targetID)
	switch {
	case how != "":
		return t.goneLocked(targetID, how)
	case targetID == t.session.snapshot().CurrentTab:
		return t.goneLocked(targetID, closedByOthers)
	}
	return workspace.NotOwner(targetID)
}

func (t *tabSet) goneLocked(targetID, how string) error {
	var left []string
	for _, place := range t.browser.services.ledger.tabs(t.session.id) {
		if known, ok := t.browser.targets[place.TargetID]; ok && place.TargetID != targetID {
			left = append(left, fmt.Sprintf("%s (%.80s)", place.TargetID, known.url))
		}
	}
	failure := fault.New(fault.TabGone, "the tab %s %s", targetID, how)
	if left == nil {
		return failure.Then("no tab is left; open one with new_tab()")
	}
	return failure.Then("switch_tab() to %s, or open a new_tab()", strings.Join(left, " or "))
}

// departureLocked says how a tab left the session, or returns "".
func (t *tabSet) departureLocked(targetID string) string {
	at := slices.IndexFunc(t.departed, func(gone departure) bool { return gone.targetID == targetID })
	if at < 0 {
		return ""
	}
	return t.departed[at].how
}

func (t *tabSet) noteDepartureLocked(targetID, how string) {
	if t.departureLocked(targetID) == "" {
		t.departed = append(t.departed[max(0, len(t.departed)-maxDepartures):], departure{targetID, how})
	}
}

// dropLocked frees a tab's place and fails its calls.
func (t *tabSet) dropLocked(tab *ownedTab, how string) {
	delete(t.owned, tab.TargetID)
	t.browser.services.ledger.release(tab.Nonce)
	t.noteDepartureLocked(tab.TargetID, how)
	tab.detachLocked(t.missingLocked(tab.TargetID))
	if !staysOpen(how) {
		t.browser.services.forgetTab(tab.Nonce)
	}
}

// leaveLocked frees all places of a session that has ended, and returns those whose tabs are its to close.
func (t *tabSet) leaveLocked() []workspace.Tab {
	for _, tab := range t.owned {
		tab.detachLocked(context.Cause(t.session.ctx))
	}
	defer clear(t.owned)
	return slices.DeleteFunc(t.browser.services.ledger.leave(t.session.id), func(place workspace.Tab) bool { return t.isLentLocked(place.TargetID) })
}

func (t *tabSet) isLentLocked(targetID string) bool {
	return t.owned[targetID] != nil && t.owned[targetID].lent
}
