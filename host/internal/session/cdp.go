package session

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// CDP implements helper.Session. With no CDP session named, a call goes to the
// current tab's, unless it is one that only the browser answers.
func (s *Session) CDP(ctx context.Context, sessionID, method string, params json.RawMessage) (result json.RawMessage, err error) {
	// First, so that a refusal does not depend on the state of the current tab.
	if _, err := s.raw.check(ctx, sessionID, method, params); err != nil {
		return nil, err
	}
	via, ours := s.raw.channel(sessionID)
	aboutTabs := strings.HasPrefix(method, "Target.") && method != "Target.setAutoAttach" &&
		(method != "Target.getTargetInfo" || decode[targetInfo](params).TargetID != "")
	if sessionID == "" && (aboutTabs || method == "Browser.getVersion") {
		ctx, cancel := context.WithTimeout(ctx, browserTimeout)
		defer cancel()
		result, err = s.raw.Send(ctx, "", method, params)()
		return result, browser.Explain(err)
	}
	tab, err := s.Tab(ctx, via.tabID)
	if err != nil {
		return nil, err
	}
	if sessionID == "" {
		sessionID, ours = tab.Channel().ID(), true
	}
	if ours && tab.Yield(method, params) {
		return json.RawMessage("{}"), nil
	}
	send := func(ctx context.Context) (err error) {
		result, err = s.raw.Send(ctx, sessionID, method, params)()
		return err
	}
	if method == "Page.handleJavaScriptDialog" || method == "Runtime.terminateExecution" || strings.HasPrefix(method, "Fetch.") {
		ctx, cancel := context.WithTimeout(ctx, rawTimeout) // these are how a blocked page is freed
		defer cancel()
		err = browser.Explain(send(ctx))
	} else {
		err = tab.Run(ctx, rawTimeout, send)
	}
	return result, err
}
