package pipeline

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/graph"
)

// checkArgumentNames refuses an argument that the program neither declares nor reads: the run would do what was recorded, and not what was meant.
func checkArgumentNames(program *graph.Program, args json.RawMessage) *fault.Error {
	var known []string
	for _, input := range program.Signature.Inputs {
		known = append(known, input.Name)
	}
	for _, step := range program.Steps {
		var name string
		switch reads := step.Node.Name == "functions::argument"; {
		case reads && json.Unmarshal(step.Inputs["name"].Constant, &name) == nil:
			known = append(known, name)
		case reads, step.Node.Name == "functions::arguments":
			return nil // it may read any
		}
	}
	slices.Sort(known)
	next := "it takes none"
	if known != nil {
		next = "it takes " + strings.Join(slices.Compact(slices.Clone(known)), ", ")
	}
	var given map[string]json.RawMessage
	_ = json.Unmarshal(args, &given) // bindArguments refuses what is no object
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return fault.New(fault.InvalidArgument, "the pipeline has no argument %.60q", name).Then("%s", next)
		}
	}
	return nil
}
