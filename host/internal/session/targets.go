package session

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/workspace"
)

// expectTimeout is how far apart a link's request for a new tab and that tab's arrival may be.
const expectTimeout = 2 * time.Second

type targetInfo struct {
	TargetID, Type, Subtype, URL, Title, OpenerID string
}

// target is a tab of the browser, whoever owns it.
type target struct {
	targetInfo
	seen     time.Time
	firstURL string
}

// expectedTab is one that a session's page asked for in a way that leaves it
// without an opener, as a ctrl-click does.
type expectedTab struct {
	opener, url string
	asked       time.Time
}

func decode[T any](params json.RawMessage) (event T) {
	_ = json.Unmarshal(params, &event) // a field of another type reads as absent
	return event
}

func (l *link) noteTarget(info targetInfo) {
	if info.Type != "page" || info.Subtype != "" {
		return
	}
	known := l.targets[info.TargetID]
	if known == nil {
		known = &target{seen: time.Now()}
		l.targets[info.TargetID] = known
	}
	if known.targetInfo = info; known.firstURL == "" {
		known.firstURL = info.URL
	}
}

// onBrowserEvent runs on the connection's reader.
func (m *Manager) onBrowserEvent(l *link, conn *browser.Conn, event browser.Event) {
	about := decode[struct {
		TargetInfo          targetInfo
		TargetID, SessionID string
		WaitingForDebugger  bool
	}](event.Params)
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.announce()
	id := about.TargetID + about.TargetInfo.TargetID
	owner := m.ownerOn(l, id)
	switch event.Method {
	case "Target.targetCreated", "Target.targetInfoChanged":
		l.noteTarget(about.TargetInfo)
		if l.conn == conn && owner == nil && (event.Method == "Target.targetCreated" && m.adoptByOpener(l, about.TargetInfo) || m.adoptExpected(l)) {
			owner = m.ownerOn(l, id)
		}
	case "Target.targetDestroyed":
		delete(l.targets, id)
		l.condemned = slices.DeleteFunc(l.condemned, func(tab workspace.Tab) bool {
			if tab.TargetID == id {
				m.forgetTab(tab.Nonce)
			}
			return tab.TargetID == id
		})
		if owner != nil {
			owner.dropTab(owner.tabs[id], closedByOthers)
		}
	case "Target.targetCrashed":
		if owner != nil && owner.tabs[id].page != nil {
			owner.tabs[id].page.NoteCrash()
		}
	case "Target.attachedToTarget":
		if about.WaitingForDebugger {
			m.screenNewTab(l, conn.Channel(about.SessionID), about.TargetInfo)
		}
		return
	case "Fetch.requestPaused":
		m.screenAtBrowser(l, conn.Browser(), decode[pausedRequest](event.Params))
		return
	case "Target.detachedFromTarget":
		m.tellOfDetachment(about.SessionID, event)
		return
	case "Browser.downloadWillBegin", "Browser.downloadProgress":
		owner = m.trackDownload(l, event)
	}
	if owner != nil {
		owner.broadcast(event)
	}
}

// ownerOn returns the session that owns a tab of this browser, or nil.
func (m *Manager) ownerOn(l *link, targetID string) *Session {
	if s := m.sessions[m.ledger.Owner(targetID)]; s != nil && s.link == l && s.tabs[targetID] != nil {
		return s
	}
	return nil
}

// adoptByOpener gives a popup to the session that owns its opener, or condemns it with its opener.
func (m *Manager) adoptByOpener(l *link, info targetInfo) bool {
	if info.OpenerID == "" || l.targets[info.TargetID] == nil {
		return false
	}
	at := slices.IndexFunc(l.condemned, func(tab workspace.Tab) bool { return tab.TargetID == info.OpenerID })
	if at >= 0 && !l.condemns(info.TargetID) && m.ownerOn(l, info.OpenerID) == nil && m.ownerOn(l, info.TargetID) == nil {
		l.condemned = append(l.condemned, workspace.Tab{TargetID: info.TargetID, Session: l.condemned[at].Session})
		m.sweep(l, l.conn)
		return true
	}
	return m.adopt(l, info.OpenerID, info.TargetID)
}

func (m *Manager) adopt(l *link, openerID, targetID string) bool {
	s := m.ownerOn(l, openerID)
	if s == nil || s.departureOf(targetID) != "" {
		return false
	}
	place := workspace.Tab{Nonce: rand.Text(), TargetID: targetID, Session: s.id}
	if !m.ledger.Admit(place) {
		return false
	}
	popup := newOwnedTab(place)
	popup.opener, popup.unstored = s.tabs[openerID].page, true
	s.tabs[targetID] = popup
	s.attachSoon(popup)
	if popup.opener != nil {
		popup.opener.NotePopup(targetID)
	}
	return true
}

// adoptExpected pairs a request for a tab with a tab that has just appeared at that address with no opener.
func (m *Manager) adoptExpected(l *link) (adopted bool) {
	l.expected = slices.DeleteFunc(l.expected, func(wanted expectedTab) bool {
		if time.Since(wanted.asked) > expectTimeout {
			return true
		}
		for id, fresh := range l.targets {
			recent := fresh.seen.After(wanted.asked.Add(-expectTimeout / 8))
			if recent && fresh.OpenerID == "" && fresh.firstURL == wanted.url && m.adopt(l, wanted.opener, id) {
				adopted = true
				return true
			}
		}
		return false
	})
	return adopted
}

// onPageEvent runs on the connection's reader for every event of a session's tab.
func (s *Session) onPageEvent(tab *ownedTab, event browser.Event) {
	s.events.add(event)
	if event.Method != "Page.frameRequestedNavigation" && event.Method != "Page.windowOpen" {
		return
	}
	asked := decode[struct{ URL, Disposition string }](event.Params)
	if event.Method == "Page.frameRequestedNavigation" && asked.Disposition != "newTab" && asked.Disposition != "newWindow" {
		return
	}
	s.m.update(func() {
		if refusal := s.fixed.Allow.Check(asked.URL); refusal != nil && asked.URL != "" && tab.page != nil {
			tab.page.NoteBlocked(page.BlockedLoad{Err: refusal})
		}
		if asked.Disposition != "" && s.link.conn != nil {
			s.link.expected = append(s.link.expected, expectedTab{tab.TargetID, asked.URL, time.Now()})
			s.m.adoptExpected(s.link)
		}
	})
}

// AdoptPopup gives a tab to the session that owns its opener, as the extension saw it.
func (m *Manager) AdoptPopup(browserKey, openerTargetID, targetID string) {
	m.update(func() {
		if l := m.links[browserKey]; l != nil && l.targets[targetID] != nil && m.adopt(l, openerTargetID, targetID) {
			m.ownerOn(l, targetID).announceTab(targetID)
		}
	})
}
