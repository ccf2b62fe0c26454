package python

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
)

func TestAMarkSplitOverReadsEndsTheOutput(t *testing.T) {
	reader, writer := io.Pipe()
	o := newOutput(iotest.OneByteReader(reader), "\x00END")
	var got strings.Builder
	end := o.connect(&got)
	_, _ = io.WriteString(writer, "a\x00EN b\x00ENDlate")
	writer.Close()
	<-end
	if late := o.lastWords(); got.String() != "a\x00EN b" || late != "late" {
		t.Errorf("got %q, and afterwards %q", got.String(), late)
	}
}

func TestScriptsShareAnInterpreter(t *testing.T) {
	pool := &Pool{Bindings: func() string { return "def echo(**args): return _call('echo', args)\nhttp_get = click = js = echo" }}
	defer pool.Close()
	ctx := settings.With(t.Context(), settings.Current())
	interpreter, err := pool.Take(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer interpreter.Close()
	echo := func(_ context.Context, _ string, args json.RawMessage) (any, error) {
		if strings.Contains(string(args), "fail") {
			return nil, fault.New(fault.NotFound, "no such thing")
		}
		return args, nil
	}
	for _, c := range []struct {
		source, value, stdout string
		code                  fault.Code
	}{
		{source: "  kept = echo(n=41)\n  print('é')", value: "null", stdout: "é\n"},
		{source: "echo(fail=1)", value: "null", code: fault.NotFound},
		{source: "1 / 0", value: "null", code: fault.PythonError},
		{source: "while True: print('x' * 100_000, file=__import__('sys').stderr)", code: fault.TooLarge},
		{source: "kept['n'] + 1", value: "42"},
		{source: "import os; os._exit(3)", code: fault.PythonDied},
	} {
		var stdout strings.Builder
		result := interpreter.Run(ctx, Script{Source: c.source, Timeout: time.Minute, Stdout: &stdout}, echo)
		var code fault.Code
		if result.Error != nil {
			code = result.Error.Code
		}
		if string(result.Value) != c.value || stdout.String() != c.stdout || code != c.code {
			t.Errorf("%s: got %s, %q, %v", c.source, result.Value, stdout.String(), result.Error)
		}
	}
}
