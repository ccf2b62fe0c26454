package session

import (
	"context"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/internal/store"
)

// WorkspaceView is a workspace and its sessions, as they are now.
type WorkspaceView struct {
	Name     string
	Capacity int
	Allow    []string
	// Tabs counts the places that are taken.
	Tabs     int
	Sessions []SessionView
}

// SessionView is a session as it is now.
type SessionView struct {
	ID, Workspace, Browser string
	// State is "starting", "idle", "busy", "paused" or "lost".
	State                 string
	Paused                bool
	LastAction, Warning   string
	CurrentTab, URL       string
	CreatedAt, LastUsedAt time.Time
	Tabs                  []TabView
}

// TabView is one of a session's tabs.
type TabView struct {
	TargetID, Title, URL string
	Current              bool
}

// Changes gets a value after anything in the overview may have changed. It has one reader.
func (m *Manager) Changes() <-chan struct{} { return m.changes }

// Overview lists the workspaces by name.
func (m *Manager) Overview() (views []WorkspaceView) {
	m.mu.Lock()
	defer m.mu.Unlock()
	sessions := m.views()
	for _, w := range m.ledger.Workspaces() {
		view := WorkspaceView{Name: w.Name, Capacity: w.Capacity, Allow: w.Allow, Tabs: m.ledger.Used(w.Name)}
		for _, s := range sessions {
			if s.Workspace == w.Name {
				view.Sessions = append(view.Sessions, s)
			}
		}
		views = append(views, view)
	}
	return views
}

// List returns the sessions that have not been stopped, oldest first.
func (m *Manager) List() []SessionView {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.views()
}

func (m *Manager) views() (views []SessionView) {
	for _, s := range m.sorted() {
		if s.row.State != store.SessionStopped {
			views = append(views, s.view())
		}
	}
	return views
}

// View describes the session.
func (s *Session) View() SessionView {
	url := s.currentURL()
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	view := s.view()
	view.URL = url
	return view
}

func (s *Session) view() SessionView {
	view := SessionView{
		ID: s.id, Workspace: s.row.Workspace, Browser: s.link.key, State: string(s.row.State), Paused: s.row.State == store.SessionPaused,
		LastAction: s.lastAction, Warning: s.warning, CurrentTab: s.row.CurrentTab, CreatedAt: s.row.CreatedAt, LastUsedAt: s.row.LastUsedAt,
	}
	if s.row.State == store.SessionActive {
		if view.State = "idle"; s.busy > 0 {
			view.State = "busy"
		}
	}
	for _, place := range s.m.ledger.Tabs(s.id) {
		tab := TabView{TargetID: place.TargetID, Current: place.TargetID == s.row.CurrentTab}
		if known := s.link.targets[place.TargetID]; known != nil {
			tab.Title, tab.URL = known.Title, known.URL
		}
		if place.TargetID != "" {
			view.Tabs = append(view.Tabs, tab)
		}
	}
	return view
}

// Pause holds a session's next helpers until Resume.
func (m *Manager) Pause(id string) error { return m.move(id, store.SessionActive, store.SessionPaused) }

// Resume lets a paused session go on.
func (m *Manager) Resume(id string) error {
	return m.move(id, store.SessionPaused, store.SessionActive)
}

func (m *Manager) move(id string, from, to store.SessionState) error {
	s, err := m.Get(id)
	if err != nil {
		return err
	}
	return s.save(func() {
		if s.row.State == from {
			s.row.State, s.row.LastUsedAt = to, time.Now()
		}
	})
}

// Show raises a session's current tab.
func (m *Manager) Show(ctx context.Context, id string) error {
	s, err := m.Get(id)
	if err != nil {
		return err
	}
	return s.ActivateTab(ctx, "")
}

// AtStake says what would be lost if the daemon ended now, or returns "".
func (m *Manager) AtStake() string {
	for _, s := range m.all() {
		m.mu.Lock()
		busy, scripted := s.busy > 0 || s.fixed.Transient, s.interpreter != nil
		m.mu.Unlock()
		if busy {
			return fmt.Sprintf("the session %s is in use", s.id)
		}
		if scripted {
			return fmt.Sprintf("the session %s has Python variables", s.id)
		}
	}
	return ""
}
