package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/cmd/webhelm/internal/early"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/printing"
	"github.com/webhelm/webhelm/internal/textfile"
)

func sessionExecCommand() *cli.Command {
	return &cli.Command{
		Name:        "exec",
		Usage:       "run Python from standard input, with the helpers loaded; variables persist",
		ArgsUsage:   "ID",
		Description: example(`echo 'click("text=Save")' | webhelm session exec $ID --look`),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "code-file", Usage: "read the script from `FILE`"},
			&cli.StringFlag{Name: "timeout", Usage: "interrupt the script after `D` (default: 300s)"},
			lookFlag(),
			jsonFlag(),
		},
		Action: execScript,
	}
}

func execScript(c *cli.Context) (err error) {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	script := client.Script{SessionID: c.Args().First(), Filename: c.String("code-file"), Look: c.Bool("look")}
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
	if asJSON {
		return reportJSON(executed, executed.Error)
	}
	return report(client.Called{Value: executed.Value, Error: executed.Error, Look: executed.Look}, script.Look)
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

// reportJSON prints the whole outcome of exec or call.
func reportJSON(whole any, failure *fault.Error) error {
	err := printJSON(whole)
	if failure != nil {
		return failure
	}
	return err
}

// report prints the value of exec or call, then its failure, then its look.
func report(outcome client.Called, look bool) error {
	word := printing.Value
	if look {
		word = printing.BriefValue
	}
	err := printText(word(outcome.Value))
	if outcome.Error != nil {
		fmt.Fprint(os.Stderr, printing.Failure(outcome.Error))
		err = errReported
	}
	if outcome.Look == "" {
		return err
	}
	return cmp.Or(err, printText(printing.Line(outcome.Look)))
}

func sessionCallCommand() *cli.Command {
	return &cli.Command{
		Name:      "call",
		Usage:     "run one helper, without Python; --look prints a look at the end, --json the whole outcome",
		ArgsUsage: "ID HELPER [ARG...] [--NAME VALUE...]",
		Description: example(
			"webhelm session call $ID snapshot --find Search",
			"webhelm session call $ID fill_input e3 hello --look",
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
	look := slices.Contains(words, "--look")
	words = slices.DeleteFunc(words, func(word string) bool { return word == "--json" || word == "--help" || word == "--look" })
	if wantsHelp && len(words) < 2 {
		return cli.ShowCommandHelp(c.Lineage()[1], c.Command.Name)
	}
	if len(words) < 2 {
		return misuse(c, "expected %s", c.Command.ArgsUsage)
	}
	method := "session.call"
	if wantsHelp {
		method, look = "helper.describe", false
	}
	outcome, err := sendCall(c, method, append(words, literal...), look)
	outcome.Error = cmp.Or(fault.From(err), outcome.Error)
	outcome.OK = outcome.Error == nil
	if asJSON {
		return reportJSON(outcome, outcome.Error)
	}
	return report(outcome, look)
}

// sendCall finds the id and the helper among words, before or after the helper's flags.
func sendCall(c *cli.Context, method string, words []string, look bool) (outcome client.Called, err error) {
	names, rest := splitLeadingFlags(words)
	if len(names) < 2 {
		return outcome, fault.New(fault.InvalidArgument, "no helper is named").Then("give %s", c.Command.ArgsUsage)
	}
	outcome.SessionID = names[0]
	daemon, err := connect(c)
	if err != nil {
		return outcome, err
	}
	var result any = &outcome.Value
	if look {
		result = &outcome
	}
	err = daemon.Call(c.Context, method, map[string]any{"session_id": names[0], "helper": names[1], "argv": rest, "look": look}, result)
	return outcome, err
}
