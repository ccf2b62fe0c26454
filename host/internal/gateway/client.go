package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	maxMessageBytes = 100 << 20
	// maxBacklogBytes is how far a client may fall behind before it is disconnected.
	maxBacklogBytes = 256 << 20
	// maxCloseReasonBytes is the WebSocket protocol's limit.
	maxCloseReasonBytes = 123
)

type object = map[string]any

// command is a client's request.
type command struct {
	ID        json.RawMessage `json:"id"`
	SessionID string          `json:"sessionId"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
}

// message is a reply or an event for the client.
type message struct {
	ID        json.RawMessage `json:"id,omitempty"`
	Method    string          `json:"method,omitempty"`
	Params    any             `json:"params,omitempty"`
	Result    any             `json:"result,omitempty"`
	Error     any             `json:"error,omitempty"`
	SessionID string          `json:"sessionId,omitempty"`
}

// client is one WebSocket. Its commands, and Chrome's replies and events, are
// queued as tasks that one goroutine runs in order, so the state needs no lock
// and a slow client holds up no one else.
type client struct {
	caller settings.Caller
	driver *session.Driver
	socket *websocket.Conn
	leave  context.CancelFunc
	// background runs work that waits, beside the tasks, until the client leaves.
	background func(work func(context.Context))
	newTabs    bool
	targets
	downloads downloads

	mu      sync.Mutex
	tasks   []func()
	backlog int
	wake    chan struct{}
}

func newClient(caller settings.Caller) *client {
	return &client{caller: caller, wake: make(chan struct{}, 1), targets: newTargets(), downloads: downloads{names: map[string]string{}}}
}

// post queues a task that holds so many bytes. It never blocks.
func (c *client) post(size int, task func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.backlog += size
	if c.backlog > maxBacklogBytes && len(c.tasks) > 0 {
		c.tasks = []func(){func() { c.leave() }}
	} else {
		c.tasks = append(c.tasks, task)
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// serve returns when the client, the session or ctx has ended.
func (c *client) serve(ctx context.Context, driver *session.Driver, socket *websocket.Conn) {
	ctx, leave := context.WithCancel(ctx)
	c.driver, c.socket, c.leave = driver, socket, leave
	var pumps sync.WaitGroup
	defer pumps.Wait()
	defer leave()
	c.background = func(work func(context.Context)) { pumps.Go(func() { work(ctx) }) }
	pumps.Go(func() {
		select {
		case <-ctx.Done():
		case <-driver.Done():
			leave()
		}
		reason := driver.Ended()
		reason = strings.ToValidUTF8(reason[:min(len(reason), maxCloseReasonBytes)], "")
		_ = socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, reason), time.Now().Add(time.Second))
		socket.Close()
	})
	c.learnTabs(func() { pumps.Go(c.read) })
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
		}
		c.mu.Lock()
		tasks := c.tasks
		c.tasks, c.backlog = nil, 0
		c.mu.Unlock()
		for _, task := range tasks {
			if ctx.Err() == nil {
				task()
			}
		}
	}
}

func (c *client) read() {
	c.socket.SetReadLimit(maxMessageBytes)
	for {
		_, data, err := c.socket.ReadMessage()
		if err != nil {
			c.post(0, c.leave) // after the commands that came before
			return
		}
		c.post(len(data), func() {
			var cmd command
			if json.Unmarshal(data, &cmd) != nil || cmd.ID == nil {
				c.write(message{ID: cmd.ID, Error: object{"code": -32600, "message": "a command is a JSON object with an id and a method"}})
				return
			}
			c.handle(cmd)
		})
	}
}

func (c *client) write(m message) {
	data, err := plainjson.Marshal(m)
	if m.Method != "Fetch.requestPaused" { // a client may send this request on as it was told of it
		data = c.driver.Blotter().BlotJSON(data)
	}
	if err != nil || c.socket.WriteMessage(websocket.TextMessage, data) != nil {
		c.leave()
	}
}

func (c *client) emit(sessionID, method string, params any) {
	c.write(message{SessionID: sessionID, Method: method, Params: params})
}

func (c *client) answer(cmd command, result any) {
	c.write(message{ID: cmd.ID, SessionID: cmd.SessionID, Result: result})
}

func (c *client) refuse(cmd command, err error) {
	reply := message{ID: cmd.ID, SessionID: cmd.SessionID}
	if refusal := (*browser.CDPError)(nil); errors.As(err, &refusal) {
		reply.Error = refusal // clients match on Chrome's own words
	} else {
		reply.Error = object{"code": -32000, "message": fault.From(browser.Explain(err)).Error()}
	}
	c.write(reply)
}

// send makes a guarded call, and runs then as a task.
func (c *client) send(sessionID, method string, params json.RawMessage, then func(json.RawMessage, error)) {
	c.driver.Send(sessionID, method, params, func(result json.RawMessage, err error) {
		c.post(len(result), func() { then(result, err) })
	})
}

// forward passes a command on, to the given CDP session, and its reply back.
func (c *client) forward(cmd command, sessionID string) {
	c.send(sessionID, cmd.Method, cmd.Params, func(result json.RawMessage, err error) {
		if err != nil {
			c.refuse(cmd, err)
		} else {
			c.answer(cmd, result)
		}
	})
}

// hear takes the session's events.
func (c *client) hear(event browser.Event) {
	c.post(len(event.Params), func() {
		if event.SessionID == "" {
			c.onBrowserEvent(event)
		} else {
			c.emit(event.SessionID, event.Method, event.Params)
		}
	})
}

func encode(value object) json.RawMessage {
	raw, _ := json.Marshal(value) // only strings and decoded JSON
	return raw
}
