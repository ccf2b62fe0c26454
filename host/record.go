package host

import (
	"context"
	"os"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/report"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
)

func (d *daemon) storyOf(ctx context.Context, idOrName string) (store.Session, activity.Story, error) {
	id, err := d.sessions.Resolve(ctx, idOrName)
	if err != nil {
		return store.Session{}, activity.Story{}, err
	}
	return d.sessions.Story(ctx, id)
}

func (d *daemon) sessionLog(ctx context.Context, params sessionParams) (client.SessionLog, error) {
	row, story, err := d.storyOf(ctx, params.SessionID)
	log := client.SessionLog{SessionID: row.ID, Entries: []client.Step{}, UnfinishedWrites: loggedWrites(story.Unfinished)}
	for _, step := range story.Steps {
		log.Entries = append(log.Entries, loggedStep(step))
	}
	if err != nil {
		return log, err
	}
	ending, err := d.sessions.Ending(ctx, row)
	if ending.State != "" {
		log.Ending = &client.Ending{Time: row.LastUsedAt.UTC(), State: ending.State, Words: ending.Words}
	}
	return log, err
}

func loggedStep(step activity.Step) client.Step {
	return client.Step{
		Time: step.Time, Helper: step.Helper, Target: step.Target, URL: step.URL, Outcome: step.Outcome,
		DurationMS: float64(step.Duration.Microseconds()) / 1000,
		Words:      step.Words, Failed: step.Failed, Row: step.Row, Value: step.Value, Writes: loggedWrites(step.Writes),
	}
}

func loggedWrites(writes []activity.Write) (logged []client.Write) {
	for _, w := range writes {
		one := client.Write{
			Time: w.Time, Words: w.String() + ": " + w.Result(), Method: w.Method, Host: w.Host, Path: w.Path, Operation: w.Operation, MoreFields: w.More,
			Sent: w.Sent(), Status: w.Status, Error: w.Error, Verdict: string(w.Verdict), Reason: w.Reason,
		}
		for _, field := range w.Fields {
			one.Fields = append(one.Fields, client.WriteField(field))
		}
		logged = append(logged, one)
	}
	return logged
}

// reportSession writes the file itself, since its pictures may not fit in a reply.
func (d *daemon) reportSession(ctx context.Context, params struct {
	sessionParams
	Out string `json:"out"`
}) (client.Reported, error) {
	if params.Out == "" {
		return client.Reported{}, fault.New(fault.InvalidArgument, "the report has no file to go to").Then("give a path as out")
	}
	path, err := settings.From(ctx).Path(params.Out)
	if err != nil {
		return client.Reported{}, err
	}
	row, story, err := d.storyOf(ctx, params.SessionID)
	if err != nil {
		return client.Reported{}, err
	}
	ending, err := d.sessions.Ending(ctx, row)
	if err != nil {
		return client.Reported{}, err
	}
	page, err := report.Render(report.Run{Session: row, Story: story, Ending: ending, Pictures: d.sessions.Pictures(row), Now: time.Now()})
	if err != nil {
		return client.Reported{}, err
	}
	if err := os.WriteFile(path, page, 0o600); err != nil {
		return client.Reported{}, fault.New(fault.FileError, "cannot write the report: %v", err).Then("give a file in a folder that exists")
	}
	return client.Reported{SessionID: row.ID, Path: path, Steps: len(story.Steps), Bytes: len(page)}, nil
}
