package host

import (
	"context"
	"maps"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/harness"
	"github.com/webhelm/webhelm/host/internal/queue"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// openPlatforms builds what runs platform actions. Stored work resumes at once, so it comes last.
func (d *daemon) openPlatforms(ctx context.Context) (err error) {
	d.runner = &runner.Runner{Home: d.home, DB: d.db, Sessions: d.sessions, RunPipeline: d.pipelines.RunAction}
	d.sessions.UseRoutines(d.runner.RoutinesIn)
	d.queue, err = queue.Open(ctx, d.db, queue.InSessions(d.runner))
	if err != nil {
		return err
	}
	d.onClose(d.queue.Close)
	d.harness, err = harness.Open(ctx, d.db, d.runner)
	if err != nil {
		return err
	}
	d.onClose(d.harness.Close)
	return nil
}

type platformList struct {
	Platforms []string `json:"platforms"`
	// Warnings name the manifests that could not be read.
	Warnings []string `json:"warnings,omitempty"`
}

func (d *daemon) listPlatforms(ctx context.Context, _ struct{}) (platformList, error) {
	catalog := runner.ReadCatalog(settings.From(ctx), d.home)
	list := platformList{Platforms: catalog.Names()}
	for _, folder := range slices.Sorted(maps.Keys(catalog.Broken)) {
		list.Warnings = append(list.Warnings, fault.From(catalog.Broken[folder]).Error())
	}
	return list, nil
}

func (d *daemon) platformProfile(ctx context.Context, params runner.Params) (map[string]any, error) {
	platform, err := d.runner.Find(ctx, params.Platform)
	if err != nil {
		return nil, err
	}
	return platform.Profile(), nil
}

func (d *daemon) runPlatform(ctx context.Context, params runner.Params) (runner.Envelope, error) {
	platform, err := d.runner.Find(ctx, params.Platform)
	if err != nil {
		return runner.Envelope{}, err
	}
	if platform.IsTurn(params.Action) {
		return d.queue.NewTurn(ctx, d.runner, platform, params), nil
	}
	return d.runner.Run(ctx, platform, params)
}

type queueParams struct {
	All bool   `json:"all"`
	ID  string `json:"id"`
	// Resolution is "sent", "retry" or "cancel".
	Resolution string `json:"resolution"`
}

func (d *daemon) listQueue(ctx context.Context, params queueParams) (map[string]any, error) {
	items, err := d.queue.List(ctx, params.All)
	return map[string]any{"items": items}, err
}

func (d *daemon) resolveQueueItem(ctx context.Context, params queueParams) (queue.Item, error) {
	return d.queue.Resolve(ctx, params.ID, params.Resolution)
}
