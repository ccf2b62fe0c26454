package host

import (
	"context"
	"encoding/json"
	"io"

	"github.com/webhelm/webhelm/host/client"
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
	if err != nil || c.version != version.Number || !express.IsPlain(c.args) {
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
	value, err := d.runCommand(ctx, c, frameWriter{outbox, express.Stdout}, frameWriter{outbox, express.Stderr})
	answer, status := express.AppendFrame(nil, express.Stdout, printing.Value(value)), "\x00"
	if err != nil {
		answer, status = express.AppendFrame(answer, express.Stderr, printing.Failure(err)), "\x01"
	}
	_ = outbox.Send(express.AppendFrame(answer, express.Exit, status)) // a client that left needs no answer
}

func (d *daemon) runCommand(ctx context.Context, c command, stdout, stderr io.Writer) (json.RawMessage, error) {
	if c.args[2] == "call" {
		result, err := d.callHelper(ctx, callParams{sessionParams: sessionParams{c.args[3]}, Helper: c.args[4], Argv: c.args[5:]})
		if err != nil {
			return nil, err
		}
		return plainjson.Marshal(result)
	}
	code, err := textfile.Decode("standard input", c.input)
	if err != nil {
		return nil, err
	}
	script := client.Script{SessionID: c.args[3], Code: code, BriefTraceback: true, Stdout: stdout, Stderr: stderr}
	executed, err := d.execScript(ctx, execParams{Script: script})
	if err == nil && executed.Error != nil {
		err = executed.Error
	}
	return executed.Value, err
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
