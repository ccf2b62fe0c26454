package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/process"
)

// Files that webhelm keeps in a profile that it launched.
const (
	outputFile = "webhelm-browser.log"
	recordFile = "webhelm-browser.json"
)

const (
	launchTimeout = 45 * time.Second
	closeTimeout  = 10 * time.Second
	// Chrome announces its port, and its exit, to no one who did not start it.
	pollInterval = 10 * time.Millisecond
)

// Spec says how to launch a browser.
type Spec struct {
	Executable  string
	UserDataDir string
	Headless    bool
	Minimized   bool
	// Port is the preferred debugging port; the next free one is taken. 0 is any.
	Port         int
	StartURL     string
	ExtensionDir string
	Env          []string
}

// Process is a running browser that webhelm launched. It outlives the daemon.
type Process struct {
	PID      int  `json:"pid"`
	Headless bool `json:"headless"`
	Port     int  `json:"-"`
	// Endpoint holds an id that is new with each launch, so no stranger on the port answers to it.
	Endpoint string `json:"-"`

	userDataDir string
}

// Launch starts a detached browser and returns once its debugging port is open.
func Launch(ctx context.Context, spec Spec) (*Process, error) {
	if err := os.MkdirAll(spec.UserDataDir, 0o700); err != nil {
		return nil, home.Unwritable(spec.UserDataDir, err)
	}
	if err := claimProfile(runtime.GOOS, spec.UserDataDir); err != nil {
		return nil, err
	}
	if err := turnOffLeakChecks(spec.UserDataDir); err != nil {
		return nil, home.Unwritable(spec.UserDataDir, err)
	}
	output, err := os.OpenFile(filepath.Join(spec.UserDataDir, outputFile), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, home.Unwritable(spec.UserDataDir, err)
	}
	defer output.Close()
	p := &Process{Headless: spec.Headless, userDataDir: spec.UserDataDir}
	if err := p.record(); err != nil {
		return nil, err
	}

	cmd := exec.Command(spec.Executable, spec.arguments(runtime.GOOS, os.Geteuid() == 0, freePort(spec.Port))...)
	cmd.Dir, cmd.Env, cmd.Stderr = spec.UserDataDir, spec.environment(runtime.GOOS), output
	process.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, fault.New(fault.BrowserLaunchFailed, "cannot run %s: %v", spec.Executable, err).Then("set WEBHELM_CHROME to a working browser")
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // what it printed says more than its status
		close(exited)
	}()
	p.PID = cmd.Process.Pid
	if err = p.record(); err == nil {
		err = p.awaitEndpoint(ctx)
	}
	if err != nil {
		select {
		case <-exited:
		default:
			process.KillGroup(cmd.Process)
		}
		if fault.CodeOf(err) == fault.BrowserLaunchFailed {
			err = fault.From(err).Then("%s", launchAdvice(runtime.GOOS, spec.Executable, readStart(output.Name())))
		}
		return nil, err
	}
	if spec.Minimized && !spec.Headless {
		p.minimize(ctx)
	}
	return p, nil
}

func freePort(preferred int) int {
	for port := preferred; preferred != 0 && port <= 65535; port++ {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			listener.Close()
			return port
		}
	}
	return 0
}

func (p *Process) record() error {
	encoded, _ := json.Marshal(p) // numbers and booleans
	if err := replaceFile(filepath.Join(p.userDataDir, recordFile), encoded); err != nil {
		return home.Unwritable(p.userDataDir, err)
	}
	return nil
}

// awaitEndpoint reads the address from the browser's own output, because it
// writes DevToolsActivePort only when it chose the port.
func (p *Process) awaitEndpoint(ctx context.Context) error {
	limit := time.After(launchTimeout)
	for {
		alive := process.Alive(p.PID)
		output := readStart(filepath.Join(p.userDataDir, outputFile))
		_, announced, _ := bytes.Cut(output, []byte("DevTools listening on "))
		if line, _, whole := bytes.Cut(announced, []byte("\n")); whole {
			p.Endpoint = string(bytes.TrimSpace(line))
			address, err := url.Parse(p.Endpoint)
			if err == nil {
				p.Port, err = strconv.Atoi(address.Port())
			}
			return err
		}
		if bytes.Contains(output, []byte(debuggingForbidden)) {
			return launchFailure("will open no debugging port", output)
		}
		if !alive {
			return launchFailure("exited at once", output)
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-limit:
			return launchFailure("opened no debugging port in "+launchTimeout.String(), output)
		}
	}
}

func readStart(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256<<10))
	return start
}

func launchFailure(what string, output []byte) error {
	said := strings.Join(strings.Fields(string(output[max(0, len(output)-300):])), " ")
	if said != "" {
		what += ", saying: " + said
	}
	return fault.New(fault.BrowserLaunchFailed, "the browser %s", what)
}

// UnusedPort returns one for Spec.Port. With 0 there, Chrome tells sites that it is automated, and some refuse a person's sign-in.
func UnusedPort() int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Adopt finds the browser that an earlier Launch left running on a profile.
func Adopt(ctx context.Context, userDataDir string) (*Process, bool) {
	p := &Process{userDataDir: userDataDir}
	recorded, err := os.ReadFile(filepath.Join(userDataDir, recordFile))
	if err != nil || json.Unmarshal(recorded, p) != nil {
		return nil, false
	}
	if p.PID == 0 { // the daemon died between the start and the record
		_, p.PID = lockHolder(userDataDir)
	}
	if !p.Running() || p.awaitEndpoint(ctx) != nil {
		return nil, false
	}
	return p, true
}

// Running reports whether the process still is this browser, and not another with its id.
func (p *Process) Running() bool { return process.Alive(p.PID) && UsesProfile(p.PID, p.userDataDir) }

// UsesProfile reports whether a process is a browser that was launched, for debugging, on userDataDir.
func UsesProfile(pid int, userDataDir string) bool {
	line := process.CommandLine(pid)
	return strings.Contains(line, "--remote-debugging-port") &&
		(strings.Contains(line, "="+userDataDir+" ") || strings.Contains(line, "="+userDataDir+`"`))
}

func (p *Process) briefly(ctx context.Context, use func(*Channel)) {
	if socket, err := Dial(ctx, p.Endpoint); err == nil {
		conn := NewConn(socket, func(err error) error { return err })
		defer conn.Close(errors.New("done"))
		use(conn.Browser())
	}
}

// minimize is best effort: most builds ignore the flag, and a display with no window manager ignores this.
func (p *Process) minimize(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	p.briefly(ctx, func(browser *Channel) {
		targets, err := browser.Typed().Target.GetTargets(ctx, nil)
		if err != nil {
			return
		}
		for _, info := range targets.TargetInfos {
			if info.Type != "page" {
				continue
			}
			windows := browser.Typed().Browser
			window, err := windows.GetWindowForTarget(ctx, cdpbrowser.NewGetWindowForTargetArgs().SetTargetID(info.TargetID))
			if err == nil {
				_ = windows.SetWindowBounds(ctx, cdpbrowser.NewSetWindowBoundsArgs(window.WindowID, cdpbrowser.Bounds{WindowState: cdpbrowser.WindowStateMinimized}))
			}
		}
	})
}

// Close asks the browser to quit, which saves its logins, and waits until it
// has. One that does not is killed.
func (p *Process) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	if p.Running() {
		p.briefly(ctx, func(browser *Channel) { _ = browser.Typed().Browser.Close(ctx) }) // it may hang up before it answers
	}
	if p.AwaitExit(ctx) {
		return nil
	}
	stuck, err := os.FindProcess(p.PID)
	if err == nil && p.Running() {
		process.KillGroup(stuck)
	}
	return err
}

// AwaitExit reports whether the browser is gone within the time that a graceful exit takes.
func (p *Process) AwaitExit(ctx context.Context) bool {
	limit := time.After(closeTimeout)
	for p.Running() {
		select {
		case <-time.After(pollInterval):
		case <-limit:
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}
