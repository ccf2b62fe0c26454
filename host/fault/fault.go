// Package fault is webhelm's error type: a stable code for programs, and a
// cause and a next step for readers.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Code names a kind of failure. Codes are never renamed or removed.
type Code string

// Error is a failure that webhelm can explain.
type Error struct {
	Code  Code   `json:"code"`
	Cause string `json:"cause"`
	Next  string `json:"next,omitempty"`
}

// New returns an error whose cause is formatted as by fmt.Sprintf.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Cause: fmt.Sprintf(format, args...)}
}

// Then returns a copy of e that names the next step.
func (e *Error) Then(format string, args ...any) *Error {
	return &Error{Code: e.Code, Cause: e.Cause, Next: fmt.Sprintf(format, args...)}
}

// Error reads "code: cause; next step".
func (e *Error) Error() string {
	if e.Next == "" {
		return string(e.Code) + ": " + e.Cause
	}
	return string(e.Code) + ": " + e.Cause + "; " + e.Next
}

// From returns the *Error in err's chain, or the nearest equivalent of err.
// It returns nil for nil.
func From(err error) *Error {
	var known *Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &known):
		return known
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "the call ran out of time").Then("try again with a longer timeout")
	case errors.Is(err, context.Canceled):
		return New(Cancelled, "the call was cancelled")
	}
	return New(Internal, "%v", err).Then("see daemon.log in the state folder")
}

// CodeOf returns err's code, or "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return From(err).Code
}
