// Package workspace decides who owns which tab, how many tabs a workspace may
// hold, and which CDP calls a session may make. It does no I/O.
package workspace

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/webhelm/webhelm/host/fault"
)

// Default is the workspace that always exists.
const Default = "Harness"

const (
	defaultCapacity = 5
	maxCapacity     = 64
	maxNameLength   = 80
)

// Workspace is a named capacity.
type Workspace struct {
	Name     string
	Capacity int
	Allow    Hosts
	Writes   Writes
	// Identity, if set, is that of all its sessions.
	Identity string
}

// Tab is one place in a workspace. It is known by its nonce until the browser
// has given it a target id.
type Tab struct {
	Nonce    string
	TargetID string
	Session  string
}

// Ledger is the record of ownership. It is not safe for concurrent use.
type Ledger struct {
	workspaces map[string]Workspace
	sessions   map[string]string // session → workspace
	tabs       []Tab             // oldest first
	queue      []Tab             // waiting for room, oldest first
}

// NewLedger starts from stored workspaces.
func NewLedger(stored ...Workspace) *Ledger {
	l := &Ledger{workspaces: map[string]Workspace{}, sessions: map[string]string{}}
	for _, workspace := range stored {
		l.Put(workspace)
	}
	return l
}

// CleanName trims a workspace's name and checks it.
func CleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if length := utf8.RuneCountInString(name); length < 1 || length > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fault.New(fault.InvalidArgument, "%.100q is not a workspace name", name).
			Then("use 1 to %d characters on one line", maxNameLength)
	}
	return name, nil
}

// Plan returns the workspace as it would be with these settings. A nil size or
// allow keeps what is there.
func (l *Ledger) Plan(name string, size *int, allow []string) (Workspace, error) {
	name, err := CleanName(name)
	if err != nil {
		return Workspace{}, err
	}
	planned, exists := l.workspaces[name]
	if !exists {
		planned = Workspace{Name: name, Capacity: defaultCapacity}
	}
	if size != nil {
		if *size < 1 || *size > maxCapacity {
			return Workspace{}, fault.New(fault.InvalidArgument, "a workspace cannot hold %d tabs", *size).
				Then("give a size from 1 to %d", maxCapacity)
		}
		planned.Capacity = *size
	}
	if allow != nil {
		planned.Allow, err = ParseHosts(allow)
	}
	return planned, err
}

// Put creates or resizes a workspace. Shrinking takes no tab away.
func (l *Ledger) Put(workspace Workspace) { l.workspaces[workspace.Name] = workspace }

// Get finds a workspace.
func (l *Ledger) Get(name string) (Workspace, error) {
	workspace, exists := l.workspaces[name]
	if !exists {
		return workspace, fault.New(fault.UnknownWorkspace, "there is no workspace %.100q", name).
			Then("create it with ensureWorkspace, or leave the workspace out")
	}
	return workspace, nil
}

// Workspaces lists them by name.
func (l *Ledger) Workspaces() []Workspace {
	var all []Workspace
	for _, workspace := range l.workspaces {
		all = append(all, workspace)
	}
	slices.SortFunc(all, func(a, b Workspace) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Delete removes a workspace that has no sessions. An unknown name succeeds.
func (l *Ledger) Delete(name string) error {
	if name == Default {
		return fault.New(fault.NotAllowed, "the workspace %s always exists", Default).Then("resize it instead")
	}
	if sessions := l.Sessions(name); len(sessions) > 0 {
		return fault.New(fault.WorkspaceBusy, "the workspace %q has %d running session(s)", name, len(sessions)).
			Then("stop them, or delete it with force")
	}
	delete(l.workspaces, name)
	return nil
}

// Join enters a session into a workspace.
func (l *Ledger) Join(session, workspace string) error {
	_, err := l.Get(workspace)
	if err == nil {
		l.sessions[session] = workspace
	}
	return err
}

// Leave removes a session and returns the tabs that it held.
func (l *Ledger) Leave(session string) []Tab {
	held := l.Tabs(session)
	l.drop(func(tab Tab) bool { return tab.Session == session })
	delete(l.sessions, session)
	return held
}

// Sessions lists a workspace's sessions.
func (l *Ledger) Sessions(workspace string) []string {
	var sessions []string
	for session, in := range l.sessions {
		if in == workspace {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

// Used counts the places that are taken in a workspace.
func (l *Ledger) Used(workspace string) (count int) {
	for _, tab := range l.tabs {
		if l.sessions[tab.Session] == workspace {
			count++
		}
	}
	return count
}

// Enqueue asks for a place for a new tab. Claim then says whether it is its turn.
func (l *Ledger) Enqueue(session, nonce string) {
	if _, joined := l.sessions[session]; joined {
		l.queue = append(l.queue, Tab{Nonce: nonce, Session: session})
	}
}

// Claim takes the place that was asked for under nonce, if there is room for
// it and for all who asked before.
func (l *Ledger) Claim(nonce string) error {
	at := slices.IndexFunc(l.queue, func(tab Tab) bool { return tab.Nonce == nonce })
	if at < 0 {
		return fault.New(fault.UnknownSession, "the session was stopped while it waited for a tab")
	}
	workspace := l.workspaces[l.sessions[l.queue[at].Session]]
	taken := l.Used(workspace.Name)
	for _, ahead := range l.queue[:at] {
		if l.sessions[ahead.Session] == workspace.Name {
			taken++
		}
	}
	if taken >= workspace.Capacity {
		return fault.New(fault.WorkspaceFull, "the workspace %q has no room: its capacity is %d tab(s)", workspace.Name, workspace.Capacity).
			Then("close a tab, stop a session, or start with --wait; the person can raise the limit in the popup or the dashboard")
	}
	l.tabs = append(l.tabs, l.queue[at])
	l.queue = slices.Delete(l.queue, at, at+1)
	return nil
}

// Bind gives a claimed place its target id, and reports whether it is still held.
func (l *Ledger) Bind(nonce, targetID string) bool {
	at := slices.IndexFunc(l.tabs, func(tab Tab) bool { return tab.Nonce == nonce })
	if at >= 0 {
		l.tabs[at].TargetID = targetID
	}
	return at >= 0
}

// Admit enters a popup, or a tab from the store, whatever the capacity. It
// refuses a tab that has an owner, since tabs never pass between sessions.
func (l *Ledger) Admit(tab Tab) bool {
	if _, joined := l.sessions[tab.Session]; !joined || l.Owner(tab.TargetID) != "" {
		return false
	}
	l.tabs = append(l.tabs, tab)
	return true
}

// Release frees the place, or the place in the queue, that is held under nonce.
func (l *Ledger) Release(nonce string) {
	l.drop(func(tab Tab) bool { return tab.Nonce == nonce })
}

func (l *Ledger) drop(which func(Tab) bool) {
	l.tabs = slices.DeleteFunc(l.tabs, which)
	l.queue = slices.DeleteFunc(l.queue, which)
}

// Owner returns the session that owns a tab, or "".
func (l *Ledger) Owner(targetID string) string {
	for _, tab := range l.tabs {
		if targetID != "" && tab.TargetID == targetID {
			return tab.Session
		}
	}
	return ""
}

// Tabs lists a session's tabs, oldest first.
func (l *Ledger) Tabs(session string) []Tab {
	var held []Tab
	for _, tab := range l.tabs {
		if tab.Session == session {
			held = append(held, tab)
		}
	}
	return held
}
