package sharing

import (
	"context"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	tabstate "github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

const (
	// closeTimeout is how long a tab may take to close. Chrome gives a stuck page about a second.
	closeTimeout = 10 * time.Second
	// closeAgain is when to repeat a request to close, which Chrome drops if a navigation commits meanwhile.
	closeAgain = 1500 * time.Millisecond
)

// closer closes the tabs and cookie jars that sessions no longer need, as soon as
// the browser can be reached. The browser's lock guards it.
type closer struct {
	browser *Browser
	// tabs wait for Chrome to report them closed. One without a target id is known only by its nonce.
	tabs []workspace.Tab
	// jars are the ids of browser contexts that wait to be disposed of.
	jars      []string
	scheduled bool
}

// addLocked queues tabs for the next sweep.
func (c *closer) addLocked(tabs ...workspace.Tab) {
	c.tabs = slices.DeleteFunc(c.tabs, func(tab workspace.Tab) bool { return slices.Contains(tabs, tab) })
	c.tabs = append(c.tabs, tabs...)
}

// addJarLocked queues an ended session's jar for the next sweep, if it is disposable.
func (c *closer) addJarLocked(jar store.Jar) {
	if jar.Disposable {
		c.jars = append(c.jars, jar.BrowserContextID)
	}
}

func (c *closer) closeLocked(tab workspace.Tab) {
	c.addLocked(tab)
	c.sweepLocked()
}

func (c *closer) findLocked(targetID string) (workspace.Tab, bool) {
	at := slices.IndexFunc(c.tabs, func(tab workspace.Tab) bool { return tab.TargetID == targetID })
	if at < 0 {
		return workspace.Tab{}, false
	}
	return c.tabs[at], true
}

func (c *closer) noteClosedLocked(targetID string) {
	c.tabs = slices.DeleteFunc(c.tabs, func(tab workspace.Tab) bool {
		if tab.TargetID == targetID {
			c.browser.pool.forgetTab(tab.Nonce)
		}
		return tab.TargetID == targetID
	})
}

func (c *closer) forgetAllLocked() {
	for _, tab := range c.tabs {
		c.browser.pool.forgetTab(tab.Nonce)
	}
	c.tabs, c.jars = nil, nil
}

// sweepLocked closes the queued tabs that exist, forgets the others, and runs again later while any is left.
func (c *closer) sweepLocked() {
	b := c.browser
	if !b.isLiveLocked() {
		return // the next connection sweeps
	}
	root := b.connection.Conn.Browser()
	for _, id := range c.jars {
		// Chrome refuses only a jar that it does not have, so any answer settles it.
		browser.Then(root, target.NewDisposeBrowserContextArgs(cdpbrowser.ContextID(id)), func(*struct{}, error) {
			b.update(func() { c.jars = slices.DeleteFunc(c.jars, func(other string) bool { return other == id }) })
		})
	}
	c.findByNonceLocked()
	c.tabs = slices.DeleteFunc(c.tabs, func(tab workspace.Tab) bool {
		if b.targets[tab.TargetID] != nil {
			root.Send(target.NewCloseTargetArgs(target.ID(tab.TargetID)))
			return false
		}
		if tab.TargetID == "" && time.Since(b.connectedAt) < browserTimeout {
			return false // the last daemon asked Chrome to open it, so it may still appear
		}
		b.pool.forgetTab(tab.Nonce)
		return true
	})
	if len(c.tabs) == 0 || c.scheduled {
		return
	}
	c.scheduled = true
	time.AfterFunc(closeAgain, func() {
		b.update(func() {
			c.scheduled = false
			c.sweepLocked()
		})
	})
}

// findByNonceLocked learns the ids of tabs that were opened just before a crash.
func (c *closer) findByNonceLocked() {
	for id, known := range c.browser.targets {
		nonce, blank := strings.CutPrefix(known.firstURL, tabstate.BlankPrefix)
		if !blank {
			continue
		}
		for i := range c.tabs {
			if c.tabs[i].Nonce == nonce {
				c.tabs[i].TargetID = id
			}
		}
	}
}

// finish sweeps, and waits until a stopped session's tabs and jar are gone. It returns how many of the tabs it saw close.
func (c *closer) finish(ctx context.Context, sessionID string, jar store.Jar, queued int) int {
	b := c.browser
	conn, err := b.Connect(ctx)
	if err != nil {
		return 0
	}
	b.update(c.sweepLocked)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(conn.Context(), cancel)()
	left := queued
	// If the wait is cut short, the tabs that are left do not count.
	_ = b.await(ctx, func() bool {
		left = countOpened(c.tabs, sessionID)
		return left == 0 && !slices.Contains(c.jars, jar.BrowserContextID)
	})
	return max(queued-left, 0)
}

// countOpened counts those of a session's tabs that the browser is known to have opened.
func countOpened(tabs []workspace.Tab, sessionID string) (count int) {
	for _, tab := range tabs {
		if tab.Session == sessionID && tab.TargetID != "" {
			count++
		}
	}
	return count
}

// AwaitClosed waits until no tab is left to close.
func (b *Browser) AwaitClosed(ctx context.Context) error {
	return b.await(ctx, func() bool { return len(b.closer.tabs) == 0 })
}
