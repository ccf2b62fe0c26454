package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/process"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	commandTimeout = time.Minute
	maxNoticeChars = 300
)

// report tells the person how an appointment's run ended, if it failed.
func (h *Harness) report(ctx context.Context, p profile, failure *fault.Error, result json.RawMessage) {
	box := h.runner.Sessions.Inbox()
	if failure == nil {
		box.Retract(p.Name)
		h.note(ctx, p.Name, update{"unreported": false})
		return
	}
	box.Tell(p.Name, fmt.Sprintf("The scheduled routine %s failed", p.config.DefaultAction), fmt.Sprintf("%.*s", maxNoticeChars, failure.Cause))
	said := failure.Error()
	if err := runOnFailure(ctx, p.booked(), failure, result); err != nil {
		slog.Warn("a schedule's command failed", "schedule", p.Name, "error", err)
		said += fmt.Sprintf(" (the --on-failure command failed too: %v)", err)
	}
	h.note(ctx, p.Name, update{"unreported": ctx.Err() != nil, "lastError": said})
}

// runOnFailure gives the command a page's words only on its standard input, since cmd.exe would run those of a variable.
func runOnFailure(ctx context.Context, booked Booked, failure *fault.Error, result json.RawMessage) error {
	if booked.OnFailure == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	caller := settings.From(ctx)
	cmd := process.Shell(ctx, booked.OnFailure)
	cmd.Dir = caller.Cwd
	cmd.Env = append(caller.Storable().Env, "WEBHELM_ROUTINE="+booked.Action, "WEBHELM_ERROR="+string(failure.Code))
	cmd.Stdin = bytes.NewReader(append(plainjson.Must(map[string]any{"schedule": booked.ID, "routine": booked.Action, "error": failure, "run": result}), '\n'))
	return cmd.Run()
}
