package workspace

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/webhelm/webhelm/host/fault"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "20240611")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// model is the simplest thing that behaves as the ledger should.
type model struct {
	*Ledger
	capacity  map[string]int
	workspace map[string]string // by session
	owner     map[string]string // by tab, whose nonce and target id are alike here
	count     int
}

func pick[V any](t *rapid.T, from map[string]V) string {
	var keys []string
	for key := range from {
		keys = append(keys, key)
	}
	if slices.Sort(keys); len(keys) == 0 {
		t.Skip("nothing to pick")
	}
	return rapid.SampledFrom(keys).Draw(t, "which")
}

func (m *model) fresh() string { m.count++; return fmt.Sprint(m.count) }

func (m *model) used(workspace string) (count int) {
	for _, session := range m.owner {
		if m.workspace[session] == workspace {
			count++
		}
	}
	return count
}

func (m *model) open(t *rapid.T, session string) bool {
	tab, room := m.fresh(), m.used(m.workspace[session]) < m.capacity[m.workspace[session]]
	m.Enqueue(session, tab)
	if err := m.Claim(tab); (err == nil) != room || err != nil && fault.CodeOf(err) != fault.WorkspaceFull {
		t.Fatalf("room is %v, and the claim gave %v", room, err)
	}
	if !room {
		m.Release(tab)
	} else if m.owner[tab] = session; !m.Bind(tab, tab) {
		t.Fatal("a claimed place was lost")
	}
	return room
}

func (m *model) stop(t *rapid.T, session string) {
	for _, tab := range m.Leave(session) {
		if m.owner[tab.TargetID] != session {
			t.Fatalf("stopping %s would close %v", session, tab)
		}
		delete(m.owner, tab.TargetID)
	}
	delete(m.workspace, session)
}

func TestRandomLives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &model{NewLedger(Workspace{Name: Default, Capacity: 2}), map[string]int{Default: 2}, map[string]string{}, map[string]string{}, 0}
		names := rapid.SampledFrom([]string{Default, "a", "b"})
		t.Repeat(map[string]func(*rapid.T){
			"start": func(t *rapid.T) {
				session, name := m.fresh(), names.Draw(t, "workspace")
				if err := m.Join(session, name); (err == nil) != (m.capacity[name] > 0) {
					t.Fatalf("joining %s gave %v", name, err)
				} else if err != nil {
					return
				}
				if m.workspace[session] = name; !m.open(t, session) {
					m.stop(t, session)
				}
			},
			"open": func(t *rapid.T) { m.open(t, pick(t, m.workspace)) },
			"popup": func(t *rapid.T) {
				tab, session := m.fresh(), m.owner[pick(t, m.owner)]
				if m.owner[tab] = session; !m.Admit(Tab{tab, tab, session}) {
					t.Fatal("a popup was refused")
				}
			},
			"steal": func(t *rapid.T) {
				if m.Admit(Tab{m.fresh(), pick(t, m.owner), pick(t, m.workspace)}) {
					t.Fatal("a tab got a second owner")
				}
			},
			"close": func(t *rapid.T) {
				tab := pick(t, m.owner)
				m.Release(tab)
				delete(m.owner, tab)
			},
			"stop": func(t *rapid.T) { m.stop(t, pick(t, m.workspace)) },
			"resize": func(t *rapid.T) {
				name, size := names.Draw(t, "workspace"), rapid.IntRange(0, 4).Draw(t, "size")
				if planned, err := m.Plan(" "+name, &size, nil); (err == nil) != (size > 0) {
					t.Fatalf("size %d gave %v", size, err)
				} else if err == nil {
					m.Put(planned)
					m.capacity[name] = size
				}
			},
			"delete": func(t *rapid.T) {
				name, want := names.Draw(t, "workspace"), fault.Code("")
				for _, in := range m.workspace {
					if in == name {
						want = fault.WorkspaceBusy
					}
				}
				if name == Default {
					want = fault.NotAllowed
				}
				if got := fault.CodeOf(m.Delete(name)); got != want {
					t.Fatalf("deleting %s gave %q, not %q", name, got, want)
				} else if got == "" {
					delete(m.capacity, name)
				}
			},
			"": func(t *rapid.T) {
				for number := range m.count {
					if tab := fmt.Sprint(number + 1); m.Owner(tab) != m.owner[tab] {
						t.Fatalf("the tab %s is %q's, not %q's", tab, m.Owner(tab), m.owner[tab])
					}
				}
				for _, workspace := range m.Workspaces() {
					if m.Used(workspace.Name) != m.used(workspace.Name) || workspace.Capacity != m.capacity[workspace.Name] {
						t.Fatalf("%+v has %d tabs", workspace, m.Used(workspace.Name))
					}
				}
			},
		})
	})
}

func TestTheQueueIsFair(t *testing.T) {
	l := NewLedger(Workspace{Name: Default, Capacity: 1})
	for _, session := range []string{"holder", "first", "second"} {
		if err := l.Join(session, Default); err != nil {
			t.Fatal(err)
		}
		l.Enqueue(session, session)
	}
	if l.Claim("holder") != nil || l.Claim("first") == nil {
		t.Fatal("one place should serve one session")
	}
	l.Leave("holder")
	if l.Claim("second") == nil || l.Claim("first") != nil {
		t.Error("the place did not go to the first in the queue")
	}
}
