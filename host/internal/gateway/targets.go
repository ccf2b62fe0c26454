package gateway

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Puppeteer reaches each page through a target of type "tab", which the guard
// and a personal browser know nothing of. The gateway makes one up for each page.
const (
	tabPrefix = "TAB-"
	browserID = "webhelm"
)

// targets is the browser as one client sees it.
type targets struct {
	// pages are the TargetInfo of the session's tabs, and order has their ids, oldest first.
	pages map[string]object
	order []string
	// virtual are the CDP sessions that exist only here. "" is the connection's own.
	virtual map[string]*virtualSession
	// attached are the real CDP sessions that hang on a virtual one.
	attached map[string]realSession
	pending  map[string]*attaching
}

// virtualSession is a CDP session on the browser or on a tab target.
type virtualSession struct {
	id, targetID string
	parent       *virtualSession
	// pageID is set for a tab target, whose only child is that page.
	pageID string
	// discover and autoAttach are nil while off.
	discover, autoAttach targetFilter
}

// realSession is a CDP session that Chrome knows, announced to the client on a virtual one.
type realSession struct {
	parent   *virtualSession
	targetID string
}

// targetFilter is CDP's: the first entry that matches a type decides.
type targetFilter []struct {
	Type    string `json:"type"`
	Exclude bool   `json:"exclude"`
}

func (f targetFilter) orDefault() targetFilter {
	if f == nil {
		return targetFilter{{Type: "browser", Exclude: true}, {Type: "tab", Exclude: true}, {}}
	}
	return f
}

func (f targetFilter) admits(targetType string) bool {
	for _, entry := range f {
		if entry.Type == "" || entry.Type == targetType {
			return !entry.Exclude
		}
	}
	return false
}

func newTargets() targets {
	return targets{
		pages: map[string]object{}, attached: map[string]realSession{}, pending: map[string]*attaching{},
		virtual: map[string]*virtualSession{"": {targetID: browserID}},
	}
}

func browserInfo() object {
	return object{"targetId": browserID, "type": "browser", "title": "", "url": "", "attached": true, "canAccessOpener": false}
}

// describe returns the TargetInfo of the browser, a page or a tab target, or nil.
func (t *targets) describe(targetID string) object {
	if targetID == browserID {
		return browserInfo()
	}
	pageID, isTab := strings.CutPrefix(targetID, tabPrefix)
	info := maps.Clone(t.pages[pageID])
	if info != nil && isTab {
		info["targetId"], info["type"] = targetID, "tab"
		delete(info, "openerId")
	}
	return info
}

// targetsOf lists those of a page's two targets that a filter admits.
func targetsOf(pageID string, filter targetFilter) (ids []string) {
	if filter.admits("tab") {
		ids = append(ids, tabPrefix+pageID)
	}
	if filter.admits("page") {
		ids = append(ids, pageID)
	}
	return ids
}

func (t *targets) describeAll(filter targetFilter) []object {
	all := []object{}
	for _, pageID := range t.order {
		for _, id := range targetsOf(pageID, filter.orDefault()) {
			all = append(all, t.describe(id))
		}
	}
	return all
}

// learnTabs runs ready once the tabs that the session already has are known.
func (c *client) learnTabs(ready func()) {
	c.send("", "Target.getTargets", nil, func(result json.RawMessage, err error) {
		var list struct{ TargetInfos []object }
		if err != nil || json.Unmarshal(result, &list) != nil {
			c.leave()
			return
		}
		for _, id := range c.driver.TabIDs() {
			if i := slices.IndexFunc(list.TargetInfos, func(info object) bool { return info["targetId"] == id }); i >= 0 {
				c.notePage(list.TargetInfos[i])
			}
		}
		ready()
	})
}

func (c *client) onBrowserEvent(event browser.Event) {
	var about struct {
		TargetInfo          object
		TargetID, SessionID string
	}
	_ = json.Unmarshal(event.Params, &about) // each case reads only what its event has
	switch event.Method {
	case "Target.targetCreated", "Target.targetInfoChanged":
		if about.TargetInfo["type"] == "page" {
			c.notePage(about.TargetInfo)
		}
	case "Target.targetDestroyed":
		c.dropPage(about.TargetID)
	case "Target.detachedFromTarget":
		c.noteDetached(about.SessionID)
	case "Browser.downloadWillBegin", "Browser.downloadProgress":
		c.onDownload(event)
	}
}

func (c *client) notePage(info object) {
	pageID, _ := info["targetId"].(string)
	event := "Target.targetInfoChanged"
	isNew := c.pages[pageID] == nil
	if isNew {
		event, c.order = "Target.targetCreated", append(c.order, pageID)
	}
	if opener, _ := info["openerId"].(string); c.pages[opener] == nil {
		delete(info, "openerId")
	}
	info["attached"] = true
	c.pages[pageID] = info
	for _, listener := range slices.Collect(maps.Values(c.virtual)) {
		for _, id := range targetsOf(pageID, listener.discover) {
			c.emit(listener.id, event, object{"targetInfo": c.describe(id)})
		}
		if isNew && listener.pageID == "" {
			c.autoAttach(listener, pageID, func() {})
		}
	}
}

func (c *client) dropPage(pageID string) {
	if c.pages[pageID] == nil {
		return
	}
	for sessionID, child := range c.attached {
		if child.targetID == pageID {
			c.noteDetached(sessionID)
		}
	}
	for _, listener := range c.virtual {
		if listener.pageID == pageID {
			c.closeVirtual(listener)
		}
	}
	for _, listener := range c.virtual {
		for _, id := range slices.Backward(targetsOf(pageID, listener.discover)) {
			c.emit(listener.id, "Target.targetDestroyed", object{"targetId": id})
		}
	}
	delete(c.pages, pageID)
	c.order = slices.DeleteFunc(c.order, func(id string) bool { return id == pageID })
}

func (c *client) setDiscover(from *virtualSession, given params) {
	wasOn := from.discover != nil
	from.discover = nil
	if !given.Discover {
		return
	}
	from.discover = given.Filter.orDefault()
	if wasOn {
		return
	}
	if from.discover.admits("browser") {
		c.emit(from.id, "Target.targetCreated", object{"targetInfo": browserInfo()})
	}
	for _, info := range c.describeAll(from.discover) {
		c.emit(from.id, "Target.targetCreated", object{"targetInfo": info})
	}
}

// setAutoAttach runs done after the existing targets are announced, as Chrome does.
func (c *client) setAutoAttach(from *virtualSession, given params, done func()) {
	wasOn := from.autoAttach != nil
	from.autoAttach = nil
	if given.AutoAttach {
		from.autoAttach = given.Filter.orDefault()
	}
	pending := slices.Clone(c.order)
	if from.pageID != "" {
		pending = []string{from.pageID}
	}
	var next func()
	next = func() {
		if wasOn || len(pending) == 0 {
			done()
			return
		}
		pageID := pending[0]
		pending = pending[1:]
		c.autoAttach(from, pageID, next)
	}
	next()
}

func (c *client) autoAttach(from *virtualSession, pageID string, done func()) {
	switch {
	case c.pages[pageID] == nil:
	case from.autoAttach.admits("page"):
		c.attach(from, pageID, func(string, error) { done() }) // fails only for a tab that has just closed
		return
	case from.autoAttach.admits("tab") && from.pageID == "":
		c.openVirtual(from, c.describe(tabPrefix+pageID), pageID)
	}
	done()
}

// attach opens a real CDP session, and announces it on a virtual one.
func (c *client) attach(parent *virtualSession, targetID string, then func(sessionID string, err error)) {
	end := c.beginAttaching(targetID)
	done := func(sessionID string, err error) {
		then(sessionID, err)
		end()
	}
	target := object{"targetId": targetID}
	c.send("", "Target.getTargetInfo", encode(target), func(described json.RawMessage, err error) {
		if err != nil {
			done("", err)
			return
		}
		target["flatten"] = true
		c.send("", "Target.attachToTarget", encode(target), func(result json.RawMessage, err error) {
			var opened struct {
				SessionID  string
				TargetInfo object
			}
			if err == nil && json.Unmarshal(result, &opened) == nil && json.Unmarshal(described, &opened) == nil && opened.TargetInfo != nil {
				opened.TargetInfo["attached"] = true
				c.attached[opened.SessionID] = realSession{parent, targetID}
				c.announce(parent, opened.SessionID, opened.TargetInfo)
			}
			done(opened.SessionID, err)
		})
	})
}

func (c *client) announce(parent *virtualSession, sessionID string, info object) {
	c.emit(parent.id, "Target.attachedToTarget", object{"sessionId": sessionID, "targetInfo": info, "waitingForDebugger": false})
}

func (c *client) noteDetached(sessionID string) {
	if gone, known := c.attached[sessionID]; known {
		delete(c.attached, sessionID)
		c.emit(gone.parent.id, "Target.detachedFromTarget", object{"sessionId": sessionID, "targetId": gone.targetID})
	}
}

func (c *client) openVirtual(parent *virtualSession, info object, pageID string) *virtualSession {
	opened := &virtualSession{id: rand.Text(), parent: parent, pageID: pageID}
	opened.targetID, _ = info["targetId"].(string)
	c.virtual[opened.id] = opened
	c.announce(parent, opened.id, info)
	return opened
}

// closeVirtual ends a virtual session with all that hang on it.
func (c *client) closeVirtual(closed *virtualSession) {
	for _, child := range c.virtual {
		if child.parent == closed {
			c.closeVirtual(child)
		}
	}
	for sessionID, child := range c.attached {
		if child.parent == closed {
			c.send("", "Target.detachFromTarget", encode(object{"sessionId": sessionID}), func(json.RawMessage, error) {})
			c.noteDetached(sessionID)
		}
	}
	delete(c.virtual, closed.id)
	c.emit(closed.parent.id, "Target.detachedFromTarget", object{"sessionId": closed.id, "targetId": closed.targetID})
}
