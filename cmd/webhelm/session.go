package main

import (
	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/internal/printing"
)

func sessionCommand() *cli.Command {
	return &cli.Command{
		Name:        "session",
		Usage:       "work in tabs that no other agent can touch",
		Description: example("webhelm session start --url https://example.com"),
		Subcommands: []*cli.Command{
			sessionStartCommand(),
			sessionExecCommand(),
			sessionCallCommand(),
			sessionListCommand(),
			sessionLogCommand(),
			sessionReportCommand(),
			sessionExportCommand(),
			sessionEndpointCommand(),
			sessionStopCommand(),
		},
	}
}

func sessionStartCommand() *cli.Command {
	return &cli.Command{
		Name:        "start",
		Usage:       "open a tab, and print the session's id once the page has loaded",
		Description: example("webhelm session start --url https://example.com --name mail --look"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "url", Usage: "the first page's `URL`"},
			&cli.StringFlag{Name: "name", Usage: "a `NAME` that works wherever the id does"},
			&cli.BoolFlag{Name: "offered", Usage: "start on the newest tab that the person has offered to lend"},
			lookFlag(),
			&cli.StringFlag{Name: "browser", Usage: "`KIND`: managed (default), personal, personal:NAME or grid"},
			&cli.StringFlag{Name: "wait", Usage: "queue for up to `D` (90s, 2m) when there is no room for a tab"},
			workspaceFlag(),
			allowFlag(),
			writesFlag(),
			recordFlag(),
			identityFlag(),
			isolatedFlag(),
			jsonFlag(),
		},
		Action: startSession,
	}
}

func startSession(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	wait, err := seconds(c, "wait")
	if err != nil {
		return err
	}
	options := client.StartOptions{
		URL: c.String("url"), Browser: c.String("browser"), WaitSeconds: wait,
		Name: c.String("name"), Look: c.Bool("look"), Offered: c.Bool("offered"),
	}
	if c.IsSet("name") && options.Name == "" {
		return misuse(c, "--name is empty")
	}
	if !options.Look || c.Bool("json") {
		return callAndPrint(c, "session.start", options)
	}
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	started, err := daemon.StartSession(c.Context, options)
	if err != nil {
		return err
	}
	line := plainjson.Must(struct {
		SessionID string `json:"session_id"`
		Name      string `json:"name,omitempty"`
	}{started.SessionID, started.Name})
	return printText(printing.Value(line) + printing.Line(started.Look))
}

func sessionListCommand() *cli.Command {
	return &cli.Command{
		Name:        "list",
		Usage:       "list the sessions",
		Description: example("webhelm session list"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "include the sessions that have stopped", DisableDefaultText: true}},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			return callAndPrint(c, "session.list", map[string]bool{"all": c.Bool("all")})
		},
	}
}

func sessionStopCommand() *cli.Command {
	return &cli.Command{
		Name:        "stop",
		Usage:       "close a session's tabs and their popups",
		ArgsUsage:   "ID | --all",
		Description: example("webhelm session stop $ID"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "stop every session", DisableDefaultText: true}},
		Action: func(c *cli.Context) error {
			ids := 1
			if c.Bool("all") {
				ids = 0
			}
			if err := wantArgs(c, ids, ids); err != nil {
				return err
			}
			return callAndPrint(c, "session.stop", map[string]any{"session_id": c.Args().First(), "all": c.Bool("all")})
		},
	}
}
