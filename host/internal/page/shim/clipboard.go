package shim

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// writeTimeout is how long a page may take to produce what it has promised to copy.
const writeTimeout = 5 * time.Second

// Contents is what was copied, by media type. An image is in base64. It is replaced and never changed.
type Contents map[string]string

// Clipboard is a session's own, which its tabs use in place of the system's. The zero value is empty.
type Clipboard struct {
	mu       sync.Mutex
	contents Contents
	// written is closed when a write that a page has begun is over. It is nil at other times.
	written chan struct{}
}

func (c *Clipboard) beginWrite() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.written == nil {
		c.written = make(chan struct{})
	}
}

// Write keeps what was there if nothing was copied.
func (c *Clipboard) Write(contents Contents) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if contents != nil {
		c.contents = contents
	}
	if c.written != nil {
		close(c.written)
		c.written = nil
	}
}

// Read waits for a write that a page has begun.
func (c *Clipboard) Read(ctx context.Context) Contents {
	c.mu.Lock()
	written := c.written
	c.mu.Unlock()
	if written != nil {
		select {
		case <-written:
		case <-ctx.Done():
		case <-time.After(writeTimeout):
			c.Write(nil)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.contents == nil {
		return Contents{}
	}
	return c.contents
}

// onClipboardReport serves a page from the session's clipboard. See js/clipboard.js.
func (s *Set) onClipboardReport(from sender, report string) {
	var message struct {
		Kind     string
		ID       int
		Contents Contents
	}
	if json.Unmarshal([]byte(report), &message) != nil {
		return
	}
	switch message.Kind {
	case "writing":
		s.Clipboard.beginWrite()
	case "write":
		s.Clipboard.Write(message.Contents)
	case "read":
		go s.answerRead(from, message.ID)
	}
}

var mayReadClipboard = world.Define[world.None, bool]("mayReadClipboard")

// answerRead lets a page read the clipboard if it may. That is decided in the isolated world, which the page cannot fool.
func (s *Set) answerRead(to sender, id int) {
	ctx, cancel := context.WithTimeout(to.channel.Context(), armedFor)
	defer cancel()
	var contents Contents
	if doc := s.docs.Of(to.frameID); doc != nil && s.isArmed() {
		if allowed, err := mayReadClipboard.Call(ctx, doc, world.None{}); allowed && err == nil {
			contents = s.Clipboard.Read(ctx)
		}
	}
	answer := runtime.NewCallFunctionOnArgs(`(id, contents) => window[Symbol.for("webhelm.shims.2")].answerRead(id, contents)`)
	to.channel.Send(answer.SetExecutionContextID(to.context).SetArguments([]runtime.CallArgument{{Value: plainjson.Must(id)}, {Value: plainjson.Must(contents)}}))
}
