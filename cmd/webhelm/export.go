package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/printing"
)

func sessionExportCommand() *cli.Command {
	return &cli.Command{
		Name:        "export",
		Usage:       "print a pipeline that replays what a session did; passwords become its arguments",
		ArgsUsage:   "ID",
		Description: example("webhelm session export $ID --out login.json"),
		Flags:       []cli.Flag{&cli.StringFlag{Name: "out", Usage: "write the pipeline to `FILE`"}},
		Action:      exportSession,
	}
}

func exportSession(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	var exported struct {
		Pipeline json.RawMessage
		Warnings []string
	}
	if err := daemon.Call(c.Context, "session.export", map[string]string{"session_id": c.Args().First()}, &exported); err != nil {
		return err
	}
	for _, warning := range exported.Warnings {
		fmt.Fprintln(os.Stderr, "webhelm: cannot replay:", printing.OneLine(warning))
	}
	out := c.String("out")
	if out == "" {
		return printJSON(exported.Pipeline)
	}
	if err := os.WriteFile(out, indented(exported.Pipeline), 0o644); err != nil {
		return fault.New(fault.FileError, "cannot write the pipeline: %v", err).Then("check the path given to --out")
	}
	return printJSON(map[string]any{"path": out, "warnings": exported.Warnings})
}
