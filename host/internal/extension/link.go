package extension

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/webhelm/webhelm/host/internal/nativemsg"
	"github.com/webhelm/webhelm/internal/plainjson"
)

var errLinkLost = errors.New("the connection to the extension was lost")

// link is one connection to an extension, through its native host. Messages
// leave in the order of the calls to send, which never block.
type link struct {
	conn   io.ReadWriteCloser
	in     *bufio.Reader
	outbox *mailbox[[]byte]
	// flushed is closed when the writer has ended, and lost when close has been called.
	flushed, lost chan struct{}

	mu      sync.Mutex
	lastID  int64
	pending map[int64]func(json.RawMessage, error)
}

func newLink(conn io.ReadWriteCloser) *link {
	l := &link{
		conn: conn, in: bufio.NewReaderSize(conn, 64<<10), outbox: newMailbox[[]byte](),
		flushed: make(chan struct{}), lost: make(chan struct{}), pending: map[int64]func(json.RawMessage, error){},
	}
	go l.write()
	return l
}

func (l *link) write() {
	defer close(l.flushed)
	defer l.conn.Close()
	for message, ok := l.outbox.take(); ok; message, ok = l.outbox.take() {
		if nativemsg.WriteFrame(l.conn, message) != nil {
			return
		}
	}
}

func (l *link) send(message any) { l.outbox.put(plainjson.Must(message)) }

// finish ends the connection once what has been sent is written.
func (l *link) finish() {
	l.outbox.close()
	<-l.flushed
}

// close ends the connection now. Calls under way get no reply.
func (l *link) close() {
	close(l.lost)
	l.conn.Close()
	l.finish()
}

// call runs onReply on the reading goroutine, so replies and events keep their order.
func (l *link) call(request call, onReply func(json.RawMessage, error)) {
	l.mu.Lock()
	l.lastID++
	request.Type, request.ID = "call", l.lastID
	if onReply != nil {
		l.pending[request.ID] = onReply
	}
	l.mu.Unlock()
	l.send(request)
}

func (l *link) ping(ctx context.Context) error {
	_, err := l.await(ctx, call{Op: "ping"})
	return err
}

// await is call for a caller that waits for the reply.
func (l *link) await(ctx context.Context, request call) (json.RawMessage, error) {
	var reply json.RawMessage
	answered := make(chan error, 1)
	l.call(request, func(result json.RawMessage, err error) {
		reply = result
		answered <- err
	})
	select {
	case err := <-answered:
		return reply, err
	case <-l.lost:
		return nil, errLinkLost
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// receive returns the next message that is not a reply.
func (l *link) receive() (incoming, error) {
	for {
		var message incoming
		frame, err := nativemsg.ReadFrame(l.in, nativemsg.MaxMessage)
		if err != nil {
			return message, err
		}
		if err := json.Unmarshal(frame, &message); err != nil {
			return message, fmt.Errorf("a message is malformed: %w", err)
		}
		if message.Type != "reply" {
			return message, nil
		}
		l.mu.Lock()
		onReply := l.pending[message.ID]
		delete(l.pending, message.ID)
		l.mu.Unlock()
		if message.Result == nil {
			err = errors.New(message.Error)
		}
		if onReply != nil {
			onReply(message.Result, err)
		}
	}
}
