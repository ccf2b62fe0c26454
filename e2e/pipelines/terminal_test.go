package pipelines

import (
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// running is a command that the test talks to while it runs.
type running struct {
	t     *testing.T
	cmd   *exec.Cmd
	stdin io.WriteCloser

	mu     sync.Mutex
	output strings.Builder
}

func start(t *testing.T, cmd *exec.Cmd) *running {
	r := &running{t: t, cmd: cmd}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = nil, r, r
	var err error
	if r.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.kill)
	return r
}

// inTerminal gives the command a real pseudo-terminal, on which \x03 is Ctrl-C.
func inTerminal(t *testing.T, cmd *exec.Cmd) *running {
	const relay = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"
	wrapped := exec.Command("python3", append([]string{"-c", relay, cmd.Path}, cmd.Args[1:]...)...)
	wrapped.Env, wrapped.Dir = cmd.Env, cmd.Dir
	return start(t, wrapped)
}

func (r *running) Write(text []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(text)
}

func (r *running) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.String()
}

func (r *running) await(text string) {
	r.t.Helper()
	rig.Eventually(r.t, "the command prints "+text, func() bool { return strings.Contains(r.String(), text) })
}

func (r *running) send(keys string) { _, _ = io.WriteString(r.stdin, keys) }

func (r *running) kill() {
	_ = r.cmd.Process.Kill()
	_ = r.cmd.Wait()
}

// finish waits for a clean exit, and returns all that was printed.
func (r *running) finish() string {
	r.t.Helper()
	if err := r.cmd.Wait(); err != nil {
		r.t.Fatalf("%v:\n%s", err, r)
	}
	return r.String()
}
