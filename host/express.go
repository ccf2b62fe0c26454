package host

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/express"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/internal/printing"
	"github.com/webhelm/webhelm/internal/textfile"
	"github.com/webhelm/webhelm/internal/version"
)

// command is a whole run of the command line, as its early path hands it over.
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
		if room -= express.HeaderSize + express.DataSize(header); room < 0 {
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

// isPlain reports whether the command prints a bare result, so that no flag of the command line's own matters.
func (c command) isPlain() bool {
	if c.version != version.Number || len(c.args) < 4 {
		return false
	}
	if c.args[2] == "exec" {
		return !strings.HasPrefix(strings.ToLower(filepath.Base(c.args[0])), "browser-workspace")
	}
	return len(c.args) > 4 && !strings.HasPrefix(c.args[4], "-") && !slices.Contains(c.args, "--json") && !slices.Contains(c.args, "--help")
}

type frameWriter struct {
	conn    io.Writer
	writing *sync.Mutex
	kind    byte
}

func (w frameWriter) Write(data []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	_, err := w.conn.Write(express.AppendFrame(nil, w.kind, data))
	return len(data), err
}

// serveExpress runs `session exec` or `session call` and answers with what the command line would print.
func (d *daemon) serveExpress(ctx context.Context, _ json.RawMessage, conn io.ReadWriteCloser) {
	c, err := readCommand(conn)
	if err != nil || !c.isPlain() {
		_, _ = conn.Write(express.AppendFrame(nil, express.Declined, "")) // a client that left needs no answer
		return
	}
	ctx, cancel := context.WithCancel(settings.With(ctx, c.caller))
	defer cancel()
	go func() {
		_, _ = conn.Read(make([]byte, 1)) // returns when the client interrupts or leaves
		cancel()
	}()
	var writing sync.Mutex
	value, err := d.runCommand(ctx, c, frameWriter{conn, &writing, express.Stdout}, frameWriter{conn, &writing, express.Stderr})
	answer, status := express.AppendFrame(nil, express.Stdout, printing.Value(value)), "\x00"
	if err != nil {
		answer, status = express.AppendFrame(answer, express.Stderr, printing.Failure(err)), "\x01"
	}
	writing.Lock()
	defer writing.Unlock()
	_, _ = conn.Write(express.AppendFrame(answer, express.Exit, status))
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
	executed, err := d.execScript(ctx, execParams{Script: client.Script{SessionID: c.args[3], Code: code, Stdout: stdout, Stderr: stderr}})
	if err == nil && executed.Error != nil {
		err = executed.Error
	}
	return executed.Value, err
}
