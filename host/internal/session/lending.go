package session

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

const howToOffer = `ask the person to press "Lend this tab" in the webhelm popup or the page's menu`

// Offer is a tab that the person is willing to lend. The extension keeps them, since only it sees the person's press.
type Offer struct {
	TargetID string `json:"target"`
	// Session, if set, is the only one that may claim it.
	Session string `json:"session"`
	URL     string `json:"url"`
	Title   string `json:"title"`
	// At is in Unix milliseconds.
	At      int64  `json:"at"`
	Browser string `json:"-"`
}

// Lender is the extension's part in lending.
type Lender interface {
	Offers(ctx context.Context, browserKey string) ([]Offer, error)
	Claim(ctx context.Context, browserKey, sessionID, targetID string) error
	Release(ctx context.Context, browserKey, targetID string) error
	// Taken lists the tabs that the person has taken, and that the extension has yet to see a daemon give up.
	Taken(ctx context.Context, browserKey string) ([]string, error)
}

// newestOffer finds the tab for a session that starts on one. Without a choice of browser, any will do.
func (m *Manager) newestOffer(ctx context.Context, options Options) (Offer, error) {
	if options.URL != "" {
		return Offer{}, fault.New(fault.InvalidArgument, "an offered tab is taken as it stands, so it has no first URL").Then("leave out the URL")
	}
	offers, err := m.services.extension.Offers(ctx, "")
	if err != nil {
		return Offer{}, err
	}
	for _, offer := range offers {
		kind, _, _ := strings.Cut(offer.Browser, ":")
		if offer.Session == "" && slices.Contains([]string{"", kind, offer.Browser}, options.Browser) {
			return offer, nil
		}
	}
	return Offer{}, fault.New(fault.NotAllowed, "no tab is on offer").Then(howToOffer)
}

// NoteOffer tells a session, in its next look, that the person has offered it a tab.
func (m *Manager) NoteOffer(browserKey, sessionID, targetID string) {
	s, err := m.Get(sessionID)
	if err != nil || s.browser.key != browserKey {
		return
	}
	s.browser.mu.Lock()
	defer s.browser.mu.Unlock()
	if tab := s.tabs.owned[s.snapshot().CurrentTab]; tab != nil && tab.page != nil {
		tab.page.NoteOffer(targetID)
	}
}

// offers lists those that the session may claim.
func (t *tabSet) offers(ctx context.Context) ([]Offer, error) {
	b := t.browser
	if _, err := b.connect(ctx); err != nil {
		return nil, err
	}
	// The person's tabs are in the browser's own cookie jar.
	if t.session.fixed.Jar.BrowserContextID != "" || !b.awaitExtension(ctx) {
		return nil, nil
	}
	offers, err := b.services.extension.Offers(ctx, b.key)
	return slices.DeleteFunc(offers, func(offer Offer) bool { return offer.Session != "" && offer.Session != t.session.id }), err
}

func notOffered(targetID string) error {
	return fault.New(fault.NotOwner, "%.80q is not on offer to this session", targetID).Then("pick one from offered_tabs(), or " + howToOffer)
}

// claim borrows an offered tab and makes it current. One that is refused stays on offer.
func (t *tabSet) claim(ctx context.Context, targetID string, wait time.Duration) error {
	s, shared := t.session, t.browser.services
	if _, err := t.connectForNewTab(ctx); err != nil {
		return err
	}
	offers, err := t.offers(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(offers, func(offer Offer) bool { return offer.TargetID == targetID })
	if at < 0 {
		return notOffered(targetID)
	}
	if err := s.CheckURL(ctx, offers[at].URL); err != nil {
		return err
	}
	place := workspace.Tab{Nonce: rand.Text(), Session: s.id, TargetID: targetID}
	err = shared.ledger.claim(ctx, place, wait)
	var tab *ownedTab
	if err == nil {
		tab, err = t.borrow(context.WithoutCancel(ctx), place)
	}
	if err != nil {
		shared.ledger.release(place.Nonce)
		shared.announce()
		return err
	}
	if _, err = t.attach(ctx, tab); err == nil {
		_, err = t.makeCurrent(targetID)
	}
	if err != nil {
		t.browser.handOver(ctx, targetID, givenToPerson)
	}
	return err
}

// borrow stores the tab once the extension has agreed. After a crash between the two, the
// extension finds that no session lists the tab, and puts it back.
func (t *tabSet) borrow(ctx context.Context, place workspace.Tab) (tab *ownedTab, err error) {
	b, shared := t.browser, t.browser.services
	if shared.extension.Claim(ctx, b.key, place.Session, place.TargetID) != nil {
		return nil, notOffered(place.TargetID)
	}
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	err = b.await(ctx, func() bool { return b.targets[place.TargetID] != nil })
	if err == nil {
		err = t.spareEarlierPopups(ctx, place)
	}
	if err == nil {
		err = shared.db.PutTab(ctx, store.Tab{Tab: place, Lent: true})
	}
	b.update(func() {
		if err == nil && !shared.ledger.bind(place) {
			err = context.Cause(t.session.ctx)
		}
		if err == nil {
			t.departed = slices.DeleteFunc(t.departed, func(gone departure) bool { return gone.targetID == place.TargetID })
			tab = t.addLocked(place)
			tab.lent = true
			t.session.raw.AnnounceTab(place.TargetID)
		}
	})
	if err != nil {
		shared.forgetTab(place.Nonce)
		_ = shared.extension.Release(ctx, b.key, place.TargetID) // or else it goes back when no session lists it
	}
	return tab, err
}

// spareEarlierPopups keeps the tabs that the person opened from a tab before lending it from passing for its popups.
func (t *tabSet) spareEarlierPopups(ctx context.Context, lent workspace.Tab) error {
	var theirs []workspace.Tab
	t.browser.update(func() {
		for id, known := range t.browser.targets {
			if known.openerID == lent.TargetID && t.owned[id] == nil {
				t.noteDepartureLocked(id, takenByPerson)
				theirs = append(theirs, workspace.Tab{Nonce: rand.Text(), Session: lent.Session, TargetID: id})
			}
		}
	})
	for _, tab := range theirs {
		if err := t.browser.services.db.PutTab(ctx, store.Tab{Tab: tab, GivenUp: true}); err != nil {
			return err
		}
	}
	return nil
}

// checkClose refuses to close a tab that is only lent.
func (t *tabSet) checkClose(targetID string) error {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if tab := t.holderLocked(targetID); tab == nil || !tab.lent {
		return nil
	}
	return fault.New(fault.NotAllowed, "the tab %s is the person's, and only lent", targetID).Then("give it back with keep_tab()")
}

// holdClose makes a lent tab's window.close do nothing, until the extension tells the page that it is
// returned. Chrome lets a script close a tab that has no history, and CDP cannot forbid that.
const holdClose = `{
	dispatchEvent(new Event('webhelm-returned')); // an earlier connection's
	const original = window.close;
	window.close = function close() { console.warn('window.close() was ignored: this tab is lent to an agent'); };
	addEventListener('webhelm-returned', () => { window.close = original; }, { once: true });
}`

func holdOpen(tab *page.Tab) {
	tab.Channel().Send(cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(holdClose).SetRunImmediately(true))
}

func (c *call) OfferedTabs(ctx context.Context) ([]helper.TabInfo, error) {
	offers, err := c.session.tabs.offers(ctx)
	tabs := []helper.TabInfo{}
	for _, offer := range offers {
		tabs = append(tabs, helper.TabInfo{ID: offer.TargetID, LegacyID: offer.TargetID, URL: offer.URL, Title: offer.Title})
	}
	return tabs, err
}

func (c *call) ClaimTab(ctx context.Context, targetID string) error {
	err := c.session.tabs.claim(ctx, targetID, 0)
	if err == nil {
		c.tabID = targetID
	}
	return err
}
