package session

import (
	"context"
	"io"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/python"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/textfile"
)

// Script is one run of Python. A zero Timeout is the default.
type Script = python.Script

// Exec runs Python with the helpers loaded. A session's scripts take turns and share their variables.
// The error is for a script that did not run; the result has that of one that did.
func (s *Session) Exec(ctx context.Context, script Script) (python.Result, error) {
	if len(script.Source) > textfile.MaxBytes {
		return python.Result{}, fault.New(fault.TooLarge, "the script is over %d MiB", textfile.MaxBytes>>20).Then("keep large data in a file of its own")
	}
	ctx, finish, err := s.begin(ctx)
	if err != nil {
		return python.Result{}, err
	}
	defer finish()
	if s.scripting.Acquire(ctx, 1) != nil {
		return python.Result{}, context.Cause(ctx)
	}
	defer s.scripting.Release(1)
	interpreter, err := s.python(ctx, script.Stderr)
	if err != nil {
		return python.Result{}, err
	}
	entry := activity.Entry{Began: time.Now(), Name: "exec", URL: s.tabs.URL(s.snapshot().CurrentTab)}
	task := s.recorder.BeginScript()
	call := s.callFromScript
	if script.FirstMatch {
		call = takingFirstMatch(call)
	}
	result := interpreter.Run(ctx, script, call)
	if ended := context.Cause(s.ctx); ended != nil {
		result.Error = fault.From(ended)
	} else if !interpreter.Alive() { // the result says so already
		s.saveOrLog(func() { s.interpreter, s.row.HasPython = nil, false })
	}
	if result.Error != nil && (result.Error.Code == fault.PythonError || !interpreter.Alive() || s.ctx.Err() != nil) {
		entry.Tab, entry.Failure = s.snapshot().CurrentTab, result.Error
		entry.Record = helper.Record{Unreplayable: "a script is not stored"}
		s.recorder.Record(entry)
	}
	s.recorder.NoteScriptEnd(result.Error)
	if result.Error == nil {
		task.End(activity.Doing{Words: "Ran a script"})
	} else {
		task.End(activity.Doing{Words: helper.Failure(activity.Script, result.Error), Failed: true})
	}
	return result, nil
}

// python returns the session's interpreter. If an earlier one is gone, it says so once.
func (s *Session) python(ctx context.Context, stderr io.Writer) (*python.Interpreter, error) {
	s.mu.Lock()
	interpreter, hadOne := s.interpreter, s.row.HasPython
	s.mu.Unlock()
	if interpreter != nil && interpreter.Alive() {
		return interpreter, nil
	}
	why := "the daemon was restarted"
	if interpreter != nil {
		why = "Python ended"
	}
	interpreter, err := s.services.python.Take(ctx)
	if err != nil {
		return nil, err
	}
	kept := false
	// On a full disk the script still runs; only a later notice of this kind may be missed.
	s.saveOrLog(func() {
		kept = s.ctx.Err() == nil
		if kept {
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
	time.AfterFunc(time.Second/2, func() { s.services.warmPython(caller) })
	return interpreter, nil
}

func (s *services) warmPython(caller settings.Caller) {
	s.tasks.start(func(context.Context) { s.python.Warm(caller) })
}
