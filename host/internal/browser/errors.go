package browser

import (
	"context"
	"errors"

	"github.com/mafredri/cdp/rpcc"

	"github.com/webhelm/webhelm/host/fault"
)

// ErrDetached ends the calls of a CDP session whose target has gone. Chrome never answers them.
var ErrDetached = errors.New("the target has closed")

// CDPError is Chrome's error reply to a call.
type CDPError struct {
	Method  string `json:"-"`
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func (e *CDPError) Error() string {
	if detail, ok := e.Data.(string); ok {
		return e.Method + ": " + e.Message + " (" + detail + ")"
	}
	return e.Method + ": " + e.Message
}

// AsCDPError returns Chrome's error reply in err's chain, from a pipelined or a typed call, or nil.
func AsCDPError(err error) *CDPError {
	if pipelined, ok := errors.AsType[*CDPError](err); ok {
		return pipelined
	}
	if typed, ok := errors.AsType[*rpcc.ResponseError](err); ok {
		return &CDPError{Method: typed.Data, Code: int(typed.Code), Message: typed.Message}
	}
	return nil
}

// Cause gives a typed call's error the reason for which ctx ended, which the library drops.
func Cause(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return context.Cause(ctx)
	}
	return err
}

// Explain gives Chrome's error reply, or a detachment, a code. Other errors pass unchanged.
func Explain(err error) error {
	if explained, ok := errors.AsType[*fault.Error](err); ok {
		return explained
	}
	if refused := AsCDPError(err); refused != nil {
		return fault.New(fault.CDPError, "%v", refused)
	}
	if errors.Is(err, ErrDetached) {
		return fault.New(fault.TabGone, "the tab or frame closed during the call").Then("see list_tabs()")
	}
	return err
}
