package pipeline

import (
	"context"
	"slices"

	"github.com/webhelm/webhelm/host/internal/store"
)

// ExportActions is Export for a session whose scripts are known only to read, as the agent's do.
func (s *Service) ExportActions(ctx context.Context, sessionID string) (Exported, error) {
	steps, err := s.Sessions.Activity(ctx, sessionID)
	if err != nil || len(steps) == 0 {
		return s.Export(ctx, sessionID) // for its error
	}
	return export(sessionID, slices.DeleteFunc(steps, func(step store.Step) bool { return step.Helper == "js" })), nil
}
