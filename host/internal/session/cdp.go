package session

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	tabstate "github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/rawcdp"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/workspace"
)

// How long cdp() waits for a tab, and for the browser itself.
const (
	rawTimeout     = 30 * time.Second
	browserTimeout = 15 * time.Second
)

// CDP is the helper cdp(). With no CDP session named, a call goes to the
// tab's, unless it is one that only the browser answers.
func (c *call) CDP(ctx context.Context, sessionID, method string, params json.RawMessage) (result json.RawMessage, err error) {
	client := c.session.cdp
	// First, so that a refusal does not depend on the state of the tab.
	if _, err := client.Check(ctx, sessionID, method, params); err != nil {
		return nil, err
	}
	send := func(ctx context.Context) (err error) {
		if _, err = pause.Wait(ctx); err == nil {
			result, err = client.Call(ctx, sessionID, method, params)
		}
		return err
	}
	sendWithin := func(timeout time.Duration) error {
		ctx, cancel := pause.WithTimeout(ctx, timeout)
		defer cancel()
		return browser.Explain(send(ctx))
	}
	if sessionID == "" && rawcdp.ForBrowser(method, params) {
		err = sendWithin(browserTimeout)
		return result, err
	}
	via, _ := client.Find(sessionID)
	tab, err := c.Tab(ctx, via.TabID)
	if err != nil {
		return nil, err
	}
	if (sessionID == "" || via.Lent) && tab.Yield(method, params) {
		return json.RawMessage("{}"), nil
	}
	if sessionID == "" {
		sessionID = tab.Channel().ID()
	}
	if givesInput(method) {
		tabstate.GateOf(ctx).NoteInput(tab.Tab)
	}
	if strings.HasPrefix(method, "Input.") {
		tab.Shims.ArmClipboard(ctx)
	}
	if freesBlockedPage(method) {
		err = sendWithin(rawTimeout)
	} else {
		err = tab.RunRaw(ctx, rawTimeout, send)
	}
	return result, err
}

// givesInput reports whether a call may set a page writing.
func givesInput(method string) bool {
	return strings.HasPrefix(method, "Input.") || slices.Contains([]string{
		"Runtime.evaluate", "Runtime.callFunctionOn", "Runtime.runScript", "Page.navigate", "Page.reload", "Page.navigateToHistoryEntry",
		"Page.handleJavaScriptDialog", "DOM.setFileInputFiles", "Network.replayXHR",
	}, method)
}

func freesBlockedPage(method string) bool {
	return method == "Page.handleJavaScriptDialog" || method == "Runtime.terminateExecution" || strings.HasPrefix(method, "Fetch.")
}

// rawAccess implements rawcdp.Session.
type rawAccess struct{ session *Session }

func (a rawAccess) Connect(ctx context.Context) (*browser.Conn, error) {
	return a.session.browser.Connect(ctx)
}

func (a rawAccess) CheckURL(ctx context.Context, url string) error {
	return a.session.CheckURL(ctx, url)
}

func (a rawAccess) Hosts() workspace.Hosts { return a.session.fixed.Allow }

func (a rawAccess) Gated() bool { return a.session.writes.Active() }

func (a rawAccess) CheckClose(targetID string) error { return a.session.tabs.CheckClose(targetID) }

func (a rawAccess) TabOf(targetID string) string {
	id, _ := a.session.tabs.Find(targetID)
	return id
}

func (a rawAccess) OwnsContext(id string) bool { return a.session.tabs.InContext(id) }
