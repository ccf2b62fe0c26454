package main

import (
	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host"
	"github.com/webhelm/webhelm/workspace"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name:        "mcp",
		Usage:       "serve the browser, platform and harness tools to an MCP client, on stdio",
		Description: example("claude mcp add webhelm -- webhelm mcp --tools core"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "tools", Value: "all", Usage: "`LIST`: core, the most used browser tools, or all"},
			&cli.BoolFlag{Name: "no-look", Usage: "end an action with a look only if its call has look=true"},
			allowFlag(),
			writesFlag(),
			identityFlag(),
			isolatedFlag(),
			&cli.StringFlag{Name: "browser", Usage: "default `KIND` of browser, as for session start"},
			&cli.BoolFlag{Name: "trust-profiles", Usage: "let harness_init take cdpUrl, userDataDir and executablePath", DisableDefaultText: true},
		},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			tools := c.String("tools")
			if tools != "core" && tools != "all" {
				return misuse(c, "--tools is %q, and must be core or all", tools)
			}
			// A mistyped host is for the person who starts the server to see, not for the model.
			if _, err := workspace.ParseHosts(c.StringSlice("allow")); err != nil {
				return err
			}
			ctx, _ := interruptible(c.Context)
			return host.ServeMCP(ctx, host.MCPOptions{
				Client: clientOptions(c), Browser: c.String("browser"), TrustProfiles: c.Bool("trust-profiles"),
				CoreTools: tools == "core", NoLook: c.Bool("no-look"),
			})
		},
	}
}
