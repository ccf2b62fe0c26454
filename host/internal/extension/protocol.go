package extension

import (
	"encoding/json"

	"github.com/webhelm/webhelm/host/internal/roster"
	"github.com/webhelm/webhelm/host/internal/showing"
)

// protocolVersion must equal PROTOCOL in extension/protocol.js, which describes the same messages.
const protocolVersion = 1

// Peer is what the native host knows of the browser that started it.
type Peer struct {
	// Managed is true for a Chrome that this installation launched. Identity is "" for the one that sessions share.
	Managed  bool   `json:"managed"`
	Identity string `json:"identity,omitempty"`
	// PID is the browser's process, or 0 where the host cannot tell.
	PID int `json:"pid"`
}

// incoming is any message from the extension. Type says which fields are set.
type incoming struct {
	Type string `json:"type"`

	// hello
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	Name     string `json:"name"`
	Label    string `json:"label"`
	Run      string `json:"run"`
	Agent    string `json:"agent"`
	Allowed  bool   `json:"allowed"`
	Writes   string `json:"writes"`

	// reply
	ID     int64           `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  string          `json:"error"`

	// what happens in tabs
	Opener string          `json:"opener"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Info   targetInfo      `json:"info"`

	// what the person does. Its Target and Session also serve what happens in tabs.
	roster.Command
	On        bool            `json:"on"`
	Recording showing.Command `json:"recording"`
}

// call asks the extension to do one operation and reply.
type call struct {
	Type    string          `json:"type"`
	ID      int64           `json:"id"`
	Op      string          `json:"op"`
	Target  string          `json:"target,omitempty"`
	Session string          `json:"session,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	URL     string          `json:"url,omitempty"`
}

// state is all that one browser's extension needs to draw groups, badge and popup.
type state struct {
	Type       string           `json:"type"`
	Workspaces []workspaceState `json:"workspaces"`
	Asks       []ask            `json:"asks"`
	// Prompts are no Asks, since the person does not work in the tab to answer one.
	Prompts []roster.Prompt `json:"prompts"`
	// Notices tell of work that has ended, and go to every browser.
	Notices []ask `json:"notices,omitempty"`
	// Permissions are sent only while a popup is open.
	Permissions *roster.Permissions `json:"permissions,omitempty"`
	// Recording has its steps only while a popup is open.
	Recording showing.View `json:"recording"`
}

type workspaceState struct {
	Name     string         `json:"name"`
	Capacity int            `json:"capacity"`
	Used     int            `json:"used"`
	Sessions []sessionState `json:"sessions"`
}

type sessionState struct {
	ID      string   `json:"id"`
	Name    string   `json:"name,omitempty"`
	Paused  bool     `json:"paused"`
	Targets []string `json:"targets"`
	// OwnJar is set if its tabs are in another cookie jar, where the extension cannot see them.
	OwnJar   bool         `json:"ownJar,omitempty"`
	Ended    bool         `json:"ended,omitempty"`
	Troubled bool         `json:"troubled,omitempty"`
	ByHand   bool         `json:"byHand,omitempty"`
	Card     *roster.Card `json:"card,omitempty"`
}

// ask is a request for the person's help. As part of the state, it outlasts a restart of the worker or the host.
type ask struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	Target  string `json:"target"`
	Message string `json:"message"`
	Agent   string `json:"agent,omitempty"`
}

// object is a JSON object that is written once and needs no type of its own.
type object = map[string]any
