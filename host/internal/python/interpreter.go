// Package python runs scripts in the user's own Python, one lasting interpreter a session.
package python

import (
	"bufio"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/process"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
)

//go:embed runner.py
var runnerSource string

//go:embed compatibility.py
var compatibilitySource string

const startTimeout = 30 * time.Second

// Caller runs a helper for a script.
type Caller func(ctx context.Context, helper string, args json.RawMessage) (any, error)

// Interpreter is one Python process. It runs one script at a time.
type Interpreter struct {
	process        *os.Process
	orders         *os.File
	stdout, stderr *output
	mark           string
	ready          chan string
	done           chan Result
	// exited is closed when the process has ended, and status then says how.
	exited chan struct{}
	status string

	writing sync.Mutex
	mu      sync.Mutex
	// calls is the context of helper calls, which a script's threads may make after it has ended.
	calls       context.Context
	cancelCalls context.CancelFunc
	call        Caller
	caller      settings.Caller
}

// Result is how a script ended.
type Result struct {
	// Value is its final expression, or null.
	Value json.RawMessage
	Error *fault.Error
}

// start returns at once; awaitReady says whether the program really is Python.
func start(program string, caller settings.Caller, bindings string) (*Interpreter, error) {
	cmd := exec.Command(program, "-")
	cmd.Env, cmd.Stdin, cmd.WaitDelay = caller.Env, strings.NewReader(runnerSource), time.Second
	if _, err := os.Stat(caller.Cwd); err == nil {
		cmd.Dir = caller.Cwd
	}
	process.Detach(cmd)
	process.Tether(cmd)

	var ours, theirs [4]*os.File // orders, messages, stdout, stderr
	var err error
	defer func() {
		for i := range theirs {
			theirs[i].Close()
			if err != nil {
				ours[i].Close()
			}
		}
	}()
	for i := range ours {
		ours[i], theirs[i], err = os.Pipe()
		if err != nil {
			return nil, err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0]
	for _, pipe := range theirs[:2] {
		var number string
		number, err = process.Inherit(cmd, pipe)
		if err != nil {
			return nil, err
		}
		cmd.Args = append(cmd.Args, number)
	}
	cmd.Stdout, cmd.Stderr = theirs[2], theirs[3]
	err = cmd.Start()
	if err != nil {
		return nil, notFound("cannot run %s: %v", program, err)
	}
	killDescendants := process.Enclose(cmd.Process)

	p := &Interpreter{
		process: cmd.Process, orders: ours[0], mark: "\x00" + rand.Text(),
		ready: make(chan string, 1), done: make(chan Result, 1), exited: make(chan struct{}),
	}
	p.calls, p.cancelCalls = context.WithCancel(context.Background())
	p.stdout, p.stderr = newOutput(ours[2], p.mark), newOutput(ours[3], p.mark)
	go p.listen(ours[1])
	go p.send(map[string]string{"bindings": bindings, "compatibility": compatibilitySource})
	go func() {
		_ = cmd.Wait() // ProcessState has the details
		p.status = cmd.ProcessState.String()
		killDescendants() // what its scripts started
		close(p.exited)
		p.interruptCalls()
		p.orders.Close()
		ours[1].Close()
		time.AfterFunc(time.Second, func() { // a process that left the group may hold the pipes for ever
			ours[2].Close()
			ours[3].Close()
		})
	}()
	return p, nil
}

// awaitReady returns the interpreter's real path, which a shim hides.
func (p *Interpreter) awaitReady(ctx context.Context) (string, error) {
	select {
	case executable := <-p.ready:
		p.ready <- executable
		return executable, nil
	case <-p.exited:
		return "", notFound("Python ended at its start (%s): %.300s", p.status, p.stderr.lastWords())
	case <-time.After(startTimeout):
		return "", notFound("Python did not start within %s", startTimeout)
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// Alive reports whether the process still runs.
func (p *Interpreter) Alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Close ends the interpreter and the processes that its scripts started.
func (p *Interpreter) Close() {
	if p.Alive() {
		process.KillGroup(p.process)
	}
	<-p.exited
}

func (p *Interpreter) send(message any) {
	line, err := plainjson.Marshal(message)
	if err == nil {
		p.write(line)
	}
}

func (p *Interpreter) write(line []byte) {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, _ = p.orders.Write(append(line, '\n')) // a dead interpreter is noticed by its exit
}

func (p *Interpreter) listen(messages *os.File) {
	reader := bufio.NewReaderSize(messages, 16<<10)
	for {
		line, err := rpc.ReadLine(reader, rpc.MaxMessageBytes)
		if err != nil {
			return
		}
		var message struct {
			ID     json.Number
			Helper string
			Args   json.RawMessage
			Ready  *string
			Done   *Result
		}
		switch {
		case json.Unmarshal(line, &message) != nil:
		case message.Ready != nil:
			p.ready <- *message.Ready
		case message.Done != nil:
			p.done <- *message.Done
		default:
			go p.answer(message.ID, message.Helper, message.Args)
		}
	}
}

func (p *Interpreter) answer(id json.Number, helper string, args json.RawMessage) {
	p.mu.Lock()
	ctx, call := settings.With(p.calls, p.caller), p.call
	p.mu.Unlock()
	var result any
	err := rpc.CheckDepth(args)
	if err == nil {
		result, err = call(ctx, helper, args)
	}
	var encoded []byte
	if extended, ok := result.(interface{ PythonJSON() []byte }); ok {
		encoded = extended.PythonJSON()
	} else if err == nil {
		encoded, err = plainjson.Marshal(result)
	}
	if err != nil {
		reply := map[string]any{"id": id, "error": fault.From(err)}
		if detailed, ok := err.(interface{ PythonDetail() any }); ok {
			reply["detail"] = detailed.PythonDetail()
		}
		p.send(reply)
		return
	}
	p.write(append(append([]byte(`{"id":`+id+`,"result":`), encoded...), '}'))
}

func (p *Interpreter) interruptCalls() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cancelCalls()
}
