package host

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/webhelm/webhelm/host/internal/pipeline"
	"github.com/webhelm/webhelm/host/internal/pipeline/graph"
	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/durations"
)

type pipelineParams struct {
	Pipeline       json.RawMessage `json:"pipeline"`
	Args           json.RawMessage `json:"args"`
	Functions      string          `json:"functions"`
	Browser        string          `json:"browser"`
	MaxSteps       int             `json:"max_steps"`
	TimeoutSeconds float64         `json:"timeout"`
	// Name is what the person sees its sessions as.
	Name string `json:"name"`
}

type pipelineVerdict struct {
	OK     bool          `json:"ok"`
	Errors []graph.Error `json:"errors"`
}

func checkPipeline(_ context.Context, params pipelineParams) (pipelineVerdict, error) {
	_, errs := graph.Compile(params.Pipeline)
	return pipelineVerdict{errs == nil, append([]graph.Error{}, errs...)}, nil
}

func (d *daemon) runPipeline(ctx context.Context, params pipelineParams) (pipeline.Report, error) {
	return d.pipelines.Run(session.WithAgent(ctx, cmp.Or(params.Name, "pipeline")), params.Browser, pipeline.Options{
		Source: params.Pipeline, Args: params.Args, Functions: params.Functions, MaxSteps: params.MaxSteps,
		Timeout: durations.Seconds(params.TimeoutSeconds), Log: pipelineLog{ctx},
	}), nil
}

// pipelineLog streams the lines of log nodes to the caller.
type pipelineLog struct{ call context.Context }

func (l pipelineLog) Write(line []byte) (int, error) {
	rpc.Emit(l.call, "log", string(line))
	return len(line), nil
}

func pipelineNodes(context.Context, struct{}) (map[string]any, error) {
	return map[string]any{"nodes": nodes.All()}, nil
}

func pipelineSchema(context.Context, struct{}) (map[string]any, error) { return nodes.Schema(), nil }

func (d *daemon) exportSession(ctx context.Context, params struct {
	SessionID string `json:"session_id"`
}) (pipeline.Exported, error) {
	id, err := d.sessions.Resolve(ctx, params.SessionID)
	if err != nil {
		return pipeline.Exported{}, err
	}
	return d.pipelines.Export(ctx, id)
}
