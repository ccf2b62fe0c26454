package sharing

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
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

// NewestOffer finds the tab for a session that starts on one. Wanted is a browser's key, its kind, or "" for any.
func (p *Pool) NewestOffer(ctx context.Context, wanted string) (Offer, error) {
	offers, err := p.config.Extension.Offers(ctx, "")
	if err != nil {
		return Offer{}, err
	}
	for _, offer := range offers {
		kind, _, _ := strings.Cut(offer.Browser, ":")
		if offer.Session == "" && slices.Contains([]string{"", kind, offer.Browser}, wanted) {
			return offer, nil
		}
	}
	return Offer{}, fault.New(fault.NotAllowed, "no tab is on offer").Then(howToOffer)
}

// NoteOffer has the next look at the current tab say that the person has offered a tab.
func (t *Tabs) NoteOffer(targetID string) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if tab := t.owned[t.owner.Row().CurrentTab]; tab != nil && tab.page != nil {
		tab.page.NoteOffer(targetID)
	}
}

// Offers lists the tabs that the session may claim.
func (t *Tabs) Offers(ctx context.Context) ([]Offer, error) {
	b := t.browser
	if _, err := b.Connect(ctx); err != nil {
		return nil, err
	}
	// The person's tabs are in the browser's own cookie jar.
	if t.jar.BrowserContextID != "" || !b.AwaitExtension(ctx) {
		return nil, nil
	}
	offers, err := b.pool.config.Extension.Offers(ctx, b.key)
	return slices.DeleteFunc(offers, func(offer Offer) bool { return offer.Session != "" && offer.Session != t.sessionID }), err
}

func notOffered(targetID string) error {
	return fault.New(fault.NotOwner, "%.80q is not on offer to this session", targetID).Then("pick one from offered_tabs(), or " + howToOffer)
}

// Claim borrows an offered tab, waiting up to wait for a place. If it is refused, the tab stays on offer.
func (t *Tabs) Claim(ctx context.Context, targetID string, wait time.Duration) error {
	config := t.browser.pool.config
	if _, err := t.connectForNewTab(ctx); err != nil {
		return err
	}
	offers, err := t.Offers(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(offers, func(offer Offer) bool { return offer.TargetID == targetID })
	if at < 0 {
		return notOffered(targetID)
	}
	if err := t.owner.CheckURL(ctx, offers[at].URL); err != nil {
		return err
	}
	place := workspace.Tab{Nonce: rand.Text(), Session: t.sessionID, TargetID: targetID}
	err = config.Ledger.reserve(ctx, place, wait)
	var tab *ownedTab
	if err == nil {
		tab, err = t.borrow(context.WithoutCancel(ctx), place)
	}
	if err != nil {
		config.Ledger.release(place.Nonce)
		config.OnChange()
		return err
	}
	if _, err = t.attach(ctx, tab); err != nil {
		t.GiveBack(ctx, targetID)
	}
	return err
}

// borrow stores the tab once the extension has agreed. After a crash between the two, the
// extension finds that no session lists the tab, and puts it back.
func (t *Tabs) borrow(ctx context.Context, place workspace.Tab) (tab *ownedTab, err error) {
	b, config := t.browser, t.browser.pool.config
	if config.Extension.Claim(ctx, b.key, place.Session, place.TargetID) != nil {
		return nil, notOffered(place.TargetID)
	}
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	err = b.await(ctx, func() bool { return b.targets[place.TargetID] != nil })
	if err == nil {
		err = t.excludeEarlierPopups(ctx, place)
	}
	if err == nil {
		err = config.DB.PutTab(ctx, store.Tab{Tab: place, Lent: true})
	}
	b.update(func() {
		if err == nil && !config.Ledger.bind(place) {
			err = t.owner.Ended()
		}
		if err == nil {
			t.departed = slices.DeleteFunc(t.departed, func(gone departure) bool { return gone.targetID == place.TargetID })
			tab = t.addLocked(place)
			tab.lent = true
			t.clients.AnnounceTab(place.TargetID)
		}
	})
	if err != nil {
		b.pool.forgetTab(place.Nonce)
		_ = config.Extension.Release(ctx, b.key, place.TargetID) // if this fails, the extension returns it when no session lists it
	}
	return tab, err
}

// excludeEarlierPopups marks the tabs that the person opened from a tab before lending it as theirs.
// Otherwise the session would adopt them as its popups.
func (t *Tabs) excludeEarlierPopups(ctx context.Context, lent workspace.Tab) error {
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
		if err := t.browser.pool.config.DB.PutTab(ctx, store.Tab{Tab: tab, GivenUp: true}); err != nil {
			return err
		}
	}
	return nil
}

// CheckClose refuses to close a tab that is only lent.
func (t *Tabs) CheckClose(targetID string) error {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if tab := t.findLocked(targetID); tab == nil || !tab.lent {
		return nil
	}
	return fault.New(fault.NotAllowed, "the tab %s is the person's, and only lent", targetID).Then("give it back with keep_tab()")
}

// ignoreCloseScript makes a lent tab's window.close do nothing, until the extension tells the page that it is
// returned. Chrome lets a script close a tab that has no history, and CDP cannot forbid that.
const ignoreCloseScript = `{
	dispatchEvent(new Event('webhelm-returned')); // an earlier connection's
	const original = window.close;
	window.close = function close() { console.warn('window.close() was ignored: this tab is lent to an agent'); };
	addEventListener('webhelm-returned', () => { window.close = original; }, { once: true });
}`

func ignoreWindowClose(tab *page.Tab) {
	tab.Channel().Send(cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(ignoreCloseScript).SetRunImmediately(true))
}
