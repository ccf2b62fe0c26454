package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/textfile"
)

func harnessCommand() *cli.Command {
	return &cli.Command{
		Name:        "harness",
		Usage:       "run platform actions in named profiles, on demand or at an interval",
		Description: example("webhelm harness execute script.json"),
		Subcommands: []*cli.Command{
			harnessOperation("execute", "FILE", "run or schedule an execution script (- is standard input)", "script.json", fileParam("script"), workspaceFlag()),
			harnessOperation("init", "FILE", "create a profile or replace its config (- is standard input)", "profile.json", fileParam("config")),
			harnessOperation("list", "", "list the profiles", "", nil),
			harnessOperation("bootstrap", "NAME", "open a window in which to log in to a profile", "shop", bootstrapParams,
				&cli.BoolFlag{Name: "close", Usage: "close the window, which saves the login", DisableDefaultText: true}),
			harnessOperation("run", "NAME [ACTION]", "run an action in a profile", `shop open --args '{"url": "https://example.com"}'`, runParams,
				workspaceFlag(),
				&cli.StringFlag{Name: "args", Usage: "the action's arguments, as a `JSON` object"},
				&cli.BoolFlag{Name: "force", Usage: "ignore a trigger's lease", DisableDefaultText: true}),
			harnessOperation("start", "NAME", "start running a profile at its interval", "shop", nil, workspaceFlag()),
			harnessOperation("status", "NAME", "show a profile's state and config", "shop", nil),
			harnessOperation("stop", "NAME", "stop a profile's schedule, and keep its login", "shop", nil),
		},
	}
}

// paramsReader adds to a harness method's params, which start as the profile's name.
type paramsReader func(c *cli.Context, params map[string]any) error

func harnessOperation(name, argsUsage, usage, exampleArgs string, read paramsReader, flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: name, ArgsUsage: argsUsage, Usage: usage, Flags: flags,
		Description: example(strings.TrimSpace("webhelm harness " + name + " " + exampleArgs)),
		Action: func(c *cli.Context) error {
			most := len(strings.Fields(argsUsage))
			if err := wantArgs(c, min(most, 1), most); err != nil {
				return err
			}
			params := map[string]any{"name": c.Args().First()}
			if read != nil {
				if err := read(c, params); err != nil {
					return err
				}
			}
			return callHarness(c, "harness."+name, params)
		},
	}
}

func callHarness(c *cli.Context, method string, params any) error {
	var result struct {
		Status string
		Code   fault.Code
		Issues []struct{ Path, Reason string }
	}
	whole, err := callInterruptibly(c, method, params, &result)
	if err == nil {
		err = printJSON(whole)
	}
	if err == nil && result.Status == "rejected" {
		first := result.Issues[0]
		err = fault.New(result.Code, "%s", strings.TrimPrefix(first.Path+": "+first.Reason, ": ")).Then("correct the script; nothing was changed")
	}
	return err
}

func fileParam(key string) paramsReader {
	return func(c *cli.Context, params map[string]any) (err error) {
		params[key], err = textfile.ReadJSON(c.Args().First())
		return err
	}
}

func bootstrapParams(c *cli.Context, params map[string]any) error {
	if c.Bool("close") {
		params["operation"] = "close"
	}
	return nil
}

func runParams(c *cli.Context, params map[string]any) (err error) {
	params["action"], params["force"] = c.Args().Get(1), c.Bool("force")
	if c.IsSet("args") {
		params["args"], err = textfile.JSON("--args", c.String("args"))
	}
	return err
}
