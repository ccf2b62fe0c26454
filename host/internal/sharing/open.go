package sharing

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/mafredri/cdp"
	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	tabstate "github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

const loadTimeout = 30 * time.Second

// Open returns the id of a new tab once its page has loaded, and closes the tab if that fails.
// It waits up to wait for a place in the workspace.
func (t *Tabs) Open(ctx context.Context, url string, wait time.Duration) (string, error) {
	config := t.browser.pool.config
	place := workspace.Tab{Nonce: rand.Text(), Session: t.sessionID}
	err := config.Ledger.reserve(ctx, place, wait)
	var tab *ownedTab
	if err == nil {
		tab, err = t.create(ctx, place)
	}
	if err != nil {
		config.Ledger.release(place.Nonce)
		config.OnChange()
		return "", err
	}
	if err := t.loadFirstPage(ctx, tab, url); err != nil {
		_ = t.Close(context.WithoutCancel(ctx), tab.TargetID) // if this fails too, the session's stop closes it
		return "", err
	}
	return tab.TargetID, nil
}

// create stores the nonce before the tab exists, so that a daemon which
// starts after a crash can find the tab by it.
func (t *Tabs) create(ctx context.Context, place workspace.Tab) (tab *ownedTab, err error) {
	b := t.browser
	conn, err := t.connectForNewTab(ctx)
	if err != nil {
		return nil, err
	}
	// From here on the tab may exist, so it must be recorded even if the caller cancels.
	ctx = context.WithoutCancel(ctx)
	if err := b.pool.config.DB.PutTab(ctx, store.Tab{Tab: place}); err != nil {
		return nil, err
	}
	place.TargetID, err = b.createTarget(ctx, conn, tabstate.BlankPrefix+place.Nonce, t.jar.BrowserContextID)
	if err == nil {
		err = b.pool.config.DB.PutTab(ctx, store.Tab{Tab: place})
	}
	b.update(func() {
		if err == nil && !b.pool.config.Ledger.bind(place) {
			err = t.owner.Ended()
		}
		switch {
		case err == nil:
			tab = t.addLocked(place)
			t.clients.AnnounceTab(place.TargetID)
		case place.TargetID == "":
			b.closer.addLocked(place) // it may still appear, and a later sweep finds it by its nonce
		default:
			b.closer.closeLocked(place)
		}
	})
	return tab, err
}

// createTarget opens a background tab in a jar, or with "" in the profile that sessions use.
func (b *Browser) createTarget(ctx context.Context, conn *browser.Conn, url, jar string) (targetID string, err error) {
	if jar != "" {
		conn.Browser().Send(b.downloads.Behavior(jar))
	}
	b.openCover(conn, jar)
	created, err := ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (*target.CreateTargetReply, error) {
		return c.Target.CreateTarget(ctx, backgroundTab(url, jar))
	})
	if err != nil {
		return "", err
	}
	b.mu.Lock()
	known := b.targets[string(created.TargetID)]
	astray := jar == "" && known != nil && !b.inProfileLocked(known)
	b.mu.Unlock()
	if !astray {
		return string(created.TargetID), nil
	}
	// Chrome uses the profile that was last in front, and CDP can name no other. Each profile's extension can.
	conn.Browser().Send(target.NewCloseTargetArgs(created.TargetID))
	b.AwaitExtension(ctx)
	if targetID, err = b.pool.config.Extension.OpenTab(ctx, b.key, url); err != nil {
		return "", fault.New(fault.BrowserUnreachable, "another of Chrome's profiles is in front, and the extension opened no tab in the first: %v", err).
			Then("bring a window of the first profile to the front, or run `webhelm daemon stop --browser`")
	}
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	return targetID, b.await(ctx, func() bool { return b.targets[targetID] != nil })
}

func backgroundTab(url, jar string) *target.CreateTargetArgs {
	args := target.NewCreateTargetArgs(url).SetBackground(true)
	if jar != "" {
		args.SetBrowserContextID(cdpbrowser.ContextID(jar))
	}
	return args
}

// connectForNewTab ties a starting session to this run of the browser, which it may launch.
func (t *Tabs) connectForNewTab(ctx context.Context) (*browser.Conn, error) {
	if t.owner.Row().State != store.SessionStarting {
		return t.browser.Connect(ctx)
	}
	conn, err := t.browser.connectOrLaunch(ctx)
	if err != nil {
		return nil, err
	}
	connection, _ := t.browser.latest()
	return conn, t.owner.SetBrowserRun(connection.Run)
}

// Activate raises the tab that is, or contains, a target.
func (t *Tabs) Activate(ctx context.Context, targetID string) error {
	tab, conn, err := t.findAndConnect(ctx, targetID)
	if err != nil {
		return err
	}
	_, err = ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (struct{}, error) {
		return struct{}{}, c.Target.ActivateTarget(ctx, target.NewActivateTargetArgs(target.ID(tab.TargetID)))
	})
	return err
}

// Close closes the tab that is, or contains, a target, and waits until it is gone.
func (t *Tabs) Close(ctx context.Context, targetID string) error {
	tab, _, err := t.findAndConnect(ctx, targetID)
	if err == nil {
		err = t.CheckClose(targetID)
	}
	if err != nil {
		return err
	}
	b := t.browser
	b.update(func() {
		t.noteDepartureLocked(tab.TargetID, closedByCaller)
		b.fence.leaveLocked(tab, false)
		b.closer.closeLocked(tab.Tab)
	})
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	return b.await(ctx, func() bool { return t.owned[tab.TargetID] == nil })
}

func (t *Tabs) findAndConnect(ctx context.Context, targetID string) (*ownedTab, *browser.Conn, error) {
	tab, err := t.find(targetID)
	if err != nil {
		return nil, nil, err
	}
	conn, err := t.browser.Connect(ctx)
	return tab, conn, err
}
