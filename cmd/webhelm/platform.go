package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/printing"
	"github.com/webhelm/webhelm/internal/textfile"
)

func platformCommand() *cli.Command {
	return &cli.Command{
		Name:        "platform",
		Usage:       "run a site's ready-made actions",
		Description: example("webhelm platform run generic open --url https://example.com"),
		Subcommands: []*cli.Command{
			{
				Name:        "list",
				Usage:       "list the platforms, built in and your own",
				Description: example("webhelm platform list"),
				Action:      listPlatforms,
			},
			{
				Name:        "profile",
				Usage:       "show a platform's fields, media limits and capabilities",
				ArgsUsage:   "PLATFORM",
				Description: example("webhelm platform profile wechat-channels"),
				Action: func(c *cli.Context) error {
					if err := wantArgs(c, 1, 1); err != nil {
						return err
					}
					return callAndPrint(c, "platform.profile", map[string]string{"platform": c.Args().First()})
				},
			},
			platformRunCommand(),
			platformQueueCommand(),
		},
	}
}

func listPlatforms(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	var list struct{ Platforms, Warnings []string }
	if _, err := callInterruptibly(c, "platform.list", nil, &list); err != nil {
		return err
	}
	for _, warning := range list.Warnings {
		fmt.Fprintln(os.Stderr, "webhelm: warning:", printing.OneLine(warning))
	}
	return printJSON(list.Platforms)
}

// callInterruptibly runs a method whose work Ctrl-C cancels and waits out. It
// returns the result whole, and decodes it into view.
func callInterruptibly(c *cli.Context, method string, params, view any) (result json.RawMessage, err error) {
	daemon, err := connect(c)
	if err != nil {
		return nil, err
	}
	ctx, _ := interruptible(c.Context)
	if err := daemon.Call(ctx, method, params, &result); err != nil {
		return nil, err
	}
	return result, json.Unmarshal(result, view)
}

func platformRunCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run an action in a session that is stopped afterwards",
		ArgsUsage: "PLATFORM ACTION",
		Description: example(
			"webhelm platform run generic open --url https://example.com",
			"webhelm platform run chatgpt new-turn --config turn.json",
		),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "config", Usage: "read the action's config, a JSON object, from `FILE` (- is standard input)"},
			&cli.StringFlag{Name: "url", Usage: "start at `URL`"},
			&cli.StringFlag{Name: "session-id", Usage: "borrow the session `ID`, and leave it running"},
			&cli.StringFlag{Name: "mode", Usage: "new-turn's `MODE`: async (default) or sync"},
			&cli.StringFlag{Name: "browser", Usage: "`KIND` of browser, as for session start"},
			&cli.StringFlag{Name: "wait", Usage: "queue for up to `D` when there is no room for a tab"},
			&cli.StringFlag{Name: "timeout", Usage: "interrupt the action after `D` (default: 15m)"},
			workspaceFlag(),
			allowFlag(),
			writesFlag(),
			recordFlag(),
			identityFlag(),
			isolatedFlag(),
		},
		Action: runPlatform,
	}
}

// checkBorrowing refuses the flags of a new session beside the one that names a session to borrow.
func checkBorrowing(c *cli.Context, flag string) error {
	switch {
	case !c.IsSet(flag):
	case c.String(flag) == "": // most likely an unset shell variable
		return misuse(c, "--%s is empty", flag)
	case c.IsSet("allow") || c.IsSet("browser"):
		return misuse(c, "a borrowed session keeps its own browser and hosts, so --%s excludes --browser and --allow", flag)
	case c.IsSet("writes") || c.Bool("record"):
		return misuse(c, "a borrowed session keeps its own settings, so --%s excludes --writes and --record", flag)
	case c.IsSet("identity") || c.Bool("isolated"):
		return misuse(c, "a borrowed session keeps its own logins, so --%s excludes --identity and --isolated", flag)
	}
	return nil
}

func runPlatform(c *cli.Context) (err error) {
	if err := wantArgs(c, 2, 2); err != nil {
		return err
	}
	if c.IsSet("mode") && c.String("mode") == "" {
		return misuse(c, "--mode is empty")
	}
	if err := checkBorrowing(c, "session-id"); err != nil {
		return err
	}
	params := map[string]any{
		"platform": c.Args().Get(0), "action": c.Args().Get(1),
		"url": c.String("url"), "session_id": c.String("session-id"), "mode": c.String("mode"), "browser": c.String("browser"),
	}
	for _, flag := range []string{"wait", "timeout"} {
		params[flag], err = seconds(c, flag)
		if err != nil {
			return err
		}
	}
	if c.IsSet("config") {
		params["config"], err = textfile.ReadJSON(c.String("config"))
		if err != nil {
			return err
		}
	}
	var run struct {
		Result struct {
			OK      bool
			Code    fault.Code
			Message string
		}
	}
	whole, err := callInterruptibly(c, "platform.run", params, &run)
	if err == nil {
		err = printJSON(whole)
	}
	if err == nil && !run.Result.OK {
		err = fault.New(run.Result.Code, "%s", run.Result.Message)
	}
	return err
}

func platformQueueCommand() *cli.Command {
	flag := func(name, usage string) cli.Flag {
		return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
	}
	return &cli.Command{
		Name:        "queue",
		Usage:       "see and settle the messages that chatgpt new-turn has queued",
		Description: example("webhelm platform queue list"),
		Subcommands: []*cli.Command{
			{
				Name:        "list",
				Usage:       "list the unfinished messages in order",
				Description: example("webhelm platform queue list --all"),
				Flags:       []cli.Flag{flag("all", "include sent and cancelled ones")},
				Action: func(c *cli.Context) error {
					if err := wantArgs(c, 0, 0); err != nil {
						return err
					}
					return callAndPrint(c, "queue.list", map[string]bool{"all": c.Bool("all")})
				},
			},
			{
				Name:        "resolve",
				Usage:       "settle an uncertain or blocked message, which frees its thread",
				ArgsUsage:   "ID --sent|--retry|--cancel",
				Description: example("webhelm platform queue resolve $ITEM --sent"),
				Flags: []cli.Flag{
					flag("sent", "it is in the conversation"),
					flag("retry", "it is not, so send it"),
					flag("cancel", "drop it; this also takes one that still waits"),
				},
				Action: resolveQueueItem,
			},
		},
	}
}

func resolveQueueItem(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	var chosen []string
	for _, resolution := range []string{"sent", "retry", "cancel"} {
		if c.Bool(resolution) {
			chosen = append(chosen, resolution)
		}
	}
	if len(chosen) != 1 {
		return misuse(c, "give exactly one of --sent, --retry and --cancel")
	}
	return callAndPrint(c, "queue.resolve", map[string]string{"id": c.Args().First(), "resolution": chosen[0]})
}
