package sharing

import (
	"crypto/rand"
	"slices"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
	tabstate "github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/workspace"
)

const (
	// expectTimeout is how long after a link's request for a new tab that tab may arrive.
	expectTimeout = 2 * time.Second
	// expectLead is how much earlier than the request the tab may arrive. The two events come from different processes.
	expectLead = 250 * time.Millisecond
)

// popups gives the tabs that a page opens to that page's session. The browser's lock guards it.
type popups struct {
	browser  *Browser
	expected []expectedTab
}

// expectedTab is a tab that a session's page asked for, and that will have no opener, as after a ctrl-click.
type expectedTab struct {
	openerID, url string
	asked         time.Time
}

// listen follows the requests for new tabs on the CDP session of a tab or of one of its frames.
func (p *popups) listen(tab *ownedTab, channel *browser.Channel) {
	browser.On(channel, func(opened *cdppage.WindowOpenReply) {
		p.browser.update(func() { tab.noteIfBlockedLocked(opened.URL) })
	})
	browser.On(channel, func(asked *cdppage.FrameRequestedNavigationReply) {
		if asked.Disposition != cdppage.ClientNavigationDispositionNewTab && asked.Disposition != cdppage.ClientNavigationDispositionNewWindow {
			return
		}
		p.browser.update(func() {
			tab.noteIfBlockedLocked(asked.URL)
			p.expected = append(p.expected, expectedTab{tab.TargetID, asked.URL, time.Now()})
			p.adoptExpectedLocked()
		})
	})
}

// noteIfBlockedLocked tells the running action that the fence will block its popup. The action may end before the popup exists.
func (t *ownedTab) noteIfBlockedLocked(url string) {
	blocked := t.set.checkSite(url)
	if blocked != nil && url != "" && t.page != nil {
		t.page.NoteBlocked(tabstate.BlockedLoad{Err: blocked})
	}
}

// adoptAllLocked catches up after a new connection. A popup may itself have opened one while there was none.
func (p *popups) adoptAllLocked() {
	for adopted := true; adopted; {
		adopted = false
		for id := range p.browser.targets {
			adopted = p.adoptByOpenerLocked(id) || adopted
		}
	}
}

// adoptByOpenerLocked gives a popup to the session that owns its opener, or closes it with its opener.
func (p *popups) adoptByOpenerLocked(targetID string) bool {
	b := p.browser
	popup := b.targets[targetID]
	if popup == nil || popup.openerID == "" || b.ownedLocked(targetID) != nil {
		return false
	}
	if b.ownedLocked(popup.openerID) != nil {
		return p.adoptLocked(popup.openerID, targetID)
	}
	opener, openerCloses := b.closer.findLocked(popup.openerID)
	if _, closes := b.closer.findLocked(targetID); closes || !openerCloses {
		return false
	}
	b.closer.closeLocked(workspace.Tab{TargetID: targetID, Session: opener.Session})
	return true
}

// adoptExpectedLocked pairs each request for a tab with one that has just appeared
// with no opener, at that address and in the same cookie jar.
func (p *popups) adoptExpectedLocked() {
	p.expected = slices.DeleteFunc(p.expected, func(wanted expectedTab) bool {
		opener := p.browser.targets[wanted.openerID]
		if opener == nil || time.Since(wanted.asked) > expectTimeout {
			return true
		}
		for id, fresh := range p.browser.targets {
			fits := fresh.openerID == "" && fresh.firstURL == wanted.url && fresh.browserContextID == opener.browserContextID
			if fits && fresh.seen.After(wanted.asked.Add(-expectLead)) && p.adoptLocked(wanted.openerID, id) {
				return true
			}
		}
		return false
	})
}

// AdoptPopup gives a tab to the session that owns its opener, as the extension reported it.
func (b *Browser) AdoptPopup(openerID, targetID string) {
	b.update(func() {
		if b.targets[targetID] != nil && b.popups.adoptLocked(openerID, targetID) {
			b.ownedLocked(targetID).set.clients.AnnounceTab(targetID)
		}
	})
}

func (p *popups) adoptLocked(openerID, targetID string) bool {
	opener := p.browser.ownedLocked(openerID)
	if opener == nil || opener.set.departureLocked(targetID) != "" {
		return false
	}
	place := workspace.Tab{Nonce: rand.Text(), TargetID: targetID, Session: opener.Session}
	if !p.browser.pool.config.Ledger.admit(place) {
		return false
	}
	popup := opener.set.addLocked(place)
	popup.opener, popup.unstored = opener.page, true
	opener.set.withholdKeysLocked(popup)
	opener.set.attachSoon(popup)
	if !opener.set.gate.Active() {
		opener.set.owner.NoteUnheard()
	}
	if opener.page != nil {
		opener.page.NotePopup(targetID)
	}
	return true
}
