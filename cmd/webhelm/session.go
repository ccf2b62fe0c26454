package main

import (
	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/client"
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
		Description: example("webhelm session start --url https://example.com --allow example.com"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "url", Usage: "the first page's `URL`"},
			&cli.StringFlag{Name: "browser", Usage: "`KIND`: managed (default), personal, personal:NAME or grid"},
			&cli.StringFlag{Name: "wait", Usage: "queue for up to `D` (90s, 2m) when there is no room for a tab"},
			allowFlag(),
			&cli.StringFlag{Name: "workspace", Hidden: true},
		},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			wait, err := seconds(c, "wait")
			if err != nil {
				return err
			}
			return callAndPrint(c, "session.start", client.StartOptions{
				URL: c.String("url"), Browser: c.String("browser"), Workspace: c.String("workspace"), WaitSeconds: wait,
			})
		},
	}
}

func sessionListCommand() *cli.Command {
	return &cli.Command{
		Name:        "list",
		Usage:       "list the sessions",
		Description: example("webhelm session list"),
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			return callAndPrint(c, "session.list", nil)
		},
	}
}

func sessionLogCommand() *cli.Command {
	return &cli.Command{
		Name:        "log",
		Usage:       "show what a session did, also after it has stopped",
		ArgsUsage:   "ID",
		Description: example("webhelm session log $ID"),
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1, 1); err != nil {
				return err
			}
			return callAndPrint(c, "session.log", map[string]string{"session_id": c.Args().First()})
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
