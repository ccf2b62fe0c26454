package main

import "github.com/urfave/cli/v2"

func sessionEndpointCommand() *cli.Command {
	return &cli.Command{
		Name:        "endpoint",
		Usage:       "print a CDP address at which Playwright or Puppeteer sees only this session's tabs",
		ArgsUsage:   "ID",
		Description: example("webhelm session endpoint $ID"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "new-tabs", Usage: "answer a client's request for a page by running new_tab()"}},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1, 1); err != nil {
				return err
			}
			return callAndPrint(c, "session.endpoint", map[string]any{"session_id": c.Args().First(), "new_tabs": c.Bool("new-tabs")})
		},
	}
}
