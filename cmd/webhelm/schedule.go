package main

import (
	"github.com/urfave/cli/v2"
)

func scheduleCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:        "schedule",
			Usage:       "run a routine at set times, with your login; `install --autostart` keeps that up after a reboot",
			ArgsUsage:   "NAME",
			Description: example(`webhelm routine schedule export-orders --cron "0 8 * * 1-5" --downloads ~/Reports`),
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "cron", Usage: "minute, hour, day, month and weekday of the `TIMES`, in local time"},
				&cli.StringSliceFlag{Name: "arg", KeepSpace: true, Usage: "give a parameter its value, as `NAME=TEXT`"},
				&cli.StringFlag{Name: "on-failure", Usage: "have the shell run `CMD` after a failure, with the report as JSON on its standard input"},
				downloadsFlag(),
				browserKindFlag(),
				workspaceFlag(),
				allowFlag(),
				writesFlag(),
				recordFlag(),
				identityFlag(),
			},
			Action: scheduleRoutine,
		},
		{
			Name:        "schedules",
			Usage:       "list the schedules, each with its next time and how its last run ended",
			Description: example("webhelm routine schedules"),
			Action: func(c *cli.Context) error {
				if err := wantArgs(c, 0, 0); err != nil {
					return err
				}
				return callAndPrint(c, "routine.schedules", nil)
			},
		},
		{
			Name:        "unschedule",
			Usage:       "remove one schedule by its id, or all of a routine's",
			ArgsUsage:   "ID|NAME",
			Description: example("webhelm routine unschedule export-orders"),
			Action: func(c *cli.Context) error {
				if err := wantArgs(c, 1, 1); err != nil {
					return err
				}
				return callAndPrint(c, "routine.unschedule", map[string]any{"name": c.Args().First()})
			},
		},
	}
}

func scheduleRoutine(c *cli.Context) error {
	if !c.IsSet("cron") {
		return misuse(c, `give the times, as in --cron "0 8 * * 1-5"`)
	}
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	args, err := namedTexts(c, "arg")
	if err != nil {
		return err
	}
	return callAndPrint(c, "routine.schedule", map[string]any{
		"name": c.Args().First(), "args": args, "cron": c.String("cron"), "browser": c.String("browser"), "on_failure": c.String("on-failure"),
	})
}
