package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/printing"
)

func routineCommand() *cli.Command {
	return &cli.Command{
		Name:        "routine",
		Usage:       "save a task that was done once, and run it again",
		Description: example(`webhelm routine save $ID order --param item="Blue kettle"`, "webhelm routine run order --arg item=Radio"),
		Subcommands: append([]*cli.Command{
			{
				Name:        "save",
				Usage:       "save a session's steps as a routine, and print them numbered",
				ArgsUsage:   "SESSION NAME",
				Description: example(`webhelm routine save $ID order --param item="Blue kettle" --about "Order one item"`),
				Flags: []cli.Flag{
					&cli.StringSliceFlag{Name: "param", KeepSpace: true, Usage: "make a parameter of a text that was typed, chosen or named a row, as `NAME=TEXT`"},
					&cli.StringFlag{Name: "about", Usage: "`TEXT` that says what it does"},
					&cli.StringFlag{Name: "steps", Usage: "keep only the steps in `LIST`, such as 1,2-4?,6- where ? makes them optional"},
				},
				Action: saveRoutine,
			},
			routineRunCommand(),
			{
				Name:        "list",
				Usage:       "list the routines, with their sites and parameters",
				Description: example("webhelm routine list"),
				Action:      listRoutines,
			},
			{
				Name:        "show",
				Usage:       "check a routine's file, and print it",
				ArgsUsage:   "NAME",
				Description: example("webhelm routine show order"),
				Action:      showRoutine,
			},
			{
				Name:        "delete",
				Usage:       "delete a routine's file",
				ArgsUsage:   "NAME",
				Description: example("webhelm routine delete order"),
				Action: func(c *cli.Context) error {
					if err := wantArgs(c, 1, 1); err != nil {
						return err
					}
					return callAndPrint(c, "routine.delete", map[string]string{"name": c.Args().First()})
				},
			},
			{
				Name:        "runs",
				Usage:       "list the latest runs, newest first",
				ArgsUsage:   "[NAME]",
				Description: example("webhelm routine runs order --limit 5"),
				Flags:       []cli.Flag{&cli.UintFlag{Name: "limit", Value: 20, Usage: "list up to `N` runs"}},
				Action: func(c *cli.Context) error {
					if err := wantArgs(c, 0, 1); err != nil {
						return err
					}
					return callAndPrint(c, "routine.runs", map[string]any{"name": c.Args().First(), "limit": c.Uint("limit")})
				},
			},
		}, scheduleCommands()...),
	}
}

// namedTexts reads a repeated flag of the form NAME=TEXT.
func namedTexts(c *cli.Context, flag string) (map[string]string, error) {
	texts := map[string]string{}
	for _, given := range c.StringSlice(flag) {
		name, text, ok := strings.Cut(given, "=")
		if !ok || name == "" {
			return nil, misuse(c, "--%s takes NAME=TEXT", flag) // the word may be a password
		}
		if _, twice := texts[name]; twice {
			return nil, misuse(c, "--%s %.60s is given twice", flag, name)
		}
		texts[name] = text
	}
	return texts, nil
}

func saveRoutine(c *cli.Context) error {
	if err := wantArgs(c, 2, 2); err != nil {
		return err
	}
	params, err := namedTexts(c, "param")
	if err != nil {
		return err
	}
	return callAndPrint(c, "routine.save", map[string]any{
		"session_id": c.Args().Get(0), "name": c.Args().Get(1), "params": params, "about": c.String("about"), "steps": c.String("steps"),
	})
}

func listRoutines(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	var list struct{ Warnings []string }
	whole, err := callInterruptibly(c, "routine.list", nil, &list)
	if err != nil {
		return err
	}
	for _, warning := range list.Warnings {
		fmt.Fprintln(os.Stderr, "webhelm: warning:", printing.OneLine(warning))
	}
	return printJSON(whole)
}

func showRoutine(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	var shown struct{ Path, Text string }
	if _, err := callInterruptibly(c, "routine.show", map[string]string{"name": c.Args().First()}, &shown); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "#", shown.Path)
	_, err := fmt.Print(shown.Text) // YAML has no control characters
	return err
}

func routineRunCommand() *cli.Command {
	return &cli.Command{
		Name:        "run",
		Usage:       "run a routine: as it was recorded, or not at all",
		ArgsUsage:   "NAME",
		Description: example("webhelm routine run order --arg item=Radio", "webhelm routine run order --arg item=Radio --writes deny"),
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "arg", KeepSpace: true, Usage: "give a parameter its value, as `NAME=TEXT`"},
			&cli.StringFlag{Name: "session", Usage: "run in the session `ID`, and leave its tab as the run leaves it"},
			&cli.IntFlag{Name: "from", Value: 1, Usage: "begin at the step numbered `STEP`"},
			&cli.StringFlag{Name: "browser", Usage: "`KIND` of browser, as for session start"},
			&cli.StringFlag{Name: "wait", Usage: "queue for up to `D` when there is no room for a tab"},
			&cli.StringFlag{Name: "timeout", Usage: "interrupt the run after `D` (default: 15m)"},
			workspaceFlag(),
			allowFlag(),
			writesFlag(),
			recordFlag(),
			identityFlag(),
			isolatedFlag(),
		}, eachFlags()...),
		Action: runRoutine,
	}
}

// routineRunParams reads the flags of `routine run` as the params of routine.run.
func routineRunParams(c *cli.Context) (params map[string]any, err error) {
	if err := wantArgs(c, 1, 1); err != nil {
		return nil, err
	}
	if err := checkBorrowing(c, "session"); err != nil {
		return nil, err
	}
	if c.Int("from") < 1 {
		return nil, misuse(c, "--from is %d, and steps are numbered from 1", c.Int("from"))
	}
	params = map[string]any{"name": c.Args().First(), "session_id": c.String("session"), "from": c.Int("from"), "browser": c.String("browser")}
	if params["args"], err = namedTexts(c, "arg"); err != nil {
		return nil, err
	}
	for _, flag := range []string{"wait", "timeout"} {
		if params[flag], err = seconds(c, flag); err != nil {
			return nil, err
		}
	}
	return params, nil
}

func runRoutine(c *cli.Context) error {
	params, err := routineRunParams(c)
	if err != nil {
		return err
	}
	if c.IsSet("each") {
		return runEach(c, params)
	}
	var run struct{ Error *fault.Error }
	whole, err := callInterruptibly(c, "routine.run", params, &run)
	if err == nil {
		err = printJSON(whole)
	}
	if err == nil && run.Error != nil {
		return run.Error
	}
	return err
}
