package e2e

import (
	"slices"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

func TestTheStrictestSettingForWritesWins(t *testing.T) {
	t.Parallel()
	h, ctx := rig.Shared(t, rig.Headless), t.Context()
	admin := h.Client()
	ensure := func(by *client.Client, writes string) string {
		made, err := by.EnsureWorkspace(ctx, client.WorkspaceOptions{Name: "Careful", Writes: writes})
		return made.Writes + string(fault.CodeOf(err))
	}
	settingOf := func(flags ...string) string {
		s := h.Start("", flags...)
		list, err := admin.ListSessions(ctx)
		if err != nil {
			t.Fatal(err)
		}
		defer h.Must("session", "stop", s.ID)
		return list.Sessions[slices.IndexFunc(list.Sessions, func(row client.Session) bool { return row.SessionID == s.ID })].Writes
	}
	confined := h.Client()
	confined.SetRoots([]string{t.TempDir()})
	for i, step := range [][2]string{
		{ensure(admin, "ask"), "ask"},
		{ensure(admin, ""), "ask"},
		{ensure(admin, "never"), "invalid_argument"},
		{settingOf(), ""},
		{settingOf("--writes", "deny"), "deny"},
		{settingOf("--workspace", "Careful", "--writes", "allow"), "ask"},
		{settingOf("--workspace", "Careful", "--writes", "deny"), "deny"},
		{ensure(confined, "allow"), "not_allowed"},
		{string(fault.CodeOf(confined.DeleteWorkspace(ctx, "Careful", true))), "not_allowed"},
		{ensure(confined, "deny"), "deny"},
		{ensure(admin, "allow"), "allow"},
	} {
		if step[0] != step[1] {
			t.Errorf("check %d gave %q, want %q", i+1, step[0], step[1])
		}
	}
	if !slices.ContainsFunc(h.Status().Workspaces, func(w client.WorkspaceStatus) bool { return w.Name == "Careful" && w.Writes == "allow" }) {
		t.Error("status does not show the workspace's setting")
	}
	for _, command := range [][]string{{"session", "start"}, {"mcp"}, {"platform", "run", "generic", "open"}, {"pipeline", "run", "none.json"}, {"agent", "run", "Go"}} {
		for _, mode := range []string{"never", ""} {
			expectParts(t, h.Run(append(command, "--writes", mode)...).Stderr, "must be allow, ask or deny")
		}
	}
}

func TestAStrictClientCannotWorkInALooserSession(t *testing.T) {
	t.Parallel()
	h, ctx := rig.Shared(t, rig.Headless), t.Context()
	strict, err := client.Connect(ctx, client.Options{Home: h.Dir, Binary: rig.Binary(), Writes: "ask"})
	if err != nil {
		t.Fatal(err)
	}
	defer strict.Close()
	loose := h.Start("").ID
	for method, params := range map[string]map[string]any{
		"session.call":     {"session_id": loose, "helper": "page_info"},
		"session.exec":     {"session_id": loose, "code": "1"},
		"session.endpoint": {"session_id": loose},
	} {
		if err := strict.Call(ctx, method, params, nil); fault.CodeOf(err) != fault.NotAllowed {
			t.Errorf("%s gave %v", method, err)
		}
	}
	var run struct{ Result struct{ Code string } }
	err = strict.Call(ctx, "platform.run", map[string]any{"platform": "generic", "action": "open", "session_id": loose, "url": serve(t, pages{"/": "Here"})}, &run)
	if run.Result.Code != "not_allowed" && fault.CodeOf(err) != fault.NotAllowed {
		t.Errorf("a platform action gave %+v, %v", run, err)
	}
	if _, err := strict.CallHelper(ctx, h.Start("", "--writes", "deny").ID, "page_info", nil); err != nil {
		t.Errorf("a stricter session gave %v", err)
	}
}
