package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/textfile"
)

func pipelineCommand() *cli.Command {
	lookUp := func(name, usage string) *cli.Command {
		return &cli.Command{
			Name: name, Usage: usage, Description: example("webhelm pipeline " + name),
			Action: func(c *cli.Context) error {
				if err := wantArgs(c, 0, 0); err != nil {
					return err
				}
				return callAndPrint(c, "pipeline."+name, nil)
			},
		}
	}
	return &cli.Command{
		Name:        "pipeline",
		Usage:       "check and run pipelines: tasks in JSON that replay with no model",
		Description: example("webhelm pipeline run search.json"),
		Subcommands: []*cli.Command{
			{
				Name:        "check",
				Usage:       "compile a pipeline or a function, and list all its errors",
				ArgsUsage:   "FILE",
				Description: example("webhelm pipeline check search.json"),
				Action:      func(c *cli.Context) error { return sendPipeline(c, "pipeline.check", map[string]any{}) },
			},
			{
				Name:        "run",
				Usage:       "run a pipeline or a function; log nodes write to standard error",
				ArgsUsage:   "FILE",
				Description: example(`webhelm pipeline run greet.json --args '{"name": "Ada"}'`),
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "args", Usage: "the arguments: a `JSON` object, @FILE, or - for standard input"},
					&cli.StringFlag{Name: "functions", Usage: "find the functions that it calls in `DIR`"},
					&cli.UintFlag{Name: "max-steps", Usage: "stop after `N` nodes have run", DefaultText: "100000"},
					&cli.StringFlag{Name: "timeout", Usage: "stop after `D` (default: 10m)"},
					browserKindFlag(),
					workspaceFlag(),
					allowFlag(),
					writesFlag(),
					recordFlag(),
					identityFlag(),
					isolatedFlag(),
				},
				Action: runPipeline,
			},
			lookUp("nodes", "list the node types, with their inputs and outputs"),
			lookUp("schema", "print the JSON Schema of a pipeline"),
		},
	}
}

func browserKindFlag() cli.Flag {
	return &cli.StringFlag{Name: "browser", Usage: "`KIND`: managed (default), personal, personal:NAME or grid"}
}

func runPipeline(c *cli.Context) error {
	timeout, err := seconds(c, "timeout")
	if err != nil {
		return err
	}
	params := map[string]any{"functions": c.String("functions"), "browser": c.String("browser"), "max_steps": c.Uint("max-steps"), "timeout": timeout}
	if file := c.Args().First(); file != "-" {
		params["name"] = filepath.Base(file)
	}
	if given := c.String("args"); given == "-" || strings.HasPrefix(given, "@") {
		params["args"], err = textfile.ReadJSON(strings.TrimPrefix(given, "@"))
	} else if given != "" {
		params["args"], err = textfile.JSON("--args", given)
	}
	if err != nil {
		return err
	}
	return sendPipeline(c, "pipeline.run", params)
}

// sendPipeline prints the daemon's verdict on the file, and fails unless it is ok.
func sendPipeline(c *cli.Context, method string, params map[string]any) (err error) {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	params["pipeline"], err = textfile.ReadJSON(c.Args().First())
	if err != nil {
		return err
	}
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	ctx, _ := interruptible(c.Context)
	var answer json.RawMessage
	log := guarded(os.Stderr)
	if err := daemon.Stream(ctx, method, params, &answer, func(_ string, data json.RawMessage) {
		var line string
		if json.Unmarshal(data, &line) == nil {
			_, _ = io.WriteString(log, line)
		}
	}); err != nil {
		return err
	}
	var verdict struct {
		OK     bool
		Errors []struct{ Message string }
		Error  *fault.Error
	}
	if err := json.Unmarshal(answer, &verdict); err != nil {
		return err
	}
	if err := printJSON(answer); err != nil || verdict.OK {
		return err
	}
	if verdict.Error != nil {
		return verdict.Error
	}
	return fault.New(fault.CompileFailed, "%s", verdict.Errors[0].Message).Then("correct the errors that are listed")
}
