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

func eachFlags() []cli.Flag {
	needsEach := func(c *cli.Context) error {
		if !c.IsSet("each") {
			return misuse(c, "--parallel, --resume and --restart go with --each FILE")
		}
		return nil
	}
	switchFlag := func(name, usage string) cli.Flag {
		return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true, Action: func(c *cli.Context, _ bool) error { return needsEach(c) }}
	}
	return []cli.Flag{
		&cli.StringFlag{Name: "each", Usage: "run once for each row of the CSV `FILE`, whose header names the parameters"},
		&cli.IntFlag{Name: "parallel", Value: 1, Usage: "run `N` rows at once, each in a session of its own", Action: func(c *cli.Context, _ int) error { return needsEach(c) }},
		switchFlag("resume", "go on with the file's last run, and repeat only the rows that sent no write"),
		switchFlag("restart", "forget the file's unfinished run, and run every row again"),
		downloadsFlag(),
	}
}

func downloadsFlag() cli.Flag {
	return &cli.StringFlag{Name: "downloads", Usage: "put the files that it downloads into `DIR`", Action: func(c *cli.Context, _ string) error {
		_, err := folderFlag(c, "downloads")
		return err
	}}
}

// runEach is `routine run --each`. Params are those of one run.
func runEach(c *cli.Context, params map[string]any) (err error) {
	if c.IsSet("session") || c.IsSet("from") {
		return misuse(c, "--each runs whole rows in sessions of its own, so it takes neither --session nor --from")
	}
	delete(params, "session_id")
	delete(params, "from")
	params["file"], params["parallel"], params["resume"], params["restart"] = c.String("each"), c.Int("parallel"), c.Bool("resume"), c.Bool("restart")
	if params["text"], err = textfile.Read(c.String("each")); err != nil {
		return err
	}
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	ctx, _ := interruptible(c.Context)
	var summary struct{ Error *fault.Error }
	err = daemon.Stream(ctx, "routine.each", params, &summary, func(kind string, data json.RawMessage) {
		var progress string
		if kind == "row" {
			fmt.Println(printing.Printable(string(data)))
		} else if json.Unmarshal(data, &progress) == nil {
			fmt.Fprintln(os.Stderr, printing.OneLine(progress))
		}
	})
	switch code := fault.CodeOf(err); {
	case code == fault.DaemonUnavailable || code == fault.Cancelled:
		return fault.From(err).Then("run the same command with --resume, which sends no write twice")
	case err != nil || summary.Error == nil:
		return err
	}
	return summary.Error
}
