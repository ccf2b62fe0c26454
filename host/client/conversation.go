package client

import (
	"encoding/json"
	"time"
)

// Phase is where a conversation stands.
type Phase string

// The phases of a conversation.
const (
	PhaseIdle         Phase = "idle"
	PhaseActing       Phase = "acting"
	PhaseAwaitingUser Phase = "awaiting-user"
	PhaseComplete     Phase = "complete"
	PhasePaused       Phase = "paused"
	PhaseError        Phase = "error"
)

// Conversation is one task given to the agent, as the daemon stores it.
type Conversation struct {
	ID    string            `json:"id"`
	State ConversationState `json:"state"`
	// Status is the latest status line.
	Status     string         `json:"status"`
	Metadata   map[string]any `json:"metadata"`
	IsPaused   bool           `json:"isPaused"`
	IsComplete bool           `json:"isComplete"`
	Usage      Usage          `json:"usage"`
	// Revisions are all the differing pipelines that were emitted, oldest first.
	Revisions []Revision `json:"revisions"`
	UpdatedAt time.Time  `json:"updatedAt"`
}

// ConversationState is what the agent resumes from.
type ConversationState struct {
	Prompt                 string         `json:"prompt"`
	AdditionalInstructions []string       `json:"additionalInstructions"`
	Phase                  Phase          `json:"phase"`
	ResumePhase            Phase          `json:"resumePhase,omitempty"`
	PausedReason           string         `json:"pausedReason,omitempty"`
	Metadata               map[string]any `json:"metadata"`
	Pipeline               PipelineState  `json:"pipeline"`
	Agent                  AgentState     `json:"agent"`
}

// PipelineState is the pipeline emitted since the last instruction, if any.
type PipelineState struct {
	JSON json.RawMessage `json:"json,omitempty"`
	// Messages are the tool calls that emitted it and its forerunners.
	Messages  []json.RawMessage `json:"messages,omitempty"`
	UpdatedAt time.Time         `json:"updatedAt,omitzero"`
}

// AgentState is what the agent has done since the last instruction.
type AgentState struct {
	// Messages is the raw history, as items of the Responses API.
	Messages        []json.RawMessage `json:"messages,omitempty"`
	LastMessage     string            `json:"lastMessage,omitempty"`
	LastTool        string            `json:"lastTool,omitempty"`
	PendingQuestion *Question         `json:"pendingQuestion,omitempty"`
	OutputData      *OutputData       `json:"outputData,omitempty"`
	ChatLog         []ChatMessage     `json:"chatLog,omitempty"`
	// LastVerification is the {success, errors} of the last pipeline that was checked.
	LastVerification json.RawMessage `json:"lastVerification,omitempty"`
}

// Question is something that the agent needs to know.
type Question struct {
	Question string `json:"question"`
	Urgency  string `json:"urgency,omitempty"`
}

// OutputData is a direct answer.
type OutputData struct {
	Data        json.RawMessage `json:"data"`
	Description string          `json:"description,omitempty"`
	Final       bool            `json:"final"`
}

// ChatMessage is a remark to the "user" or to "observers".
type ChatMessage struct {
	Message  string `json:"message"`
	Audience string `json:"audience"`
}

// Revision is one emitted pipeline.
type Revision struct {
	Pipeline  json.RawMessage `json:"pipeline"`
	Label     string          `json:"label,omitempty"`
	Reason    string          `json:"reason,omitempty"`
	Final     bool            `json:"final,omitempty"`
	CreatedAt time.Time       `json:"createdAt"`
}

// Usage is what a conversation has cost, narration included.
type Usage struct {
	Requests     int64 `json:"requests"`
	InputTokens  int64 `json:"inputTokens"`
	OutputTokens int64 `json:"outputTokens"`
	TotalTokens  int64 `json:"totalTokens"`
}

// Control is a request that takes effect between two tool calls.
type Control struct {
	Type     ControlType `json:"type"`
	Reason   string      `json:"reason,omitempty"`
	Messages []string    `json:"messages,omitempty"`
}

// ControlType is a kind of Control.
type ControlType string

// The control requests. AddMessages also answers a question.
const (
	ControlPause       ControlType = "pause"
	ControlResume      ControlType = "resume"
	ControlAddMessages ControlType = "addMessages"
)

// Models names the models to use. The agent takes the first of Agent, Generate
// and Analyze; narration the first of Status, Analyze, Generate and Agent.
type Models struct {
	Agent    string `json:"agent,omitempty"`
	Generate string `json:"generate,omitempty"`
	Analyze  string `json:"analyze,omitempty"`
	Status   string `json:"status,omitempty"`
}
