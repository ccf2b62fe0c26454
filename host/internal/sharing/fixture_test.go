package sharing

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/browser/browsertest"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/gate"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/rawcdp"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object = map[string]any

// fixture is a pool of scripted browsers, which are reached as personal ones are.
type fixture struct {
	*testing.T
	ctx        context.Context
	pool       *Pool
	chrome     *browsertest.Chrome
	chromes    map[string]*browsertest.Chrome
	background sync.WaitGroup
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, ctx: t.Context(), chrome: browsertest.NewChrome()}
	f.chromes = map[string]*browsertest.Chrome{"main": f.chrome}
	home := t.TempDir()
	db, err := store.Open(f.ctx, filepath.Join(home, "db"))
	f.must(err)
	workspaces, err := db.Workspaces(f.ctx)
	f.must(err)
	rules, err := consent.Open(f.ctx, db, func() {})
	f.must(err)
	var starting sync.Mutex // a late event must start no work once the wait for it has begun
	over := false
	f.pool = NewPool(Config{
		Home: home, DB: db, Extension: noPopups{}, Consent: rules, Ledger: NewLedger(workspaces...), Life: f.ctx, OnChange: func() {},
		Go: func(work func(context.Context)) {
			starting.Lock()
			defer starting.Unlock()
			if !over {
				f.background.Go(func() { work(f.ctx) })
			}
		},
	})
	t.Cleanup(func() {
		f.pool.Disconnect(context.Canceled)
		starting.Lock()
		over = true
		starting.Unlock()
		f.background.Wait()
		db.Close()
	})
	return f
}

// join adds a session with open tabs to a browser, and attaches to them.
func (f *fixture) join(name string, allow workspace.Hosts, tabIDs ...string) *Tabs {
	f.Helper()
	row := store.Session{ID: "of-" + tabIDs[0], Workspace: workspace.Default, State: store.SessionActive, Settings: store.SessionSettings{Allow: allow}}
	f.must(f.pool.config.DB.PutSession(f.ctx, row))
	session := &owner{row: row}
	session.ctx, session.end = context.WithCancelCause(f.ctx)
	catalog := &provider.Catalog{Life: f.ctx, Extension: extension{chromes: f.chromes}}
	b := f.pool.Use(catalog.Restore("personal:" + name))
	b.update(func() { b.can.Relayed = false }) // a scripted browser has a browser level
	tabs, err := b.Join(session, rawcdp.NewGroup(nil), gate.New(gate.Config{Book: f.pool.config.Consent, Unruled: func() workspace.Writes { return "" }}))
	f.must(err)
	for _, id := range tabIDs {
		f.chromes[name].Open(id, nil)
		b.RestoreTab(store.Tab{Tab: workspace.Tab{Nonce: "nonce-" + id, TargetID: id, Session: row.ID}})
	}
	for _, id := range tabIDs {
		_, _ = tabs.Page(f.ctx, id) // a test that expects a failure asks again
	}
	return tabs
}

func (f *fixture) stop(tabs *Tabs) (closed int) {
	tabs.owner.(*owner).end(fault.New(fault.UnknownSession, "it was stopped"))
	defer tabs.Leave()
	return tabs.Stop()(f.ctx)
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) wantCode(err error, want fault.Code) {
	f.Helper()
	if fault.CodeOf(err) != want {
		f.Errorf("got %v, want %s", err, want)
	}
}

func (f *fixture) wantTabs(tabs *Tabs, want ...string) {
	f.Helper()
	_, err := tabs.List(f.ctx) // its reply comes after the events that were emitted so far
	f.must(err)
	if got := tabs.IDs(); !slices.Equal(got, want) {
		f.Errorf("the tabs are %v, want %v", got, want)
	}
}

func (f *fixture) eventually(what string, condition func() bool) {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("never happened: %s", what)
		}
	}
}

type owner struct {
	Owner
	row store.Session
	ctx context.Context
	end context.CancelCauseFunc
}

func (o *owner) Row() store.Session { return o.row }
func (o *owner) Ended() error       { return context.Cause(o.ctx) }
func (o *owner) NoteUnheard()       {}

func (o *owner) PageConfig(string) page.Config {
	return page.Config{Handover: &page.Handover{}, Config: tab.Config{OnEvent: func(browser.Event) {}, OnAttach: func(*browser.Channel) {}}}
}

// noPopups stands for an extension whose browser shows none.
type noPopups struct{ Extension }

func (noPopups) AwaitBehind(context.Context, string, string) error { return nil }

type extension struct {
	provider.Extension
	chromes map[string]*browsertest.Chrome
}

func (e extension) Personal(_ context.Context, name string) (string, browser.Transport, error) {
	transport, err := e.chromes[name].Dial()
	return "personal:" + name, transport, err
}
