package runner

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/durations"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/platforms"
)

const (
	screenshotTimeout = 8 * time.Second
	stopTimeout       = 20 * time.Second
)

// Visit is the session in which one action runs. Whoever opens it closes it.
type Visit struct {
	// BeforeSend, when set, stores the intent of an action that is about to send.
	BeforeSend func(ctx context.Context) error

	sessions  *session.Manager
	session   *session.Session
	release   func()
	borrowed  bool
	keepUntil time.Time
}

// Open starts a session for one action.
func (r *Runner) Open(ctx context.Context, options session.Options) (*Visit, error) {
	options.Transient = true
	s, err := r.Sessions.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Visit{sessions: r.Sessions, session: s, release: s.Hold()}, nil
}

// Enter borrows the session that a run names, or else starts one.
func (r *Runner) Enter(ctx context.Context, params Params) (*Visit, error) {
	if params.SessionID == "" {
		ctx = session.WithAgent(ctx, params.Platform+" "+platforms.ActionName(params.Action))
		return r.Open(ctx, session.Options{URL: params.URL, Browser: params.Browser, Wait: durations.Seconds(params.WaitSeconds)})
	}
	s, err := r.Sessions.Borrow(ctx, params.SessionID)
	if err == nil && params.URL != "" {
		_, err = s.Call(ctx, "goto_url", map[string]any{"url": params.URL})
	}
	if err != nil {
		return nil, err
	}
	return &Visit{session: s, release: s.Hold(), borrowed: true}, nil
}

// Tabs counts the session's tabs.
func (v *Visit) Tabs() int { return len(v.session.View().Tabs) }

// Ended reports whether the session was stopped, or has lost its browser.
func (v *Visit) Ended() bool {
	select {
	case <-v.session.Done():
		return true
	default:
		return false
	}
}

// WorkspaceSupported reports whether the extension groups the session's tabs.
func (v *Visit) WorkspaceSupported() bool { return v.session.WorkspaceSupported() }

// Hooks returns the session as an action sees it.
func (v *Visit) Hooks() platforms.Visit {
	return platforms.Visit{
		Page:       builtinPage{v.session},
		BeforeSend: v.beforeSend,
		KeepOpen:   func(until time.Time) { v.keepUntil = until },
		Screenshot: v.screenshot,
	}
}

// builtinPage lets a built-in action read the page through cdp also for a
// confined caller, who chooses none of those calls.
type builtinPage struct{ session *session.Session }

func (p builtinPage) Call(ctx context.Context, helper string, args any) (json.RawMessage, error) {
	ctx = pause.WithDefaults(ctx)
	if helper == "cdp" {
		return p.session.CallBuiltin(ctx, helper, args)
	}
	return p.session.Call(ctx, helper, args)
}

func (v *Visit) beforeSend(ctx context.Context) error {
	if v.BeforeSend == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return v.BeforeSend(ctx)
}

// screenshot also serves an action that has run out of time, but not a caller who has left.
func (v *Visit) screenshot(ctx context.Context) (path string) {
	if fault.CodeOf(ctx.Err()) == fault.Cancelled {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), screenshotTimeout)
	defer cancel()
	saved, err := v.session.Call(ctx, "capture_screenshot", map[string]any{})
	if err == nil {
		err = json.Unmarshal(saved, &path)
	}
	if err != nil {
		slog.Warn("no screenshot of a failed action", "session", v.session.ID(), "error", err)
	}
	return path
}

// Cleanup says what became of a visit's session.
type Cleanup struct {
	ClosedTabs         *int   `json:"closed_tabs,omitempty"`
	CallerOwnedSession bool   `json:"caller_owned_session,omitempty"`
	Error              string `json:"error,omitempty"`
}

// Close stops the session unless it was borrowed, however ctx has ended. It
// first waits for as long as the action asked that its tab stay open.
func (v *Visit) Close(ctx context.Context) Cleanup {
	<-time.After(time.Until(v.keepUntil))
	v.release()
	if v.borrowed {
		return Cleanup{CallerOwnedSession: true}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	closed, err := v.sessions.Stop(ctx, v.session.ID())
	cleanup := Cleanup{ClosedTabs: &closed}
	if err != nil {
		cleanup.Error = fault.From(err).Error()
	}
	return cleanup
}
