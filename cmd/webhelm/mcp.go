package main

import (
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host"
	"github.com/webhelm/webhelm/workspace"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name:        "mcp",
		Usage:       "serve the browser, platform and harness tools to MCP clients",
		Description: example("claude mcp add webhelm -- webhelm mcp --tools core"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "tools", Value: "all", Usage: "`LIST`: core, the most used browser tools, or all"},
			&cli.IntFlag{Name: "http", DefaultText: "stdio", Usage: "serve HTTP on this loopback `PORT`, and print the address; 0 is any"},
			&cli.BoolFlag{Name: "no-look", Usage: "end an action with a look only if its call has look=true"},
			workspaceFlag(),
			allowFlag(),
			writesFlag(),
			recordFlag(),
			identityFlag(),
			isolatedFlag(),
			&cli.StringFlag{Name: "browser", Usage: "default `KIND` of browser, as for session start"},
			&cli.BoolFlag{Name: "trust-profiles", Usage: "let harness_init take cdpUrl, userDataDir, executablePath and debugPort", DisableDefaultText: true},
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
			options := host.MCPOptions{
				Client: clientOptions(c), Browser: c.String("browser"), TrustProfiles: c.Bool("trust-profiles"),
				CoreTools: tools == "core", NoLook: c.Bool("no-look"),
			}
			if !c.IsSet("http") {
				return host.ServeMCP(ctx, options)
			}
			port := c.Int("http")
			if port < 0 || port > math.MaxUint16 {
				return misuse(c, "--http is %d, and must be a port from 0 to 65535", port)
			}
			return host.ServeMCPOverHTTP(ctx, options, port, func(url string) error { return printText(fmt.Sprintf("{\"url\": %q}\n", url)) })
		},
	}
}
