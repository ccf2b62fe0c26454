package session

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/sharing"
)

// call is the session as one run of a helper sees it, and implements helper.Session. The
// target "" means the call's own tab, so another caller's switch_tab cannot redirect it.
type call struct {
	session *Session
	tabID   string
	// closedID is the tab that the call closed, if any.
	closedID string
}

func (c *call) Tab(ctx context.Context, targetID string) (*page.Tab, error) {
	return c.session.Tab(ctx, cmp.Or(targetID, c.tabID))
}

func (c *call) Tabs(ctx context.Context) ([]helper.TabInfo, error) {
	listed, err := c.session.tabs.List(ctx)
	tabs := []helper.TabInfo{}
	for _, tab := range listed {
		tabs = append(tabs, tabInfo(tab))
	}
	return tabs, err
}

func (c *call) Describe(ctx context.Context, targetID string) (helper.TabInfo, error) {
	tab, err := c.session.tabs.Describe(ctx, cmp.Or(targetID, c.tabID))
	return tabInfo(tab), err
}

func tabInfo(tab sharing.TabInfo) helper.TabInfo {
	return helper.TabInfo{ID: tab.TargetID, LegacyID: tab.TargetID, URL: tab.URL, Title: tab.Title}
}

func (c *call) NewTab(ctx context.Context, url string, wait time.Duration) (string, error) {
	url, err := tab.CleanURL(cmp.Or(url, "about:blank"))
	if err == nil {
		err = c.CheckURL(ctx, url)
	}
	if err != nil {
		return "", err
	}
	id, err := c.session.openTab(ctx, url, wait)
	c.tabID = cmp.Or(id, c.tabID)
	return id, err
}

func (c *call) SwitchTab(_ context.Context, targetID string) error {
	id, err := c.session.makeCurrent(cmp.Or(targetID, c.tabID))
	c.tabID = cmp.Or(id, c.tabID)
	return err
}

func (c *call) ActivateTab(ctx context.Context, targetID string) error {
	return c.session.tabs.Activate(ctx, cmp.Or(targetID, c.tabID))
}

func (c *call) CloseTab(ctx context.Context, targetID string) error {
	targetID = cmp.Or(targetID, c.tabID)
	c.session.letFinish(ctx, targetID)
	err := c.session.closeTab(ctx, targetID)
	if err == nil {
		c.closedID, c.tabID = targetID, c.session.snapshot().CurrentTab
	}
	return err
}

func (c *call) CheckURL(ctx context.Context, url string) error { return c.session.CheckURL(ctx, url) }

func (c *call) DrainEvents() []browser.Event { return c.session.undrained.drain() }

func (c *call) NextDownload(ctx context.Context, timeout time.Duration) (helper.Downloaded, error) {
	if tab, err := c.Tab(ctx, ""); err == nil {
		defer tab.KeepAwake()()
	}
	return c.session.browser.Downloads().Next(ctx, c.session.id, timeout)
}

// DivertDownloads sends the session's next downloads to a folder, until finish is called. That waits for them, and returns their paths.
func (s *Session) DivertDownloads(folder string) (finish func(context.Context) ([]string, error), err error) {
	return s.browser.Downloads().Divert(s.id, folder)
}

func (c *call) StageFiles(ctx context.Context, paths []string) ([]string, error) {
	can := c.session.browser.Can()
	if can.SharesFiles {
		return paths, nil
	}
	if can.Transfer == nil {
		return nil, fault.New(fault.Unsupported, "this browser is on another machine, and cannot read this one's files").Then("use a local or Grid browser")
	}
	var staged []string
	for _, path := range paths {
		there, err := can.Transfer.Upload(ctx, path)
		if err != nil {
			return nil, err
		}
		staged = append(staged, there)
	}
	return staged, nil
}

func (c *call) ScreenshotPath() string {
	return filepath.Join(c.session.services.home, home.Screenshots, c.session.id+time.Now().Format("-20060102-150405.000000")+".png")
}

// explain prefers what the session knows to what a tab could see.
func (c *call) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fault.From(context.Cause(ctx))
	}
	if status, ok := errors.AsType[*helper.StatusError](err); ok {
		return status
	}
	if fault.CodeOf(err) != fault.TabGone {
		return fault.From(err)
	}
	return cmp.Or[error](c.session.tabs.ExplainGone(ctx, c.tabID), fault.From(err))
}

// closeNotice is how long after Chrome has let go of a tab it may take to say that the tab has closed.
const closeNotice = 2 * time.Second

// confirmClosed corrects the result of an action whose tab was only detached.
// Chrome does that to an extension when a page asks for an address that extensions may not see.
func (c *call) confirmClosed(ctx context.Context, change act.Change) act.Change {
	ctx, cancel := context.WithTimeout(ctx, closeNotice)
	defer cancel()
	if c.session.tabs.AwaitGone(ctx, c.tabID) != nil || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return change
	}
	if tab, err := c.Tab(context.WithoutCancel(ctx), ""); err == nil {
		tab.Shims.Prompts.Suspect()
	}
	return act.Change{Note: "Chrome took the tab from webhelm for a moment, as it does when a page asks for another application. " +
		"If its question blocks input, reload() dismisses that, or the person answers it after request_human()"}
}
