package session

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/workspace"
)

const (
	rawTimeout = 30 * time.Second
	// maxUnreadEvents is how far a Raw's reader may fall behind before the Raw is closed.
	maxUnreadEvents = 10_000
)

// Raw is a guarded way to make CDP calls for a session. It owns the CDP sessions that it attaches.
type Raw struct {
	s       *Session
	deliver func(browser.Event)
	events  chan browser.Event

	// The manager's lock guards the rest.
	channels map[string]rawChannel
	closed   bool
}

type rawChannel struct {
	*browser.Channel
	// targetID is the tab, frame or worker, and tabID the tab that holds it.
	targetID, tabID string
}

// newRaw is called under the lock.
func (s *Session) newRaw(deliver func(browser.Event)) *Raw {
	r := &Raw{s: s, deliver: deliver, channels: map[string]rawChannel{}}
	s.raws[r] = true
	return r
}

// Raw opens a channel whose events are read from Events.
func (s *Session) Raw(context.Context) (*Raw, error) {
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	r := s.newRaw(nil)
	r.events = make(chan browser.Event, maxUnreadEvents)
	r.deliver = func(event browser.Event) {
		select {
		case r.events <- event:
		default:
			r.close()
		}
	}
	return r, context.Cause(s.ctx)
}

// Events has those of the CDP sessions that r attached, and the browser's about
// the session's tabs and downloads. It is closed with r.
func (r *Raw) Events() <-chan browser.Event { return r.events }

// Close detaches the CDP sessions that r attached.
func (r *Raw) Close() { r.s.m.update(r.close) }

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
	if r.events != nil {
		close(r.events)
	}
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

func (s *Session) detachRaws(tabID string) {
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

// forget drops a CDP session, and with a tab's also those of its frames, which Chrome does not report.
func (r *Raw) forget(gone rawChannel) {
	for id, channel := range r.channels {
		if id == gone.ID() || gone.targetID == gone.tabID && channel.tabID == gone.tabID && channel.targetID != gone.tabID {
			channel.Forget()
			delete(r.channels, id)
		}
	}
}

// hold is called under the lock.
func (r *Raw) hold(channel rawChannel) {
	if r.closed {
		channel.Detach()
		return
	}
	r.channels[channel.ID()] = channel
	channel.Handle(func(event browser.Event) {
		r.s.m.mu.Lock()
		defer r.s.m.mu.Unlock()
		if strings.HasPrefix(event.Method, "Target.") {
			child := decode[struct {
				SessionID  string
				TargetInfo targetInfo
			}](event.Params)
			if event.Method == "Target.attachedToTarget" {
				r.hold(rawChannel{channel.Conn().Channel(child.SessionID), child.TargetInfo.TargetID, channel.tabID})
			} else if event.Method == "Target.detachedFromTarget" {
				delete(r.channels, child.SessionID)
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
			return rawChannel{tab.page.Channel().Conn().Channel(sessionID), id, id}, true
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
	params, err := r.check(ctx, sessionID, method, params)
	if err == nil {
		err = r.s.awaitResume(ctx, pausePatience)
	}
	var call *browser.Pending
	if err == nil {
		call, err = r.route(ctx, sessionID, method, params)
	}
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

func (r *Raw) route(ctx context.Context, sessionID, method string, params json.RawMessage) (*browser.Pending, error) {
	conn, err := r.s.m.connect(ctx, r.s.link, false)
	if err != nil {
		return nil, err
	}
	named := decode[struct{ TargetID, SessionID string }](params)
	via, _ := r.channel(sessionID)
	switch {
	case method == "Target.attachToTarget":
		tabID := r.tabOf(named.TargetID)
		return conn.Browser().SendThen(method, params, func(result json.RawMessage, refusal *browser.Refusal) {
			if refusal == nil {
				attached := conn.Channel(decode[struct{ SessionID string }](result).SessionID)
				r.s.m.update(func() { r.hold(rawChannel{attached, named.TargetID, tabID}) })
			}
		}), nil
	case method == "Target.detachFromTarget":
		if _, ours := r.channel(named.SessionID); ours || named.SessionID == "" {
			return nil, fault.New(fault.NotAllowed, "only a CDP session that you attached can be detached").Then("pass its sessionId")
		}
	case via.Channel == nil && method != "Browser.getVersion" && method != "Target.getTargets" && (named.TargetID == "" || !strings.HasPrefix(method, "Target.")):
		return nil, fault.New(fault.NotAllowed, "%s would act on the whole browser here", method).Then("send it on a tab's CDP session")
	}
	if via.Channel == nil {
		return conn.Browser().Send(method, params), nil
	}
	return via.Send(method, params), nil
}

func (r *Raw) ownTargets(listed json.RawMessage) (json.RawMessage, error) {
	infos := decode[struct{ TargetInfos []json.RawMessage }](listed).TargetInfos
	own := slices.DeleteFunc(infos, func(info json.RawMessage) bool { return r.tabOf(decode[targetInfo](info).TargetID) == "" })
	return json.Marshal(map[string]any{"targetInfos": append([]json.RawMessage{}, own...)})
}
