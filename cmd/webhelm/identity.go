package main

import (
	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/workspace"
)

// identityFlag and isolatedFlag are read by connect, and so hold for every session that the command starts.
func identityFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "identity",
		Usage: "use the cookies and storage called `NAME`, whose logins are kept",
		Action: func(c *cli.Context, name string) error {
			switch {
			case name == "": // most likely an unset shell variable
				return misuse(c, "--identity is empty")
			case c.Bool("isolated"):
				return misuse(c, "--identity excludes --isolated")
			}
			return workspace.CheckIdentity(name)
		},
	}
}

func isolatedFlag() cli.Flag {
	return &cli.BoolFlag{Name: "isolated", Usage: "use empty cookies and storage that end with the session", DisableDefaultText: true}
}

func identityCommand() *cli.Command {
	return &cli.Command{
		Name:        "identity",
		Usage:       "manage the separate logins that --identity makes",
		Description: example("webhelm identity list"),
		Subcommands: []*cli.Command{
			{
				Name:        "list",
				Usage:       "list the identities, and the sessions that use each",
				Description: example("webhelm identity list"),
				Action: func(c *cli.Context) error {
					if err := wantArgs(c, 0, 0); err != nil {
						return err
					}
					return callAndPrint(c, "identity.list", nil)
				},
			},
			{
				Name:        "delete",
				Usage:       "forget an identity's cookies and storage",
				ArgsUsage:   "NAME",
				Description: example("webhelm identity delete work"),
				Flags:       []cli.Flag{&cli.BoolFlag{Name: "force", Usage: "stop its sessions first", DisableDefaultText: true}},
				Action: func(c *cli.Context) error {
					if err := wantArgs(c, 1, 1); err != nil {
						return err
					}
					return callAndPrint(c, "identity.delete", map[string]any{"name": c.Args().First(), "force": c.Bool("force")})
				},
			},
		},
	}
}
