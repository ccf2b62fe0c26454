package rpc

import (
	"errors"
	"io"
	"sync"
)

// maxBacklog is how far a client may fall behind. It holds a script's whole output, also in base64.
const maxBacklog = 2 * MaxMessageBytes

var errBacklog = errors.New("the client does not read")

// Outbox writes to a client in order. What a running call reports is posted and
// never waits, so a client that stops reading cannot hold up the work or its timeout.
type Outbox struct {
	conn io.WriteCloser

	// writing is held while bytes go out. It is taken before mu.
	writing sync.Mutex
	mu      sync.Mutex
	backlog []byte
}

// NewOutbox returns an outbox that closes conn if a write fails or the backlog grows too large.
func NewOutbox(conn io.WriteCloser) *Outbox { return &Outbox{conn: conn} }

// Post queues data and returns at once. A goroutine writes it, and ends when that is done or conn is closed.
func (o *Outbox) Post(data []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.backlog)+len(data) > maxBacklog {
		o.conn.Close()
		return errBacklog
	}
	if len(o.backlog) == 0 {
		go func() { _ = o.Send(nil) }() // a failure closes conn, which its reader notices
	}
	o.backlog = append(o.backlog, data...)
	return nil
}

// Send writes all that was posted and then data, and waits for the client to take it.
func (o *Outbox) Send(data []byte) error {
	o.writing.Lock()
	defer o.writing.Unlock()
	o.mu.Lock()
	backlog := o.backlog
	o.backlog = nil
	o.mu.Unlock()
	for _, part := range [][]byte{backlog, data} {
		if len(part) == 0 {
			continue
		}
		if _, err := o.conn.Write(part); err != nil {
			o.conn.Close()
			return err
		}
	}
	return nil
}
