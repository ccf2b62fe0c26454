package helper

import (
	"context"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/read"
)

// TabInfo describes a tab. It has the id under both names that scripts use.
type TabInfo struct {
	ID       string `json:"target_id"`
	LegacyID string `json:"targetId"`
	URL      string `json:"url"`
	Title    string `json:"title"`
}

func (t TabInfo) internal() bool {
	scheme, _, _ := strings.Cut(t.URL, ":")
	return slices.Contains([]string{"", "about", "chrome", "chrome-extension", "chrome-untrusted", "devtools"}, scheme)
}

type ofTab struct {
	Target tabID `json:"target" log:"target" obvious:"true" help:"a target id, or a tab from list_tabs()"`
}

func ensureRealTab(ctx context.Context, session Session, _ struct{}) (*TabInfo, error) {
	current, err := session.Describe(ctx, "")
	if err == nil && !current.internal() {
		return &current, nil
	}
	if err != nil && fault.CodeOf(err) != fault.TabGone {
		return nil, err
	}
	all, err := session.Tabs(ctx)
	if real := slices.DeleteFunc(all, TabInfo.internal); len(real) > 0 {
		return &real[0], session.SwitchTab(ctx, real[0].ID)
	}
	return nil, err
}

func switchTab(ctx context.Context, session Session, a struct {
	ofTab
	Activate bool `json:"activate" default:"false" help:"also raise it in front of the person"`
}) (TabInfo, error) {
	err := session.SwitchTab(ctx, string(a.Target))
	if err == nil && a.Activate {
		err = session.ActivateTab(ctx, "")
	}
	if err != nil {
		return TabInfo{}, err
	}
	return session.Describe(ctx, "")
}

func tabs() []*Helper {
	return []*Helper{
		define("new_tab", "Open a tab in the background, make it current and return its target id.",
			func(ctx context.Context, session Session, a struct {
				URL  string  `json:"url" default:"\"about:blank\"" log:"target" obvious:"true" help:"the first page"`
				Wait Seconds `json:"wait" default:"0" help:"seconds to queue if the workspace is full"`
			}) (string, error) {
				return session.NewTab(ctx, a.URL, a.Wait.Duration())
			}).loads().tabEffect(OpensTab).says("open/opening/opened", "{url|a blank page} in a new tab"),

		define("list_tabs", "Return this session's tabs and popups, oldest first, as {target_id, targetId, url, title}.",
			func(ctx context.Context, session Session, a struct {
				IncludeChrome bool `json:"include_chrome" default:"true" help:"false leaves out about: and chrome: pages"`
			}) ([]TabInfo, error) {
				all, err := session.Tabs(ctx)
				return slices.DeleteFunc(all, func(tab TabInfo) bool { return !a.IncludeChrome && tab.internal() }), err
			}).readOnly().says("list/listing/listed", "its tabs"),

		define("current_tab", "Return the tab that helpers work on.",
			func(ctx context.Context, session Session, _ struct{}) (TabInfo, error) {
				return session.Describe(ctx, "")
			}).readOnly().says("check/checking/checked", "which tab it is on"),

		define("switch_tab", "Make one of this session's tabs current, and return it.", switchTab).tabEffect(SelectsTab).
			says("switch/switching/switched", "to another tab"),

		define("activate_tab", "Raise a tab in front of the person. No helper needs that.",
			func(ctx context.Context, session Session, a struct{ ofTab }) (nothing, error) {
				return nil, session.ActivateTab(ctx, string(a.Target))
			}).tabEffect(SelectsTab).says("bring/bringing/brought", "a tab to the front"),

		define("close_tab", "Close a tab. If it was current, the tab that was current before it is again.",
			func(ctx context.Context, session Session, a struct {
				Target tabID `json:"target" default:"null" log:"target" obvious:"true" help:"a target id, or a tab from list_tabs(); default: the current tab"`
			}) (nothing, error) {
				return nil, session.CloseTab(ctx, string(a.Target))
			}).destructive().tabEffect(ClosesTab).says("close/closing/closed", "a tab"),

		define("offered_tabs", "Return the tabs that the person offers to lend, newest first.",
			func(ctx context.Context, session Session, _ struct{}) ([]TabInfo, error) {
				return session.OfferedTabs(ctx)
			}).readOnly().says("list/listing/listed", "the tabs on offer"),

		define("claim_tab", "Borrow an offered tab as it stands, make it current and return it. It cannot be closed.",
			func(ctx context.Context, session Session, a struct {
				ID tabID `json:"id" log:"target" obvious:"true" help:"a target id, or a tab from offered_tabs()"`
			}) (TabInfo, error) {
				if err := session.ClaimTab(ctx, string(a.ID)); err != nil {
					return TabInfo{}, err
				}
				return session.Describe(ctx, "")
			}).tabEffect(TradesTab).says("take/taking/took", "a tab that was offered"),

		define("keep_tab", "Give a tab to the person, or give a lent one back. It stays open.",
			func(ctx context.Context, session Session, a struct {
				Target tabID `json:"target" default:"null" log:"target" obvious:"true" help:"a target id, or a tab from list_tabs(); default: the current tab"`
			}) (nothing, error) {
				return nil, session.KeepTab(ctx, string(a.Target))
			}).tabEffect(TradesTab).says("hand/handing/handed", "a tab over"),

		define("ensure_real_tab", "Keep the current tab if it shows a web page, or else switch to the first that does. Returns it, or None.",
			ensureRealTab).tabEffect(SelectsTab).says("look/looking/looked", "for a tab with a web page"),

		onTab("iframe_target", "Return an id for js(target_id=…) of a frame whose address holds a text, or None.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Part string `json:"url_substr" log:"target" obvious:"true" help:"a part of the frame's address"`
			}) (*string, error) {
				id, err := read.FrameByURL(ctx, tab, a.Part)
				if id == "" {
					return nil, err
				}
				return &id, err
			}).readOnly().says("look/looking/looked", "for a frame"),
	}
}
