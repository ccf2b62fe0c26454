package session

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/browser/browsertest"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/sharing"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object = map[string]any

// fixture is a daemon's store and manager, with browsers that are reached as personal ones are.
type fixture struct {
	*testing.T
	*Manager
	ctx     context.Context
	home    string
	db      *store.DB
	chrome  *browsertest.Chrome
	chromes map[string]*browsertest.Chrome
	// taken gives the tabs that the extension knows the person to have taken.
	taken func() []string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, home: t.TempDir(), ctx: settings.With(t.Context(), settings.Caller{})}
	f.taken = func() []string { return nil }
	f.chrome = browsertest.NewChrome()
	f.chromes = map[string]*browsertest.Chrome{"main": f.chrome}
	var err error
	f.db, err = store.Open(f.ctx, filepath.Join(f.home, "db"))
	f.must(err)
	t.Cleanup(func() {
		if f.Manager != nil {
			f.Close()
		}
		f.db.Close()
	})
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// seed leaves a session and its open tabs, as an earlier daemon would have.
func (f *fixture) seed(row store.Session, tabs ...string) {
	if row.State == "" {
		row.State = store.SessionActive
	}
	if row.Browser == "" {
		row.Browser = "personal:main"
	}
	row.Workspace, row.CurrentTab, row.CreatedAt, row.LastUsedAt = workspace.Default, tabs[0], time.Now(), time.Now()
	f.must(f.db.PutSession(f.ctx, row))
	for _, id := range tabs {
		f.must(f.db.PutTab(f.ctx, store.Tab{Tab: workspace.Tab{Nonce: "nonce-" + id, TargetID: id, Session: row.ID}}))
		f.chromes[row.Browser[len("personal:"):]].Open(id, object{"browserContextId": row.Settings.Jar.BrowserContextID})
	}
}

// boot starts a daemon, in place of the one that runs, and waits until its sessions' tabs are attached.
func (f *fixture) boot() {
	if f.Manager != nil {
		f.Close()
	}
	var err error
	f.Manager, err = NewManager(f.ctx, Config{Home: f.home, DB: f.db, Extension: extension{f.chromes, f.taken}})
	f.must(err)
	f.Recover(f.ctx)
	for _, s := range f.all() {
		for _, id := range s.tabs.IDs() {
			_, _ = s.Tab(f.ctx, id)
		}
	}
}

func (f *fixture) session(id string) *Session {
	f.Helper()
	s, err := f.Get(id)
	f.must(err)
	return s
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("never happened: %s", what)
		}
	}
}

// settle returns once the events that were emitted so far have been handled.
func (f *fixture) settle(s *Session) {
	f.Helper()
	_, err := s.tabs.List(f.ctx)
	f.must(err)
}

func (f *fixture) wantTabs(s *Session, want ...string) {
	f.Helper()
	f.settle(s)
	if got := s.tabs.IDs(); !slices.Equal(got, want) {
		f.Errorf("%s has the tabs %v, want %v", s.id, got, want)
	}
}

func (f *fixture) wantCode(err error, want fault.Code) {
	f.Helper()
	if fault.CodeOf(err) != want {
		f.Errorf("got %v, want %s", err, want)
	}
}

type extension struct {
	chromes map[string]*browsertest.Chrome
	taken   func() []string
}

func (extension) Prepare(string, string) (string, error) { return "", errors.ErrUnsupported }
func (extension) Connected(string) bool                  { return true }
func (extension) Await(context.Context, string) bool     { return true }

func (extension) Offers(context.Context, string) ([]sharing.Offer, error) { return nil, nil }
func (extension) Claim(context.Context, string, string, string) error     { return nil }
func (extension) AwaitBehind(context.Context, string, string) error       { return nil }
func (extension) Release(context.Context, string, string) error           { return nil }

func (extension) OpenTab(context.Context, string, string) (string, error) {
	return "", errors.ErrUnsupported
}

func (e extension) Taken(context.Context, string) ([]string, error) { return e.taken(), nil }

func (e extension) Personal(_ context.Context, name string) (string, browser.Transport, error) {
	transport, err := e.chromes[name].Dial()
	return "personal:" + name, transport, err
}

func (extension) Writes(string) workspace.Writes { return "" }
