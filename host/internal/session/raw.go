package session

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/workspace"
)

const rawTimeout = 30 * time.Second

// Raw is a guarded way to make CDP calls for a session. It owns the CDP sessions that it attaches.
type Raw struct {
	s       *Session
	deliver func(browser.Event)

	// The manager's lock guards the rest.
	channels map[string]rawChannel
	closed   bool
}

type rawChannel struct {
	*browser.Channel
	// targetID is the tab, frame or worker, and tabID the tab that holds it.
	targetID, tabID string
	// parent is the CDP session on which Chrome attached this one by itself, if any.
	parent string
	// awake is set once a Relay keeps the tab painting for this CDP session.
	awake *atomic.Bool
}

// newRaw is called under the lock.
func (s *Session) newRaw(deliver func(browser.Event)) *Raw {
	r := &Raw{s: s, deliver: deliver, channels: map[string]rawChannel{}}
	s.raws[r] = true
	return r
}

func (r *Raw) close() {
	if r.closed {
		return
	}
	r.closed = true
	delete(r.s.raws, r)
	for _, channel := range r.channels {
		channel.Detach()
	}
	clear(r.channels)
}

// emit is called under the lock.
func (r *Raw) emit(event browser.Event) {
	if !r.closed {
		r.deliver(event)
	}
}

func (s *Session) closeRaws() {
	s.m.update(func() {
		for r := range s.raws {
			r.close()
		}
	})
}

// broadcast, announceTab, detachRaws and tellOfDetachment are called under the lock.

func (s *Session) broadcast(event browser.Event) {
	for r := range s.raws {
		r.emit(event)
	}
}

// announceTab reports a tab that Chrome announced before it had an owner.
func (s *Session) announceTab(targetID string) {
	info := map[string]any{"targetId": targetID, "type": "page", "title": "", "url": "about:blank", "attached": false, "canAccessOpener": false}
	params, _ := json.Marshal(map[string]any{"targetInfo": info}) // strings and booleans
	s.broadcast(browser.Event{Method: "Target.targetCreated", Params: params})
}

// detachRaws ends a tab for its raw clients, although it stays open.
func (s *Session) detachRaws(tabID string) {
	params, _ := json.Marshal(map[string]string{"targetId": tabID}) // a string always encodes
	s.broadcast(browser.Event{Method: "Target.targetDestroyed", Params: params})
	for r := range s.raws {
		for id, channel := range r.channels {
			if channel.tabID == tabID {
				channel.Detach()
				delete(r.channels, id)
			}
		}
	}
}

func (m *Manager) tellOfDetachment(sessionID string, event browser.Event) {
	for _, s := range m.sessions {
		for r := range s.raws {
			if gone, held := r.channels[sessionID]; held {
				r.emit(event)
				r.forget(gone)
			}
		}
	}
}

// forget drops a CDP session and those below it, whose end Chrome does not report.
func (r *Raw) forget(gone rawChannel) {
	gone.Forget()
	delete(r.channels, gone.ID())
	for _, channel := range r.channels {
		if channel.parent == gone.ID() {
			r.forget(channel)
		}
	}
}

// hold is called under the lock.
func (r *Raw) hold(channel rawChannel) {
	if r.closed {
		channel.Detach()
		return
	}
	channel.awake = new(atomic.Bool)
	r.channels[channel.ID()] = channel
	channel.Listen(func(event browser.Event) {
		r.s.m.mu.Lock()
		defer r.s.m.mu.Unlock()
		if strings.HasPrefix(event.Method, "Target.") {
			child := decode[struct {
				SessionID  string
				TargetInfo targetInfo
			}](event.Params)
			if event.Method == "Target.attachedToTarget" {
				r.hold(rawChannel{
					Channel: channel.Conn().Channel(child.SessionID), targetID: child.TargetInfo.TargetID, tabID: channel.tabID, parent: channel.ID(),
				})
			} else if gone, held := r.channels[child.SessionID]; held && event.Method == "Target.detachedFromTarget" {
				r.forget(gone)
			}
		}
		r.emit(event)
	})
}

// tabOf returns the tab that is, or holds, a target that the session may reach, or "".
func (r *Raw) tabOf(targetID string) string {
	r.s.m.mu.Lock()
	defer r.s.m.mu.Unlock()
	if tab := r.s.holderOf(targetID); tab != nil {
		return tab.TargetID
	}
	for _, channel := range r.channels {
		if channel.targetID == targetID {
			return channel.tabID
		}
	}
	return ""
}

// channel finds a CDP session of r's own. cdp() may also use those by which webhelm drives the tabs.
func (r *Raw) channel(sessionID string) (found rawChannel, ours bool) {
	r.s.m.mu.Lock()
	defer r.s.m.mu.Unlock()
	if held, ok := r.channels[sessionID]; ok || r != r.s.raw {
		return held, false
	}
	for id, tab := range r.s.tabs {
		if tab.page != nil && tab.page.HasChannel(sessionID) {
			return rawChannel{Channel: tab.page.Channel().Conn().Channel(sessionID), targetID: id, tabID: id}, true
		}
	}
	return rawChannel{}, false
}

func (r *Raw) check(ctx context.Context, sessionID, method string, params json.RawMessage) (json.RawMessage, error) {
	scope := workspace.Scope{
		OwnsTarget:  func(id string) bool { return r.tabOf(id) != "" },
		OwnsChannel: func(id string) bool { found, _ := r.channel(id); return found.Channel != nil },
		CheckURL:    func(url string) error { return r.s.CheckURL(ctx, url) },
	}
	if caller := settings.From(ctx); caller.Confined() {
		scope.CheckPath = caller.Path
	}
	return scope.Check(sessionID, method, params)
}

// Send passes a call through the guard and sends it, in order. An empty sessionID means the browser.
func (r *Raw) Send(ctx context.Context, sessionID, method string, params json.RawMessage) (wait func() (json.RawMessage, error)) {
	call, err := r.send(ctx, sessionID, method, params, func(json.RawMessage, *browser.CDPError) {})
	return func() (result json.RawMessage, _ error) {
		if err == nil {
			err = call.Wait(ctx, &result)
		}
		if err == nil && method == "Target.getTargets" {
			return r.ownTargets(result)
		}
		return result, err
	}
}

// send gives then Chrome's reply in order with the events around it.
func (r *Raw) send(ctx context.Context, sessionID, method string, params json.RawMessage, then func(json.RawMessage, *browser.CDPError)) (*browser.Pending, error) {
	params, err := r.check(ctx, sessionID, method, params)
	if err == nil {
		err = r.s.awaitResume(ctx, pausePatience)
	}
	if err != nil {
		return nil, err
	}
	conn, err := r.s.m.connect(ctx, r.s.link, false)
	if err != nil {
		return nil, err
	}
	named := decode[struct{ TargetID, SessionID string }](params)
	via, _ := r.channel(sessionID)
	switch {
	case method == "Target.attachToTarget":
		tabID := r.tabOf(named.TargetID)
		return conn.Browser().SendRaw(method, params, func(result json.RawMessage, refusal *browser.CDPError) {
			if refusal == nil {
				attached := conn.Channel(decode[struct{ SessionID string }](result).SessionID)
				r.s.m.update(func() { r.hold(rawChannel{Channel: attached, targetID: named.TargetID, tabID: tabID}) })
			}
			then(result, refusal)
		}), nil
	case method == "Target.detachFromTarget":
		if _, ours := r.channel(named.SessionID); ours || named.SessionID == "" {
			return nil, fault.New(fault.NotAllowed, "only a CDP session that you attached can be detached").Then("pass its sessionId")
		}
	case via.Channel == nil && method != "Browser.getVersion" && method != "Target.getTargets" && (named.TargetID == "" || !strings.HasPrefix(method, "Target.")):
		return nil, fault.New(fault.NotAllowed, "%s would act on the whole browser here", method).Then("send it on a tab's CDP session")
	}
	if via.Channel == nil {
		return conn.Browser().SendRaw(method, params, then), nil
	}
	return via.SendRaw(method, params, then), nil
}

func (r *Raw) ownTargets(listed json.RawMessage) (json.RawMessage, error) {
	infos := decode[struct{ TargetInfos []json.RawMessage }](listed).TargetInfos
	own := slices.DeleteFunc(infos, func(info json.RawMessage) bool { return r.tabOf(decode[targetInfo](info).TargetID) == "" })
	return json.Marshal(map[string]any{"targetInfos": append([]json.RawMessage{}, own...)})
}
