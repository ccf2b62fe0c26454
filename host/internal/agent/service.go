// Package agent runs conversations in which a model browses, answers and
// writes pipelines. A conversation is stored after every step, and runs only
// while a client waits for it.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/llm"
	"github.com/webhelm/webhelm/host/internal/pipeline"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/workspace"
)

// Service is safe for concurrent use.
type Service struct {
	db        *store.DB
	pipelines *pipeline.Service

	// mu guards running, and the record of every conversation that is not in it.
	mu      sync.Mutex
	running map[string]*mailbox
}

// mailbox is how other calls reach a running conversation.
type mailbox struct {
	// controlled has a token while stored controls wait.
	controlled chan struct{}
	replies    chan Reply
	abandoned  <-chan struct{} // its client has gone
	ended      chan struct{}
}

// New returns a service that browses in the sessions that pipelines starts.
func New(db *store.DB, pipelines *pipeline.Service) *Service {
	return &Service{db: db, pipelines: pipelines, running: map[string]*mailbox{}}
}

// Request starts the conversation for Task, or continues the one with ID.
type Request struct {
	Task     *client.Task        `json:"task"`
	ID       string              `json:"id"`
	Controls []client.Control    `json:"controls"`
	Options  client.AgentOptions `json:"options"`
	// Listens says which events the client has a use for.
	Listens struct{ Status, Messages, Question, Approval bool } `json:"listens"`
}

// RunResult is a conversation after a run, with the error that ended the run.
type RunResult struct {
	Conversation client.Conversation `json:"conversation"`
	Error        *fault.Error        `json:"error,omitempty"`
}

// Reply answers the question or the request for approval with that number.
type Reply struct {
	ID     string `json:"id"`
	Number int    `json:"number"`
	Yes    bool   `json:"yes"`
	Answer string `json:"answer"`
}

// Run works on a conversation until it is complete, paused or left with a question.
func (s *Service) Run(ctx context.Context, request Request, emit func(kind string, data any)) (RunResult, error) {
	if err := request.check(); err != nil {
		return RunResult{}, err
	}
	model, err := llm.New(settings.From(ctx))
	if err != nil {
		return RunResult{}, err
	}
	r := &run{Service: s, request: request, model: model, emit: emit}
	r.record, r.mailbox, err = s.claim(ctx, request, model.Redact)
	if err != nil {
		return RunResult{}, err
	}
	defer s.release(r.ID)
	r.open = s.pipelines.Opener(r.Browser)
	err = r.work(session.WithAgent(ctx, "webhelm agent"))
	return RunResult{r.Conversation, fault.From(err)}, nil
}

func (r Request) check() error {
	if r.ID == "" && (r.Task == nil || strings.TrimSpace(r.Task.Prompt) == "") {
		return fault.New(fault.InvalidArgument, "there is no prompt").Then("say what the agent should do")
	}
	if r.Options.MaxSteps < 0 || r.Options.MaxTokens < 0 {
		return fault.New(fault.InvalidArgument, "a limit cannot be negative")
	}
	for _, control := range r.Controls {
		if err := checkControl(control); err != nil {
			return err
		}
	}
	return nil
}

// claim finds or makes the request's conversation, and marks it as running.
func (s *Service) claim(ctx context.Context, request Request, redact func(string) string) (*record, *mailbox, error) {
	writes, err := workspace.ParseWrites(settings.From(ctx).Writes)
	if err != nil {
		return nil, nil, err
	}
	s.awaitAbandoned(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	var found *record
	switch {
	case request.ID == "":
		found, err = s.findOrCreate(ctx, *request.Task, redact)
	case s.running[request.ID] != nil:
		err = fault.New(fault.ConversationRunning, "conversation %s is running", request.ID).Then("steer it with `webhelm agent say` or `pause`")
	default:
		found, err = s.load(ctx, request.ID)
	}
	if err != nil {
		return nil, nil, err
	}
	if allow := settings.From(ctx).Allow; len(allow) > 0 {
		found.Allow = allow
	}
	found.Writes = workspace.Strictest(found.Writes, writes)
	if caller := settings.From(ctx); caller.Identity != "" || caller.Isolated {
		found.Identity, found.Isolated = caller.Identity, caller.Isolated
	}
	found.Browser = cmp.Or(request.Options.Browser, found.Browser)
	found.apply(client.Control{Type: client.ControlResume})
	for _, control := range request.Controls {
		found.apply(control)
	}
	if err := found.save(ctx, s.db, redact); err != nil {
		return nil, nil, err
	}
	s.running[found.ID] = &mailbox{make(chan struct{}, 1), make(chan Reply, 4), ctx.Done(), make(chan struct{})}
	return found, s.running[found.ID], nil
}

// awaitAbandoned lets the runs whose clients were killed finish closing their tabs.
func (s *Service) awaitAbandoned(ctx context.Context) {
	s.mu.Lock()
	running := maps.Clone(s.running)
	s.mu.Unlock()
	for _, box := range running {
		select {
		case <-box.abandoned:
			select {
			case <-box.ended:
			case <-ctx.Done():
			}
		default:
		}
	}
}

func (s *Service) release(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.running[id].ended)
	delete(s.running, id)
}

func (s *Service) findOrCreate(ctx context.Context, task client.Task, redact func(string) string) (*record, error) {
	unfinished, err := s.db.UnfinishedConversations(ctx, redact(task.Prompt))
	if err != nil {
		return nil, err
	}
	for _, id := range unfinished {
		if task.New || s.running[id] != nil {
			continue
		}
		found, err := s.load(ctx, id)
		if err != nil {
			return nil, err
		}
		if caller := settings.From(ctx); caller.Identity != found.Identity || caller.Isolated != found.Isolated {
			continue // the same words, for another account
		}
		if (task.URL == "" || task.URL == found.StartURL) && (task.PreviousPipeline == nil || samePipeline(task.PreviousPipeline, found.Previous)) {
			return found, nil
		}
	}
	metadata := map[string]any{}
	maps.Copy(metadata, task.Metadata)
	return &record{
		StartURL: task.URL, Previous: task.PreviousPipeline,
		Conversation: client.Conversation{
			ID: "c-" + strings.ToLower(rand.Text()[:10]), Metadata: metadata, Revisions: []client.Revision{},
			State: client.ConversationState{Prompt: task.Prompt, AdditionalInstructions: []string{}, Phase: client.PhaseIdle, Metadata: metadata},
		},
	}, nil
}

// load reads a conversation. If it is not running, what its last run left
// undone is settled first. The caller holds mu.
func (s *Service) load(ctx context.Context, id string) (*record, error) {
	found, err := loadRecord(ctx, s.db, id)
	if err != nil || s.running[id] != nil {
		return found, err
	}
	crashed := found.State.Phase == client.PhaseActing
	if crashed {
		found.pause("the daemon ended during the run")
	}
	controlled, err := found.applyWaiting(ctx, s.db)
	if err == nil && (crashed || controlled) {
		err = found.save(ctx, s.db, verbatim)
	}
	return found, err
}

// Show returns a conversation as it was last saved.
func (s *Service) Show(ctx context.Context, id string) (client.Conversation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.load(ctx, id)
	if err != nil {
		return client.Conversation{}, err
	}
	return found.Conversation, nil
}

// List returns the conversations, newest first, without their bulky parts.
func (s *Service) List(ctx context.Context) ([]client.Conversation, error) {
	ids, err := s.db.ConversationIDs(ctx)
	list := make([]client.Conversation, len(ids))
	for i, id := range ids {
		list[i], err = s.Show(ctx, id)
		if err != nil {
			return nil, err
		}
		state := &list[i].State
		state.Agent = client.AgentState{PendingQuestion: state.Agent.PendingQuestion, LastTool: state.Agent.LastTool}
		state.Pipeline = client.PipelineState{UpdatedAt: state.Pipeline.UpdatedAt}
		for r := range list[i].Revisions {
			list[i].Revisions[r].Pipeline = json.RawMessage("null")
		}
	}
	return list, err
}

// Control stores a request. A conversation that is not running takes it at once.
func (s *Service) Control(ctx context.Context, id string, control client.Control) (client.Conversation, error) {
	if err := checkControl(control); err != nil {
		return client.Conversation{}, err
	}
	if _, err := s.Show(ctx, id); err != nil {
		return client.Conversation{}, err
	}
	if err := s.db.AddControl(ctx, id, string(plainjson.Must(control))); err != nil {
		return client.Conversation{}, err
	}
	if box := s.mailboxOf(id); box != nil {
		offer(box.controlled, struct{}{})
	}
	return s.Show(ctx, id)
}

// Reply hands an answer to the run that asked. One that comes too late is dropped.
func (s *Service) Reply(reply Reply) {
	if box := s.mailboxOf(reply.ID); box != nil {
		offer(box.replies, reply)
	}
}

func (s *Service) mailboxOf(id string) *mailbox {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running[id]
}

func offer[T any](to chan T, value T) {
	select {
	case to <- value:
	default:
	}
}
