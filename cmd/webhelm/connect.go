package main

import (
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host"
	"github.com/webhelm/webhelm/host/client"
)

func clientOptions(c *cli.Context) client.Options {
	binary, _ := os.Executable() // without it the client looks on PATH
	return client.Options{
		Binary: binary, Version: host.Version(), Workspace: c.String("workspace"), Allow: c.StringSlice("allow"), Writes: c.String("writes"),
		Identity: c.String("identity"), Isolated: c.Bool("isolated"), Record: c.Bool("record"), Downloads: c.String("downloads"),
	}
}

// connect reaches the daemon, and starts it if need be. The connection ends with the program.
func connect(c *cli.Context) (*client.Client, error) {
	return client.Connect(c.Context, clientOptions(c))
}

// interruptible returns a context that the first Ctrl-C ends, so that the
// daemon can clean up and answer. The second ends the program.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// callAndPrint runs an RPC method and prints its result as JSON.
func callAndPrint(c *cli.Context, method string, params any) error {
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	var result json.RawMessage
	if err := daemon.Call(c.Context, method, params, &result); err != nil {
		return err
	}
	return printJSON(result)
}
