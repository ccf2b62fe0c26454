package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/internal/printing"
)

func agentCommand() *cli.Command {
	return &cli.Command{
		Name:        "agent",
		Usage:       "have a model work a task out, and write a pipeline that repeats it",
		Description: example(`webhelm agent run "Search the docs for pathlib" --url https://docs.python.org --out search.json`),
		Subcommands: []*cli.Command{
			{
				Name:        "run",
				Usage:       "start a conversation, or resume this prompt's unfinished one; type to steer it, Ctrl-C pauses",
				ArgsUsage:   "[PROMPT]",
				Description: example(`webhelm agent run "Search the docs for pathlib" --url https://docs.python.org --out search.json`),
				Flags: append([]cli.Flag{
					&cli.StringFlag{Name: "url", Usage: "start on the page at `URL`"},
					&cli.StringFlag{Name: "pipeline", Usage: "build on the pipeline in `PREVIOUS`"},
					&cli.BoolFlag{Name: "new", Usage: "start afresh even if this prompt has an unfinished conversation", DisableDefaultText: true},
				}, conversationFlags()...),
				Action: startConversation,
			},
			{
				Name: "resume", Usage: "go on with a stored conversation", ArgsUsage: "ID",
				Description: example("webhelm agent resume $ID --out search.json"), Flags: conversationFlags(), Action: resumeConversation,
			},
			{
				Name: "list", Usage: "list the conversations, newest first",
				Description: example("webhelm agent list"), Flags: []cli.Flag{jsonFlag()}, Action: listConversations,
			},
			{
				Name: "show", Usage: "show a conversation; --json has its history and every pipeline revision", ArgsUsage: "ID",
				Description: example("webhelm agent show $ID --json"), Flags: []cli.Flag{jsonFlag()},
				Action: func(c *cli.Context) error { return steer(c, 1, 1, nil) },
			},
			{
				Name: "pause", Usage: "pause a conversation after its current tool call", ArgsUsage: "ID",
				Description: example(`webhelm agent pause $ID --reason "back after lunch"`),
				Flags:       []cli.Flag{&cli.StringFlag{Name: "reason", Usage: "record `TEXT` as the reason"}, jsonFlag()},
				Action: func(c *cli.Context) error {
					return steer(c, 1, 1, &client.Control{Type: client.ControlPause, Reason: c.String("reason")})
				},
			},
			{
				Name: "say", Usage: "add an instruction, or answer a question; a stored conversation then waits for resume", ArgsUsage: "ID TEXT",
				Description: example(`webhelm agent say $ID "Only the first five results"`), Flags: []cli.Flag{jsonFlag()},
				Action: func(c *cli.Context) error {
					return steer(c, 2, math.MaxInt, &client.Control{Type: client.ControlAddMessages, Messages: []string{strings.Join(c.Args().Tail(), " ")}})
				},
			},
		},
	}
}

func conversationFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "out", Usage: "write each new pipeline to `FILE`"},
		&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "let the agent run pipelines without asking", DisableDefaultText: true},
		&cli.StringFlag{Name: "model", Usage: "the agent's `MODEL`", EnvVars: []string{"AGENT_MODEL"}},
		&cli.StringFlag{Name: "status-model", Usage: "the `MODEL` that narrates"},
		&cli.BoolFlag{Name: "no-narration", Usage: "do not narrate, which saves two requests for each browser call", DisableDefaultText: true},
		&cli.IntFlag{Name: "max-steps", Usage: "stop after `N` turns of the model", DefaultText: "50"},
		&cli.Int64Flag{Name: "max-tokens", Usage: "stop once `N` tokens are used", DefaultText: "2000000"},
		browserKindFlag(),
		workspaceFlag(),
		allowFlag(),
		writesFlag(),
		recordFlag(),
		identityFlag(),
		isolatedFlag(),
		jsonFlag(),
	}
}

// steer sends a control, if there is one, and shows the conversation.
func steer(c *cli.Context, leastArgs, mostArgs int, control *client.Control) error {
	if err := wantArgs(c, leastArgs, mostArgs); err != nil {
		return err
	}
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	var conversation client.Conversation
	if control == nil {
		conversation, err = daemon.Conversation(c.Context, c.Args().First())
	} else {
		conversation, err = daemon.Control(c.Context, c.Args().First(), *control)
	}
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return printJSON(conversation)
	case control == nil:
		describeConversation(conversation)
	case conversation.State.Phase == client.PhaseActing:
		fmt.Println("Sent. The agent takes it before its next tool call.")
	default:
		fmt.Println(printing.OneLine(conversation.Status))
		fmt.Println(conversationSummary(conversation))
	}
	return nil
}

func describeConversation(conversation client.Conversation) {
	state := conversation.State
	show := func(label, text string) {
		if text != "" {
			fmt.Printf("%-13s%s\n", label+":", printing.OneLine(text))
		}
	}
	show("Prompt", state.Prompt)
	for _, instruction := range state.AdditionalInstructions {
		show("Instruction", instruction)
	}
	show("Status", conversation.Status)
	for i, revision := range conversation.Revisions {
		show(fmt.Sprintf("Revision %d", i+1), revision.CreatedAt.Local().Format(time.DateTime)+" "+cmp.Or(revision.Label, revision.Reason))
	}
	if output := state.Agent.OutputData; output != nil {
		show("Output", string(output.Data))
	}
	show("Message", state.Agent.LastMessage)
	fmt.Println(conversationSummary(conversation))
}

// conversationSummary says where a conversation stands, and what moves it on.
func conversationSummary(conversation client.Conversation) string {
	line := fmt.Sprintf("Conversation %s: %s, %d tokens used.", conversation.ID, conversation.State.Phase, conversation.Usage.TotalTokens)
	switch conversation.State.Phase {
	case client.PhaseComplete, client.PhaseActing:
		return line
	case client.PhaseAwaitingUser:
		return line + fmt.Sprintf(" Answer with `webhelm agent say %[1]s TEXT`, then `webhelm agent resume %[1]s`.", conversation.ID)
	}
	return line + fmt.Sprintf(" Go on with `webhelm agent resume %s`.", conversation.ID)
}

func listConversations(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	if c.Bool("json") {
		return callAndPrint(c, "agent.list", nil)
	}
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	conversations, err := daemon.Conversations(c.Context)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tPHASE\tUPDATED\tREVISIONS\tPROMPT")
	for _, one := range conversations {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%.70s\n",
			one.ID, one.State.Phase, one.UpdatedAt.Local().Format(time.DateTime), len(one.Revisions), printing.OneLine(one.State.Prompt))
	}
	return table.Flush()
}
