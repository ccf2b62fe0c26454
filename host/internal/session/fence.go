package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/workspace"
)

// A fence keeps a session with allowed hosts from loading documents elsewhere.
// It is a CDP session of its own on each tab, which raw CDP cannot reach, and
// which pauses every document request before it is sent. Chrome holds a new tab
// until its fence is up, except one that a ctrl-click opens, so while any
// session has a list, tabs' own documents are also checked at the browser.

// openerGrace is how long a new tab's first request waits for a page to claim it.
const openerGrace = 150 * time.Millisecond

func documentRequests() map[string]any {
	return map[string]any{"patterns": []map[string]string{{"resourceType": "Document"}}}
}

type pausedRequest struct {
	RequestID, FrameID, NetworkID string
	Request                       struct{ URL string }
}

func autoAttach(on bool, targetType string) map[string]any {
	params := map[string]any{"autoAttach": on, "waitForDebuggerOnStart": on, "flatten": true}
	if on {
		params["filter"] = []map[string]string{{"type": targetType}}
	}
	return params
}

// fenceTab fences a tab of a session that has a list, and has Chrome hold each new tab until it is screened.
func (s *Session) fenceTab(ctx context.Context, conn *browser.Conn, tab *ownedTab) error {
	if len(s.fixed.Allow) == 0 {
		return nil
	}
	var calls []*browser.Pending
	s.m.mu.Lock()
	if !s.link.fencing {
		calls = append(calls, conn.Browser().SendNamed("Target.setAutoAttach", autoAttach(true, "page")), conn.Browser().SendNamed("Fetch.enable", documentRequests()))
	}
	fenced := tab.fence != nil && tab.fence.Context().Err() == nil
	s.m.mu.Unlock()
	if !fenced {
		channel, err := conn.Attach(ctx, tab.TargetID)
		if err != nil {
			return err
		}
		s.m.update(func() { tab.fence = channel })
		calls = append(calls, s.m.raiseFence(s.link, channel, tab.TargetID))
	}
	err := browser.WaitAll(ctx, calls...)
	if refusal := browser.AsCDPError(err); refusal != nil {
		return fault.New(fault.Unsupported, "this browser cannot enforce allowed hosts: %v", refusal).Then("use the managed browser")
	}
	s.m.update(func() { s.link.fencing = s.link.fencing || err == nil })
	return err
}

// lowerFence stops holding new tabs once no session has a list. The caller holds the lock.
func (m *Manager) lowerFence(l *link) {
	needed := slices.ContainsFunc(m.sorted(), func(s *Session) bool { return s.link == l && len(s.fixed.Allow) > 0 })
	if l.fencing && !needed {
		l.fencing = false
		l.conn.Browser().SendNamed("Target.setAutoAttach", autoAttach(false, ""))
		l.conn.Browser().SendNamed("Fetch.disable", nil)
	}
}

// raiseFence pauses the document requests of a tab, or of one of its out-of-process frames.
func (m *Manager) raiseFence(l *link, channel *browser.Channel, tabID string) *browser.Pending {
	channel.Listen(func(event browser.Event) {
		switch event.Method {
		case "Fetch.requestPaused":
			m.update(func() { m.judgeRequest(l, channel, tabID, decode[pausedRequest](event.Params)) })
		case "Target.attachedToTarget":
			m.raiseFence(l, channel.Conn().Channel(decode[struct{ SessionID string }](event.Params).SessionID), tabID)
		}
	})
	enabled := channel.SendNamed("Fetch.enable", documentRequests())
	channel.SendNamed("Target.setAutoAttach", autoAttach(true, "iframe"))
	channel.SendNamed("Runtime.runIfWaitingForDebugger", nil)
	return enabled
}

// screenNewTab lets a tab that Chrome holds go on, fenced if its session has a list. The caller holds the lock.
func (m *Manager) screenNewTab(l *link, channel *browser.Channel, info targetInfo) {
	l.noteTarget(info)
	m.adoptByOpener(l, info)
	if owner := m.ownerOn(l, info.TargetID); owner != nil && len(owner.fixed.Allow) > 0 {
		owner.tabs[info.TargetID].fence = channel
		m.raiseFence(l, channel, info.TargetID)
		return
	}
	channel.SendNamed("Runtime.runIfWaitingForDebugger", nil)
	channel.Detach()
}

// screenAtBrowser judges a request that the browser paused. The caller holds the lock.
func (m *Manager) screenAtBrowser(l *link, root *browser.Channel, paused pausedRequest) {
	tabID := paused.FrameID // a frame's request names no tab, and is left to its tab's fence
	if fresh := l.targets[tabID]; fresh != nil && m.ownerOn(l, tabID) == nil && time.Since(fresh.seen) < openerGrace {
		time.AfterFunc(openerGrace, func() { m.update(func() { m.judgeRequest(l, root, tabID, paused) }) })
		return
	}
	m.judgeRequest(l, root, tabID, paused)
}

func (m *Manager) judgeRequest(l *link, channel *browser.Channel, tabID string, paused pausedRequest) {
	owner := m.ownerOn(l, tabID)
	var refusal error
	if owner != nil {
		refusal = owner.fixed.Allow.Check(paused.Request.URL)
	}
	if refusal == nil && !l.condemns(tabID) {
		channel.SendNamed("Fetch.continueRequest", map[string]string{"requestId": paused.RequestID})
		return
	}
	// An aborted load leaves the page where it was.
	channel.SendNamed("Fetch.failRequest", map[string]string{"requestId": paused.RequestID, "errorReason": "Aborted"})
	if owner == nil {
		return
	}
	tab, inFrame := owner.tabs[tabID], paused.FrameID != tabID
	if tab.page != nil {
		tab.page.NoteBlocked(page.BlockedLoad{Err: refusal, LoaderID: paused.NetworkID, InFrame: inFrame})
	}
	if neverLoaded := tab.opener != nil && !inFrame && (tab.page == nil || !isLoaded(tab.page.URL())); neverLoaded {
		tab.opener.NoteBlocked(page.BlockedLoad{Err: refusal})
		channel.Conn().Browser().SendNamed("Target.closeTarget", map[string]string{"targetId": tabID})
	}
}

func isLoaded(url string) bool { return strings.Contains(url, "://") }

func (l *link) condemns(targetID string) bool {
	return slices.ContainsFunc(l.condemned, func(tab workspace.Tab) bool { return tab.TargetID == targetID })
}
