package session

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// pausePatience is how long a paused session holds a helper that has no timeout of its own.
const pausePatience = 10 * time.Second

// Call runs a helper. Args encodes as an object of its arguments by name.
func (s *Session) Call(ctx context.Context, name string, args any) (json.RawMessage, error) {
	encoded, err := plainjson.Marshal(args)
	if err != nil {
		return nil, rpc.DecodeError(err)
	}
	result, err := s.callByName(ctx, name, encoded)
	if err != nil {
		return nil, err
	}
	return plainjson.Marshal(result)
}

func (s *Session) callByName(ctx context.Context, name string, args json.RawMessage) (any, error) {
	h, err := helper.Lookup(name)
	if err != nil {
		return nil, err
	}
	given, err := h.Bind(args)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, h, given)
}

// Run is the one way by which a helper runs, whichever front asked for it.
func (s *Session) Run(ctx context.Context, h *helper.Helper, given helper.Args) (result any, err error) {
	ctx, finish, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer finish()
	if h.Unconfined && settings.From(ctx).Confined() {
		return nil, fault.New(fault.NotAllowed, "this client may not use %s", h.Name).Then("use the helpers that work on the page")
	}
	began, url, trace := time.Now(), s.currentURL(), &page.Trace{Durable: map[string]string{}}
	defer func() {
		if cause := recover(); cause != nil { // a script's call has no RPC handler above it
			slog.Error("a helper panicked", "helper", h.Name, "panic", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s panicked", h.Name)
		}
		if err != nil {
			result, err = nil, s.explain(ctx, err)
		}
		s.logCall(began, url, h, h.Record(given, trace), err)
	}()
	patience := pausePatience
	if timeout, has := h.Timeout(given); has {
		patience = timeout.Duration()
	}
	if err := s.awaitResume(ctx, patience); err != nil {
		return nil, err
	}
	return h.Run(page.WithTrace(ctx, trace), s, given)
}

// explain prefers what the session knows to what a tab could see.
func (s *Session) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fault.From(context.Cause(ctx))
	}
	if fault.CodeOf(err) == fault.TabGone {
		// Chrome detaches from a tab a moment before it says why, which may be its own exit.
		if conn := s.m.liveConn(s.link); conn != nil {
			if gone := askBrowser(ctx, conn, "Browser.getVersion", nil, nil); fault.CodeOf(gone) == fault.BrowserGone {
				return gone
			}
		}
		if _, current := s.find(""); current != nil {
			return current
		}
	}
	return fault.From(err)
}

func (s *Session) currentURL() string {
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	if tab := s.tabs[s.row.CurrentTab]; tab != nil && tab.page != nil {
		return tab.page.URL()
	}
	return ""
}

// ScreenshotPath implements helper.Session.
func (s *Session) ScreenshotPath() string {
	return filepath.Join(s.m.Home, home.Screenshots, s.id+time.Now().Format("-20060102-150405.000000")+".png")
}

// AskHuman implements helper.Session.
func (s *Session) AskHuman(ctx context.Context, message string, timeout time.Duration) error {
	tab, err := s.Tab(ctx, "")
	if err != nil {
		return err
	}
	s.m.mu.Lock()
	headless := s.link.process != nil && s.link.process.Headless
	s.m.mu.Unlock()
	if headless || !s.WorkspaceSupported() {
		return fault.New(fault.Unsupported, "there is nobody to ask: this browser is headless, or has no webhelm extension").
			Then("use a visible browser, or tell the user yourself")
	}
	tab.Doze()
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fault.New(fault.Timeout, "nobody pressed Done within %s", timeout).Then("ask again, or tell the user yourself"))
	defer cancel()
	if err := s.m.Extension.AskHuman(ctx, s.link.key, s.id, tab.ID(), message); ctx.Err() == nil || err == nil {
		return err
	}
	return context.Cause(ctx)
}
