package browser

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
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
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/process"
)

// Files that webhelm keeps in a profile that it launched.
const (
	outputFile  = "webhelm-browser.log"
	recordFile  = "webhelm-browser.json"
	sessionFile = "webhelm-browser.session"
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
	// NoWindow starts a browser that opens its first window when it is asked for a tab, and so takes no keyboard.
	NoWindow bool
	// OwnFolder is set if webhelm made UserDataDir. The browser then starts in its first profile, whichever was used last.
	OwnFolder bool
	// CacheInside keeps the cache in UserDataDir, so that deleting that leaves nothing.
	CacheInside bool
	// Port, if set, is the debugging port to use in place of the pipe. The next free one is taken, and 0 is any.
	Port         *int
	StartURL     string
	ExtensionDir string
	Env          []string
}

// Launch starts a detached browser, and returns it with a connection. That ends with gone when the browser exits.
func Launch(ctx context.Context, spec Spec, gone error) (*Process, *Conn, error) {
	p, cmd, err := start(spec)
	if err != nil {
		return nil, nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // what it printed says more than its status
		close(exited)
	}()
	var conn *Conn
	if err = p.record(); err == nil {
		conn, err = p.awaitConnection(ctx, gone)
	}
	if err != nil {
		select {
		case <-exited:
		default:
			process.KillGroup(cmd.Process)
		}
		if fault.CodeOf(err) == fault.BrowserLaunchFailed {
			err = fault.From(err).Then("%s", launchAdvice(runtime.GOOS, spec.Executable, p.output()))
		}
		return nil, nil, err
	}
	if !spec.Headless && !spec.NoWindow {
		if first, ok := awaitFirstTab(ctx, conn.Browser()); ok && spec.Minimized {
			minimize(ctx, conn.Browser(), first)
		}
	}
	return p, conn, nil
}

func start(spec Spec) (*Process, *exec.Cmd, error) {
	dir := spec.UserDataDir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, home.Unwritable(dir, err)
	}
	if err := claimProfile(runtime.GOOS, dir); err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(turnOffLeakChecks(dir), forgetTabs(dir)); err != nil {
		return nil, nil, home.Unwritable(dir, err)
	}
	output, err := os.OpenFile(filepath.Join(dir, outputFile), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, nil, home.Unwritable(dir, err)
	}
	defer output.Close()
	cmd := exec.Command(spec.Executable)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, spec.environment(runtime.GOOS), output
	process.Detach(cmd)
	p := &Process{Headless: spec.Headless, userDataDir: dir}
	if spec.Port != nil {
		spec.Port = new(freePort(*spec.Port))
	} else {
		p.Pipe = &pipeRecord{Run: rand.Text()}
		closeEnds, err := p.Pipe.attach(cmd, dir)
		if err != nil {
			return nil, nil, home.Unwritable(dir, err)
		}
		defer closeEnds()
	}
	cmd.Args = append(cmd.Args, spec.arguments(runtime.GOOS, os.Geteuid() == 0)...)
	if err := p.record(); err != nil {
		return nil, nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, nil, fault.New(fault.BrowserLaunchFailed, "cannot run %s: %v", spec.Executable, err).Then("set WEBHELM_CHROME to a working browser")
	}
	p.PID = cmd.Process.Pid
	return p, cmd, nil
}

// awaitConnection connects to a browser that is starting, or says why it did not start.
func (p *Process) awaitConnection(ctx context.Context, gone error) (*Conn, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(p.awaitStart(ctx, func([]byte) bool { return false })) }()
	conn, err := p.connect(ctx, gone)
	if err == nil {
		if err = restoreRescued(ctx, conn.Browser(), p.userDataDir); err != nil {
			conn.Close(err)
		}
	}
	if err != nil {
		<-ctx.Done() // a broken pipe is only the first sign
		return nil, context.Cause(ctx)
	}
	return conn, nil
}

// awaitStart returns once the browser's output shows that it has started, or with the reason why it will not.
func (p *Process) awaitStart(ctx context.Context, started func(output []byte) bool) error {
	limit := time.After(launchTimeout)
	for {
		alive, output := process.Alive(p.PID), p.output()
		switch {
		case started(output):
			return nil
		case bytes.Contains(output, []byte(debuggingForbidden)):
			return launchFailure("refuses to be debugged", output)
		case !alive:
			return launchFailure("exited at once", output)
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-limit:
			return launchFailure("did not answer in "+launchTimeout.String(), output)
		}
	}
}

// awaitEndpoint reads a port's address from the browser's own output, because it
// writes DevToolsActivePort only when it chose the port.
func (p *Process) awaitEndpoint(ctx context.Context) error {
	if p.Pipe != nil || p.Endpoint != "" {
		return nil
	}
	return p.awaitStart(ctx, func(output []byte) bool {
		_, announced, _ := bytes.Cut(output, []byte("DevTools listening on "))
		line, _, whole := bytes.Cut(announced, []byte("\n"))
		address, err := url.Parse(string(bytes.TrimSpace(line)))
		if !whole || err != nil {
			return false
		}
		p.Endpoint = address.String()
		p.Port, _ = strconv.Atoi(address.Port())
		return true
	})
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

// output is the start of what the browser has printed.
func (p *Process) output() []byte { return readStart(filepath.Join(p.userDataDir, outputFile)) }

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

// awaitFirstTab waits for the first window. Chrome may answer before it has one, and a tab that is opened then gets a second.
func awaitFirstTab(ctx context.Context, browser *Channel) (id target.ID, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	for {
		tabs, err := listTabs(ctx, browser)
		if err != nil {
			return "", false
		}
		if len(tabs) > 0 {
			return tabs[0].TargetID, true
		}
		time.Sleep(pollInterval)
	}
}

// minimize is best effort: most builds ignore the flag, and a display with no window manager ignores this.
func minimize(ctx context.Context, browser *Channel, tab target.ID) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	windows := browser.Typed().Browser
	window, err := windows.GetWindowForTarget(ctx, cdpbrowser.NewGetWindowForTargetArgs().SetTargetID(tab))
	if err == nil {
		_ = windows.SetWindowBounds(ctx, cdpbrowser.NewSetWindowBoundsArgs(window.WindowID, cdpbrowser.Bounds{WindowState: cdpbrowser.WindowStateMinimized}))
	}
}
