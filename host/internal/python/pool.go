package python

import (
	"context"
	"os"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/internal/settings"
)

const maxRememberedShims = 64

// Pool keeps one interpreter warm, so that a session's first script does not wait for Python to start.
type Pool struct {
	// Bindings returns the source that defines the helpers.
	Bindings func() string

	mu       sync.Mutex
	closed   bool
	spare    *Interpreter
	spareFor string
	// behindShim remembers the real program, which starts several times faster.
	behindShim map[string]string
}

// identity holds all that decides, at its start, which Python a caller gets and how it behaves.
func identity(program string, caller settings.Caller) (key string, isShim bool) {
	key = program
	isShim = strings.Contains(program, string(os.PathSeparator)+"shims"+string(os.PathSeparator))
	if isShim {
		key += "\x00" + caller.Cwd
	}
	for _, entry := range caller.Env {
		for _, prefix := range []string{"PYTHON", "PYENV_VERSION=", "VIRTUAL_ENV=", "LANG=", "LC_", "TZ=", "HOME=", "LD_"} {
			if strings.HasPrefix(entry, prefix) {
				key += "\x00" + entry
			}
		}
	}
	return key, isShim
}

func (p *Pool) start(program, key string, caller settings.Caller) (*Interpreter, error) {
	if real, known := p.behindShim[key]; known {
		if interpreter, err := start(real, caller, p.Bindings()); err == nil {
			return interpreter, nil
		}
	}
	return start(program, caller, p.Bindings())
}

// Warm starts a spare for caller unless there is one. Take reports any failure.
func (p *Pool) Warm(caller settings.Caller) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare != nil || p.closed {
		return
	}
	if program, err := Find(caller); err == nil {
		p.spareFor, _ = identity(program, caller)
		p.spare, _ = p.start(program, p.spareFor, caller)
	}
}

// Take returns a fresh interpreter, which the caller closes.
func (p *Pool) Take(ctx context.Context) (*Interpreter, error) {
	caller := settings.From(ctx)
	program, err := Find(caller)
	if err != nil {
		return nil, err
	}
	key, isShim := identity(program, caller)
	p.mu.Lock()
	taken := p.spare
	p.spare = nil
	if taken == nil || p.spareFor != key || !taken.Alive() {
		if taken != nil {
			taken.Close()
		}
		taken, err = p.start(program, key, caller)
	}
	p.mu.Unlock()
	if err != nil {
		return nil, err
	}
	real, err := taken.awaitReady(ctx)
	if err != nil {
		taken.Close()
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if isShim && real != "" {
		if p.behindShim == nil || len(p.behindShim) >= maxRememberedShims {
			p.behindShim = map[string]string{}
		}
		p.behindShim[key] = real
	}
	return taken, nil
}

// Close ends the spare.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.spare != nil {
		p.spare.Close()
	}
}
