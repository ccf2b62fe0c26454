package session

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/store"
)

// load rebuilds the sessions that the last daemon left.
func (m *Manager) load(ctx context.Context) error {
	rows, err := m.DB.UnfinishedSessions(ctx)
	if err != nil {
		return err
	}
	tabs, err := m.DB.Tabs(ctx)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	links := map[string]*link{}
	for _, row := range rows {
		l := m.useLink(row.Browser)
		links[row.ID] = l
		// Nobody holds the id of a session that was still starting, or of a runner's own.
		abandoned := row.State == store.SessionStarting || row.Settings.Transient
		if !abandoned && row.State == store.SessionLost {
			m.newSession(row, l).end(browserGone())
		} else if !abandoned && row.State != store.SessionStopped && m.ledger.Join(row.ID, row.Workspace) == nil {
			m.newSession(row, l)
		} else if l.users--; row.State != store.SessionStopped {
			row.State, row.Reason = store.SessionStopped, "the daemon ended"
			m.background(func() { _ = m.DB.PutSession(m.ctx, row) }) // the next daemon would decide the same
		}
	}
	for _, tab := range tabs {
		switch s := m.sessions[tab.Session]; {
		case tab.GivenUp && s != nil:
			s.noteDeparture(tab.TargetID, takenByPerson)
		case tab.GivenUp:
			m.forgetTab(tab.Nonce)
		case s != nil && tab.TargetID != "" && m.ledger.Admit(tab.Tab):
			s.tabs[tab.TargetID] = newOwnedTab(tab.Tab)
		default:
			links[tab.Session].condemned = append(links[tab.Session].condemned, tab.Tab)
		}
	}
	return nil
}

// Recover finds the tabs of the last daemon's sessions. Only the managed Chrome is waited for.
func (m *Manager) Recover(ctx context.Context) {
	m.mu.Lock()
	managed := m.links[managedKey]
	for _, l := range m.links {
		if l != managed {
			l.users++
			m.background(func() {
				defer m.releaseLink(l)
				_, _ = m.connect(m.ctx, l, false) // a session's next call tries again, and reports why not
			})
		}
	}
	m.background(func() { m.activity.prune() })
	m.mu.Unlock()
	if managed != nil {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if _, err := m.connect(ctx, managed, false); err != nil {
			slog.Info("the managed browser was not adopted", "error", err)
		} else {
			// An abandoned tab may still be acting on its last click, whose outcome someone is about to look up.
			_ = m.await(ctx, func() bool { return len(managed.condemned) == 0 })
		}
	}
	m.update(func() {
		for _, s := range m.sessions {
			s.watchIdle()
		}
	})
}

// takeOver starts to follow a browser on a new connection, and reconciles the record with what is there.
func (m *Manager) takeOver(ctx context.Context, l *link, conn *browser.Conn, run string) error {
	m.update(func() { clear(l.targets) })
	root := conn.Browser()
	root.Listen(func(event browser.Event) { m.onBrowserEvent(l, conn, event) })
	root.SendNamed("Target.setDiscoverTargets", map[string]any{"discover": true, "filter": []map[string]string{{"type": "page"}}})
	root.SendNamed("Browser.setDownloadBehavior", m.downloadBehavior(l))
	listed := root.SendRaw("Target.getTargets", nil, func(result json.RawMessage, refusal *browser.CDPError) {
		if refusal == nil {
			m.update(func() { m.reconcile(l, conn, run, decode[struct{ TargetInfos []targetInfo }](result).TargetInfos) })
		}
	})
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	return browser.Explain(listed.Wait(ctx, nil))
}

// reconcile runs under the lock, in order with the browser's events.
func (m *Manager) reconcile(l *link, conn *browser.Conn, run string, infos []targetInfo) {
	if m.ctx.Err() != nil {
		conn.Close(daemonStopping())
		return
	}
	l.conn, l.run, l.fencing, l.connected = conn, run, false, time.Now()
	m.background(func() { m.watch(l, conn) })
	if l.key == managedKey && m.Extension != nil {
		checked := make(chan struct{})
		l.extensionChecked = checked
		m.background(func() { m.checkExtension(conn, checked) })
	}
	for _, info := range infos {
		l.noteTarget(info)
	}
	for _, s := range m.sessions {
		if s.link == l {
			s.findTabs()
		}
	}
	// A popup may itself have opened one while nobody watched.
	for adopted := true; adopted; {
		adopted = false
		for _, known := range l.targets {
			adopted = m.adoptByOpener(l, known.targetInfo) || adopted
		}
	}
	m.sweep(l, conn)
}

func (s *Session) findTabs() {
	found := 0
	for id := range s.tabs {
		if s.link.targets[id] != nil {
			found++
		}
	}
	if before := s.row.Settings.BrowserRun; found == 0 && before != "" && before != s.link.run {
		s.lose()
		return
	}
	for id, tab := range s.tabs {
		if s.link.targets[id] == nil {
			s.dropTab(tab, closedByOthers)
		} else {
			s.attachSoon(tab)
		}
	}
}

// loseAll records that a browser has exited. The caller holds the lock.
func (m *Manager) loseAll(l *link) {
	for _, s := range m.sessions {
		// One that has not had a tab yet may be about to launch the next browser.
		if s.link == l && (s.row.State != store.SessionStarting || len(s.tabs) > 0) {
			s.lose()
		}
	}
	for _, tab := range l.condemned {
		m.forgetTab(tab.Nonce)
	}
	l.condemned, l.process = nil, nil
	clear(l.downloads)
}
