package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/host/internal/settings"
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

func noBrowser(context.Context) (tabs.Session, func(), error) {
	return nil, nil, errors.New("browser nodes are tested in e2e/pipelines")
}

// logged runs a pipeline and returns its log as one line.
func logged(t *testing.T, options Options) (string, Report) {
	t.Helper()
	var log strings.Builder
	options.Log = &log
	report := Run(settings.With(t.Context(), settings.Current()), noBrowser, options)
	return strings.Join(strings.Fields(log.String()), " "), report
}

func say(name string) *Node { return N(name, "log::info", "value", name) }
func flag(name string, value bool) *Node {
	return N(name, "declare::boolean", "value", value).Out("value")
}
func counter(name string, from int) *Node {
	return N(name, "declare::number", "value", from).Out("value")
}
func positive(name, of string) *Node {
	return N(name, "logic::greaterThan", "a", "@"+of+".value", "b", 0).Out("result")
}
func decrement(name, of string) *Node {
	return N(name, "logic::subtract", "a", "@"+of+".value", "b", 1).Out("result>" + of + ".value")
}

func TestOrder(t *testing.T) {
	countdown := func(from int, rest ...*Node) json.RawMessage {
		return Pipeline(append([]*Node{counter("n", from), positive("check", "n").After("n", "dec")}, rest...)...)
	}
	tick := func() *Node { return say("tick").After("check.result") }
	dec := func(after ...string) *Node { return decrement("dec", "n").After(after...) }
	for name, tc := range map[string]struct {
		source json.RawMessage
		want   string
	}{
		"entrypoints in document order": {Pipeline(say("9"), say("1"), say("b")), "9 1 b"},
		"depth first":                   {Pipeline(say("a"), say("z"), say("b").After("a"), say("c").After("a"), say("d").After("b")), "a b d c z"},
		"a join waits and runs once":    {Pipeline(say("a"), say("j").After("b", "c", "a"), say("b").After("a"), say("c")), "a b c j"},
		"a false condition skips":       {Pipeline(flag("f", false), say("a").After("f.value"), say("b").After("a"), say("c")), "c"},
		"a join runs after one arm": {Pipeline(flag("f", false), flag("t", true), say("a").After("f.value"), say("b").After("t.value"),
			say("j").After("a", "b")), "b j"},
		"a join runs when its last arm is skipped": {Pipeline(say("a"), flag("f", false), say("b").After("f.value"), say("j").After("a", "b")), "a j"},
		"every condition must hold":                {Pipeline(flag("f", false), flag("t", true), say("a").After("t.value", "f.value")), ""},
		"a skipped condition skips":                {Pipeline(flag("f", false), flag("t", true).After("f.value"), say("x"), say("a").After("x", "t.value")), "x"},
		"only true is true":                        {Pipeline(N("j", "json::parse", "value", "1").Out("value"), say("a").After("j.value")), ""},
		"a stale condition is executed again": {Pipeline(counter("n", 1), positive("check", "n").After("n"), dec("check"),
			say("a").After("dec", "check.result")), ""},
		"a fresh condition is not":      {Pipeline(counter("n", 1), positive("check", "n").After("n"), dec("check.result"), tick()), "tick"},
		"countdown":                     {countdown(3, tick(), dec("tick")), "tick tick tick"},
		"countdown, test last":          {Pipeline(counter("n", 3), tick(), dec("tick"), positive("check", "n").After("n", "dec")), "tick tick tick"},
		"no pass":                       {countdown(0, tick(), dec("tick")), ""},
		"entered at the body":           {Pipeline(counter("n", 2), tick().After("n"), dec("tick"), positive("check", "n").After("dec")), "tick tick"},
		"entered at the body, no pass":  {Pipeline(counter("n", 0), tick().After("n"), dec("tick"), positive("check", "n").After("dec")), ""},
		"a leaf written after the step": {countdown(2, dec("check.result"), tick()), "tick tick"},
		"what follows a loop runs once": {countdown(2, tick(), dec("tick"), say("done").After("check")), "tick tick done"},
		"leaving by a condition": {countdown(2, N("not", "logic::not", "a", "@check.result").Out("result").After("check"),
			say("done").After("not.result"), tick(), dec("tick")), "tick tick done"},
		"a diamond in the body": {countdown(2, tick(), say("a").After("tick"), say("b").After("tick"), say("j").After("a", "b"), dec("j")),
			"tick a b j tick a b j"},
		"the body needs a later entrypoint": {countdown(2, tick(), dec("tick", "late"), say("done").After("check"), say("late")), "late tick tick done"},
		"a branch in the body": {countdown(3, tick(), N("odd", "logic::modulus", "a", "@n.value", "b", 2).Out("result").After("tick"),
			N("is", "type::numberToBoolean", "value", "@odd.result").Out("result").After("odd"), say("yes").After("is.result"), dec("yes", "is")),
			"tick yes tick tick yes"},
		"nested loops": {countdown(2, tick(), counter("m", 2).After("tick"), positive("inner", "m").After("m", "less"), say("in").After("inner.result"),
			decrement("less", "m").After("in"), N("out", "logic::not", "a", "@inner.result").Out("result").After("inner"), dec("out.result")),
			"tick in in tick in in"},
		"two loops in a row": {countdown(2, tick(), dec("tick"), counter("m", 1).After("check"), positive("second", "m").After("m", "less"),
			say("tock").After("second.result"), decrement("less", "m").After("tock")), "tick tick tock"},
	} {
		if got, report := logged(t, Options{Source: tc.source}); got != tc.want || !report.OK {
			t.Errorf("%s: logged %q (%v), want %q", name, got, report.Error, tc.want)
		}
	}
}

func TestAnErrorNamesItsNodeAndEndsTheRun(t *testing.T) {
	for want, failing := range map[string]*Node{
		`node "bad" (json::parse): `:                             N("bad", "json::parse", "value", "{"),
		"input b is not bound":                                   N("bad", "logic::add", "a", 1),
		"input list, from j.value, must be of type list, but is": N("bad", "list::length", "list", "@j.value"),
		"reads later.value, whose node has not run":              N("bad", "math::abs", "value", "@later.value"),
	} {
		log, report := logged(t, Options{Source: Pipeline(N("j", "json::parse", "value", "5").Out("value"), failing, counter("later", 1), say("after"))})
		if report.OK || log != "" || report.Error.NodeName != "bad" || !strings.Contains(report.Error.Cause, want) || string(report.Outputs) != `{"j":{"value":5}}` {
			t.Errorf("want %q, got %+v with outputs %s and log %q", want, report.Error, report.Outputs, log)
		}
	}
}

func TestLimits(t *testing.T) {
	forever := func(body *Node) json.RawMessage {
		return Pipeline(N("s", "declare::string", "value", "ab").Out("value"), flag("go", true).After("s", "body"), body.After("go.value"))
	}
	for name, tc := range map[string]struct {
		options Options
		want    fault.Code
	}{
		"steps":     {Options{Source: forever(N("body", "math::pi"))}, fault.StepLimit},
		"time":      {Options{Source: forever(N("body", "task::sleep", "ms", 1e300)), Timeout: 50 * time.Millisecond}, fault.Timeout},
		"regex":     {Options{Source: Pipeline(N("body", "regex::test", "pattern", "^(a+)+$", "value", strings.Repeat("a", 80)+"!")), Timeout: 200 * time.Millisecond}, fault.Timeout},
		"memory":    {Options{Source: forever(N("body", "string::concat", "a", "@s.value", "b", "@s.value").Out("value>s.value"))}, fault.TooLarge},
		"recursion": {Options{Source: Function("f", `"outputType":"function"`, Pipeline(N("body", "functions::call", "identifier", "test::f")))}, fault.StepLimit},
	} {
		if _, report := logged(t, tc.options); report.OK || report.Error.Code != tc.want || len(report.Error.Cause) > 300 {
			t.Errorf("%s: got %.500v, want %s", name, report.Error, tc.want)
		}
	}
}

// Bytes allocated stand in for time, which a busy machine would blur.
func TestALongChainCostsInProportion(t *testing.T) {
	cost := func(length int) float64 {
		chain := []*Node{N("n0", "logic::add", "a", 0, "b", 0).Out("result")}
		for i := 1; i <= length; i++ {
			chain = append(chain, N(fmt.Sprint("n", i), "logic::add", "a", fmt.Sprintf("@n%d.result", i-1), "b", 1).Out("result"))
		}
		source := Chain(chain...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, report := logged(t, Options{Source: source})
		runtime.ReadMemStats(&after)
		if want := fmt.Sprintf(`"n%d":{"result":%[1]d}}`, length); !strings.HasSuffix(string(report.Outputs), want) {
			t.Fatalf("the outputs do not end with %s: %v", want, report.Error)
		}
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	cost(1)
	if ratio := cost(10_000) / cost(1_000); ratio > 13 {
		t.Errorf("ten times the nodes cost %.1f times as much", ratio)
	}
}

func greeting() json.RawMessage {
	return Function("greet", `"outputType":"function","inputs":[{"name":"name","refType":"string"}],
		"outputs":[{"name":"message","refType":"string","source":{"nodeName":"join","outputName":"value"}}]`,
		Pipeline(N("prefix", "declare::string", "value", "Hello, ").Out("value"), N("who", "functions::argument", "name", "name").Out("value"),
			N("join", "string::concat", "a", "@prefix.value", "b", "@who.value").Out("value").After("prefix", "who")))
}

func TestFunctions(t *testing.T) {
	folder := t.TempDir()
	for name, source := range map[string]json.RawMessage{
		"a.json":      append([]byte("\ufeff"), greeting()...),
		"broken.json": []byte("{"),
		"yield.json":  Function("each", `"outputType":"iterator"`, Chain(N("a", "functions::yield", "value", 1), N("b", "functions::yield", "value", "two"))),
		"none.json":   Function("none", `"outputType":"iterator"`, Pipeline(N("a", "functions::return", "value", 1))),
		"twice.json":  Function("twice", `"outputType":"function"`, Chain(N("a", "functions::return", "value", 1), N("b", "functions::return", "value", 2))),
		"push.json": Function("push", `"outputType":"function"`, Chain(N("all", "functions::arguments").Out("value"),
			N("l", "object::get", "object", "@all.value", "key", "list").Out("value"), N("add", "list::add", "list", "@l.value", "item", 1),
			N("r", "functions::return", "value", "pushed"))),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), source, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	call := func(name string, args any) *Node {
		return N("c", "functions::call", "identifier", "test::"+name, "args", args).Out("result")
	}
	type object = map[string]any
	for want, source := range map[string]json.RawMessage{
		`"c":{"message":"Hello, Ada","result":{"message":"Hello, Ada"}}`: Pipeline(call("greet", object{"name": "Ada"}).Out("message")),
		`"c":{"result":[1,"two"]}`:                                       Pipeline(call("each", object{})),
		`"o":{"value":{"list":[1]}},"c":{"result":"pushed"}`:             Chain(N("o", "json::parse", "value", `{"list":[]}`).Out("value"), call("push", "@o.value")),
		"test::greet needs the argument name":                            Pipeline(call("greet", object{})),
		"argument name of test::greet must be of type string":            Pipeline(call("greet", object{"name": []int{}})),
		`declares no output \"other\"`:                                   Pipeline(call("greet", object{"name": "Ada"}).Out("other")),
		"in test::twice: the function has already returned":              Pipeline(call("twice", object{})),
		"an iterator yields":                                             Pipeline(call("none", object{})),
		"broken.json is not JSON":                                        Pipeline(call("ghost", object{})),
	} {
		_, report := logged(t, Options{Source: source, Functions: folder})
		if got, _ := json.Marshal(report); !strings.Contains(string(got), want) {
			t.Errorf("want %s in %s", want, got)
		}
	}

	if _, report := logged(t, Options{Source: greeting(), Args: []byte(`{"name":"Ada"}`)}); string(report.Result) != `{"message":"Hello, Ada"}` {
		t.Errorf("got %s, %v", report.Result, report.Error)
	}
	confined := settings.With(t.Context(), settings.Caller{Roots: []string{t.TempDir()}})
	if report := Run(confined, noBrowser, Options{Source: Pipeline(call("each", object{})), Functions: folder}); report.OK || report.Error.Code != fault.NotAllowed {
		t.Errorf("a confined caller read functions outside its folders: %v", report.Error)
	}
}

func TestReportsHideSecretsAndSurviveCycles(t *testing.T) {
	source := Function("f", `"inputs":[{"name":"password","refType":"string","secret":true}]`, Chain(
		N("p", "functions::argument", "name", "password").Out("value"), N("l", "list::create").Out("value"),
		N("add", "list::add", "list", "@l.value", "item", "@l.value")))
	_, report := logged(t, Options{Source: source, Args: []byte(`{"password":"hunter2"}`)})
	if want := `{"p":{"value":"[secret]"},"l":{"value":["[circular]"]}}`; string(report.Outputs) != want {
		t.Errorf("got %s, want %s", report.Outputs, want)
	}
}
