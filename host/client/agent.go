package client

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
)

// Task is what a conversation starts from.
type Task struct {
	Prompt string `json:"prompt"`
	// URL is the page to start on.
	URL string `json:"url,omitempty"`
	// PreviousPipeline is a pipeline for the agent to build on.
	PreviousPipeline json.RawMessage `json:"previousPipeline,omitempty"`
	Metadata         map[string]any  `json:"metadata,omitempty"`
	// New starts afresh even if the same prompt has an unfinished conversation.
	New bool `json:"new,omitempty"`
}

// AgentOptions hold for one call of Prompt or ContinuePrompt. Every callback may be nil.
type AgentOptions struct {
	Models Models `json:"models"`
	// Browser is "managed" (the default), "personal", "personal:NAME" or "grid".
	Browser string `json:"browser,omitempty"`
	// MaxSteps bounds the model's turns, and MaxTokens its tokens. 0 is the default.
	MaxSteps  int   `json:"maxSteps,omitempty"`
	MaxTokens int64 `json:"maxTokens,omitempty"`
	// AllowRuns lets the agent run pipelines without asking OnApproval.
	AllowRuns bool `json:"allowRuns,omitempty"`
	// NoNarration keeps the status model silent although OnStatus is set.
	NoNarration bool `json:"noNarration,omitempty"`

	// OnStart gets the conversation's id, for Control, before any other callback.
	OnStart func(id string) `json:"-"`
	// OnStatus gets each status line.
	OnStatus func(line string) `json:"-"`
	// OnPipelineUpdate gets each pipeline that differs from the one before.
	OnPipelineUpdate func(Revision) `json:"-"`
	// OnMessages gets the whole raw history whenever it has grown.
	OnMessages func(messages []json.RawMessage) `json:"-"`
	// OnQuestion answers a question while the agent's tab stays open. Without
	// an answer, the call returns with the question pending. It runs on a
	// goroutine of its own, and must return when ctx ends.
	OnQuestion func(ctx context.Context, question Question) (answer string, ok bool) `json:"-"`
	// OnApproval says whether a pipeline may be run, with its real effects. It
	// runs as OnQuestion does. Without it, and without AllowRuns, none is run.
	OnApproval func(ctx context.Context, pipeline json.RawMessage) bool `json:"-"`
}

// Prompt gives the agent a task, and returns when the conversation is
// complete, paused or waiting for an answer. With an error it also returns
// the conversation, if there is one, and that can be continued.
func (c *Client) Prompt(ctx context.Context, task Task, options AgentOptions) (Conversation, error) {
	return c.converse(ctx, map[string]any{"task": task}, options)
}

// ContinuePrompt resumes a stored conversation, applies controls to it, and
// goes on as Prompt does.
func (c *Client) ContinuePrompt(ctx context.Context, id string, options AgentOptions, controls ...Control) (Conversation, error) {
	return c.converse(ctx, map[string]any{"id": id, "controls": controls}, options)
}

// Control changes a stored conversation at once, and a running one at its
// next safe point. It returns the conversation as it is now.
func (c *Client) Control(ctx context.Context, id string, control Control) (conversation Conversation, err error) {
	err = c.Call(ctx, "agent.control", map[string]any{"id": id, "control": control}, &conversation)
	return conversation, err
}

// Conversation returns a stored conversation.
func (c *Client) Conversation(ctx context.Context, id string) (conversation Conversation, err error) {
	err = c.Call(ctx, "agent.show", map[string]any{"id": id}, &conversation)
	return conversation, err
}

// Conversations lists the stored conversations, newest first, without their
// histories and pipelines.
func (c *Client) Conversations(ctx context.Context) ([]Conversation, error) {
	var list struct{ Conversations []Conversation }
	err := c.Call(ctx, "agent.list", nil, &list)
	return list.Conversations, err
}

func (c *Client) converse(ctx context.Context, params map[string]any, options AgentOptions) (Conversation, error) {
	params["options"] = options
	params["listens"] = map[string]bool{
		"status": options.OnStatus != nil, "messages": options.OnMessages != nil,
		"question": options.OnQuestion != nil, "approval": options.OnApproval != nil,
	}
	l := &agentListener{client: c, options: options, withdraw: func() {}}
	var outcome struct {
		Conversation Conversation
		Error        *fault.Error
	}
	err := c.Stream(ctx, "agent.run", params, &outcome, func(kind string, data json.RawMessage) { l.hear(ctx, kind, data) })
	l.settle()
	if err != nil {
		return Conversation{ID: l.id}, err
	}
	if outcome.Error != nil {
		return outcome.Conversation, outcome.Error
	}
	return outcome.Conversation, nil
}

// agentListener turns a run's events into callbacks.
type agentListener struct {
	client  *Client
	options AgentOptions
	id      string
	// withdraw ends the context of the question or approval under way.
	withdraw context.CancelFunc
	asking   sync.WaitGroup
}

func (l *agentListener) settle() {
	l.withdraw()
	l.asking.Wait()
}

func (l *agentListener) hear(ctx context.Context, kind string, data json.RawMessage) {
	l.settle() // the agent says nothing while it waits, so it has moved on
	switch kind {
	case "start":
		deliver(data, func(id string) { l.id = id })
		deliver(data, l.options.OnStart)
	case "status":
		deliver(data, l.options.OnStatus)
	case "pipeline":
		deliver(data, l.options.OnPipelineUpdate)
	case "messages":
		deliver(data, l.options.OnMessages)
	case "question", "approval":
		open, withdraw := context.WithCancel(ctx)
		l.withdraw = withdraw
		deliver(data, func(request agentRequest) { l.asking.Go(func() { l.answer(open, request) }) })
	}
}

func deliver[T any](data json.RawMessage, callback func(T)) {
	var value T
	if callback != nil && json.Unmarshal(data, &value) == nil {
		callback(value)
	}
}

type agentRequest struct {
	Number   int
	Question *Question
	Pipeline json.RawMessage
}

func (l *agentListener) answer(ctx context.Context, request agentRequest) {
	reply := map[string]any{"id": l.id, "number": request.Number}
	if request.Question != nil {
		reply["answer"], reply["yes"] = l.options.OnQuestion(ctx, *request.Question)
	} else {
		reply["yes"] = l.options.OnApproval(ctx, request.Pipeline)
	}
	// If this fails the daemon is gone, which the run itself reports. A late reply is ignored.
	_ = l.client.Call(context.WithoutCancel(ctx), "agent.reply", reply, nil)
}
