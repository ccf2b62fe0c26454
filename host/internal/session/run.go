package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Request is one run of a helper. Its caller is the one in the context.
type Request struct {
	Helper *helper.Helper
	Args   helper.Args
	// Tab is the target id of the tab to work on. "" is the one that is current when the call begins.
	Tab string
	// Builtin marks a call that webhelm's own code spelt out. It may use a helper that its
	// caller may not. The caller's limits on files and URLs still hold.
	Builtin bool
	// Traced, if set, is the call's trace, from trace.New.
	Traced *trace.Trace
}

// Call runs a helper on the current tab. Args encodes as an object of its arguments by name.
func (s *Session) Call(ctx context.Context, name string, args any) (json.RawMessage, error) {
	return s.callEncoded(ctx, Request{}, name, args)
}

// CallOn is Call on one of the session's tabs, which does not become current.
func (s *Session) CallOn(ctx context.Context, tabID, name string, args any) (json.RawMessage, error) {
	return s.callEncoded(ctx, Request{Tab: tabID}, name, args)
}

// CallBuiltin is Call for a built-in action. See Request.Builtin.
func (s *Session) CallBuiltin(ctx context.Context, name string, args any) (json.RawMessage, error) {
	return s.callEncoded(ctx, Request{Builtin: true}, name, args)
}

func (s *Session) callEncoded(ctx context.Context, request Request, name string, args any) (json.RawMessage, error) {
	encoded, err := plainjson.Marshal(args)
	if err != nil {
		return nil, rpc.DecodeError(err)
	}
	result, err := s.callByName(ctx, request, name, encoded)
	if err != nil {
		return nil, err
	}
	return plainjson.Marshal(result)
}

func (s *Session) callByName(ctx context.Context, request Request, name string, args json.RawMessage) (_ any, err error) {
	request.Helper, err = helper.Lookup(name)
	if err != nil {
		return nil, err
	}
	request.Args, err = request.Helper.Bind(args)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, request)
}

// Run is the one way by which a helper runs, whichever front asked for it.
func (s *Session) Run(ctx context.Context, request Request) (result any, err error) {
	ctx, finish, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer finish()
	h := request.Helper
	if h.Unconfined && !request.Builtin && settings.From(ctx).Confined() {
		return nil, fault.New(fault.NotAllowed, "this client may not use %s", h.Name).Then("use the helpers that work on the page")
	}
	if h.Composite {
		return s.runComposite(ctx, request)
	}
	var holdsBlot error
	request.Args, holdsBlot = h.WithoutBlots(request.Args, s.typed)
	c := &call{session: s, tabID: cmp.Or(request.Tab, s.snapshot().CurrentTab)}
	step := c.beginStep(ctx, request)
	traced := step.traced
	defer func() {
		if cause := recover(); cause != nil { // a script's call has no RPC handler above it
			slog.Error("a helper panicked", "helper", h.Name, "panic", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s panicked", h.Name)
		}
		if err != nil {
			result, err = nil, c.explain(ctx, err)
		}
		step.end(result, err)
		result, err = s.blotOutcome(h, result, err)
	}()
	if holdsBlot != nil {
		return nil, holdsBlot
	}
	deadline := request.pauseDeadline(ctx)
	limited, cancel := pause.FailIfPausedPast(ctx, deadline)
	defer cancel()
	if _, err := pause.Wait(limited); err != nil {
		return nil, err
	}
	result, err = s.writes.Run(limited, step.gateCall(deadline), func(ctx context.Context) (any, error) {
		return s.tabs.OutlastEvictions(ctx, &c.tabID, traced, h.Repeatable(request.Args), func() (any, error) {
			return h.Run(trace.With(ctx, traced), c, request.Args)
		})
	})
	if err != nil && limited.Err() != nil && fault.CodeOf(err) != fault.Paused {
		err = context.Cause(limited)
	}
	if change, ok := result.(act.Change); ok && change.TabClosed {
		result = c.confirmClosed(ctx, change)
	}
	return result, err
}
