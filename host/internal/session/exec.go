package session

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/python"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/textfile"
)

const defaultScriptTimeout = 300 * time.Second

// Script is one run of Python. A zero Timeout is the default.
type Script = python.Script

// Outcome is how a script ended.
type Outcome = python.Result

// Exec runs Python with the helpers loaded. A session's scripts take turns and share their variables.
// The error is for a script that did not run; the outcome has that of one that did.
func (s *Session) Exec(ctx context.Context, script Script) (Outcome, error) {
	if len(script.Source) > textfile.MaxBytes {
		return Outcome{}, fault.New(fault.TooLarge, "the script is over %d MiB", textfile.MaxBytes>>20).Then("keep large data in a file of its own")
	}
	ctx, finish, err := s.begin(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer finish()
	select {
	case s.scripting <- struct{}{}:
		defer func() { <-s.scripting }()
	case <-ctx.Done():
		return Outcome{}, context.Cause(ctx)
	}
	interpreter, err := s.python(ctx, script.Stderr)
	if err != nil {
		return Outcome{}, err
	}
	began, url := time.Now(), s.currentURL()
	script.Timeout = cmp.Or(script.Timeout, defaultScriptTimeout)
	outcome := interpreter.Run(ctx, script, s.callByName)
	if ended := context.Cause(s.ctx); ended != nil {
		outcome.Error = fault.From(ended)
	} else if !interpreter.Alive() { // the outcome has said so
		err = s.save(func() { s.interpreter, s.row.HasPython = nil, false })
	}
	if outcome.Error != nil && (outcome.Error.Code == fault.PythonError || !interpreter.Alive()) {
		s.log(began, "exec", url, helper.Record{Unreplayable: "a script is not stored"}, outcome.Error)
	}
	return outcome, err
}

// python returns the session's interpreter. If an earlier one is gone, it says so once.
func (s *Session) python(ctx context.Context, stderr io.Writer) (*python.Interpreter, error) {
	s.m.mu.Lock()
	interpreter, hadOne := s.interpreter, s.row.HasPython
	s.m.mu.Unlock()
	if interpreter != nil && interpreter.Alive() {
		return interpreter, nil
	}
	why := "the daemon was restarted"
	if interpreter != nil {
		why = "Python ended"
	}
	interpreter, err := s.m.python.Take(ctx)
	if err != nil {
		return nil, err
	}
	kept := false
	// On a full disk the script still runs; only a later notice of this kind may be missed.
	_ = s.save(func() {
		if kept = s.ctx.Err() == nil; kept {
			s.interpreter, s.row.HasPython = interpreter, true
		}
	})
	if !kept {
		interpreter.Close()
		return nil, context.Cause(s.ctx)
	}
	if hadOne && stderr != nil {
		_, _ = io.WriteString(stderr, "webhelm: "+why+", so this session's Python variables are gone; its tabs are as they were\n")
	}
	// Later, so that the next spare does not compete with this script's first steps.
	caller := settings.From(ctx)
	time.AfterFunc(time.Second/2, func() { s.m.WarmPython(caller) })
	return interpreter, nil
}
