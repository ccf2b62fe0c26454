package browser

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/process"
)

// Process is a running browser that webhelm launched. It outlives the daemon.
type Process struct {
	PID      int  `json:"pid"`
	Headless bool `json:"headless"`
	// Pipe is nil for a browser that has a debugging port.
	Pipe *pipeRecord `json:"pipe,omitempty"`
	// FirstProfile is the browser context of the profile that the browser started in, if that is known.
	FirstProfile string `json:"first_profile,omitempty"`
	// Port and Endpoint are those of the debugging port, if there is one.
	// Endpoint holds an id that is new with each launch, so no stranger on the port answers to it.
	Port     int    `json:"-"`
	Endpoint string `json:"-"`

	userDataDir string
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

func (p *Process) record() error {
	encoded, _ := json.Marshal(p) // plain values
	if err := home.ReplaceFile(filepath.Join(p.userDataDir, recordFile), encoded); err != nil {
		return home.Unwritable(p.userDataDir, err)
	}
	return nil
}

// Running reports whether the process still is this browser, and not another with its id.
func (p *Process) Running() bool { return process.Alive(p.PID) && UsesProfile(p.PID, p.userDataDir) }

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

// Run tells this launch of the browser from the next.
func (p *Process) Run() string {
	if p.Pipe != nil {
		return p.Pipe.Run
	}
	return p.Endpoint
}

// UsesProfile reports whether a process is a browser that was launched, for debugging, on userDataDir.
func UsesProfile(pid int, userDataDir string) bool {
	line := process.CommandLine(pid)
	return strings.Contains(line, DebuggingFlag) &&
		(strings.Contains(line, "="+userDataDir+" ") || strings.Contains(line, "="+userDataDir+`"`))
}

// Connect returns a connection that ends with gone when the browser exits.
// A pipe carries one connection at a time, so the last one must have been closed.
func (p *Process) Connect(ctx context.Context, gone error) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	return p.connect(ctx, gone)
}

func (p *Process) connect(ctx context.Context, gone error) (*Conn, error) {
	transport, err := p.dial(ctx)
	if err != nil {
		return nil, err
	}
	conn := NewConn(transport, func(error) error { return gone })
	if p.FirstProfile == "" {
		p.FirstProfile = profileInFront(ctx, conn.Browser())
		_ = p.record() // otherwise the next daemon asks again
	}
	return conn, nil
}

func (p *Process) dial(ctx context.Context) (Transport, error) {
	if p.Pipe != nil {
		return dialPipe(ctx, p)
	}
	if err := p.awaitEndpoint(ctx); err != nil {
		return nil, err
	}
	return Dial(ctx, p.Endpoint)
}

// profileInFront returns the browser context in which Chrome opens a tab that names none, or "".
func profileInFront(ctx context.Context, browser *Channel) string {
	var contexts struct{ DefaultBrowserContextID string }
	if browser.Send(Command("Target.getBrowserContexts")).Wait(ctx, &contexts) != nil || contexts.DefaultBrowserContextID != "" {
		return contexts.DefaultBrowserContextID
	}
	tabs, _ := listTabs(ctx, browser) // an older Chrome tells it only by its tabs
	if len(tabs) != 1 {
		return ""
	}
	return string(OrZero(tabs[0].BrowserContextID))
}

func listTabs(ctx context.Context, browser *Channel) ([]target.Info, error) {
	var listed target.GetTargetsReply
	err := browser.Send(target.NewGetTargetsArgs().SetFilter(target.Filter{{Type: new("page")}})).Wait(ctx, &listed)
	return listed.TargetInfos, err
}

// Close asks the browser to quit, which saves its logins, and waits until it has.
// One that does not is killed. Any connection to it must have been closed.
func (p *Process) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	defer removePipe(p.userDataDir)
	if transport, err := p.dial(ctx); err == nil {
		conn := NewConn(transport, func(err error) error { return err })
		defer conn.Close(errors.New("done"))
		_ = conn.Browser().Typed().Browser.Close(ctx) // it may hang up before it answers
	}
	if p.AwaitExit(ctx) {
		return nil
	}
	stuck, err := os.FindProcess(p.PID)
	if err == nil && p.Running() {
		process.KillGroup(stuck)
		p.AwaitExit(context.WithoutCancel(ctx))
	}
	return err
}
