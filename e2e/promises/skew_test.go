package promises

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/internal/version"
)

func TestTheRevisionIsAboveEveryRelease(t *testing.T) {
	if revision, _ := strconv.Atoi(version.Revision); revision <= len(releases(t)) {
		t.Errorf("a released daemon would serve this build; raise Revision in internal/version to %d", len(releases(t))+1)
	}
}

func TestANewerBinaryMeetsAnOlderDaemon(t *testing.T) {
	t.Parallel()
	older, err := rig.Build("webhelm-older", "-ldflags", "-X github.com/webhelm/webhelm/internal/version.Revision=0")
	check(t, err)
	meetOlderDaemon(t, rig.Version{Root: rig.Root(), Binary: older})
}

// front is one way to reach the daemon. It returns the error's text, or "" once the call was served.
type front func(t *testing.T, h *rig.Home) string

// meetOlderDaemon has each of today's fronts meet a daemon of an older build with the same version.
func meetOlderDaemon(t *testing.T, older rig.Version) {
	t.Run("with a session", func(t *testing.T) { replaceUnderASession(t, older) })
	for name, call := range map[string]front{"mcp": overMCP, "go": fromGo(rig.Binary())} {
		t.Run(name+" replaces it", func(t *testing.T) {
			h := older.NewHome(t, rig.Headless)
			before := h.Status().Daemon.PID
			if failure := call(t, h); failure != "" || h.Status().Daemon.PID == before {
				t.Errorf("the daemon was not replaced: %s", failure)
			}
		})
	}
	for name, call := range map[string]front{"go without a version": fromGo(""), "go with the older binary": fromGo(older.Binary), "admin.mjs": fromNode} {
		t.Run(name+" is refused", func(t *testing.T) {
			h := older.NewHome(t, rig.Headless)
			before := h.Status().Daemon.PID
			if failure := call(t, h); !strings.Contains(failure, "version_mismatch") || !strings.Contains(failure, "run `webhelm status`") {
				t.Errorf("got %q", failure)
			}
			if after := h.Status(); after.Daemon.PID != before || len(after.Workspaces) != 1 {
				t.Errorf("the refused call changed the daemon %d: %+v", before, after)
			}
			check(t, todays(h, "status").Run())
			if failure := call(t, h); failure != "" {
				t.Errorf("after the step that the error names: %s", failure)
			}
		})
	}
}

func replaceUnderASession(t *testing.T, older rig.Version) {
	h, origin := older.NewHome(t, rig.Headless), serveShop(t)
	scripted, plain := h.Start(origin), h.Start(origin)
	scripted.Exec(`js("document.cookie = 'login=ada'")`)
	plain.Call("click", "#count")
	before := h.Status()

	h.Program = rig.Binary()
	for _, refused := range []rig.Result{h.Run("session", "start", "--isolated"), plain.Call("click", "#count")} {
		if refused.Code() != "version_mismatch" || !strings.Contains(refused.Stderr, "webhelm daemon stop") {
			t.Fatalf("while a session has Python variables: %+v", refused)
		}
	}
	h.Must("session", "stop", scripted.ID)
	count := plain.Call("get_text", "#count") // the fast start takes this one
	after := h.Status()
	if count.Stdout != "1\n" || after.Daemon.PID == before.Daemon.PID || after.Browser.PID != before.Browser.PID || after.Version != version.Number {
		t.Fatalf("the page said %+v; before %+v, after %+v", count, before, after)
	}
	rig.Eventually(t, "the native host has found the new daemon", func() bool { return h.Status().Extension.Connected })
	h.Start(origin, "--isolated").Expect(`'login' in js('document.cookie')`, "false")
	plain.Expect(`js('document.cookie')`, "login=ada")

	h.Must("session", "stop", "--all") // so that nothing but the versions keeps the daemon
	twin := filepath.Join(h.Work, "twin")
	check(t, exec.Command("cp", rig.Binary(), twin).Run())
	for _, program := range []string{twin, older.Binary} {
		h.Program = program
		s := h.Start(origin)
		if s.Call("get_text", "#count").Stdout != "0\n" || h.Status().Daemon.PID != after.Daemon.PID {
			t.Errorf("%s was not served by the running daemon", program)
		}
	}
}

// todays prepares a run of the CLI under test, whatever the home's own program is.
func todays(h *rig.Home, args ...string) *exec.Cmd {
	cmd := h.Command(args...)
	cmd.Path = rig.Binary()
	return cmd
}

func overMCP(t *testing.T, h *rig.Home) string {
	server := todays(h, "mcp", "--isolated")
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	check(t, server.Start())
	defer func() { in.Close(); _ = server.Wait() }()
	replies := bufio.NewReader(out)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
	_, _ = replies.ReadString('\n')
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"session_start","arguments":{}}}`)
	if reply, _ := replies.ReadString('\n'); !strings.Contains(reply, `"isolated":true`) {
		return "no isolated session in " + reply
	}
	return ""
}

// fromGo sets Options.Version together with a binary.
func fromGo(binary string) front {
	return func(t *testing.T, h *rig.Home) string {
		options := client.Options{Home: h.Dir, Binary: binary}
		if binary != "" {
			options.Version = version.Number
		}
		c, err := client.Connect(t.Context(), options)
		check(t, err)
		defer c.Close()
		if _, err := c.EnsureWorkspace(t.Context(), client.WorkspaceOptions{Name: "Shop", Identity: new("till")}); err != nil {
			return err.Error()
		}
		return ""
	}
}

// fromNode has `install` put today's admin.mjs beside the running daemon.
func fromNode(t *testing.T, h *rig.Home) string {
	check(t, todays(h, "install", "--user-data-dir", filepath.Join(h.Work, "profile")).Run())
	const script = `const { ensureWorkspace } = await import(process.argv[1]);
await ensureWorkspace('Shop', 2, { identity: 'till' }).then((made) => made.identity === 'till' || console.log(made), (e) => console.log(e.message));`
	node := exec.Command("node", "--input-type=module", "-e", script, h.Status().AdminHelper)
	node.Env = h.Env()
	result := rig.Finish(node)
	return result.Stdout + result.Stderr
}
