package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

func TestTheExampleProduct(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	node := exec.Command("node", filepath.Join(rig.Root(), "examples/product/desk.mjs"), h.Program)
	node.Env, node.Stdin = h.Env(), strings.NewReader("y\ny\nn\n")
	result := rig.Finish(node)
	want := regexp.MustCompile(`(?s)^\+ Clerk has started\n.*\? Clerk wants to send POST /file \(what: Train, amount: 42\.50\).*- Clerk has stopped\n` +
		`.*what: Lunch.*what: Yacht.*Yacht was not filed: declined\n.*The site has: Train 42\.50; Lunch 12\.00\n$`)
	if result.Exit != 0 || !want.MatchString(result.Stdout) {
		t.Errorf("exit %d:\n%s%s", result.Exit, result.Stdout, result.Stderr)
	}
	if left := h.Must("status") + h.Must("routine", "list"); strings.Contains(strings.ToLower(left), "expense") {
		t.Errorf("it left something behind:\n%s", left)
	}
}

const productScript = `
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
const [helper, program, url] = process.argv.slice(1);
const { ensureWorkspace, startSession, runRoutine, watch, answer } = await import(helper);
const cli = (...args) => JSON.parse(execFileSync(program, args, { stdio: 'pipe' }));
const code = (promise) => promise.then(() => 'ok', (e) => e.code);
await ensureWorkspace('Shop', 4);
const events = watch({ workspace: 'Shop' });
let last;
async function until(type) {
  const seen = [];
  do seen.push((last = (await events.next()).value).type); while (last.type !== type);
  return seen.join(' ');
}

const other = await startSession({ url });
console.log('nobody watches Harness:', await code(other.call('request_human', { message: 'Help' })));
const s = await startSession({ workspace: 'Shop', url, name: 'till' });
console.log(await until('step'), last.session_id === s.id, last.agent, last.workspace);
const { value, stdout } = await s.exec('print("é" * 70000); js("1 + 1")');
console.log(value, stdout === 'é'.repeat(70000) + '\n', await until('step'));
console.log(await s.exec('print("before"); click("#none", timeout=0)').catch((e) => e.code + ' ' + e.result.stdout.trim()), await until('step'), last.step.outcome);

const asking = s.call('request_human', { message: 'Sign in' });
console.log(await until('request'), last.request.message);
for await (const { request } of watch({ passive: true })) { console.log('a late watcher gets:', request.message); break; }
await answer(last.request.id, 'done');
console.log(await code(asking), await until('step'));

const cut = code(s.exec('js("count = (window.count ?? 0) + 1"); import time; time.sleep(600)'));
await until('step');
process.kill(cli('status').daemon.pid, 'SIGKILL');
console.log(await cut, await until('missed'), 'ran', await s.call('js', { expression: 'count' }), await until('step'));
cli('daemon', 'stop');
await s.stop();
console.log(await until('stopped'), last.session_id === s.id);
await events.return();

console.log(await code(watch({ workspace: 'None' }).next()), await code(runRoutine('none')), await code(startSession({ writes: 'no' })),
  await code(startSession({ read_only: true })), await code(runRoutine('none', {}, { session: other.id, writes: 'deny' })), existsSync(helper.replace('.mjs', '.d.mts')));
`

func TestAProductInNode(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	node := exec.Command("node", "--input-type=module", "-e", productScript, h.Status().AdminHelper, h.Program, rig.ServeInvoices(t).URL)
	node.Env = h.Env()
	const want = `nobody watches Harness: unsupported
started step true till Shop
2 true step
not_found before step not_found
request Sign in
a late watcher gets: Sign in
ok request_gone step
daemon_unavailable missed ran 1 step
missed stopped true
unknown_workspace unknown_routine invalid_argument invalid_argument invalid_argument true
`
	if result := rig.Finish(node); result.Stdout != want {
		t.Errorf("got:\n%s%s\nwant:\n%s", result.Stdout, result.Stderr, want)
	}
}

func TestAProductInGo(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.ServeInvoices(t)
	s := h.Start(site.URL, "--name", "first")
	s.Exec(rig.PayInvoice + `; save_routine("pay", {"payee": "Acme Paper Ltd"})`)
	ctx, cancel := context.WithTimeout(t.Context(), 3*rig.Patience)
	defer cancel()
	product, err := client.Connect(ctx, client.Options{Home: h.Dir, Workspace: "Shop", NoStart: true})
	if err != nil {
		t.Fatal(err)
	}
	defer product.Close()
	if _, err := product.EnsureWorkspace(ctx, client.WorkspaceOptions{Name: "Shop", Writes: "ask"}); err != nil {
		t.Fatal(err)
	}
	_, borrowing := product.CallHelper(ctx, s.ID, "list_tabs", nil)
	_, leaving := product.StartSession(ctx, client.StartOptions{Workspace: "Harness"})
	if fault.CodeOf(borrowing) != fault.NotAllowed || fault.CodeOf(leaving) != fault.NotAllowed {
		t.Errorf("outside its workspace it got %v, and %v", borrowing, leaving)
	}
	events, err := product.Watch(ctx, client.WatchOptions{Workspace: "Shop", Pictures: true})
	if err != nil {
		t.Fatal(err)
	}

	h.KillDaemon()
	h.Must("status")
	var seen []string
	ran := make(chan rig.Result, 1)
	for event, err := range events {
		if err != nil {
			t.Fatalf("after %v: %v", seen, err)
		}
		if event.Type != client.EventStep {
			seen = append(seen, string(event.Type))
		}
		if event.Type == client.EventMissed {
			go func() { ran <- h.Run("routine", "run", "pay", "--arg", "payee=Bolt", "--workspace", "Shop") }()
		} else if event.Type == client.EventRequest {
			if err := product.Answer(ctx, event.Request.ID, client.Approve, ""); err != nil || len(event.Request.Approval.Picture) == 0 {
				t.Errorf("the request %+v was answered with %v", event.Request, err)
			}
		} else if event.Type == client.EventStopped {
			break
		}
	}
	if result := <-ran; result.Exit != 0 || strings.Join(seen, " ") != "missed started request request_gone stopped" {
		t.Errorf("the events were %v, and the run %+v", seen, result)
	}

	if _, err := product.EnsureWorkspace(ctx, client.WorkspaceOptions{Name: "Shop", Writes: "deny"}); err != nil {
		t.Fatal(err)
	}
	run, err := product.RunRoutine(ctx, client.RoutineOptions{Name: "pay", Args: map[string]any{"payee": "Crane"}})
	if fault.CodeOf(err) != fault.WriteDenied || run.MayHaveWritten || run.Error.Step == 0 || run.StoppedAt == nil || run.StoppedAt.Sent {
		t.Errorf("a dry run gave %+v, %v", run, err)
	}
	site.Received(t, "POST /payments", "POST /payments")

	if err := os.WriteFile(filepath.Join(h.Work, "args.json"), []byte(`{"payee": "x"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"session start", "routine run pay --arg payee=x", "routine schedule pay --arg payee=x --cron @daily", "platform run routines pay --config args.json"} {
		if result := h.Run(append(strings.Fields(command), "--workspace", "Nowhere")...); result.Exit != 1 || !strings.Contains(result.Stderr, "unknown_workspace") {
			t.Errorf("%s gave %+v", command, result)
		}
	}
}
