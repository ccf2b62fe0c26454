package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/internal/printing"
)

// recordFlag is read by connect, like allowFlag.
func recordFlag() cli.Flag {
	return &cli.BoolFlag{Name: "record", Usage: "keep a picture of each step, for session report", DisableDefaultText: true}
}

func sessionLogCommand() *cli.Command {
	return &cli.Command{
		Name:        "log",
		Usage:       "show what a session did and sent, also after it has stopped",
		ArgsUsage:   "ID",
		Description: example("webhelm session log $ID --text"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "text", Usage: "print lines for a person in place of JSON", DisableDefaultText: true}},
		Action:      printLog,
	}
}

func printLog(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	if !c.Bool("text") {
		return callAndPrint(c, "session.log", map[string]string{"session_id": c.Args().First()})
	}
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	log, err := daemon.Log(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	if unfinished := log.UnfinishedWrites; unfinished != nil {
		log.Entries = append(log.Entries, client.Step{Time: unfinished[0].Time, Words: "A step that has not ended", Writes: unfinished})
	}
	if ending := log.Ending; ending != nil {
		log.Entries = append(log.Entries, client.Step{Time: ending.Time, Words: fmt.Sprintf("Ended (%s). %s", ending.State, ending.Words)})
	}
	var out strings.Builder
	for _, step := range log.Entries {
		fmt.Fprintf(&out, "%s  %s\n", step.Time.Local().Format(time.TimeOnly), strings.Join(linesOfStep(step), "\n            "))
	}
	return printText(out.String())
}

func linesOfStep(step client.Step) []string {
	lines := []string{step.Words}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+": "+text)
		}
	}
	add("row", step.Row)
	add("value", step.Value)
	for _, w := range step.Writes {
		add("write", w.Words)
		add("reason", w.Reason)
	}
	for i, line := range lines {
		lines[i] = printing.OneLine(line)
	}
	return lines
}

func sessionReportCommand() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "write a session's steps, pictures, writes and approvals as one HTML file",
		ArgsUsage:   "ID",
		Description: example("webhelm session report $ID --out report.html"),
		Flags:       []cli.Flag{&cli.StringFlag{Name: "out", Usage: "the `FILE` to write"}},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1, 1); err != nil {
				return err
			}
			if c.String("out") == "" {
				return misuse(c, "--out is missing")
			}
			return callAndPrint(c, "session.report", map[string]string{"session_id": c.Args().First(), "out": c.String("out")})
		},
	}
}
