package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/textfile"
)

func secretCommand() *cli.Command {
	return &cli.Command{
		Name:        "secret",
		Usage:       "keep passwords and one-time codes that agents type without seeing them",
		Description: example("webhelm secret set github --for github.com"),
		Subcommands: []*cli.Command{
			{
				Name: "set", ArgsUsage: "NAME", Usage: "store a secret, from a hidden prompt or standard input", Action: setSecret,
				Description: example("webhelm secret set github --for github.com", "webhelm secret set github-code --for github.com --totp"),
				Flags: []cli.Flag{
					&cli.StringSliceFlag{Name: "for", Usage: "a `HOST` or *.domain into which it may be typed; repeatable"},
					&cli.BoolFlag{Name: "totp", Usage: "the value is a base32 seed or an otpauth:// address, and its current code is typed", DisableDefaultText: true},
					&cli.StringFlag{Name: "command", Usage: "store no value, and run the shell command `CMD` for it at each use"},
				},
			},
			{
				Name: "list", Usage: "list the secrets' names and hosts", Description: example("webhelm secret list"),
				Action: func(c *cli.Context) error {
					if err := wantArgs(c, 0, 0); err != nil {
						return err
					}
					return callAndPrint(c, "secret.list", nil)
				},
			},
			{
				Name: "delete", ArgsUsage: "NAME", Usage: "remove a secret", Description: example("webhelm secret delete github"),
				Action: func(c *cli.Context) error {
					if err := wantArgs(c, 1, 1); err != nil {
						return err
					}
					return callAndPrint(c, "secret.delete", map[string]any{"name": c.Args().First()})
				},
			},
		},
	}
}

func setSecret(c *cli.Context) (err error) {
	switch {
	case c.NArg() == 0:
		return misuse(c, "expected NAME")
	case c.NArg() > 1: // it may be the value, so it is not repeated
		return misuse(c, "give only the name; the value comes from a prompt or standard input")
	case !c.IsSet("for"):
		return misuse(c, "name the secret's site with --for HOST")
	case c.IsSet("command") && strings.TrimSpace(c.String("command")) == "":
		return misuse(c, "--command is empty")
	}
	params := map[string]any{"name": c.Args().First(), "for": c.StringSlice("for"), "totp": c.Bool("totp"), "command": c.String("command")}
	if !c.IsSet("command") {
		if params["value"], err = readSecret(c); err != nil {
			return err
		}
	}
	return callAndPrint(c, "secret.set", params)
}

func readSecret(c *cli.Context) (string, error) {
	stdin := int(os.Stdin.Fd())
	if !term.IsTerminal(stdin) {
		text, err := textfile.Read("-")
		return strings.TrimSuffix(text, "\n"), err
	}
	before, err := term.GetState(stdin)
	if err != nil {
		return "", err
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	fmt.Fprint(os.Stderr, "Value (not shown): ")
	defer fmt.Fprintln(os.Stderr)
	var typed []byte
	done := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(stdin)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return "", fault.New(fault.InvalidArgument, "no value was typed").Then("type it and press Enter")
		}
		return textfile.Decode("the value", typed)
	case <-ctx.Done(): // Ctrl-C would leave the terminal without its echo
		_ = term.Restore(stdin, before)
		return "", ctx.Err()
	}
}
