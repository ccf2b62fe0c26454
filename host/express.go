package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/express"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/internal/printing"
	"github.com/webhelm/webhelm/internal/textfile"
	"github.com/webhelm/webhelm/internal/version"
)

// command is a whole run of the command line, as the fast start hands it over; see package express.
type command struct {
	version string
	caller  settings.Caller
	args    []string
	input   []byte
}

func readCommand(conn io.Reader) (c command, err error) {
	header := make([]byte, express.HeaderSize)
	for room := rpc.MaxMessageBytes; ; {
		if _, err := io.ReadFull(conn, header); err != nil {
			return c, err
		}
		room -= express.HeaderSize + express.DataSize(header)
		if room < 0 {
			return c, rpc.ErrTooLarge
		}
		data := make([]byte, express.DataSize(header))
		if _, err := io.ReadFull(conn, data); err != nil {
			return c, err
		}
		switch header[0] {
		case express.Version:
			c.version = string(data)
		case express.Directory:
			c.caller.Cwd = string(data)
		case express.Variable:
			c.caller.Env = append(c.caller.Env, string(data))
		case express.Argument:
			c.args = append(c.args, string(data))
		case express.Input:
			c.input = data
			return c, nil
		default: // it could be a limit
			return c, errors.ErrUnsupported
		}
	}
}

// frameWriter streams one of a script's outputs.
type frameWriter struct {
	outbox *rpc.Outbox
	kind   byte
}

func (w frameWriter) Write(data []byte) (int, error) {
	return len(data), w.outbox.Post(express.AppendFrame(nil, w.kind, data))
}

// serveExpress runs `session exec` or `session call` and answers with what the command line would print.
func (d *daemon) serveExpress(ctx context.Context, _ json.RawMessage, conn io.ReadWriteCloser) {
	c, err := readCommand(conn)
	if err != nil || c.version != version.Build() || !express.IsPlain(c.args) {
		_, _ = conn.Write(express.AppendFrame(nil, express.Declined, "")) // a client that left needs no answer
		return
	}
	ctx, cancel := context.WithCancel(settings.With(ctx, c.caller))
	defer cancel()
	go func() {
		_, _ = conn.Read(make([]byte, 1)) // returns when the client interrupts or leaves
		cancel()
	}()
	outbox := rpc.NewOutbox(conn)
	args, look := express.CutLook(c.args)
	var outcome client.Called
	if args[2] == "call" {
		outcome, err = d.expressCall(ctx, callParams{sessionParams: sessionParams{args[3]}, Helper: args[4], Argv: args[5:], Look: look})
	} else {
		outcome, err = d.expressExec(ctx, c.input, client.Script{
			SessionID: args[3], BriefTraceback: true, Look: look,
			Stdout: frameWriter{outbox, express.Stdout}, Stderr: frameWriter{outbox, express.Stderr},
		})
	}
	outcome.Error = cmp.Or(fault.From(err), outcome.Error)
	_ = outbox.Send(finalFrames(outcome, look)) // a client that left needs no answer
}

func finalFrames(outcome client.Called, look bool) []byte {
	word := printing.Value
	if look {
		word = printing.BriefValue
	}
	frames, status := express.AppendFrame(nil, express.Stdout, word(outcome.Value)), "\x00"
	if outcome.Error != nil {
		frames, status = express.AppendFrame(frames, express.Stderr, printing.Failure(outcome.Error)), "\x01"
	}
	frames = express.AppendFrame(frames, express.Stdout, printing.Line(outcome.Look))
	return express.AppendFrame(frames, express.Exit, status)
}

func (d *daemon) expressCall(ctx context.Context, params callParams) (called client.Called, err error) {
	if params.Look {
		return d.callAndLook(ctx, params)
	}
	result, err := d.callHelper(ctx, params)
	if err == nil {
		called.Value, err = plainjson.Marshal(result)
	}
	return called, err
}

func (d *daemon) expressExec(ctx context.Context, input []byte, script client.Script) (_ client.Called, err error) {
	script.Code, err = textfile.Decode("standard input", input)
	if err != nil {
		return client.Called{}, err
	}
	executed, err := d.execScript(ctx, execParams{Script: script})
	return client.Called{Value: executed.Value, Error: executed.Error, Look: executed.Look}, err
}

// WatchDaemon calls onStall if the daemon stops answering, until stop is called.
// It is for the fast start, which has no client.Client to notice that.
func WatchDaemon(onStall func(error)) (stop func()) {
	dir, err := home.Resolve("")
	if err != nil {
		return func() {}
	}
	return home.WatchDaemon(dir, onStall)
}
