package extension

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/webhelm/webhelm/internal/plainjson"
)

// transport is one DevTools connection to a relay. It is a browser.Transport.
type transport struct {
	relay *relay
	inbox *mailbox[[]byte]
	// The relay's lock guards these.
	discovers bool
	views     map[string]*view
}

// command is a DevTools request.
type command struct {
	ID        int64           `json:"id"`
	SessionID string          `json:"sessionId"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
}

func (c command) decode(params any) error {
	if len(c.Params) > 0 && json.Unmarshal(c.Params, params) != nil {
		return errors.New(`{"code":-32602,"message":"Invalid parameters"}`)
	}
	return nil
}

// errNoSession has the form in which chrome.debugger reports DevTools' errors.
var errNoSession = errors.New(`{"code":-32001,"message":"Session with given id not found."}`)

func (r *relay) open() *transport {
	t := &transport{relay: r, inbox: newMailbox[[]byte](), views: map[string]*view{}}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		t.inbox.close()
	} else {
		r.transports[t] = true
	}
	return t
}

// Run names this run of the browser, so that its restart can be told from a dropped connection.
func (t *transport) Run() string { return t.relay.run }

// Send never blocks. Commands reach the browser in the order of the calls.
func (t *transport) Send(message []byte) error {
	var cmd command
	if err := json.Unmarshal(message, &cmd); err != nil {
		return fmt.Errorf("a DevTools command is malformed: %w", err)
	}
	if string(cmd.Params) == "null" {
		cmd.Params = nil
	}
	t.relay.mu.Lock()
	defer t.relay.mu.Unlock()
	switch v := t.views[cmd.SessionID]; {
	case !t.relay.transports[t]:
		return errLinkLost
	case v == nil && cmd.SessionID != "":
		cmd.SessionID = ""
		t.reply(cmd, nil, errNoSession)
	case v == nil || isBrowserLevel(cmd.Method):
		t.relay.browserCommand(t, v, cmd)
	default:
		v.command(cmd)
	}
	return nil
}

// Receive returns replies and events in the order in which the extension sent them.
func (t *transport) Receive() ([]byte, error) {
	if message, ok := t.inbox.take(); ok {
		return message, nil
	}
	return nil, errLinkLost
}

// Close detaches from the tabs that no other transport uses, and closes none.
func (t *transport) Close() error {
	t.relay.mu.Lock()
	defer t.relay.mu.Unlock()
	t.inbox.close()
	delete(t.relay.transports, t)
	for _, v := range t.views {
		v.leave()
	}
	return nil
}

func (t *transport) reply(cmd command, result json.RawMessage, err error) {
	head := `{"id":` + strconv.FormatInt(cmd.ID, 10)
	if err != nil {
		t.deliver(head+`,"error":`, protocolError(cmd.Method, err), cmd.SessionID)
	} else {
		t.deliver(head+`,"result":`, result, cmd.SessionID)
	}
}

func (t *transport) emit(sessionID, method string, params json.RawMessage) {
	t.deliver(`{"method":`+string(plainjson.Must(method))+`,"params":`, params, sessionID)
}

// deliver splices body in as it is: encoding it again would read all of a screenshot twice more.
func (t *transport) deliver(head string, body json.RawMessage, sessionID string) {
	if len(body) == 0 {
		body = json.RawMessage("{}")
	}
	message := append(append(make([]byte, 0, len(head)+len(body)+64), head...), body...)
	if sessionID != "" {
		message = append(message, `,"sessionId":"`+sessionID+`"`...)
	}
	t.inbox.put(append(message, '}'))
}

// protocolError recovers DevTools' own error from chrome.debugger's text, and explains its terse refusals.
func protocolError(method string, err error) json.RawMessage {
	failure := struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
		Data    string `json:"data,omitempty"`
	}{Code: -32000, Message: err.Error()}
	_ = json.Unmarshal([]byte(err.Error()), &failure)                          // the extension's own errors are plain text
	if failure.Message == "Not allowed" && method != "DOM.setFileInputFiles" { // for that one the person can change a setting
		failure.Message = "Chrome does not let an extension do this in a personal browser; use the managed one"
	}
	return plainjson.Must(failure)
}
