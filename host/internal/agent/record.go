package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/llm"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/workspace"
)

const maxDeeds = 40

// record is a conversation with what the agent needs beyond its public state.
// Everything but Started outlives addMessages, which clears the history.
type record struct {
	client.Conversation
	StartURL string          `json:"startURL,omitempty"`
	LastURL  string          `json:"lastURL,omitempty"`
	Previous json.RawMessage `json:"previous,omitempty"`
	// Allow, the cookie jar and Browser hold for a resumed run, unless it names its own. Writes can only grow stricter.
	Allow    []string         `json:"allow,omitempty"`
	Writes   workspace.Writes `json:"writes,omitempty"`
	Identity string           `json:"identity,omitempty"`
	Isolated bool             `json:"isolated,omitempty"`
	Browser  string           `json:"browser,omitempty"`
	// Questions gives, by the index of an instruction, the question that it answered.
	Questions map[int]string `json:"questions,omitempty"`
	// Deeds are the latest tool calls that may have changed something outside.
	Deeds []string `json:"deeds,omitempty"`
	// ActedIn lists the sessions in which the model took steps by hand.
	ActedIn []string `json:"actedIn,omitempty"`
	// Draft is the pipeline that was last compiled or run, if it compiled.
	Draft json.RawMessage `json:"draft,omitempty"`
	// Started is the tool call that has begun and has no result yet.
	Started string `json:"started,omitempty"`

	applied int64 // the last control that the next save drops
	// forgotPage is set from when the history is cleared until the model has seen the whole page again.
	forgotPage bool
}

func loadRecord(ctx context.Context, db *store.DB, id string) (*record, error) {
	text, err := db.ConversationRecord(ctx, id)
	if err != nil {
		return nil, err
	}
	if text == "" {
		return nil, fault.New(fault.UnknownConversation, "there is no conversation %.80q", id).Then("see `webhelm agent list`")
	}
	r := &record{}
	return r, json.Unmarshal([]byte(text), r)
}

// save also works after ctx has ended, since that is when it matters most.
func (r *record) save(ctx context.Context, db *store.DB, redact func(string) string) error {
	r.IsPaused, r.IsComplete = r.State.Phase == client.PhasePaused, r.State.Phase == client.PhaseComplete
	r.UpdatedAt = time.Now().UTC()
	return db.SaveConversation(context.WithoutCancel(ctx), store.Conversation{
		ID: r.ID, Prompt: redact(r.State.Prompt), Complete: r.IsComplete, UpdatedAt: r.UpdatedAt, Record: redact(string(plainjson.Must(r))),
	}, r.applied)
}

func verbatim(text string) string { return text }

func checkControl(control client.Control) error {
	switch control.Type {
	case client.ControlPause, client.ControlResume:
		return nil
	case client.ControlAddMessages:
		if len(control.Messages) > 0 && !slices.ContainsFunc(control.Messages, func(m string) bool { return strings.TrimSpace(m) == "" }) {
			return nil
		}
		return fault.New(fault.InvalidArgument, "addMessages needs messages that are not empty")
	}
	return fault.New(fault.InvalidArgument, "%.40q is not a control request", control.Type).Then("use pause, resume or addMessages")
}

// applyWaiting applies the stored controls, and reports whether there were any.
func (r *record) applyWaiting(ctx context.Context, db *store.DB) (bool, error) {
	waiting, err := db.Controls(ctx, r.ID)
	for _, stored := range waiting {
		var control client.Control
		if err := json.Unmarshal([]byte(stored.JSON), &control); err != nil {
			return false, err
		}
		r.apply(control)
		r.applied = stored.Position
	}
	return len(waiting) > 0, err
}

func (r *record) apply(control client.Control) {
	switch state := &r.State; control.Type {
	case client.ControlPause:
		r.pause(cmp.Or(control.Reason, "at the user's request"))
	case client.ControlResume:
		if state.Phase != client.PhasePaused {
			return
		}
		state.Phase, state.ResumePhase, state.PausedReason, r.Status = client.PhaseIdle, "", "", "Resumed"
		if state.Agent.PendingQuestion != nil {
			r.awaitUser()
		}
	case client.ControlAddMessages:
		if asked := state.Agent.PendingQuestion; asked != nil {
			if r.Questions == nil {
				r.Questions = map[int]string{}
			}
			r.Questions[len(state.AdditionalInstructions)] = asked.Question
		}
		state.AdditionalInstructions = append(state.AdditionalInstructions, control.Messages...)
		state.Agent, state.Pipeline = client.AgentState{}, client.PipelineState{}
		state.Phase, state.ResumePhase, state.PausedReason = client.PhaseIdle, "", ""
		r.Started, r.Status, r.forgotPage = "", "Instructions added", true
	}
}

func (r *record) pause(reason string) {
	state := &r.State
	if state.Phase == client.PhaseComplete {
		return
	}
	if state.Phase != client.PhasePaused {
		state.ResumePhase = state.Phase
	}
	state.Phase, state.PausedReason, r.Status = client.PhasePaused, reason, "Paused: "+reason
}

func (r *record) awaitUser() {
	r.State.Phase, r.Status = client.PhaseAwaitingUser, "Awaiting user input: "+r.State.Agent.PendingQuestion.Question
}

func (r *record) noteDeed(deed string) {
	r.Deeds = append(r.Deeds, deed)
	r.Deeds = r.Deeds[max(len(r.Deeds)-maxDeeds, 0):]
}

// latestPipeline is the last one emitted, or else the one that the user gave.
func (r *record) latestPipeline() json.RawMessage {
	if len(r.Revisions) > 0 {
		return r.Revisions[len(r.Revisions)-1].Pipeline
	}
	return r.Previous
}

// nextCall returns the oldest tool call that has no result. A server may
// reuse a call's id in a later turn, so results are paired in order.
func (r *record) nextCall() (llm.Item, bool) {
	var open []llm.Item
	for _, raw := range r.State.Agent.Messages {
		switch item := llm.Parse(raw); item.Type {
		case llm.Call:
			open = append(open, item)
		case llm.CallOutput:
			open = open[min(1, len(open)):]
		}
	}
	if len(open) == 0 {
		return llm.Item{}, false
	}
	return open[0], true
}

// hasAnswered reports whether the history ends with the model's closing message.
func (r *record) hasAnswered() bool {
	history := r.State.Agent.Messages
	if len(history) == 0 {
		return false
	}
	last := llm.Parse(history[len(history)-1])
	return last.Type == llm.Message && last.Role != "user" && last.Phase != "commentary"
}
