package pipeline

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/pause"
)

// roomTimeout is how long a run queues for a tab in a full workspace.
const roomTimeout = 30 * time.Second

// Service connects pipelines to the daemon's sessions.
type Service struct {
	Sessions *session.Manager
}

// Run runs a pipeline in sessions of its own, in one kind of browser. Each one's log tells how the run ended.
func (s *Service) Run(ctx context.Context, browser string, options Options) Report {
	var mu sync.Mutex
	var used []*session.Session
	report := Run(ctx, s.opener(browser, func(started *session.Session) {
		mu.Lock()
		defer mu.Unlock()
		used = append(used, started)
	}), options)
	var failure *fault.Error
	if !report.OK {
		failure = report.Error.Error
	}
	mu.Lock()
	defer mu.Unlock()
	for _, one := range used {
		one.NoteRun("The pipeline", failure)
	}
	return report
}

// Opener starts each session in one kind of browser, and stops it when it is done with.
func (s *Service) Opener(browser string) tabs.Opener {
	return s.opener(browser, func(*session.Session) {})
}

func (s *Service) opener(browser string, onStart func(*session.Session)) tabs.Opener {
	return func(ctx context.Context) (tabs.Session, func(), error) {
		started, err := s.Sessions.Start(ctx, session.Options{Browser: browser, Wait: roomTimeout, Transient: true})
		if err != nil {
			return nil, nil, err
		}
		onStart(started)
		release := started.Hold()
		return started, func() {
			release()
			if _, err := s.Sessions.Stop(context.WithoutCancel(ctx), started.ID()); err != nil {
				slog.Warn("a run's session did not stop", "session", started.ID(), "error", err)
			}
		}, nil
	}
}

// RunAction runs a platform's action in the session that it is given, which
// it leaves running. Its value is what the pipeline returned or yielded, else
// its declared outputs, else all its outputs.
func (s *Service) RunAction(ctx context.Context, given *session.Session, source, config json.RawMessage, log io.Writer) (json.RawMessage, error) {
	options := Options{Source: source, Args: config, SpareArgs: true, Log: log, CheckURL: given.CheckURL, Writes: given.Writes(), Timeout: pause.Unlimited} // the action has its own limit
	report := Run(ctx, func(context.Context) (tabs.Session, func(), error) { return given, func() {}, nil }, options)
	if !report.OK {
		return nil, report.Error.Error
	}
	if value := report.Value(); value != nil {
		return value, nil
	}
	return report.Outputs, nil
}

// Value is what the pipeline returned or yielded, else its declared outputs, else nil.
func (r Report) Value() json.RawMessage {
	var result map[string]json.RawMessage
	switch {
	case json.Unmarshal(r.Result, &result) != nil || len(result) == 0:
		return nil
	case result["result"] != nil:
		return result["result"]
	}
	return r.Result
}
