package session

import (
	"context"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/workspace"
)

// A fence keeps a session with allowed hosts from loading documents elsewhere.
// It is a CDP session of its own on each tab, which raw CDP cannot reach, and
// which pauses every document request before it is sent.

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
		calls = append(calls, conn.Browser().Send("Target.setAutoAttach", autoAttach(true, "page")))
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
	if refusal := browser.AsRefusal(err); refusal != nil {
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
		l.conn.Browser().Send("Target.setAutoAttach", autoAttach(false, ""))
	}
}

// raiseFence pauses the document requests of a tab, or of one of its out-of-process frames.
func (m *Manager) raiseFence(l *link, channel *browser.Channel, tabID string) *browser.Pending {
	channel.Handle(func(event browser.Event) {
		switch event.Method {
		case "Fetch.requestPaused":
			m.update(func() { m.judgeRequest(l, channel, tabID, event) })
		case "Target.attachedToTarget":
			m.raiseFence(l, channel.Conn().Channel(decode[struct{ SessionID string }](event.Params).SessionID), tabID)
		}
	})
	enabled := channel.Send("Fetch.enable", map[string]any{"patterns": []map[string]string{{"resourceType": "Document"}}})
	channel.Send("Target.setAutoAttach", autoAttach(true, "iframe"))
	channel.Send("Runtime.runIfWaitingForDebugger", nil)
	return enabled
}

// screenNewTab lets a tab that Chrome holds go on, fenced if it may be a fenced session's. The caller holds the lock.
func (m *Manager) screenNewTab(l *link, channel *browser.Channel, info targetInfo) {
	l.noteTarget(info)
	m.adoptByOpener(l, info)
	owner := m.ownerOn(l, info.TargetID)
	switch {
	case owner != nil && len(owner.fixed.Allow) > 0:
		owner.tabs[info.TargetID].fence = channel
		m.raiseFence(l, channel, info.TargetID)
	case owner == nil && info.OpenerID == "" && !isOurBlank(info.URL):
		m.raiseFence(l, channel, info.TargetID) // a ctrl-click's tab is known only by its first request
	default:
		channel.Send("Runtime.runIfWaitingForDebugger", nil)
		channel.Detach()
	}
}

func (m *Manager) judgeRequest(l *link, channel *browser.Channel, tabID string, event browser.Event) {
	paused := decode[struct {
		RequestID, FrameID string
		Request            struct{ URL, URLFragment string }
	}](event.Params)
	if known := l.targets[tabID]; known != nil && m.ownerOn(l, tabID) == nil {
		known.firstURL = paused.Request.URL + paused.Request.URLFragment
		m.adoptExpected(l)
	}
	owner := m.ownerOn(l, tabID)
	var refusal error
	if owner != nil {
		refusal = owner.fixed.Allow.Check(paused.Request.URL)
	} else if l.condemns(tabID) {
		channel.Send("Fetch.failRequest", map[string]string{"requestId": paused.RequestID, "errorReason": "Aborted"})
		return
	}
	if refusal == nil {
		channel.Send("Fetch.continueRequest", map[string]string{"requestId": paused.RequestID})
		if owner == nil || len(owner.fixed.Allow) == 0 {
			channel.Detach()
		}
		return
	}
	// An aborted load leaves the page where it was.
	channel.Send("Fetch.failRequest", map[string]string{"requestId": paused.RequestID, "errorReason": "Aborted"})
	tab, inFrame := owner.tabs[tabID], paused.FrameID != tabID
	if tab.page != nil {
		tab.page.NoteRefusal(refusal, inFrame)
	}
	if neverLoaded := tab.opener != nil && !inFrame && (tab.page == nil || !isLoaded(tab.page.URL())); neverLoaded {
		tab.opener.NoteRefusal(refusal, false)
		channel.Conn().Browser().Send("Target.closeTarget", map[string]string{"targetId": tabID})
	}
}

func isOurBlank(url string) bool { return strings.HasPrefix(url, page.BlankPrefix) }

func isLoaded(url string) bool { return strings.Contains(url, "://") }

func (l *link) condemns(targetID string) bool {
	return slices.ContainsFunc(l.condemned, func(tab workspace.Tab) bool { return tab.TargetID == targetID })
}
