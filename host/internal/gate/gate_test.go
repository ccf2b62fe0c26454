package gate

import (
	"context"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/workspace"
)

// fate is a Control that keeps the last thing that it was told.
type fate struct{ told string }

func (f *fate) Continue(func()) { f.told = "sent" }
func (f *fate) Hold()           { f.told = "held" }
func (f *fate) Abort()          { f.told = "dropped" }

// withClock runs a test on a gate whose time is simulated.
func withClock(t *testing.T, writes workspace.Writes, test func(*testing.T, *Gate)) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	book, err := consent.Open(t.Context(), db, func() {})
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		test(t, New(Config{
			Asker: inbox.Request{Session: "s"}, Writes: writes, Unruled: func() workspace.Writes { return "" }, Book: book, Inbox: &inbox.Inbox{OnChange: func() {}},
			CanAsk: func() bool { return true }, Handover: &page.Handover{}, Typed: &redact.Typed{}, Log: func(activity.Decision) {},
		}))
	})
}

func post(g *Gate, path string, top bool) *fate {
	control := &fate{}
	g.Check(Request{Request: write.Request{Method: "POST", URL: "https://shop.test" + path}, Control: control, TabID: "tab", Top: top})
	return control
}

func TestAStepWaitsAsInAPauseUntilThePromptExpires(t *testing.T) {
	withClock(t, workspace.AskWrites, func(t *testing.T, g *Gate) {
		began, form := time.Now(), &fate{}
		ctx, cancel := pause.WithTimeout(pause.With(t.Context(), pause.NewGate(t.Context())), 5*time.Second)
		defer cancel()
		_, err := g.Run(ctx, Call{Words: func() Words { return Words{} }}, func(context.Context) (any, error) {
			form = post(g, "/pay", true)
			return nil, nil
		})
		if waited := time.Since(began).Round(time.Minute); fault.CodeOf(err) != fault.WriteDenied || waited != pause.Max || form.told != "dropped" || g.config.Inbox.Of("s") != nil {
			t.Errorf("after %s the write is %s: %v", waited, form.told, err)
		}
	})
}

func TestAPollIsNotBlamedOnAnInput(t *testing.T) {
	withClock(t, workspace.DenyWrites, func(t *testing.T, g *Gate) {
		for range 2 {
			post(g, "/poll", false)
			time.Sleep(time.Second)
		}
		g.inputs["tab"] = &input{at: time.Now()}
		onTime, other := post(g, "/poll", false), post(g, "/save", false)
		time.Sleep(time.Second / 3)
		if early := post(g, "/poll", false); onTime.told != "held" || other.told != "dropped" || early.told != "dropped" {
			t.Errorf("the poll is %s, another write %s, and one out of rhythm %s", onTime.told, other.told, early.told)
		}
	})
}
