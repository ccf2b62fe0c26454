package pipeline

import "context"

// ExportActions is Export for a session whose scripts are known only to read, as the agent's do.
func (s *Service) ExportActions(ctx context.Context, sessionID string) (Exported, error) {
	story, err := s.Sessions.SettledStory(ctx, sessionID)
	if err != nil || len(story.Steps) == 0 {
		return s.Export(ctx, sessionID) // for its error
	}
	for i, step := range story.Steps {
		if step.Helper == "js" {
			story.Steps[i].Helper = "look" // left out, while what it saw of the page and its writes still counts
		}
	}
	return export(sessionID, story), nil
}
