package python

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/process"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/pause"
)

// Limits on one script.
const (
	MaxOutputBytes = 32 << 20
	MaxMemoryBytes = 2 << 30
)

const (
	defaultTimeout = 300 * time.Second
	// interruptGrace is how long a script has to end after its KeyboardInterrupt.
	interruptGrace = 1500 * time.Millisecond
	memoryInterval = 100 * time.Millisecond
)

// Script is one run of source code.
type Script struct {
	Source, Filename string
	// Modules, if set, is a folder that this script alone can import from.
	Modules string
	// FirstMatch asks the session to take the first of the elements that a selector matches.
	FirstMatch bool
	// Globals are set before it runs.
	Globals map[string]any
	// Timeout is the caller's own. Zero is the default, which stands still during a pause.
	Timeout time.Duration
	// BriefTraceback leaves out a traceback's last line when the result's error says the same.
	BriefTraceback bool
	// FailedLinesOnly replaces a failed helper's traceback with the script's lines that led to it.
	FailedLinesOnly bool
	// Stdout and Stderr must not block, or the script cannot be stopped in time.
	Stdout, Stderr io.Writer
}

// Run runs a script for the caller in ctx. When ctx ends or a limit is passed the
// script is interrupted; if it goes on, the interpreter is ended, as the result then says.
func (p *Interpreter) Run(ctx context.Context, script Script, call Caller) Result {
	tooLong := fault.New(fault.Timeout, "the script ran for more than %s", cmp.Or(script.Timeout, defaultTimeout))
	ctx, release := pause.WithLimit(ctx, script.Timeout, defaultTimeout, tooLong)
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	written := &atomic.Int64{}
	stdoutEnd := p.stdout.connect(limited{script.Stdout, written, cancel})
	stderrEnd := p.stderr.connect(limited{script.Stderr, written, cancel})
	defer p.stdout.connect(nil)
	defer p.stderr.connect(nil)

	go p.send(p.order(settings.From(ctx), script, call))
	result := p.awaitResult(ctx)
	var giveUp <-chan time.Time
	if !p.Alive() {
		giveUp = time.After(interruptGrace)
	}
	for _, end := range []<-chan struct{}{stdoutEnd, stderrEnd} {
		select {
		case <-end:
		case <-giveUp:
			return result
		}
	}
	if cause := context.Cause(ctx); result.Error == nil && fault.CodeOf(cause) == fault.TooLarge {
		result.Error = fault.From(cause).Then("write it to a file")
	}
	return result
}

func (p *Interpreter) order(caller settings.Caller, script Script, call Caller) map[string]any {
	order := map[string]any{
		"source": script.Source, "filename": script.Filename, "globals": script.Globals, "cwd": caller.Cwd, "mark": p.mark,
		"brief": script.BriefTraceback, "lines_only": script.FailedLinesOnly, "modules": script.Modules,
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if caller.Env != nil && !slices.Equal(caller.Env, p.caller.Env) {
		order["env"] = caller.Env
	}
	if p.calls.Err() != nil {
		p.calls, p.cancelCalls = context.WithCancel(context.Background())
	}
	p.caller, p.call = caller, call
	return order
}

func (p *Interpreter) awaitResult(ctx context.Context) Result {
	memory := time.NewTicker(memoryInterval)
	defer memory.Stop()
	for {
		select {
		case result := <-p.done:
			return result
		case <-p.exited:
			return Result{Error: fault.New(fault.PythonDied, "Python ended (%s), and its variables are gone", p.status).Then(afresh)}
		case <-ctx.Done():
			return p.interrupt(fault.From(context.Cause(ctx)))
		case <-memory.C:
			if process.ResidentBytes(p.process.Pid) > MaxMemoryBytes {
				p.Close()
				return Result{Error: fault.New(fault.PythonDied, "Python took more than %d GiB of memory and was replaced, so its variables are gone",
					MaxMemoryBytes>>30).Then(afresh)}
			}
		}
	}
}

const afresh = "the tabs are as they were, and the next exec starts a new interpreter"

func (p *Interpreter) interrupt(reason *fault.Error) Result {
	giveUp := time.After(interruptGrace)
	// A signal that comes before the script has begun is lost, and so is one that a bare except swallows.
	again := time.NewTicker(interruptGrace / 3)
	defer again.Stop()
	for {
		if !process.InterruptGroup(p.process) {
			go p.send(map[string]bool{"interrupt": true})
		}
		p.interruptCalls()
		select {
		case <-again.C:
			continue
		case <-p.done:
			return Result{Error: fault.New(reason.Code, "%s, and the script was interrupted", reason.Cause).Then("its variables are kept")}
		case <-p.exited:
		case <-giveUp:
			p.Close()
		}
		return Result{Error: fault.New(reason.Code, "%s, and Python had to be replaced, so its variables are gone", reason.Cause).Then(afresh)}
	}
}

// limited passes output on until a script has written too much, and then stops the script.
type limited struct {
	to      io.Writer
	written *atomic.Int64
	stop    context.CancelCauseFunc
}

func (l limited) Write(data []byte) (int, error) {
	if l.written.Add(int64(len(data))) > MaxOutputBytes {
		l.stop(fault.New(fault.TooLarge, "the output passed %d MiB", MaxOutputBytes>>20))
	} else if l.to != nil {
		return l.to.Write(data)
	}
	return len(data), nil
}
