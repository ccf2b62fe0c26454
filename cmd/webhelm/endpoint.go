package main

import "github.com/urfave/cli/v2"

func sessionEndpointCommand() *cli.Command {
	return &cli.Command{
		Name:        "endpoint",
		Usage:       "print a CDP address at which Playwright or Puppeteer sees only this session's tabs",
		ArgsUsage:   "ID",
		Description: example("webhelm session endpoint $ID"),
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1, 1); err != nil {
				return err
			}
			return callAndPrint(c, "session.endpoint", map[string]string{"session_id": c.Args().First()})
		},
	}
}
