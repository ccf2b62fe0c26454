package rig

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/webhelm/webhelm/host/client"
)

// Home is one installation, with its own state folder, user folder and display.
type Home struct {
	*installation
	T testing.TB
}

type installation struct {
	// Dir is WEBHELM_HOME, and Work the directory in which commands run.
	Dir, Work string
	Mode      Mode
	Program   string
	// StartFlags are added to every `session start`.
	StartFlags []string
	// Personal is the browser of the mode of that name.
	Personal *PersonalBrowser

	base    string
	env     []string
	closers *[]func()
}

// NewHome makes a home that is closed with the test. The test fails if that leaves a process behind.
func NewHome(t testing.TB, mode Mode) *Home {
	t.Helper()
	return newHome(t, mode, func(closer func() error) {
		t.Cleanup(func() {
			if err := closer(); err != nil {
				t.Error(err)
			}
		})
	})
}

// sharedCapacity is the most tabs that a workspace can hold.
const sharedCapacity = 64

// sharedHomes holds a *sharedHome by the name of its mode.
var sharedHomes sync.Map

type sharedHome struct {
	made sync.Once
	*installation
}

// Shared returns the package's one home for a mode, for tests that leave its daemon and its browser running.
// Other tests use it at the same time. Only the working directory and the environment are the caller's own.
func Shared(t testing.TB, mode Mode) *Home {
	t.Helper()
	entry, _ := sharedHomes.LoadOrStore(mode.Name, &sharedHome{})
	shared := entry.(*sharedHome)
	shared.made.Do(func() {
		h := newHome(t, mode, closeAtMainEnd)
		h.Resize(sharedCapacity)
		shared.installation = h.installation
	})
	if shared.installation == nil {
		t.Fatalf("the shared %s home failed to start in another test", mode.Name)
	}
	own := *shared.installation
	var err error
	if own.Work, err = os.MkdirTemp(own.Work, ""); err != nil {
		t.Fatal(err)
	}
	return &Home{&own, t}
}

func newHome(t testing.TB, mode Mode, atEnd func(func() error)) *Home {
	t.Helper()
	base, err := os.MkdirTemp(scratch, "")
	if err != nil {
		t.Fatal(err)
	}
	base, _ = filepath.EvalSymlinks(base)
	h := &Home{&installation{Dir: filepath.Join(base, "state"), Work: filepath.Join(base, "work"), Mode: mode, Program: binary, base: base, closers: new([]func())}, t}
	atEnd(h.close)
	if err := os.Mkdir(h.Work, 0o700); err != nil {
		t.Fatal(err)
	}
	h.env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		foreign := []string{"XDG_", "BU_CDP_", "BROWSER_WORKSPACE_", "SELENIUM_", "OPENAI_", "DISPLAY=", "WAYLAND_DISPLAY=", "WEBHELM_HEADLESS="}
		return slices.ContainsFunc(foreign, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	h.Setenv("HOME", h.Work)
	h.Setenv("TMPDIR", base)
	h.Setenv("GORACE", RaceOptions())
	h.Setenv("WEBHELM_HOME", h.Dir)
	if !mode.Display {
		h.Setenv("WEBHELM_HEADLESS", "1")
	} else if runtime.GOOS == "linux" {
		h.startDisplay()
	}
	if mode.Prepare != nil {
		mode.Prepare(h)
	}
	return h
}

// For returns the home with its failures reported to another test, such as a subtest.
func (h *Home) For(t testing.TB) *Home { return &Home{h.installation, t} }

// OnClose runs closer after the daemon and its browser have been stopped, last first.
func (h *Home) OnClose(closer func()) { *h.closers = append(*h.closers, closer) }

func (h *Home) startDisplay() {
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset")
	announcement, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		h.T.Fatalf("%v; run: apt-get install xvfb", err)
	}
	h.OnClose(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	})
	number, err := bufio.NewReader(announcement).ReadString('\n')
	if err != nil {
		h.T.Fatalf("Xvfb named no display: %v", err)
	}
	h.Setenv("DISPLAY", ":"+strings.TrimSpace(number))
}

// Setenv sets a variable for later commands.
func (h *Home) Setenv(key, value string) {
	h.env = append(slices.DeleteFunc(slices.Clone(h.env), func(entry string) bool { return strings.HasPrefix(entry, key+"=") }), key+"="+value)
}

// Env is the environment of the home's commands.
func (h *Home) Env() []string { return slices.Clone(h.env) }

// Command prepares a run of the CLI.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(h.Program, args...)
	cmd.Dir, cmd.Env = h.Work, h.Env()
	return cmd
}

// Result is a finished command.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Code is the error code that the command reported last, or "".
func (r Result) Code() string {
	lines := strings.Split(strings.TrimSpace(r.Stderr), "\n")
	if words := strings.SplitN(lines[len(lines)-1], ": ", 3); r.Exit != 0 && len(words) == 3 && words[0] == "webhelm" {
		return words[1]
	}
	return ""
}

// Finish runs a prepared command. One that hangs is ended, and has the exit status -1.
func Finish(cmd *exec.Cmd) Result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Start(); err != nil {
		return Result{Stderr: err.Error(), Exit: -1}
	}
	defer time.AfterFunc(3*Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs the CLI.
func (h *Home) Run(args ...string) Result { return Finish(h.Command(args...)) }

// Must runs the CLI, fails the test if it fails, and returns its output.
func (h *Home) Must(args ...string) string {
	h.T.Helper()
	result := h.Run(args...)
	if result.Exit != 0 {
		h.T.Fatalf("webhelm %s: exit %d\n%s%s", strings.Join(args, " "), result.Exit, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// JSON is Must, with the output decoded.
func (h *Home) JSON(into any, args ...string) {
	h.T.Helper()
	if output := h.Must(args...); json.Unmarshal([]byte(output), into) != nil {
		h.T.Fatalf("webhelm %s printed no fitting JSON:\n%s", strings.Join(args, " "), output)
	}
}

// Status runs `webhelm status`.
func (h *Home) Status() (status client.Status) {
	h.T.Helper()
	h.JSON(&status, "status")
	return status
}

// Endpoint is the address of the port that the tests give the managed Chrome, or "" if that is not running.
func (h *Home) Endpoint() string {
	h.T.Helper()
	if !h.Status().Browser.Running {
		return ""
	}
	return h.endpointOf(filepath.Join(h.Dir, "chrome-profile"))
}

// IdentityProfile is the folder of an identity, or "".
func (h *Home) IdentityProfile(name string) string {
	records, _ := filepath.Glob(filepath.Join(h.Dir, "identities", "*", "webhelm-identity.json"))
	for _, path := range records {
		var record struct{ Name string }
		if content, _ := os.ReadFile(path); json.Unmarshal(content, &record) == nil && record.Name == name {
			return filepath.Dir(path)
		}
	}
	return ""
}

// IdentityEndpoint is Endpoint for an identity's Chrome, which must be running.
func (h *Home) IdentityEndpoint(name string) string { return h.endpointOf(h.IdentityProfile(name)) }

func (h *Home) endpointOf(profile string) (endpoint string) {
	h.T.Helper()
	Eventually(h.T, "Chrome has named its port", func() bool {
		printed, _ := os.ReadFile(filepath.Join(profile, "webhelm-browser.log"))
		endpoint = regexp.MustCompile(`ws://\S+\n`).FindString(string(printed))
		return endpoint != ""
	})
	return strings.TrimSpace(endpoint)
}

// Client connects to the home's daemon. Its calls carry the test's own environment, not the home's.
func (h *Home) Client() *client.Client {
	h.T.Helper()
	h.Status()
	connected, err := client.Connect(context.Background(), client.Options{Home: h.Dir, NoStart: true})
	if err != nil {
		h.T.Fatal(err)
	}
	h.T.Cleanup(func() { connected.Close() })
	return connected
}

// Resize sets the capacity of the default workspace.
func (h *Home) Resize(size int) {
	h.T.Helper()
	if _, err := h.Client().EnsureWorkspace(context.Background(), client.WorkspaceOptions{Name: "Harness", Size: size}); err != nil {
		h.T.Fatal(err)
	}
}

// KillDaemon ends the daemon as a crash would.
func (h *Home) KillDaemon() {
	h.T.Helper()
	daemon := h.Status().Daemon
	Kill(h.T, daemon.PID)
	// A child that it was just starting holds its socket until that has become another program.
	Eventually(h.T, "its socket is closed, or the next daemon's", func() bool {
		conn, err := net.Dial("unix", daemon.Socket)
		if err != nil {
			return true
		}
		conn.Close()
		recorded, _ := os.ReadFile(filepath.Join(h.Dir, "daemon.pid"))
		return string(recorded) != strconv.Itoa(daemon.PID)
	})
}

// SuspendDaemon stops the daemon with its connections open, until resume is called or the test ends.
func (h *Home) SuspendDaemon() (resume func()) {
	h.T.Helper()
	pid := strconv.Itoa(h.Status().Daemon.PID)
	if err := exec.Command("sh", "-c", "kill -STOP "+pid).Run(); err != nil {
		h.T.Fatal(err)
	}
	resume = sync.OnceFunc(func() { _ = exec.Command("sh", "-c", "kill -CONT "+pid).Run() }) // what follows shows a failure
	h.T.Cleanup(resume)
	return resume
}

func (h *Home) close() error {
	var failure error
	if len(h.Processes()) > 0 || runtime.GOOS != "linux" {
		h.Run("daemon", "stop", "--browser")
	}
	for _, closer := range slices.Backward(*h.closers) {
		closer()
	}
	if !within(Patience/4, func() bool { return len(h.Processes()) == 0 }) {
		for pid, command := range h.Processes() {
			failure = errors.Join(failure, fmt.Errorf("left behind: %d %.200s", pid, command))
			if leftover, err := os.FindProcess(pid); err == nil {
				_ = leftover.Kill()
			}
		}
	}
	return cmp.Or(failure, os.RemoveAll(h.base))
}
