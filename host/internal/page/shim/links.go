package shim

import (
	"encoding/json"
	"strings"
	"sync/atomic"

	"github.com/mafredri/cdp/protocol/fetch"

	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// maxPressedTabs bounds the tabs that real presses open after one input. The person may be adding their own.
const maxPressedTabs = 5

// NewTab is a tab that a link, a form or a script asked for, and that Chrome was kept from opening.
type NewTab struct {
	Asked
	// FrameID is the frame that asked.
	FrameID string
	// Policies are the headers of the asking document that govern where it may lead and what it tells.
	Policies []fetch.HeaderEntry
	// Relay is set if the tab keeps its opener. Whoever gets the request must end it.
	Relay *Popup
	// Done lets the action that led to the request end. It may be called again.
	Done func()
}

// Asked is NewTab in js/newtab.js.
type Asked struct {
	URL            string            `json:"url"`
	From           string            `json:"from"`
	ReferrerPolicy string            `json:"referrerPolicy"`
	Name           string            `json:"name,omitempty"`
	KeepsOpener    bool              `json:"keepsOpener"`
	Popup          string            `json:"popup,omitempty"`
	Storage        map[string]string `json:"storage,omitempty"`
	Pressed        bool              `json:"pressed"`
	Form           json.RawMessage   `json:"form,omitempty"`
}

// links takes over the tabs that links and forms would open. See js/links.js.
type links struct {
	tab      *tab.Tab
	onNewTab func(*NewTab)
	relays   *Relays
	policies *policies
	// opened counts the tabs since the last input. As in Chrome, a script gets one for each.
	opened atomic.Int32
}

// newRequest trusts the page for no more than a link of its own could do. It returns nil for anything else.
func newRequest(from sender, report []byte, policies *policies) *NewTab {
	request := &NewTab{FrameID: from.frameID}
	if json.Unmarshal(report, &request.Asked) != nil || !tab.IsHTTP(request.URL) || !tab.IsHTTP(from.origin) {
		return nil
	}
	if !strings.HasPrefix(request.From, from.origin+"/") {
		request.From = from.origin + "/" // such as about:srcdoc
	}
	request.Policies, _ = policies.of(from.frameID)
	return request
}

func (l *links) onReport(from sender, report string) {
	if report == "" { // the request is not ready yet
		l.tab.Effects.Update(func(e *tab.Effects) { e.PopupsAsked++ })
		return
	}
	request := newRequest(from, []byte(report), l.policies)
	if request == nil {
		return
	}
	if request.Popup != "" && from.frameID == l.tab.ID() {
		request.Relay = l.relays.newPopup(request.Popup, request.KeepsOpener)
		if _, severs := l.policies.of(from.frameID); severs {
			request.Relay.sever()
		}
	}
	if opened := l.opened.Add(1); opened > 1 && (!request.Pressed || opened > maxPressedTabs) {
		if request.Relay != nil {
			request.Relay.End()
		}
		return
	}
	request.Done = l.tab.Effects.ExpectTab(request.URL)
	l.onNewTab(request)
}
