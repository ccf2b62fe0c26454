package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/durations"
	"github.com/webhelm/webhelm/internal/plainjson"
)

func (d *daemon) startSession(ctx context.Context, params client.StartOptions) (client.Started, error) {
	s, err := d.sessions.Start(session.WithAgent(ctx, params.Agent), session.Options{
		Name: params.Name, Workspace: params.Workspace, URL: params.URL, Browser: params.Browser,
		Wait: durations.Seconds(params.WaitSeconds), Allow: params.Allow, Transient: params.Bound, Offered: params.Offered,
		Identity: params.Identity, Isolated: params.Isolated, Writes: params.Writes, Record: params.Record,
	})
	if err != nil {
		return client.Started{}, err
	}
	if params.Bound {
		context.AfterFunc(rpc.Connection(ctx), func() { _, _ = d.sessions.Stop(ctx, s.ID()) }) // nobody is left to tell
	} else {
		d.sessions.WarmPython(settings.From(ctx))
	}
	look := ""
	if params.Look {
		look = lookAfter(ctx, s, nil)
	}
	view := s.View()
	return client.Started{
		SessionID: view.ID, Name: view.Name, Workspace: view.Workspace, TargetID: view.CurrentTab, URL: view.URL,
		WorkspaceSupported: view.Warning == "" && view.Jar == "", Warning: view.Warning, Look: look,
		Identity: view.Identity, Isolated: view.Isolated, Writes: string(view.Writes),
	}, nil
}

// started leaves out sessions whose id nobody has been given yet, and the one in which the person records a routine.
func started(views []session.SessionView) []session.SessionView {
	return slices.DeleteFunc(views, func(view session.SessionView) bool { return view.State == "starting" || view.ByHand })
}

// listSessions takes a map because earlier releases ignored its params, whatever they were.
func (d *daemon) listSessions(ctx context.Context, params map[string]any) (client.SessionList, error) {
	all, isBool := params["all"].(bool)
	if !isBool && params["all"] != nil {
		return client.SessionList{}, fault.New(fault.InvalidArgument, "all must be true or false")
	}
	rows := []client.Session{}
	for _, view := range started(d.sessions.List()) {
		rows = append(rows, client.Session{
			SessionID: view.ID, Name: view.Name, Workspace: view.Workspace, TargetID: view.CurrentTab, State: view.State, Browser: view.Browser,
			CreatedAt: view.CreatedAt, LastUsedAt: view.LastUsedAt,
			Identity: view.Identity, Isolated: view.Isolated, Writes: string(view.Writes), Record: view.Record,
		})
	}
	if all {
		stopped, err := d.db.StoppedSessions(ctx, store.MaxEndedSessions)
		if err != nil {
			return client.SessionList{}, err
		}
		rows = withStopped(rows, stopped)
	}
	for i, row := range rows {
		if provider.IsManaged(row.Browser) {
			rows[i].Browser = provider.ManagedKey // the row names its identity
		}
		rows[i].CreatedAt, rows[i].LastUsedAt = row.CreatedAt.UTC().Truncate(time.Millisecond), row.LastUsedAt.UTC().Truncate(time.Millisecond)
	}
	return client.SessionList{SessionCount: len(rows), Sessions: rows}, nil
}

func withStopped(live []client.Session, stopped []store.Session) []client.Session {
	rows := slices.DeleteFunc(live, func(row client.Session) bool { // one may have stopped in between
		return slices.ContainsFunc(stopped, func(ended store.Session) bool { return ended.ID == row.SessionID })
	})
	for _, row := range stopped {
		fixed := row.Settings
		rows = append(rows, client.Session{
			SessionID: row.ID, Name: fixed.Name, Workspace: row.Workspace, State: string(row.State), Browser: row.Browser,
			CreatedAt: row.CreatedAt, LastUsedAt: row.LastUsedAt, Agent: fixed.Agent, Reason: row.Reason,
			Identity: fixed.Jar.Identity, Isolated: fixed.Jar.Disposable, Writes: string(fixed.Writes), Record: fixed.Record,
		})
	}
	slices.SortStableFunc(rows, func(a, b client.Session) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return rows
}

type sessionParams struct {
	SessionID string `json:"session_id"`
}

func (d *daemon) stopSession(ctx context.Context, params struct {
	sessionParams
	All bool `json:"all"`
}) (any, error) {
	if !params.All {
		id, err := d.sessions.Resolve(ctx, params.SessionID)
		if err != nil {
			return nil, err
		}
		warning := d.unsaved(ctx, id)
		closed, err := d.sessions.Stop(ctx, id)
		return client.Stopped{SessionID: id, ClosedTabs: closed, Warning: warning}, err
	}
	warnings := map[string]string{}
	for _, view := range d.sessions.List() {
		warnings[view.ID] = d.unsaved(ctx, view.ID)
	}
	closed, total, each := d.sessions.StopAll(ctx), 0, []client.Stopped{}
	for _, id := range slices.Sorted(maps.Keys(closed)) {
		total, each = total+closed[id], append(each, client.Stopped{SessionID: id, ClosedTabs: closed[id], Warning: warnings[id]})
	}
	return map[string]any{"closed_tabs": total, "sessions": each}, nil
}

// unsaved says why a session's logins cannot be saved, or returns "".
func (d *daemon) unsaved(ctx context.Context, id string) string {
	if s, err := d.sessions.Get(id); err == nil {
		if err := s.SaveLogins(ctx); err != nil {
			return err.Error()
		}
	}
	return ""
}

type callParams struct {
	sessionParams
	Helper string `json:"helper"`
	// A call has its arguments by name, or as the words of a command line.
	Args json.RawMessage `json:"args"`
	Argv []string        `json:"argv"`
	// Look makes the result a client.Called.
	Look bool `json:"look"`
}

func (d *daemon) callHelper(ctx context.Context, params callParams) (any, error) {
	if params.Look {
		return d.callAndLook(ctx, params)
	}
	s, err := d.sessions.Borrow(ctx, params.SessionID)
	if err != nil {
		return nil, err
	}
	return runHelper(ctx, s, params)
}

// callAndLook reports a helper's failure in the result, since an RPC error could carry no look.
func (d *daemon) callAndLook(ctx context.Context, params callParams) (client.Called, error) {
	s, err := d.sessions.Borrow(ctx, params.SessionID)
	if err != nil {
		return client.Called{}, err
	}
	called := client.Called{SessionID: s.ID()}
	result, err := runHelper(ctx, s, params)
	if err == nil {
		called.Value, err = plainjson.Marshal(result)
	}
	called.OK, called.Error = err == nil, fault.From(err)
	called.Look = lookAfter(ctx, s, called.Error)
	return called, nil
}

func runHelper(ctx context.Context, s *session.Session, params callParams) (any, error) {
	h, err := helper.Lookup(params.Helper)
	if err != nil {
		return nil, err
	}
	var given helper.Args
	if params.Argv != nil {
		given, err = h.ParseWords(params.Argv)
	} else {
		given, err = h.Bind(params.Args)
	}
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, session.Request{Helper: h, Args: given})
}

func describeHelper(_ context.Context, params callParams) (string, error) {
	h, err := helper.Lookup(params.Helper)
	if err != nil {
		return "", err
	}
	return h.Signature() + "\n\n" + h.Help(), nil
}

// emitter streams output as notifications. Chunks are bytes, since one may end inside a character.
type emitter struct {
	ctx  context.Context
	kind string
}

func (e emitter) Write(chunk []byte) (int, error) {
	rpc.Emit(e.ctx, e.kind, chunk)
	return len(chunk), nil
}

type execParams struct {
	client.Script
	Stream bool `json:"stream"`
}

func (d *daemon) execScript(ctx context.Context, params execParams) (client.Executed, error) {
	if settings.From(ctx).Confined() {
		return client.Executed{}, fault.New(fault.NotAllowed, "this client may not run Python").Then("call helpers one by one")
	}
	s, err := d.sessions.Borrow(ctx, params.SessionID)
	if err != nil {
		return client.Executed{}, err
	}
	var stdout, stderr bytes.Buffer
	script := session.Script{
		Source: params.Code, Filename: params.Filename, Timeout: durations.Seconds(params.TimeoutSeconds),
		BriefTraceback: params.BriefTraceback, FailedLinesOnly: params.Look, Stdout: &stdout, Stderr: &stderr,
	}
	if params.Stdout != nil {
		script.Stdout, script.Stderr = params.Stdout, params.Stderr
	} else if params.Stream {
		script.Stdout, script.Stderr = emitter{ctx, "stdout"}, emitter{ctx, "stderr"}
	}
	if params.Look && script.Stdout != &stdout {
		streamed := &lineEnder{to: script.Stdout}
		script.Stdout = streamed
		defer streamed.endLine()
	}
	outcome, err := s.Exec(ctx, script)
	look := ""
	if params.Look {
		outcome.Error, err = cmp.Or(fault.From(err), outcome.Error), nil
		look = lookAfter(ctx, s, outcome.Error)
	}
	return client.Executed{
		SessionID: s.ID(), OK: outcome.Error == nil, Stdout: stdout.String(), Stderr: stderr.String(),
		Value: outcome.Value, Error: outcome.Error, Look: look,
	}, err
}
