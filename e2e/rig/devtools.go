package rig

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/installer"
)

const extensionOrigin = "chrome-extension://" + installer.ExtensionID

// DevTools is a test's own connection to a browser, with which it plays the person.
type DevTools struct {
	send func([]byte) error
	gone chan struct{}

	mu      sync.Mutex
	lastID  int
	pending map[int]chan devToolsReply
}

type devToolsReply struct {
	ID     int
	Result json.RawMessage
	Error  *struct{ Message string }
}

func newDevTools(send func([]byte) error, receive func() ([]byte, error)) *DevTools {
	d := &DevTools{send: send, gone: make(chan struct{}), pending: map[int]chan devToolsReply{}}
	go func() {
		defer close(d.gone)
		for message, err := receive(); err == nil; message, err = receive() {
			var reply devToolsReply
			_ = json.Unmarshal(message, &reply)
			d.mu.Lock()
			if waiting := d.pending[reply.ID]; waiting != nil {
				waiting <- reply
				delete(d.pending, reply.ID)
			}
			d.mu.Unlock()
		}
	}()
	return d
}

// DialDevTools connects to a ws:// endpoint until the test ends.
func DialDevTools(t testing.TB, endpoint string) *DevTools {
	t.Helper()
	d, hangUp, err := Dial(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hangUp)
	return d
}

// Dial is DialDevTools for a connection that may fail, or that ends sooner.
func Dial(endpoint string) (d *DevTools, hangUp func(), err error) {
	socket, response, err := websocket.DefaultDialer.Dial(endpoint, nil)
	if err != nil {
		return nil, nil, err
	}
	response.Body.Close()
	d = newDevTools(
		func(message []byte) error { return socket.WriteMessage(websocket.TextMessage, message) },
		func() ([]byte, error) { _, message, err := socket.ReadMessage(); return message, err },
	)
	return d, func() { socket.Close() }, nil
}

// Call runs a DevTools command; session is "" for the browser.
func (d *DevTools) Call(session, method string, params map[string]any, result any) error {
	return d.callWithin(Patience, session, method, params, result)
}

func (d *DevTools) callWithin(limit time.Duration, session, method string, params map[string]any, result any) error {
	request := map[string]any{"method": method}
	if params != nil {
		request["params"] = params
	}
	if session != "" {
		request["sessionId"] = session
	}
	replied := make(chan devToolsReply, 1)
	d.mu.Lock()
	d.lastID++
	request["id"], d.pending[d.lastID] = d.lastID, replied
	message, _ := json.Marshal(request)
	err := d.send(message)
	d.mu.Unlock()
	if err != nil {
		return err
	}
	select {
	case reply := <-replied:
		if reply.Error != nil {
			return fmt.Errorf("%s: %s", method, reply.Error.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(reply.Result, result)
	case <-d.gone:
		return fmt.Errorf("%s: the browser has gone", method)
	case <-time.After(limit):
		return fmt.Errorf("%s: no answer", method)
	}
}

// Target returns the id of the first target whose URL ends with suffix, or "".
func (d *DevTools) Target(suffix string) string {
	var all struct {
		TargetInfos []struct{ TargetID, URL string }
	}
	_ = d.Call("", "Target.getTargets", nil, &all)
	for _, info := range all.TargetInfos {
		if strings.HasSuffix(info.URL, suffix) {
			return info.TargetID
		}
	}
	return ""
}

// attach waits for a target whose URL ends with suffix, and until probe can be evaluated there.
func (d *DevTools) attach(t testing.TB, suffix, probe string) (session string) {
	t.Helper()
	Eventually(t, "there is a target at "+suffix, func() bool {
		var attached struct{ SessionID string }
		if d.Call("", "Target.attachToTarget", map[string]any{"targetId": d.Target(suffix), "flatten": true}, &attached) != nil {
			return false
		}
		session = attached.SessionID
		// A worker that is still starting never answers on this session.
		var probed struct{ ExceptionDetails any }
		err := d.callWithin(time.Second, session, "Runtime.evaluate", map[string]any{"expression": probe}, &probed)
		if err != nil || probed.ExceptionDetails != nil {
			d.detach(session)
			return false
		}
		return true
	})
	return session
}

func (d *DevTools) detach(session string) {
	_ = d.Call("", "Target.detachFromTarget", map[string]any{"sessionId": session}, nil)
}

// evaluate returns a string as it is, and any other value as JSON.
func (d *DevTools) evaluate(session, expression string) (string, error) {
	return d.evaluateWithin(Patience, session, expression)
}

func (d *DevTools) evaluateWithin(limit time.Duration, session, expression string) (string, error) {
	var evaluated struct {
		Result struct {
			Value       json.RawMessage
			Description string
		}
		ExceptionDetails any
	}
	params := map[string]any{"expression": "(async () => (" + expression + "))()", "awaitPromise": true, "returnByValue": true}
	if err := d.callWithin(limit, session, "Runtime.evaluate", params, &evaluated); err != nil {
		return "", err
	}
	if evaluated.ExceptionDetails != nil {
		return "", fmt.Errorf("%s: %s", expression, evaluated.Result.Description)
	}
	text := string(evaluated.Result.Value)
	_ = json.Unmarshal(evaluated.Result.Value, &text)
	return text, nil
}

// InWorker evaluates an expression, which may await, where Chrome's tab APIs are: in the extension's worker.
func (d *DevTools) InWorker(t testing.TB, format string, args ...any) string {
	t.Helper()
	session := d.attach(t, extensionOrigin+"/extension/worker.js", "chrome.tabs.TAB_ID_NONE")
	defer d.detach(session) // an attached worker is never stopped
	value, err := d.evaluate(session, fmt.Sprintf(format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// PeekInWorker is InWorker for a caller that asks again: a worker that ends meanwhile never answers.
func (d *DevTools) PeekInWorker(t testing.TB, expression string) (string, error) {
	t.Helper()
	session := d.attach(t, extensionOrigin+"/extension/worker.js", "chrome.tabs.TAB_ID_NONE")
	defer d.detach(session)
	return d.evaluateWithin(3*time.Second, session, expression)
}

// StopWorker stops the extension's worker, as Chrome may at any time.
func (d *DevTools) StopWorker(t testing.TB) {
	t.Helper()
	if err := d.Call("", "Target.closeTarget", map[string]any{"targetId": d.Target(extensionOrigin + "/extension/worker.js")}, nil); err != nil {
		t.Fatal(err)
	}
}
