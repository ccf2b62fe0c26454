// Package pipeline runs Browsary pipeline JSON in sessions, and writes it from
// what a session did.
package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/graph"
	"github.com/webhelm/webhelm/host/internal/pipeline/jsvm"
	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/workspace"
)

// Limits of a run.
const (
	DefaultMaxSteps = 100_000
	DefaultTimeout  = 10 * time.Minute
	maxCallDepth    = 200
	maxReportBytes  = 48 << 20
	reportTimeout   = 30 * time.Second
)

// Options describe one run.
type Options struct {
	Source json.RawMessage
	// Args is a JSON object, or empty.
	Args json.RawMessage
	// SpareArgs lets Args hold more than the pipeline reads, as a platform's config may.
	SpareArgs bool
	// Functions is a folder of the functions that functions::call may name.
	Functions string
	MaxSteps  int
	Timeout   time.Duration
	Log       io.Writer
	// CheckURL limits the http nodes. The default is the caller's allowed hosts.
	CheckURL func(ctx context.Context, url string) error
	// Writes counts if it is stricter than the caller's.
	Writes workspace.Writes
}

func checkCallersHosts(ctx context.Context, url string) error {
	caller, err := settings.Require(ctx)
	if err != nil {
		return err
	}
	hosts, err := workspace.ParseHosts(caller.Allow)
	return cmp.Or(err, hosts.Check(url))
}

// Report is the outcome of a run.
type Report struct {
	OK      bool            `json:"ok"`
	Outputs json.RawMessage `json:"outputs"`
	Result  json.RawMessage `json:"result,omitempty"`
	Errors  []graph.Error   `json:"errors,omitempty"`
	Error   *Failure        `json:"error,omitempty"`
}

// Failure is why a run ended early, and at which node.
type Failure struct {
	*fault.Error
	NodeName string `json:"nodeName,omitempty"`
}

// CompileFailure sums up a list of compile errors in one line.
func CompileFailure(errs []graph.Error) *fault.Error {
	more := ""
	if len(errs) > 1 {
		more = fmt.Sprintf(" (and %d more)", len(errs)-1)
	}
	return fault.New(fault.CompileFailed, "%s: %s%s", errs[0].Type, errs[0].Message, more).Then("correct the pipeline")
}

// run is the state of one run, which the functions that it calls share.
type run struct {
	nodes.Env
	functions *functions
	stepsLeft int
	maxSteps  int
	depth     int
	// failedAt is the node of the outermost pipeline in which an error arose.
	failedAt string
}

// Run compiles and runs a pipeline or a function. Every session that open
// gave is handed back before it returns.
func Run(ctx context.Context, open tabs.Opener, options Options) Report {
	report := Report{Outputs: json.RawMessage("{}")}
	program, errs := graph.Compile(options.Source)
	if errs != nil {
		report.Errors, report.Error = errs, &Failure{CompileFailure(errs), errs[0].NodeName}
		return report
	}
	if err := checkArgumentNames(program, options.Args); err != nil && !options.SpareArgs {
		report.Error = &Failure{Error: err}
		return report
	}
	writes, err := workspace.ParseWrites(settings.From(ctx).Writes)
	if err != nil {
		report.Error = &Failure{Error: fault.From(err)}
		return report
	}
	vm, err := jsvm.New()
	if err != nil {
		report.Error = &Failure{Error: fault.From(err)}
		return report
	}
	defer vm.Close()
	r := &run{Env: nodes.Env{VM: vm, Browsers: tabs.New(open), Log: cmp.Or(options.Log, io.Discard)}, maxSteps: cmp.Or(options.MaxSteps, DefaultMaxSteps)}
	defer r.Browsers.CloseAll(ctx)
	r.CheckURL, r.Writes = options.CheckURL, workspace.Strictest(writes, options.Writes)
	if r.CheckURL == nil {
		r.CheckURL = checkCallersHosts
	}
	r.stepsLeft, r.functions = r.maxSteps, newFunctions(options.Functions, program)
	if err := r.bindArguments(ctx, program, options.Args); err != nil {
		report.Error = &Failure{Error: fault.From(err)}
		return report
	}

	timeout := cmp.Or(options.Timeout, DefaultTimeout)
	outOfTime := fault.New(fault.Timeout, "the run reached its time limit of %s", timeout).Then("look for an endless loop, or raise --timeout")
	limited, cancel := pause.WithLimit(ctx, options.Timeout, DefaultTimeout, outOfTime)
	defer cancel()
	err = r.walk(limited, &prepared{Program: program})
	if unreported := r.fillIn(ctx, program, &report, err == nil); err == nil {
		err = unreported
	}
	report.OK = err == nil
	if !report.OK {
		report.Error = &Failure{fault.From(causeOf(limited, err)), r.failedAt}
	}
	return report
}

// causeOf tells the time limit from other reasons for which ctx ended.
func causeOf(ctx context.Context, err error) error {
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (r *run) bindArguments(ctx context.Context, program *graph.Program, args json.RawMessage) error {
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	if json.Unmarshal(args, &map[string]json.RawMessage{}) != nil {
		return fault.New(fault.InvalidArgument, "the arguments must be a JSON object").Then(`write them as {"name": "value"}`)
	}
	err := r.VM.Call(ctx, "open", nil, plainjson.Must(program.Signature), args)
	if fault.CodeOf(err) == fault.NodeFailed {
		return fault.New(fault.InvalidArgument, "%s", fault.From(err).Cause).Then("give it in the arguments (--args)")
	}
	return err
}

// fillIn adds the values to a report, also after the run was cut short.
func (r *run) fillIn(ctx context.Context, program *graph.Program, report *Report, finished bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	var values struct{ Outputs, Result json.RawMessage }
	if err := r.VM.Call(ctx, "report", &values, plainjson.Must(append([]graph.Reference{}, program.Slots...))); err != nil {
		return err
	}
	if len(values.Outputs)+len(values.Result) > maxReportBytes {
		return fault.New(fault.TooLarge, "the run's outputs are over %d MiB", maxReportBytes>>20).Then("give fewer of them an alias")
	}
	report.Outputs = values.Outputs
	if finished && (program.IsFunction() || string(values.Result) != "{}") {
		report.Result = values.Result
	}
	return nil
}
