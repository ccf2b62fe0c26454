package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/internal/notify"
)

// turnHeader carries a call's number in the order from the transport to its handler.
const turnHeader = "Webhelm-Turn"

// order makes the calls on one session take turns as they were sent. The SDK runs each
// call on a goroutine of its own, so a call joins the line before the SDK sees it.
type order struct {
	changed notify.Signal

	mu    sync.Mutex
	count int
	line  []*turn
}

type turn struct {
	number string
	id     jsonrpc.ID
	// key is that of the call's session.
	key string
	// taken says that a handler has the call, and will end the turn.
	taken bool
}

// join returns the number of a call's turn.
func (o *order) join(id jsonrpc.ID, key string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if slices.ContainsFunc(o.line, func(t *turn) bool { return t.id == id }) {
		return "" // the SDK refuses an id that is in use, and sends no answer under it
	}
	o.count++
	joined := &turn{number: strconv.Itoa(o.count), id: id, key: key}
	o.line = append(o.line, joined)
	return joined.number
}

// await returns once the earlier calls on the session have ended. End must be called even after an error.
func (o *order) await(ctx context.Context, number string) (end func(), err error) {
	o.mu.Lock()
	at := slices.IndexFunc(o.line, func(t *turn) bool { return t.number == number })
	if at < 0 {
		o.mu.Unlock()
		return func() {}, context.Canceled // its HTTP request has ended, and later calls may have run
	}
	mine := o.line[at]
	mine.taken = true
	o.mu.Unlock()
	err = o.changed.Await(ctx, func() bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		return o.line[slices.IndexFunc(o.line, func(t *turn) bool { return t.key == mine.key })] == mine
	})
	return func() { o.remove(func(t *turn) bool { return t == mine }) }, err
}

// drop gives up the turn of a call that no handler got, such as one with malformed params.
func (o *order) drop(id jsonrpc.ID) {
	o.remove(func(t *turn) bool { return t.id == id && !t.taken })
}

func (o *order) remove(matches func(*turn) bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.line = slices.DeleteFunc(o.line, matches)
	o.changed.Notify()
}

// arrive puts a call on a session in line, and returns its number. Any other request has none.
func (s *server) arrive(request *jsonrpc.Request) (number string) {
	var params map[string]json.RawMessage // not a struct, whose fields would match in any case
	var name string
	if request.Method != "tools/call" || !request.IsCall() || json.Unmarshal(request.Params, &params) != nil || json.Unmarshal(params["name"], &name) != nil {
		return ""
	}
	var args arguments
	_ = json.Unmarshal(params["arguments"], &args) // the handler reports what is wrong with them
	t := s.byName[name]
	if t.session == nil {
		return ""
	}
	idOrName, ordered := t.session(args)
	if !ordered {
		return ""
	}
	return s.order.join(request.ID, s.sessions.keyOf(idOrName))
}

// orderedTransport shows the server each message of a stream as it is read.
type orderedTransport struct {
	sdk.Transport
	server *server
}

func (t orderedTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return orderedConnection{connection, t.server}, err
}

type orderedConnection struct {
	sdk.Connection
	server *server
}

func (c orderedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok {
		request.Extra = &sdk.RequestExtra{Header: http.Header{turnHeader: {c.server.arrive(request)}}}
	}
	return message, err
}

func (c orderedConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		c.server.order.drop(response.ID)
	}
	return c.Connection.Write(ctx, message)
}
