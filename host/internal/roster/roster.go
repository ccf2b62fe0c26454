// Package roster is what the popup and the dashboard share: sessions as both
// show them, and the buttons that both have. extension/shared/roster.js draws it.
package roster

import (
	"cmp"
	"strings"

	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Card is one session. Times are in Unix milliseconds.
type Card struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Browser string `json:"browser"`
	// State is "starting", "idle", "busy", "asking", "paused", "recording" or "lost".
	State    string    `json:"state"`
	Since    int64     `json:"since"`
	Paused   bool      `json:"paused"`
	Doing    string    `json:"doing"`
	Failed   bool      `json:"failed"`
	Tabs     []Tab     `json:"tabs"`
	Requests []Request `json:"requests"`
	// Trouble says why the agent is getting nowhere, or is "".
	Trouble string `json:"trouble"`
	// TakenOver is set if it is paused for the person to work its tabs.
	TakenOver bool `json:"takenOver"`
	// Windowless is set if there is no window to show its tabs in.
	Windowless bool `json:"windowless"`
	// Identity names its cookie jar. Isolated is set if that ends with the session, so that no tab can be kept.
	Identity string `json:"identity"`
	Isolated bool   `json:"isolated"`
}

// Tab is one of a session's.
type Tab struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	URL     string `json:"url"`
	Current bool   `json:"current"`
	Lent    bool   `json:"lent"`
}

// Request is a wait for the person's help.
type Request struct {
	ID      string `json:"id"`
	Target  string `json:"target"`
	Message string `json:"message"`
	Site    string `json:"site"`
	Since   int64  `json:"since"`
	// Group is the same for the requests that one sign-in may settle: those from one site and cookie jar.
	Group string `json:"group"`
}

// CardOf describes a session that has not been stopped.
func CardOf(view session.SessionView) Card {
	card := Card{
		ID: view.ID, Name: view.Agent, Browser: view.Browser, State: view.State, Since: view.Since.UnixMilli(), Paused: view.Paused,
		Doing: view.Doing, Failed: view.Failed, Tabs: []Tab{}, Requests: []Request{}, Windowless: view.Headless,
		Identity: view.Identity, Isolated: view.Isolated, TakenOver: view.TakenOver, Trouble: view.Trouble,
	}
	for _, tab := range view.Tabs {
		card.Tabs = append(card.Tabs, Tab{ID: tab.TargetID, Title: tab.Title, URL: tab.URL, Current: tab.Current, Lent: tab.Lent})
	}
	for _, asked := range view.Requests {
		if asked.Approval != nil {
			continue // it is a Prompt
		}
		card.Requests = append(card.Requests, Request{
			ID: asked.ID, Target: asked.Target, Message: asked.Message, Site: asked.Site, Since: asked.Since.UnixMilli(),
			Group: strings.Join([]string{view.Browser, view.Jar, cmp.Or(asked.Site, asked.ID)}, " "),
		})
	}
	switch {
	case view.ByHand:
		card.State = "recording"
	case view.State == string(store.SessionLost):
		card.Doing, card.Failed = "Its browser was closed", false
	case len(view.Requests) > 0 && !view.Paused:
		card.State, card.Since = "asking", view.Requests[0].Since.UnixMilli()
	}
	return card
}
