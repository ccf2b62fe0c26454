package e2e

import (
	"bufio"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const adminScript = `
import { execFileSync } from 'node:child_process';
const [helper, webhelm] = process.argv.slice(1);
const { ensureWorkspace, deleteWorkspace } = await import(helper);
const cli = (...args) => { try { return JSON.parse(execFileSync(webhelm, args, { stdio: 'pipe' })); } catch (e) { return String(e.stderr).split(': ')[1]; } };
const code = (promise) => promise.then(() => 'ok', (e) => e instanceof Error && e.code);
const start = () => cli('session', 'start', '--workspace', 'Shop');

console.log(start(), (await ensureWorkspace(' Shop ')).poolSize, (await ensureWorkspace('Shop', 3)).maxCapacity);
cli('daemon', 'stop');
const { name, poolSize, initialized } = await ensureWorkspace('Shop');
console.log(name, poolSize, initialized, start().workspace, start().workspace);
await ensureWorkspace('Shop', 1);
console.log(start(), cli('session', 'list').session_count, await code(deleteWorkspace('Shop')));
console.log(JSON.stringify(await deleteWorkspace('Shop', { force: true })), cli('session', 'list').session_count, start());
console.log((await ensureWorkspace('Shop', 1, { identity: 'till' })).identity, start().identity, (await ensureWorkspace('Shop', 1, { identity: '' })).identity);
console.log((await ensureWorkspace('Shop', 2, { writes: 'ask' })).writes, (await ensureWorkspace('Shop')).writes, start().writes);
console.log(await code(deleteWorkspace('Never')), await code(deleteWorkspace('Harness', { force: true })));
console.log(new Set(await Promise.all([['', 1], ['x'.repeat(81)], ['A', 0], ['A', 65], ['A', 1.5], ['A', '2'], ['A', NaN]].map((a) => code(ensureWorkspace(...a))))));
`

func TestAdminHelper(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	node := exec.Command("node", "--input-type=module", "-e", adminScript, h.Status().AdminHelper, h.Program)
	node.Env = h.Env()
	const want = `unknown_workspace 5 3
Shop 3 true Shop Shop
workspace_full 2 workspace_busy
{"deleted":true,"name":"Shop"} 0 unknown_workspace
till till undefined
ask ask ask
ok not_allowed
Set(1) { 'invalid_argument' }
`
	if result := rig.Finish(node); result.Stdout != want {
		t.Errorf("got:\n%s%s\nwant:\n%s", result.Stdout, result.Stderr, want)
	}
	if help := h.Must("--help") + h.Must("session", "start", "--help"); strings.Contains(help, "--workspace") || h.Run("workspace").Exit != 2 {
		t.Errorf("the command line offers workspaces:\n%s", help)
	}
}

func TestPlainJSONRPC(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	conn, err := net.Dial("unix", h.Status().Daemon.Socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	replies := bufio.NewReader(conn)
	for request, want := range map[string]string{
		`{"jsonrpc":"2.0","id":"a","method":"ensureWorkspace","params":{"name":"A","size":2}}`: `"id":"a","result":{"name":"A","poolSize":2,"maxCapacity":2`,
		`{"jsonrpc":"2.0","id":2,"method":"deleteWorkspace","params":{"name":"Harness"}}`:      `"data":{"code":"not_allowed"`,
		`[{"jsonrpc":"2.0","id":3,"method":"nothing"}]`:                                        `"code":-32601`,
		`{oops`: `"code":-32700`,

		`{"jsonrpc":"2.0","id":4,"method":"session.start","params":{"read_only":true}}`:         `knows no field \"read_only\"`,
		`{"jsonrpc":"2.0","id":5,"method":"session.list","params":{"session_id":"s1"}}`:         `"session_count":0`,
		`{"jsonrpc":"2.0","id":6,"method":"daemon.retire","params":{"client_version":"0.1.0"}}`: `only for a newer client`,
	} {
		if _, err := conn.Write([]byte(request + "\r\n")); err != nil {
			t.Fatal(err)
		}
		if reply, _ := replies.ReadString('\n'); !strings.Contains(reply, want) {
			t.Errorf("%s\ngave %s", request, reply)
		}
	}
}
