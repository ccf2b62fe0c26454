package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/printing"
	"github.com/webhelm/webhelm/internal/textfile"
)

func startConversation(c *cli.Context) (err error) {
	if err := wantArgs(c, 0, math.MaxInt); err != nil {
		return err
	}
	task := client.Task{Prompt: strings.TrimSpace(strings.Join(c.Args().Slice(), " ")), URL: c.String("url"), New: c.Bool("new")}
	if previous := c.String("pipeline"); previous != "" {
		task.PreviousPipeline, err = textfile.ReadJSON(previous)
		if err != nil {
			return err
		}
	}
	user := newConsole()
	if task.Prompt == "" {
		task.Prompt, _ = user.ask(c.Context, "What should the agent do? ")
		if task.Prompt == "" {
			return misuse(c, "give a prompt")
		}
	}
	if isVague(task.Prompt) && user.isPerson {
		if detail, _ := user.ask(c.Context, "On which site, and what should come out? (Enter to go on) "); detail != "" {
			task.Prompt += ". " + detail
		}
	}
	return attend(c, user, func(ctx context.Context, daemon *client.Client, options client.AgentOptions) (client.Conversation, error) {
		return daemon.Prompt(ctx, task, options)
	})
}

// isVague catches a prompt with nothing to act on. The model asks about subtler gaps.
func isVague(prompt string) bool {
	filler := strings.Fields("a an the it this that my me some something anything stuff thing things please do make help go run automate scrape test")
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(prompt)), func(word string) bool {
		return !slices.Contains(filler, strings.Trim(word, ".,!?"))
	})
}

func resumeConversation(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	return attend(c, newConsole(), func(ctx context.Context, daemon *client.Client, options client.AgentOptions) (client.Conversation, error) {
		return daemon.ContinuePrompt(ctx, c.Args().First(), options)
	})
}

// attendance is the terminal's side of a running conversation.
type attendance struct {
	daemon *client.Client
	user   *console
	status io.Writer
	out    string
}

func attend(c *cli.Context, user *console, converse func(context.Context, *client.Client, client.AgentOptions) (client.Conversation, error)) (err error) {
	a := attendance{user: user, status: os.Stdout, out: c.String("out")}
	if c.Bool("json") {
		a.status = os.Stderr
	}
	if err := a.checkOut(); err != nil {
		return err
	}
	a.daemon, err = connect(c)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(c.Context)
	defer cancel()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	conversation, err := converse(ctx, a.daemon, client.AgentOptions{
		Models:   client.Models{Agent: c.String("model"), Status: c.String("status-model")},
		MaxSteps: c.Int("max-steps"), MaxTokens: c.Int64("max-tokens"), Browser: c.String("browser"),
		AllowRuns: c.Bool("yes"), NoNarration: c.Bool("no-narration"),
		OnStart: func(id string) {
			a.print("Conversation " + id)
			user.onInstruction(func(line string) {
				a.send(ctx, id, client.Control{Type: client.ControlAddMessages, Messages: []string{line}})
			})
			go a.pauseOnInterrupt(ctx, id, signals, cancel)
		},
		OnStatus: a.print,
		// A failure here is met again, and reported, when the run ends.
		OnPipelineUpdate: func(revision client.Revision) { _ = a.writeOut(revision.Pipeline) },
		OnQuestion:       func(ctx context.Context, _ client.Question) (string, bool) { return user.askUntilAnswered(ctx, "> ") },
		OnApproval:       a.approve,
	})
	for _, line := range user.unused() {
		a.print("Not used: " + line)
	}
	if conversation.State.Prompt == "" {
		return err
	}
	return cmp.Or(a.finish(conversation, c.Bool("json"), err == nil), err)
}

func (a attendance) print(line string) { fmt.Fprintln(a.status, printing.OneLine(line)) }

func (a attendance) send(ctx context.Context, id string, control client.Control) {
	if _, err := a.daemon.Control(ctx, id, control); err != nil {
		a.print("Not sent: " + err.Error())
	}
}

// pauseOnInterrupt lets the current tool call finish. A second interrupt does not.
func (a attendance) pauseOnInterrupt(ctx context.Context, id string, signals <-chan os.Signal, cancel func()) {
	for _, react := range []func(){
		func() {
			a.send(ctx, id, client.Control{Type: client.ControlPause, Reason: "interrupted from the terminal"})
		},
		cancel,
	} {
		select {
		case <-signals:
			react()
		case <-ctx.Done():
			return
		}
	}
}

func (a attendance) approve(ctx context.Context, pipeline json.RawMessage) bool {
	a.print("The agent wants to run this pipeline, with its real effects:")
	fmt.Fprint(a.status, printing.Printable(string(indented(pipeline))))
	answer, _ := a.user.ask(ctx, "Run it? [y/N] ")
	if answer != "" && !isYesOrNo(answer) {
		a.user.hear(answer) // any other answer refuses, and is passed on as an instruction
	}
	return isYes(answer)
}

func indented(value json.RawMessage) []byte {
	var text bytes.Buffer
	if json.Indent(&text, value, "", "  ") != nil {
		return value
	}
	return append(text.Bytes(), '\n')
}

// checkOut fails before any tokens are spent on a pipeline that could not be written.
func (a attendance) checkOut() error {
	if a.out == "" {
		return nil
	}
	if info, err := os.Stat(a.out); err == nil && info.IsDir() {
		return fault.New(fault.FileError, "%s is a folder", a.out).Then("give --out a file's name")
	}
	if _, err := os.Stat(filepath.Dir(a.out)); err != nil {
		return fault.New(fault.FileError, "cannot write %s: its folder does not exist", a.out).Then("make the folder first")
	}
	return nil
}

func (a attendance) writeOut(pipeline json.RawMessage) error {
	if a.out == "" {
		return nil
	}
	if err := os.WriteFile(a.out, indented(pipeline), 0o644); err != nil {
		return fault.New(fault.FileError, "cannot write the pipeline: %v", err).Then("it is kept in the conversation: see `webhelm agent show --json`")
	}
	return nil
}

func (a attendance) finish(conversation client.Conversation, asJSON, ended bool) (err error) {
	pipeline := conversation.State.Pipeline.JSON
	if pipeline == nil && len(conversation.Revisions) > 0 {
		pipeline = conversation.Revisions[len(conversation.Revisions)-1].Pipeline
	}
	if pipeline != nil {
		err = a.writeOut(pipeline)
	}
	if asJSON {
		return cmp.Or(printJSON(conversation), err)
	}
	if conversation.IsComplete {
		if pipeline != nil && a.out == "" {
			fmt.Print(printing.Printable(string(indented(pipeline))))
		}
		fmt.Println(printing.Printable(conversation.State.Agent.LastMessage))
	}
	if ended {
		a.print(conversationSummary(conversation))
	}
	return err
}
