package graph

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

func number() *Node  { return N("n", "declare::number", "value", 1).Out("value") }
func unknown() *Node { return N("u", "no::such").Out("value") }

func summary(errs []Error) (all []string) {
	for _, e := range errs {
		all = append(all, e.Type+"@"+e.NodeName)
	}
	return all
}

func TestEveryCompileError(t *testing.T) {
	negate := func(a any) *Node { return N("x", "logic::negate", "a", a) }
	const rest = `"inputs":{},"outputs":{},"dependsOn":[]`
	for _, tc := range []struct {
		source json.RawMessage
		want   []string
	}{
		{[]byte(`[]`), []string{"pipeline-not-object@"}},
		{[]byte(`null`), []string{"pipeline-not-object@"}},
		{[]byte(`{"a":3}`), []string{"node-not-object@a"}},
		{[]byte(`{"a":null}`), []string{"node-not-object@a"}},
		{[]byte(`{"a":{"node":"math::pi","inputs":{}}}`), []string{"node-missing-property@a", "node-missing-property@a"}},
		{[]byte(`{"a":{"node":7,"inputs":[],"outputs":{"v":1},"dependsOn":4}}`), slices.Repeat([]string{"node-invalid-property-type@a"}, 4)},
		{[]byte(`{"a":{"node":"pi",` + rest + `}}`), []string{"node-invalid-property-value@a"}},
		{[]byte(`{"a":{"node":"math::abs","inputs":{"value":{"type":"x"}},"outputs":{},"dependsOn":[]}}`), []string{"node-invalid-property-value@a"}},
		{[]byte(`{"a":{"node":"math::pi",` + rest + `},"a":{"node":"math::e",` + rest + `}}`), []string{"node-invalid-property-value@a"}},
		{[]byte(`{}`), []string{"no-entrypoints@"}},
		{Pipeline(number(), negate(1).After("ghost")), []string{"dependency-not-found@x", "unreachable-node@x"}},
		{Pipeline(number(), negate(1).After("n", "x")), []string{"self-dependency@x"}},
		{Pipeline(number(), negate(1).After("n", "y"), N("y", "math::e").After("x")), []string{"unconditional-cycle@x"}},
		{Pipeline(number(), negate(1).After("n.value")), []string{"conditional-dependency-not-boolean@x"}},
		{Pipeline(number(), negate(1).After("n.other")), []string{"conditional-dependency-invalid-output-ref@x"}},
		{Pipeline(unknown()), []string{"node-type-not-found@u"}},
		{Pipeline(unknown(), negate(1).After("u.value")), []string{"node-type-not-found@u", "node-type-reference-not-found@x"}},
		{Pipeline(N("x", "math::pi", "extra", 1)), []string{"node-type-missing-input@x"}},
		{Pipeline(N("x", "math::pi").Out("extra")), []string{"node-type-missing-output@x"}},
		{Pipeline(negate("1")), []string{"const-input-type-mismatch@x"}},
		{Pipeline(negate(nil)), []string{"const-input-type-mismatch@x"}},
		{Pipeline(N("x", "page::goto", "waitUntil", "soon")), []string{"const-input-type-mismatch@x"}},
		{Pipeline(N("x", "page::close", "page", map[string]any{})), []string{"node-type-input-no-const@x"}},
		{Pipeline(number(), N("x", "string::trim", "value", "@n.value")), []string{"ref-input-type-mismatch@x"}},
		{Pipeline(negate("@ghost.value")), []string{"node-input-reference-not-found@x"}},
		{Pipeline(number(), negate("@n.other")), []string{"output-reference-resolution-failed@x"}},
		{Pipeline(unknown(), negate("@u.value")), []string{"node-type-not-found@u", "output-reference-node-type-not-found@x"}},
		{Pipeline(number().Out("extra"), negate("@n.extra")), []string{"node-type-missing-output@n", "output-reference-type-not-found@x"}},
		{Pipeline(negate(1).Out("result>ghost.value")), []string{"output-ref-target-node-not-found@x"}},
		{Pipeline(unknown(), negate(1).Out("result>u.value")), []string{"node-type-not-found@u", "output-ref-target-node-type-not-found@x"}},
		{Pipeline(number(), negate(1).Out("result>n.other")), []string{"output-ref-target-resolution-failed@x"}},
		{Pipeline(number().Out("extra"), negate(1).Out("result>n.extra")), []string{"node-type-missing-output@n", "output-ref-target-output-not-found@x"}},
		{Pipeline(number(), N("x", "").Out("result>n.value")), []string{"node-invalid-property-value@x", "output-ref-self-node-not-found@x"}},
		{Pipeline(number(), unknown().Out("v>n.value")), []string{"node-type-not-found@u", "output-ref-self-node-type-not-found@u"}},
		{Pipeline(number(), negate(1).Out("extra>n.value")), []string{"node-type-missing-output@x", "output-ref-self-output-not-found@x"}},
		{Pipeline(number(), N("x", "date::now").Out("value>n.value")), []string{"output-ref-type-mismatch@x"}},
		{Function("f", `"outputType":"stream","inputs":[{"name":"a","refType":"int"}]`, Pipeline(number())), slices.Repeat([]string{"node-invalid-property-value@"}, 2)},
		{Function("f", `"outputs":[{"name":"a","refType":"string","source":{"nodeName":"n","outputName":"value"}}]`, Pipeline(number())), []string{"ref-input-type-mismatch@"}},
		{Pipeline(N("x", "logic::add")), nil},
		{Pipeline(N("j", "json::parse", "value", "1").Out("value"), negate("@j.value").After("j.value")), nil},
	} {
		if _, errs := Compile(tc.source); !slices.Equal(summary(errs), tc.want) {
			t.Errorf("%s\n got %v\nwant %v", tc.source, errs, tc.want)
		}
	}
}

func TestStrictCompileAgreesWithTheSchema(t *testing.T) {
	var schema jsonschema.Schema
	text, _ := json.Marshal(nodes.Schema())
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for source, valid := range map[string]bool{
		string(Pipeline(number())): true,
		string(Pipeline(N("c", "functions::call", "identifier", "a::b", "args", map[string]any{}).Out("result", "more"))): true,
		string(Pipeline(N("n", "declare::number", "value", 1))):                                                           false,
		string(Pipeline(N("n", "declare::number").Out("value"))):                                                          false,
		string(Pipeline(N("n", "declare::number", "value", "1").Out("value"))):                                            false,
		string(Pipeline(N("r", "regex::test", "pattern", "a", "value", "a").Out("value"))):                                false,
		string(Pipeline(unknown())): false,
	} {
		var value any
		_ = json.Unmarshal([]byte(source), &value)
		_, errs := CompileStrictly([]byte(source))
		if bySchema := resolved.Validate(value); (errs == nil) != valid || (bySchema == nil) != valid {
			t.Errorf("%s: want valid=%t; the compiler says %v, the schema %v", source, valid, errs, bySchema)
		}
	}
}

// coin answers conditions from a list, and counts the runs of each node.
type coin struct {
	flips []bool
	runs  map[int]int
	left  int
}

var errSpent = errors.New("out of steps")

func (c *coin) Execute(_ context.Context, step int) error {
	c.runs[step]++
	if c.left--; c.left < 0 {
		return errSpent
	}
	return nil
}

func (c *coin) IsTrue(context.Context, int) (bool, error) { return c.flips[c.left%len(c.flips)], nil }

func TestRandomGraphsCompileAndEnd(t *testing.T) {
	_ = flag.Set("rapid.seed", "7")
	_ = flag.Set("rapid.checks", "2000")
	walked := 0
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 12).Draw(t, "nodes")
		list, plain := make([]*Node, count), true
		for i := range list {
			list[i] = N(fmt.Sprint("n", i), "logic::not", "a", true).Out("result")
			for _, from := range rapid.SliceOfN(rapid.IntRange(0, count-1), 0, min(i, 3)).Draw(t, "dependencies") {
				if from > i || rapid.IntRange(0, 4).Draw(t, "guarded") == 4 {
					list[i].After(fmt.Sprintf("n%d.result", from))
					plain = false
				} else if from < i {
					list[i].After(fmt.Sprint("n", from))
				}
			}
		}
		program, errs := Compile(Pipeline(list...))
		if errs != nil {
			return
		}
		walked++
		plan, _ := program.Plan(context.Background())
		machine := &coin{rapid.SliceOfN(rapid.Bool(), 1, 5).Draw(t, "flips"), map[int]int{}, 500}
		err := plan.Walk(context.Background(), machine)
		for node := range list {
			if plain && (err != nil || machine.runs[node] != 1) {
				t.Fatalf("with no conditions, node %d ran %d times (%v)", node, machine.runs[node], err)
			}
			if err == nil && !slices.Contains(machine.flips, false) && machine.runs[node] == 0 {
				t.Fatalf("with every condition true, node %d never ran", node)
			}
		}
	})
	if walked < 200 {
		t.Errorf("only %d of the graphs compiled", walked)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add([]byte(Pipeline(number(), N("x", "logic::not", "a", "@n.value").Out("result>n.value").After("n", "x.result"))))
	f.Add([]byte(Function("f", `"inputs":[{"name":"a","refType":"any"}],"outputs":[{}]`, Pipeline(number()))))
	f.Fuzz(func(t *testing.T, source []byte) {
		if program, errs := CompileStrictly(source); (program == nil) == (errs == nil) {
			t.Fatalf("got program %v with errors %v", program, errs)
		}
	})
}
