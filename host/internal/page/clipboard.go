package page

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

//go:embed clipboard.bundle.js
var clipboardBundle string

const (
	clipboardBinding = "webhelmClipboard"
	// writeTimeout is how long a page may take to produce what it has promised to copy.
	writeTimeout = 5 * time.Second
)

// clipboardContents is what was copied, by media type. An image is in base64. It is replaced and never changed.
type clipboardContents map[string]string

// Clipboard is a session's own, which its tabs use in place of the system's. The zero value is empty.
type Clipboard struct {
	mu       sync.Mutex
	contents clipboardContents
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

// write keeps what was there if nothing was copied.
func (c *Clipboard) write(contents clipboardContents) {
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

func (c *Clipboard) read(ctx context.Context) clipboardContents {
	c.mu.Lock()
	written := c.written
	c.mu.Unlock()
	if written != nil {
		select {
		case <-written:
		case <-ctx.Done():
		case <-time.After(writeTimeout):
			c.write(nil)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.contents == nil {
		return clipboardContents{}
	}
	return c.contents
}

// Clipboard returns what the session has copied in one media type, or "".
func (r Reader) Clipboard(ctx context.Context, mediaType string) string {
	return r.tab.clipboard.read(ctx)[mediaType]
}

// tabClipboard serves a tab's pages from the session's clipboard, for a while after each action. See shims/clipboard.js.
type tabClipboard struct {
	*Clipboard
	shim   timedShim
	frames *frames
}

func newTabClipboard(shared *Clipboard, frames *frames) *tabClipboard {
	if shared == nil {
		shared = &Clipboard{}
	}
	source := func(duration time.Duration) string {
		return fmt.Sprintf("try{(%s)()({milliseconds:%d,binding:%q})}catch{}", clipboardBundle, duration.Milliseconds(), clipboardBinding)
	}
	return &tabClipboard{Clipboard: shared, frames: frames, shim: timedShim{renderers: frames.renderers, binding: clipboardBinding, source: source}}
}

func (c *tabClipboard) listen(channel *browser.Channel) {
	frameOf := map[runtime.ExecutionContextID]string{} // only the connection's reader uses these
	idOf := map[string]runtime.ExecutionContextID{}
	browser.On(channel, func(event *runtime.ExecutionContextCreatedReply) {
		var about struct{ FrameID string }
		if json.Unmarshal(event.Context.AuxData, &about) == nil {
			frameOf[event.Context.ID], idOf[event.Context.UniqueID] = about.FrameID, event.Context.ID
		}
	})
	browser.On(channel, func(event *runtime.ExecutionContextDestroyedReply) {
		delete(frameOf, idOf[event.ExecutionContextUniqueID])
		delete(idOf, event.ExecutionContextUniqueID)
	})
	browser.On(channel, func(*runtime.ExecutionContextsClearedReply) {
		clear(frameOf)
		clear(idOf)
	})
	browser.On(channel, func(event *runtime.BindingCalledReply) {
		var message struct {
			Kind     string
			ID       int
			Contents clipboardContents
		}
		if event.Name != clipboardBinding || json.Unmarshal([]byte(event.Payload), &message) != nil {
			return
		}
		switch message.Kind {
		case "writing":
			c.beginWrite()
		case "write":
			c.write(message.Contents)
		case "read":
			go c.answer(channel, event.ExecutionContextID, frameOf[event.ExecutionContextID], message.ID)
		}
	})
	c.shim.addRenderer(channel)
}

// answer lets a page read the clipboard if it may. That is decided in the isolated world, which the page cannot fool.
func (c *tabClipboard) answer(channel *browser.Channel, asker runtime.ExecutionContextID, frameID string, id int) {
	ctx, cancel := context.WithTimeout(channel.Context(), holdPromptsFor)
	defer cancel()
	var allowed bool
	var contents clipboardContents
	if doc := c.frames.document(frameID); doc != nil && c.shim.holding() && doc.call(ctx, "mayReadClipboard", nil, &allowed) == nil && allowed {
		contents = c.read(ctx)
	}
	channel.Send(runtime.NewCallFunctionOnArgs(`(id, contents) => window[Symbol.for("webhelm.clipboard")].answer(id, contents)`).
		SetExecutionContextID(asker).SetArguments([]runtime.CallArgument{byValue(id), byValue(contents)}))
}
