package session

import (
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/internal/store"
)

func TestTheViewFollowsTheSession(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a", Settings: store.SessionSettings{Agent: "an MCP client"}}, "A")
	f.boot()
	s := f.session("a")
	idle := s.View()
	release := s.Hold()
	busy := s.View()
	_, err := s.Call(f.ctx, "list_tabs", object{})
	f.must(err)
	after := s.View()
	if after.State != "busy" || !after.Since.Equal(busy.Since) || !busy.Since.After(idle.Since) {
		t.Errorf("idle since %s, busy since %s, and then %s since %s", idle.Since, busy.Since, after.State, after.Since)
	}
	if after.Agent != "an MCP client" || after.Doing != "Listed its tabs" || after.Failed {
		t.Errorf("got %+v", after)
	}
	release()
	_, err = s.Call(f.ctx, "switch_tab", object{"target": "nobody's"})
	if failed := s.View(); err == nil || failed.State != "idle" || !strings.HasPrefix(failed.Doing, "Could not switch to another tab: ") || !failed.Failed {
		t.Errorf("got %+v, %v", failed, err)
	}
}

func TestAStopByThePersonIsToldFromOthers(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.seed(store.Session{ID: "b"}, "B")
	f.boot()
	f.must(f.StopByPerson(f.ctx, "a"))
	_, err := f.Stop(f.ctx, "b")
	f.must(err)
	for id, want := range map[string]bool{"a": true, "b": false} {
		if _, err := f.Get(id); PersonStopped(err) != want {
			t.Errorf("%s: %v", id, err)
		}
	}
}
