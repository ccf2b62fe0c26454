package rpc

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/internal/printing"
)

// cancelGrace is how long a cancelled call may take to clean up and say what it kept.
const cancelGrace = 10 * time.Second

// envelope holds the params that every method accepts.
type envelope struct {
	Caller        *settings.Caller `json:"caller,omitempty"`
	ClientVersion string           `json:"client_version,omitempty"`
}

// Request is one call, as a client makes it.
type Request struct {
	Method        string
	Params        any // encodes as an object, or is nil
	Caller        settings.Caller
	ClientVersion string
	// OnEmit gets the call's notifications in order, on the calling goroutine.
	OnEmit func(kind string, data json.RawMessage)
}

func (r Request) encode(id string) ([]byte, error) {
	params, err := plainjson.Marshal(envelope{&r.Caller, r.ClientVersion})
	if err != nil {
		return nil, err
	}
	own, err := plainjson.Marshal(r.Params)
	if err != nil {
		return nil, DecodeError(err)
	}
	if len(own) > 2 && own[0] == '{' {
		params = append(append(own[:len(own)-1], ','), params[1:]...)
	}
	method, _ := plainjson.Marshal(r.Method) // a string always encodes
	line := []byte(`{"jsonrpc":"2.0","id":` + id + `,"method":` + string(method) + `,"params":`)
	line = append(append(line, params...), "}\n"...)
	if len(line) > MaxMessageBytes {
		return nil, tooLarge()
	}
	return line, nil
}

// Client makes concurrent calls on one connection.
type Client struct {
	conn net.Conn
	gone chan struct{}

	writing sync.Mutex
	mu      sync.Mutex
	lastID  int
	pending map[string]*pendingCall
	// lost is the error of calls that the end of the connection cuts off.
	lost error
}

type pendingCall struct {
	inbox     chan *message
	abandoned chan struct{}
}

// NewClient owns conn until Close.
func NewClient(conn net.Conn) *Client {
	c := &Client{conn: conn, gone: make(chan struct{}), pending: map[string]*pendingCall{}, lost: printing.LostDaemon()}
	go c.read()
	return c
}

// Close ends the connection, which cancels its calls in the server.
func (c *Client) Close() error { return c.conn.Close() }

// Abort ends the connection, and fails the calls under way with reason.
func (c *Client) Abort(reason error) {
	c.mu.Lock()
	c.lost = reason
	c.mu.Unlock()
	c.conn.Close()
}

func (c *Client) whyLost() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lost
}

// Gone is closed when the connection has ended.
func (c *Client) Gone() <-chan struct{} { return c.gone }

func (c *Client) read() {
	defer close(c.gone)
	reader := bufio.NewReaderSize(c.conn, 16<<10)
	for {
		line, err := ReadLine(reader, MaxMessageBytes)
		received := &message{}
		if err != nil || json.Unmarshal(line, received) != nil {
			return
		}
		if received.Method == emitMethod {
			var note emitted
			_ = json.Unmarshal(received.Params, &note) // a malformed one names no call
			received = &message{ID: note.ID, Method: note.Kind, Params: note.Data}
		}
		c.mu.Lock()
		call := c.pending[string(received.ID)]
		c.mu.Unlock()
		if call != nil {
			select {
			case call.inbox <- received:
			case <-call.abandoned:
			}
		}
	}
}

// Call returns the result of a request. When ctx ends it cancels the call and
// still returns the server's answer, which says what became of the work.
func (c *Client) Call(ctx context.Context, request Request) (json.RawMessage, error) {
	call := &pendingCall{make(chan *message, 256), make(chan struct{})}
	c.mu.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.pending[id] = call
	c.mu.Unlock()
	defer func() {
		close(call.abandoned)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.pending, id)
	}()

	line, err := request.encode(id)
	if err != nil {
		return nil, err
	}
	c.write(line)
	cancelled := ctx.Done()
	var giveUp <-chan time.Time
	for {
		var received *message
		select {
		case received = <-call.inbox:
		case <-c.gone:
			if len(call.inbox) == 0 {
				return nil, c.whyLost()
			}
			continue
		case <-cancelled:
			c.write([]byte(`{"jsonrpc":"2.0","method":"` + cancelMethod + `","params":{"id":` + id + "}}\n"))
			cancelled, giveUp = nil, time.After(cancelGrace)
			continue
		case <-giveUp:
			return nil, fault.From(ctx.Err())
		}
		if received.Method == "" {
			return received.result()
		}
		if request.OnEmit != nil {
			request.OnEmit(received.Method, received.Params)
		}
	}
}

func (c *Client) write(line []byte) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.conn.Write(line); err != nil {
		c.conn.Close()
	}
}

func (m *message) result() (json.RawMessage, error) {
	switch {
	case m.Error == nil:
		return m.Result, nil
	case m.Error.Data == nil:
		return nil, fault.New(fault.Internal, "%s", m.Error.Message)
	}
	return nil, m.Error.Data
}

// TakeOver calls a Hijack method on a fresh connection and returns the raw stream.
func TakeOver(conn net.Conn, request Request) (io.ReadWriteCloser, error) {
	line, err := request.encode("1")
	if err != nil {
		return nil, err
	}
	reader, reply := bufio.NewReader(conn), &message{}
	_, err = conn.Write(line)
	if err == nil {
		line, err = ReadLine(reader, MaxMessageBytes)
	}
	if err != nil || json.Unmarshal(line, reply) != nil {
		return nil, printing.LostDaemon()
	}
	if _, err := reply.result(); err != nil {
		return nil, err
	}
	return takenOver{reader, conn}, nil
}
