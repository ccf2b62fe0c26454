package client

import (
	"context"
	"encoding/json"

	"github.com/webhelm/webhelm/host/fault"
)

// RoutineOptions are the params of RunRoutine. Only Name is needed.
type RoutineOptions struct {
	Name string `json:"name"`
	// Args are texts, numbers or booleans by name.
	Args map[string]any `json:"args,omitempty"`
	// From is the number of the first step to do.
	From int `json:"from,omitempty"`
	// SessionID names a session to run in. Without it the run gets one of its own, in Workspace and Browser.
	SessionID      string  `json:"session_id,omitempty"`
	Workspace      string  `json:"workspace,omitempty"`
	Browser        string  `json:"browser,omitempty"`
	WaitSeconds    float64 `json:"wait,omitempty"`
	TimeoutSeconds float64 `json:"timeout,omitempty"`
}

// RoutineRun is the result of RunRoutine. docs/routines.md explains its fields.
type RoutineRun struct {
	OK             bool                       `json:"ok"`
	Run            int64                      `json:"run"`
	SessionID      string                     `json:"session_id"`
	URL            string                     `json:"url"`
	Read           map[string]json.RawMessage `json:"read"`
	Writes         []RoutineWrite             `json:"writes"`
	MayHaveWritten bool                       `json:"may_have_written"`
	StoppedAt      *RoutineWrite              `json:"stopped_at"`
	Skipped        []int                      `json:"skipped"`
	Error          *RoutineFailure            `json:"error"`
}

// RoutineWrite is a write that a run's page began.
type RoutineWrite struct {
	Step           int
	Words          string
	Expected, Sent bool
	Status         int
	Fields         []WriteField
}

// RoutineFailure is why a run ended early.
type RoutineFailure struct {
	fault.Error
	Step                          int
	Expected, Came, Look, Picture string
}

// RunRoutine runs a saved routine. A run that stopped is returned together with its error.
func (c *Client) RunRoutine(ctx context.Context, options RoutineOptions) (run RoutineRun, err error) {
	if err = c.Call(ctx, "routine.run", options, &run); err == nil && run.Error != nil {
		err = &run.Error.Error
	}
	return run, err
}
