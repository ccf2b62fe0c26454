package session

import (
	"context"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// WorkspaceView is a workspace and its sessions, as they are now.
type WorkspaceView struct {
	Name     string
	Capacity int
	Allow    []string
	Writes   workspace.Writes
	// Tabs counts the places that are taken.
	Tabs     int
	Sessions []SessionView
}

// SessionView is a session as it is now.
type SessionView struct {
	ID, Name, Workspace, Browser string
	// State is "starting", "idle", "busy", "paused" or "lost".
	State                 string
	Paused                bool
	Warning               string
	CurrentTab, URL       string
	CreatedAt, LastUsedAt time.Time
	Tabs                  []TabView
	// Agent is the session's name, or else that of what drives it, such as an MCP client or a pipeline.
	Agent string
	// Since is when State last changed.
	Since time.Time
	// Doing is the step under way, in words, or how the last one ended. Failed says that it tells of a failure.
	Doing  string
	Failed bool
	// Trouble says why the agent is getting nowhere, or is "". One that is paused or waits for the person has none.
	Trouble string
	// TakenOver is set if it is paused for the person to work its tabs.
	TakenOver bool
	// Jar is the same for the sessions of one browser that share their logins.
	Jar      string
	Requests []inbox.Request
	Headless bool
	Record   bool
	// ByHand is set if the person records a routine in it, and no agent works there.
	ByHand bool
	Writes workspace.Writes
	// Identity names the jar. Isolated is set if it ends with the session.
	Identity string
	Isolated bool
}

// TabView is one of a session's tabs.
type TabView struct {
	TargetID, Title, URL string
	Current              bool
	// Lent is set on a tab of the person's, which the session has only borrowed.
	Lent bool
}

// Overview lists the workspaces by name.
func (m *Manager) Overview() (views []WorkspaceView) {
	sessions := m.List()
	m.services.ledger.Read(func(record *workspace.Ledger) {
		for _, w := range record.Workspaces() {
			views = append(views, WorkspaceView{Name: w.Name, Capacity: w.Capacity, Allow: w.Allow, Writes: w.Writes, Tabs: record.Used(w.Name)})
		}
	})
	for i, view := range views {
		for _, s := range sessions {
			if s.Workspace == view.Name {
				views[i].Sessions = append(views[i].Sessions, s)
			}
		}
	}
	return views
}

// List returns the sessions that have not been stopped, oldest first.
func (m *Manager) List() (views []SessionView) {
	for _, s := range m.all() {
		view := s.View()
		if view.State != string(store.SessionStopped) {
			views = append(views, view)
		}
	}
	return views
}

// View describes the session.
func (s *Session) View() SessionView {
	// The tabs are read first: a session is marked as stopped before it loses them.
	tabs := s.tabs.Known()
	s.mu.Lock()
	row, state, since, warning := s.row, s.stateLocked(), s.since, s.warning
	s.mu.Unlock()
	doing := s.recorder.Doing()
	view := SessionView{
		ID: s.id, Name: s.fixed.Name, Workspace: row.Workspace, Browser: s.browser.Key(), State: state, Paused: row.State == store.SessionPaused,
		Warning: warning, CurrentTab: row.CurrentTab, URL: s.tabs.URL(row.CurrentTab),
		CreatedAt: row.CreatedAt, LastUsedAt: row.LastUsedAt,
		Agent: s.fixed.ShownName(), Since: since, Doing: doing.Words, Failed: doing.Failed,
	}
	view.Jar, view.Requests = s.fixed.Jar.BrowserContextID, s.services.inbox.Of(s.id)
	view.TakenOver = row.Reason == takenOver
	view.Identity, view.Isolated = s.fixed.Jar.Identity, s.fixed.Jar.Disposable
	view.Headless, view.Writes, view.Record, view.ByHand = s.browser.Headless(), s.fixed.Writes, s.fixed.Record, s.fixed.ByHand
	for _, tab := range tabs {
		view.Tabs = append(view.Tabs, TabView{tab.TargetID, tab.Title, tab.URL, tab.TargetID == row.CurrentTab, tab.Lent})
	}
	if row.State == store.SessionActive && len(view.Requests) == 0 {
		view.Trouble = s.trouble(row.CurrentTab)
	}
	view.blot(s.typed.ForPage().Unremembered())
	return view
}

func (s *Session) stateLocked() string {
	switch {
	case s.row.State != store.SessionActive:
		return string(s.row.State)
	case s.busy > 0:
		return "busy"
	}
	return "idle"
}

func (s *Session) noteStateLocked() {
	if state := s.stateLocked(); state != s.state {
		s.state, s.since = state, time.Now()
	}
}

// Show raises a session's current tab.
func (m *Manager) Show(ctx context.Context, id string) error {
	s, err := m.Get(id)
	if err != nil {
		return err
	}
	return s.tabs.Activate(ctx, s.snapshot().CurrentTab)
}

// AtStake says what would be lost if the daemon ended now, or returns "".
func (m *Manager) AtStake() string {
	for _, s := range m.all() {
		s.mu.Lock()
		busy, scripted := s.busy > 0 || s.fixed.Transient, s.interpreter != nil
		s.mu.Unlock()
		if busy {
			return fmt.Sprintf("the session %s is in use", s.id)
		}
		if scripted {
			return fmt.Sprintf("the session %s has Python variables", s.id)
		}
	}
	return ""
}
