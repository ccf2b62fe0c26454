package sharing

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/gate"
	"github.com/webhelm/webhelm/host/internal/intercept"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/shim"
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

// Tabs are the tabs that one session owns. It is safe for concurrent use.
type Tabs struct {
	browser   *Browser
	owner     Owner
	clients   *rawcdp.Group
	sessionID string
	jar       store.Jar
	allow     workspace.Hosts
	gate      *gate.Gate

	// The browser's lock guards the rest, and the fields of each ownedTab.
	owned    map[string]*ownedTab
	departed []departure
	// restored is set if it has tabs from an earlier daemon.
	restored bool
}

type departure struct{ targetID, how string }

type ownedTab struct {
	workspace.Tab
	set       *Tabs
	attaching *semaphore.Weighted
	// unstored marks a popup whose row is written before it is first used.
	unstored bool
	// lent marks a tab of the person's, which is never closed.
	lent bool
	// standingIn is true from loadStandIn until the tab's real page is requested.
	standingIn bool
	opener     *page.Tab
	relays     *shim.Relays
	// behind is closed once a popup that Chrome showed is out of the person's way. It is nil for any other tab.
	behind chan struct{}
	// page is the latest attachment, and may have ended.
	page  *page.Tab
	fence *intercept.Tab
	// frames are those whose requests the fence has seen.
	frames map[string]bool
	// closing is set once a fenced tab is to send nothing more, and awaited once its opener has been told that it is fenced.
	closing, awaited bool
	// foreignFrame is when an extension last began to load a frame in it.
	foreignFrame time.Time
}

func (t *ownedTab) detachLocked(reason error) {
	if t.page != nil {
		t.page.Detach(reason)
	}
}

func (t *Tabs) addLocked(place workspace.Tab) *ownedTab {
	tab := &ownedTab{Tab: place, set: t, attaching: semaphore.NewWeighted(1), frames: map[string]bool{}, relays: &shim.Relays{}}
	t.owned[place.TargetID] = tab
	return tab
}

// Find returns the id of the tab that is, or contains, a target. The error says what became of one that is not the session's.
func (t *Tabs) Find(targetID string) (tabID string, err error) {
	tab, err := t.find(targetID)
	if err != nil {
		return "", err
	}
	return tab.TargetID, nil
}

func (t *Tabs) find(targetID string) (*ownedTab, error) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	tab := t.findLocked(targetID)
	if tab == nil {
		return nil, t.missingLocked(targetID)
	}
	return tab, nil
}

// findLocked returns the tab that is a target, or has it as a frame. It returns nil for any other.
func (t *Tabs) findLocked(targetID string) *ownedTab {
	if tab, ok := t.owned[targetID]; ok {
		return tab
	}
	for _, tab := range t.owned {
		if tab.page != nil && tab.page.HasTarget(targetID) {
			return tab
		}
	}
	return nil
}

// missingLocked explains why a tab is not the session's, or returns nil.
func (t *Tabs) missingLocked(targetID string) error {
	if err := t.owner.Ended(); err != nil || t.owned[targetID] != nil {
		return err
	}
	how := t.departureLocked(targetID)
	switch {
	case how != "":
		return t.goneLocked(targetID, how)
	case targetID == t.owner.Row().CurrentTab:
		return t.goneLocked(targetID, closedByOthers)
	}
	return workspace.NotOwner(targetID)
}

func (t *Tabs) goneLocked(targetID, how string) error {
	var left []string
	for _, place := range t.browser.pool.config.Ledger.tabs(t.sessionID) {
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
func (t *Tabs) departureLocked(targetID string) string {
	at := slices.IndexFunc(t.departed, func(gone departure) bool { return gone.targetID == targetID })
	if at < 0 {
		return ""
	}
	return t.departed[at].how
}

func (t *Tabs) noteDepartureLocked(targetID, how string) {
	if t.departureLocked(targetID) == "" {
		t.departed = append(t.departed[max(0, len(t.departed)-maxDepartures):], departure{targetID, how})
	}
}

// dropLocked frees a tab's place and fails its calls.
func (t *Tabs) dropLocked(tab *ownedTab, how string) {
	t.browser.fence.leaveLocked(tab, staysOpen(how))
	delete(t.owned, tab.TargetID)
	t.browser.pool.config.Ledger.release(tab.Nonce)
	t.noteDepartureLocked(tab.TargetID, how)
	tab.detachLocked(t.missingLocked(tab.TargetID))
	if !staysOpen(how) {
		t.browser.pool.forgetTab(tab.Nonce)
	}
}

// dropAllLocked frees all places of a session that has ended. It returns the tabs to close: all but the lent ones.
func (t *Tabs) dropAllLocked() []workspace.Tab {
	for _, tab := range t.owned {
		t.browser.fence.leaveLocked(tab, tab.lent)
		tab.detachLocked(t.owner.Ended())
	}
	defer clear(t.owned)
	return slices.DeleteFunc(t.browser.pool.config.Ledger.leave(t.sessionID), func(place workspace.Tab) bool { return t.isLentLocked(place.TargetID) })
}

func (t *Tabs) isLentLocked(targetID string) bool {
	return t.owned[targetID] != nil && t.owned[targetID].lent
}

// ExplainGone returns why a call found its tab gone, or nil if the session still has the tab.
func (t *Tabs) ExplainGone(ctx context.Context, tabID string) error {
	// Chrome detaches from a tab a moment before it says why, which may be its own exit. A round trip waits for that.
	if connection, live := t.browser.latest(); live {
		if _, err := productOf(ctx, connection.Conn); fault.CodeOf(err) == fault.BrowserGone {
			return err
		}
	}
	_, err := t.find(tabID)
	return err
}

// AwaitGone waits until a tab has left the session, and returns the error that says how. It returns nil if ctx ends first.
func (t *Tabs) AwaitGone(ctx context.Context, targetID string) (gone error) {
	_ = t.browser.await(ctx, func() bool {
		if t.findLocked(targetID) == nil || t.owner.Ended() != nil {
			gone = t.missingLocked(targetID)
		}
		return gone != nil
	})
	return gone
}
