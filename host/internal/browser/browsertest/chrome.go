package browsertest

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
)

type object = map[string]any

// Chrome is a scripted browser whose tabs outlast its connections.
type Chrome struct {
	mu       sync.Mutex
	tabs     map[string]object
	wire     *Browser
	exited   bool
	attaches map[string]int
	// Script changes each new connection's handlers.
	Script func(*Browser)
}

// NewChrome returns a browser with no tabs.
func NewChrome() *Chrome { return &Chrome{tabs: map[string]object{}} }

// Param returns a parameter that is a string.
func (c *Call) Param(name string) string {
	var params object
	_ = json.Unmarshal(c.Params, &params)
	value, _ := params[name].(string)
	return value
}

// Dial makes a new connection. It names the CDP sessions on the tab T "T/1", "T/2" and so on.
func (c *Chrome) Dial() (*Browser, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.exited {
		return nil, fault.New(fault.BrowserGone, "it has exited")
	}
	wire := New()
	c.wire, c.attaches = wire, map[string]int{}
	wire.Handle("Target.getTargets", func(call *Call) {
		c.mu.Lock()
		defer c.mu.Unlock()
		call.Reply(object{"targetInfos": slices.Collect(maps.Values(c.tabs))})
	})
	wire.Handle("Target.attachToTarget", func(call *Call) {
		c.mu.Lock()
		defer c.mu.Unlock()
		id := call.Param("targetId")
		c.attaches[id]++
		call.Reply(object{"sessionId": id + "/" + string(rune('0'+c.attaches[id]))})
	})
	wire.Handle("Target.closeTarget", func(call *Call) { c.Close(call.Param("targetId")) })
	wire.Handle("Page.getFrameTree", func(call *Call) {
		call.Reply(object{"frameTree": object{"frame": object{"id": call.SessionID[:len(call.SessionID)-2], "url": "about:blank"}}})
	})
	if c.Script != nil {
		c.Script(wire)
	}
	return wire, nil
}

// Wire is the latest connection.
func (c *Chrome) Wire() *Browser {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wire
}

// Open adds a tab. More holds other fields of its TargetInfo.
func (c *Chrome) Open(id string, more object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tabs[id] = object{"targetId": id, "type": "page", "url": "https://site.test/" + id}
	maps.Copy(c.tabs[id], more)
	if c.wire != nil {
		c.wire.Emit("", "Target.targetCreated", object{"targetInfo": c.tabs[id]})
	}
}

// Close removes a tab.
func (c *Chrome) Close(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.tabs, id)
	if c.wire != nil {
		c.wire.Emit("", "Target.targetDestroyed", object{"targetId": id})
	}
}

// IDs lists the tabs, sorted.
func (c *Chrome) IDs() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.tabs))
}

// Drop ends the connection. No connection hears of what unseen does to the tabs.
func (c *Chrome) Drop(unseen func()) {
	c.mu.Lock()
	wire := c.wire
	c.wire = nil
	c.mu.Unlock()
	unseen()
	wire.Close()
}

// Exit ends the connection, and refuses new ones.
func (c *Chrome) Exit() {
	c.mu.Lock()
	c.exited = true
	c.mu.Unlock()
	c.Drop(func() {})
}
