package session

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/mafredri/cdp"
	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

const loadTimeout = 30 * time.Second

// describe asks the browser, which does not announce every change of title.
func (t *tabSet) describe(ctx context.Context) ([]helper.TabInfo, error) {
	conn, err := t.browser.connect(ctx)
	if err != nil {
		return nil, err
	}
	infos, err := listTargets(ctx, conn)
	if err != nil {
		return nil, err
	}
	tabs := []helper.TabInfo{}
	for _, id := range t.ids() {
		at := slices.IndexFunc(infos, func(info target.Info) bool { return string(info.TargetID) == id })
		if at >= 0 {
			tabs = append(tabs, helper.TabInfo{ID: id, LegacyID: id, URL: infos[at].URL, Title: infos[at].Title})
		}
	}
	return tabs, nil
}

// open makes a new tab current once its page has loaded, and closes it if that fails.
func (t *tabSet) open(ctx context.Context, url string, wait time.Duration) (string, error) {
	shared := t.browser.services
	place := workspace.Tab{Nonce: rand.Text(), Session: t.session.id}
	err := shared.ledger.claim(ctx, place, wait)
	var tab *ownedTab
	if err == nil {
		tab, err = t.create(ctx, place)
	}
	if err != nil {
		shared.ledger.release(place.Nonce)
		shared.announce()
		return "", err
	}
	err = t.loadFirstPage(ctx, tab, url)
	if err == nil {
		_, err = t.makeCurrent(tab.TargetID)
	}
	if err != nil {
		_ = t.close(context.WithoutCancel(ctx), tab.TargetID) // if this fails too, the session's stop closes it
		return "", err
	}
	return tab.TargetID, nil
}

// create stores the nonce before the tab exists, so that a daemon which
// starts after a crash can find the tab by it.
func (t *tabSet) create(ctx context.Context, place workspace.Tab) (tab *ownedTab, err error) {
	b := t.browser
	conn, err := t.connectForNewTab(ctx)
	if err != nil {
		return nil, err
	}
	// From here on the tab may exist, so a caller who leaves must not cut its recording short.
	ctx = context.WithoutCancel(ctx)
	if err := b.services.db.PutTab(ctx, store.Tab{Tab: place}); err != nil {
		return nil, err
	}
	args := target.NewCreateTargetArgs(page.BlankPrefix + place.Nonce).SetBackground(true)
	jar := t.session.fixed.Jar.BrowserContextID
	if jar != "" {
		args.SetBrowserContextID(cdpbrowser.ContextID(jar))
		conn.Browser().Send(b.downloads.Behavior(jar))
		b.openCover(conn, jar)
	}
	created, err := ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (*target.CreateTargetReply, error) {
		return c.Target.CreateTarget(ctx, args)
	})
	if err == nil {
		place.TargetID = string(created.TargetID)
		err = b.services.db.PutTab(ctx, store.Tab{Tab: place})
	}
	b.update(func() {
		if err == nil && !b.services.ledger.bind(place) {
			err = context.Cause(t.session.ctx)
		}
		switch {
		case err == nil:
			tab = t.addLocked(place)
			t.session.raw.AnnounceTab(place.TargetID)
		case place.TargetID == "":
			b.closer.addLocked(place) // it may still appear, and a later sweep finds it by its nonce
		default:
			b.closer.closeLocked(place)
		}
	})
	return tab, err
}

// connectForNewTab ties a starting session to this run of the browser, which it may launch.
func (t *tabSet) connectForNewTab(ctx context.Context) (*browser.Conn, error) {
	s := t.session
	if s.snapshot().State != store.SessionStarting {
		return t.browser.connect(ctx)
	}
	conn, err := t.browser.connectOrLaunch(ctx)
	if err != nil {
		return nil, err
	}
	connection, _ := t.browser.latest()
	return conn, s.save(func() { s.row.Settings.BrowserRun = connection.Run })
}

// makeCurrent returns the id of the tab that is, or holds, the target.
func (t *tabSet) makeCurrent(targetID string) (string, error) {
	tab, err := t.find(targetID)
	if err != nil {
		return "", err
	}
	s, open := t.session, t.ids()
	return tab.TargetID, s.save(func() {
		s.earlier = slices.DeleteFunc(append(s.earlier, s.row.CurrentTab), func(id string) bool {
			return id == tab.TargetID || !slices.Contains(open, id)
		})
		s.row.CurrentTab = tab.TargetID
	})
}

func (t *tabSet) activate(ctx context.Context, targetID string) error {
	tab, conn, err := t.reach(ctx, targetID)
	if err != nil {
		return err
	}
	_, err = ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (struct{}, error) {
		return struct{}{}, c.Target.ActivateTarget(ctx, target.NewActivateTargetArgs(target.ID(tab.TargetID)))
	})
	return err
}

// close makes the tab that was current before this one current again.
func (t *tabSet) close(ctx context.Context, targetID string) error {
	tab, _, err := t.reach(ctx, targetID)
	if err == nil {
		err = t.checkClose(targetID)
	}
	if err != nil {
		return err
	}
	b := t.browser
	b.update(func() {
		t.noteDepartureLocked(tab.TargetID, closedByCaller)
		b.closer.closeLocked(tab.Tab)
	})
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	if err := b.await(ctx, func() bool { return t.owned[tab.TargetID] == nil }); err != nil {
		return err
	}
	return t.leaveCurrent(tab.TargetID)
}

// leaveCurrent goes back to the tab that was current before one that has left the session.
func (t *tabSet) leaveCurrent(goneID string) error {
	s, open := t.session, t.ids()
	return s.save(func() {
		candidates := slices.DeleteFunc(slices.Concat(open, s.earlier), func(id string) bool { return !slices.Contains(open, id) })
		if s.row.CurrentTab == goneID && len(candidates) > 0 {
			s.row.CurrentTab = candidates[len(candidates)-1]
		}
	})
}

func (t *tabSet) reach(ctx context.Context, targetID string) (*ownedTab, *browser.Conn, error) {
	tab, err := t.find(targetID)
	if err != nil {
		return nil, nil, err
	}
	conn, err := t.browser.connect(ctx)
	return tab, conn, err
}
