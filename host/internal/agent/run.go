package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/llm"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// Limits of one run. Resuming grants as much again.
const (
	DefaultMaxSteps  = 50
	DefaultMaxTokens = 2_000_000
)

// replyGrace is how long a control waits for a reply that is on its way, and paid for.
const replyGrace = 3 * time.Second

// run is one client's stretch of a conversation. One goroutine owns it.
type run struct {
	*Service
	*record
	*mailbox
	request Request
	model   *llm.Client
	emit    func(kind string, data any)
	open    tabs.Opener

	browsers  *tabs.Browsers
	browser   tabs.BrowserHandle
	page      *tabs.Page
	opener    *tabs.Page      // the page to go back to when a popup closes
	ranResult json.RawMessage // of the last runPipeline, if that succeeded
	steps     int
	tokens    int64
	asked     int // numbers the questions and requests for approval
	narrating bool
	reopened  bool // the model has yet to hear that its page was loaded anew
}

func (r *run) work(ctx context.Context) error {
	ctx = settings.With(ctx, r.caller(ctx))
	r.browsers = tabs.New(r.open)
	defer r.browsers.CloseAll(ctx)
	r.narrating = r.request.Listens.Status && !r.request.Options.NoNarration
	r.emit("start", r.ID)
	var err error
	for more := true; more && err == nil; {
		more, err = r.advance(ctx)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		r.pause("the run was interrupted")
		err = ctx.Err()
	default:
		r.State.Phase, r.Status = client.PhaseError, "Error: "+fault.From(err).Error()
	}
	return errors.Join(err, r.save(ctx))
}

// caller confines the model as an MCP client is confined, because a page may
// talk it into anything. A user who starts it on a local file has chosen otherwise.
func (r *run) caller(ctx context.Context) settings.Caller {
	caller := settings.From(ctx)
	caller.Allow, caller.Writes = r.Allow, string(r.Writes)
	caller.Identity, caller.Isolated = r.Identity, r.Isolated
	if !caller.Confined() && !strings.HasPrefix(r.StartURL, "file:") {
		caller.Roots = []string{caller.Cwd}
	}
	return caller
}

func (r *run) save(ctx context.Context) error { return r.record.save(ctx, r.db, r.model.Redact) }

func (r *run) say(line string) {
	r.Status = r.model.Redact(line)
	r.emit("status", r.Status)
}

// advance takes one step from a safe point to the next.
func (r *run) advance(ctx context.Context) (more bool, err error) {
	select {
	case <-r.controlled:
	default:
	}
	controlled, err := r.applyWaiting(ctx, r.db)
	if err == nil && controlled {
		err = r.save(ctx)
	}
	if err != nil {
		return false, err
	}
	switch r.State.Phase {
	case client.PhaseComplete:
		return false, nil
	case client.PhasePaused:
		r.say(r.Status)
		return false, nil
	case client.PhaseAwaitingUser:
		return r.awaitAnswer(ctx)
	case client.PhaseIdle, client.PhaseError:
		r.State.Phase = client.PhaseActing
		r.say("Agent working")
	case client.PhaseActing:
		err = r.act(ctx)
	}
	if err != nil {
		return false, err
	}
	return true, r.save(ctx)
}

func (r *run) act(ctx context.Context) error {
	call, pending := r.nextCall()
	switch {
	case pending:
		return r.callTool(ctx, call)
	case r.State.Agent.PendingQuestion != nil:
		r.awaitUser()
	case r.hasAnswered():
		r.State.Phase, r.Status = client.PhaseComplete, "Complete"
	default:
		return r.think(ctx)
	}
	return nil
}

func (r *run) remember(items ...json.RawMessage) {
	r.State.Agent.Messages = append(r.State.Agent.Messages, items...)
	if r.request.Listens.Messages {
		r.emit("messages", r.State.Agent.Messages)
	}
}

// think gives the model a turn.
func (r *run) think(ctx context.Context) error {
	if err := r.checkLimits(); err != nil {
		return err
	}
	if len(r.State.Agent.Messages) == 0 {
		r.remember(r.opening()...)
	}
	r.steps++
	models := r.request.Options.Models
	turn, done := r.untilControlled(ctx)
	reply, err := r.model.Respond(turn, llm.Request{
		Model:        cmp.Or(models.Agent, models.Generate, models.Analyze, llm.DefaultModel(settings.From(ctx))),
		Instructions: instructions(), Input: withinBudget(r.State.Agent.Messages), Tools: toolDefinitions(),
	})
	dropped := turn.Err() != nil && ctx.Err() == nil
	done()
	r.count(reply.Usage)
	switch {
	case err != nil && dropped:
		return nil // a turn has no effects, so it can be asked for again
	case err != nil:
		return err
	case reply.Cut:
		r.remember(llm.UserMessage("Your last reply ran out of tokens and was dropped. Nothing in it was run. Go on in smaller steps."))
	case len(reply.Items) == 0:
		return fault.New(fault.ModelError, "the model's reply was empty").Then("try again with `webhelm agent resume %s`", r.ID)
	default:
		r.remember(reply.Items...)
		r.State.Agent.LastMessage = cmp.Or(reply.Text, r.State.Agent.LastMessage)
	}
	return nil
}

func (r *run) checkLimits() error {
	if limit := cmp.Or(r.request.Options.MaxSteps, DefaultMaxSteps); r.steps >= limit {
		return fault.New(fault.StepLimit, "the agent reached its step limit of %d", limit).
			Then("go on with `webhelm agent resume %s`, or raise --max-steps", r.ID)
	}
	if limit := cmp.Or(r.request.Options.MaxTokens, DefaultMaxTokens); r.tokens >= limit {
		return fault.New(fault.TokenLimit, "the agent used %d tokens, and its limit is %d", r.tokens, limit).
			Then("go on with `webhelm agent resume %s`, or raise --max-tokens", r.ID)
	}
	return nil
}

func (r *run) count(used llm.Usage) {
	r.tokens += used.Input + used.Output
	r.Usage.Requests++
	r.Usage.InputTokens += used.Input
	r.Usage.OutputTokens += used.Output
	r.Usage.TotalTokens += used.Input + used.Output
}

// untilControlled returns a context that ends a little after a control arrives.
func (r *run) untilControlled(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		select {
		case <-r.controlled:
			_ = tabs.Pause(ctx, replyGrace) // either way the turn is over
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(); <-watched }
}

// errControlled ends a wait for the user because a control has arrived.
var errControlled = errors.New("a control is waiting")

// ask sends the client a question or a request for approval, and waits.
func (r *run) ask(ctx context.Context, kind, field string, value any) (Reply, error) {
	r.asked++
	r.emit(kind, map[string]any{"number": r.asked, field: value})
	for {
		select {
		case reply := <-r.replies:
			if reply.Number == r.asked {
				return reply, nil
			}
		case <-r.controlled:
			return Reply{}, errControlled
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

func (r *run) awaitAnswer(ctx context.Context) (more bool, err error) {
	r.awaitUser()
	r.say(r.Status)
	if !r.request.Listens.Question {
		return false, nil
	}
	reply, err := r.ask(ctx, "question", "question", r.State.Agent.PendingQuestion)
	if errors.Is(err, errControlled) {
		return true, nil
	}
	if !reply.Yes || strings.TrimSpace(reply.Answer) == "" {
		return false, nil // also when the client has gone: the question stays pending
	}
	r.apply(client.Control{Type: client.ControlAddMessages, Messages: []string{reply.Answer}})
	return true, r.save(ctx)
}
