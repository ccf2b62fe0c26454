package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/cmd/webhelm/internal/early"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/textfile"
)

func sessionExecCommand() *cli.Command {
	return &cli.Command{
		Name:        "exec",
		Usage:       "run Python from standard input, with the helpers loaded; variables persist",
		ArgsUsage:   "ID",
		Description: example("echo 'print(snapshot())' | webhelm session exec $ID"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "code-file", Usage: "read the script from `FILE`"},
			&cli.StringFlag{Name: "timeout", Usage: "interrupt the script after `D` (default: 300s)"},
			jsonFlag(),
		},
		Action: execScript,
	}
}

func execScript(c *cli.Context) (err error) {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	script := client.Script{SessionID: c.Args().First(), Filename: c.String("code-file")}
	script.TimeoutSeconds, err = seconds(c, "timeout")
	if err != nil {
		return err
	}
	source := script.Filename
	if source == "" || source == "-" {
		source, script.Filename = "-", ""
	}
	asJSON := c.Bool("json") || programName() == legacyName && !c.IsSet("json")
	if !asJSON {
		script.Stdout, script.Stderr = guarded(os.Stdout), guarded(os.Stderr)
		script.BriefTraceback = true
	}
	var executed client.Executed
	script.Code, err = readScript(source)
	if err == nil {
		executed, err = sendScript(c, script)
	}
	if err != nil {
		executed = client.Executed{SessionID: script.SessionID, Error: fault.From(err)}
	}
	return report(asJSON, executed, executed.Value, executed.Error)
}

func readScript(path string) (string, error) {
	if path != "-" {
		return textfile.Read(path)
	}
	return textfile.ReadFrom("standard input", io.MultiReader(bytes.NewReader(early.Input), os.Stdin))
}

func sendScript(c *cli.Context, script client.Script) (client.Executed, error) {
	daemon, err := connect(c)
	if err != nil {
		return client.Executed{}, err
	}
	ctx, _ := interruptible(c.Context)
	return daemon.Exec(ctx, script)
}

// report prints the outcome of exec or call, whole as JSON or else only its value.
func report(asJSON bool, whole any, value json.RawMessage, failure *fault.Error) (err error) {
	if asJSON {
		err = printJSON(whole)
	} else {
		err = printValue(value)
	}
	if failure != nil {
		return failure
	}
	return err
}

func sessionCallCommand() *cli.Command {
	return &cli.Command{
		Name:      "call",
		Usage:     "run one helper, without Python; --json prints the whole outcome",
		ArgsUsage: "ID HELPER [ARG...] [--NAME VALUE...]",
		Description: example(
			"webhelm session call $ID snapshot --find Search",
			"webhelm session call $ID fill_input '[data-ref=e3]' hello",
			"webhelm session call $ID click --help",
		),
		// Each helper has flags of its own, which the daemon knows.
		SkipFlagParsing: true,
		Action:          callHelper,
	}
}

func callHelper(c *cli.Context) error {
	words, literal := c.Args().Slice(), []string(nil)
	if at := slices.Index(words, "--"); at >= 0 {
		words, literal = slices.Clone(words[:at]), words[at:]
	}
	asJSON, wantsHelp := slices.Contains(words, "--json"), slices.Contains(words, "--help") || slices.Equal(words, []string{"-h"})
	words = slices.DeleteFunc(words, func(word string) bool { return word == "--json" || word == "--help" })
	if wantsHelp && len(words) < 2 {
		return cli.ShowCommandHelp(c.Lineage()[1], c.Command.Name)
	}
	if len(words) < 2 {
		return misuse(c, "expected %s", c.Command.ArgsUsage)
	}
	method := "session.call"
	if wantsHelp {
		method = "helper.describe"
	}
	var outcome struct {
		SessionID string          `json:"session_id"`
		OK        bool            `json:"ok"`
		Value     json.RawMessage `json:"value"`
		Error     *fault.Error    `json:"error"`
	}
	outcome.SessionID, outcome.Value, outcome.Error = sendCall(c, method, append(words, literal...))
	outcome.OK = outcome.Error == nil
	return report(asJSON, outcome, outcome.Value, outcome.Error)
}

// sendCall finds the id and the helper among words, before or after the helper's flags.
func sendCall(c *cli.Context, method string, words []string) (id string, value json.RawMessage, failure *fault.Error) {
	names, rest := splitLeadingFlags(words)
	if len(names) < 2 {
		return "", nil, fault.New(fault.InvalidArgument, "no helper is named").Then("give %s", c.Command.ArgsUsage)
	}
	daemon, err := connect(c)
	if err == nil {
		err = daemon.Call(c.Context, method, map[string]any{"session_id": names[0], "helper": names[1], "argv": rest}, &value)
	}
	return names[0], value, fault.From(err)
}
