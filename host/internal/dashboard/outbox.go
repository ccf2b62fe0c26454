package dashboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// writeTimeout is how long a viewer may take no data before it is given up.
const writeTimeout = time.Minute

// object is a message that is written once and needs no type of its own.
type object = map[string]any

// outbox holds the latest message on each subject, so that a slow viewer skips the others and holds nobody up.
type outbox struct {
	wake chan struct{}

	mu      sync.Mutex
	letters []letter
}

type letter struct {
	subject string
	message any
}

func newOutbox() *outbox { return &outbox{wake: make(chan struct{}, 1)} }

func (o *outbox) put(subject string, message any) {
	o.mu.Lock()
	o.letters = slices.DeleteFunc(o.letters, func(l letter) bool { return l.subject == subject })
	o.letters = append(o.letters, letter{subject, message})
	o.mu.Unlock()
	poke(o.wake)
}

func (o *outbox) take() (message any, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.letters) == 0 {
		return nil, false
	}
	message = o.letters[0].message
	o.letters = slices.Delete(o.letters, 0, 1)
	return message, true
}

// deliver writes messages until ctx ends or the socket fails.
func (o *outbox) deliver(ctx context.Context, socket *websocket.Conn) {
	for {
		for message, ok := o.take(); ok; message, ok = o.take() {
			if socket.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil || socket.WriteJSON(message) != nil {
				return
			}
		}
		select {
		case <-o.wake:
		case <-ctx.Done():
			return
		}
	}
}

// poke wakes the one reader of a channel with room for one.
func poke(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// sleep reports whether ctx has lasted that long.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
