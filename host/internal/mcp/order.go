package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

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
	key   string
	state turnState
}

type turnState int

const (
	// An arrived turn is the transport's to end, since a malformed call reaches no handler.
	arrived turnState = iota
	taken
	parked
)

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

// await returns once the earlier calls on the session have ended. The turn must be ended or parked, also after an error.
func (o *order) await(ctx context.Context, number string) error {
	o.mu.Lock()
	mine := o.findLocked(number)
	if mine != nil {
		mine.state = taken
	}
	o.mu.Unlock()
	if mine == nil {
		return context.Canceled // its HTTP request has ended, and later calls may have run
	}
	return o.changed.Await(ctx, func() bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		return o.line[slices.IndexFunc(o.line, func(t *turn) bool { return t.key == mine.key })] == mine
	})
}

func (o *order) findLocked(number string) *turn {
	if at := slices.IndexFunc(o.line, func(t *turn) bool { return t.number == number }); at >= 0 {
		return o.line[at]
	}
	return nil
}

// end gives up a turn if it is in that state.
func (o *order) end(number string, state turnState) {
	o.remove(func(t *turn) bool { return t.number == number && t.state == state })
}

// park keeps the turn of a call that was answered with a question, until the client sends the call again.
func (o *order) park(number string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if mine := o.findLocked(number); mine != nil {
		mine.state, mine.id = parked, jsonrpc.ID{}
		time.AfterFunc(rootsTimeout, func() { o.end(number, parked) })
	}
}

// resume reports whether a call has got its parked turn back.
func (o *order) resume(number string, id jsonrpc.ID, key string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	mine := o.findLocked(number)
	if mine == nil || mine.state != parked || mine.key != key {
		return false
	}
	mine.state, mine.id = arrived, id
	return true
}

func (o *order) remove(matches func(*turn) bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.line = slices.DeleteFunc(o.line, matches)
	o.changed.Notify()
}

// arrive puts a call on a session in line, and returns its number. Any other request has none.
func (s *server) arrive(request *jsonrpc.Request) (number string) {
	var params, args arguments // not structs, whose fields would match in any case
	if request.Method != "tools/call" || !request.IsCall() || json.Unmarshal(request.Params, &params) != nil {
		return ""
	}
	_ = json.Unmarshal(params["arguments"], &args) // the handler reports what is wrong with them
	t := s.byName[params.text("name")]
	if t.session == nil {
		return ""
	}
	idOrName, ordered := t.session(args)
	if !ordered {
		return ""
	}
	key := s.sessions.keyOf(idOrName)
	if earlier := params.text("requestState"); s.order.resume(earlier, request.ID, key) {
		return earlier
	}
	return s.order.join(request.ID, key)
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
		c.server.order.remove(func(t *turn) bool { return t.id == response.ID && t.state == arrived })
	}
	return c.Connection.Write(ctx, message)
}
