package llm

import (
	"encoding/json"
	"slices"

	"github.com/openai/openai-go/v3/responses"

	"github.com/webhelm/webhelm/host/fault"
)

// Kinds of history item.
const (
	Message    = "message"
	Reasoning  = "reasoning"
	Call       = "function_call"
	CallOutput = "function_call_output"
)

// Item is the part of a history item that webhelm reads or writes itself.
type Item struct {
	Type      string `json:"type"`
	Role      string `json:"role,omitempty"`
	Content   any    `json:"content,omitempty"`
	Phase     string `json:"phase,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`
	// Extra came with a call through Chat Completions, and must go back with it, as Gemini's thought signatures do.
	Extra json.RawMessage `json:"extra_content,omitempty"`
	// ChatReasoning is on the last item of such a turn. DeepSeek refuses a history without it.
	ChatReasoning string `json:"reasoning_content,omitempty"`
}

// Parse reads a history item. What it does not understand has no Type.
func Parse(raw json.RawMessage) (item Item) {
	_ = json.Unmarshal(raw, &item)
	return item
}

// Raw encodes an item.
func (i Item) Raw() json.RawMessage {
	raw, _ := json.Marshal(i) // only strings and decoded JSON
	return raw
}

// UserMessage is a history item that says text.
func UserMessage(text string) json.RawMessage {
	return Item{Type: Message, Role: "user", Content: text}.Raw()
}

func outputText(text string) []object {
	return []object{{"type": "output_text", "text": text, "annotations": []any{}}}
}

// withParts writes an assistant's plain text as a list of parts, the only form that llama.cpp takes.
func withParts(raw json.RawMessage) json.RawMessage {
	item := Parse(raw)
	text, plain := item.Content.(string)
	if !plain || item.Role != "assistant" {
		return raw
	}
	item.Content = outputText(text)
	return item.Raw()
}

// text is a parsed message's, in either form.
func (i Item) text() string {
	text, _ := i.Content.(string)
	parts, _ := i.Content.([]any)
	for _, part := range parts {
		fields, _ := part.(object)
		more, _ := fields["text"].(string)
		text += more
	}
	return text
}

// withoutIDs drops reasoning, and the ids by which the server ties other items to it.
func withoutIDs(items []json.RawMessage) (kept []json.RawMessage) {
	for _, raw := range items {
		var fields map[string]json.RawMessage
		if Parse(raw).Type == Reasoning || json.Unmarshal(raw, &fields) != nil {
			continue
		}
		delete(fields, "id")
		raw, _ = json.Marshal(fields) // decoded a line ago
		kept = append(kept, raw)
	}
	return kept
}

// Usage counts tokens.
type Usage struct{ Input, Output int64 }

// Reply is a model's turn.
type Reply struct {
	// Items can be appended to the history as they are.
	Items []json.RawMessage
	Text  string
	// Cut is set when the model ran out of output tokens. Items is then empty,
	// since half a tool call must not run.
	Cut bool
	// Usage is set also when Respond fails on a refusal.
	Usage Usage
}

func (c *Client) read(response *responses.Response) (Reply, error) {
	if response == nil {
		return Reply{}, fault.New(fault.ModelError, "%s answered with no response", c.host).Then("check OPENAI_BASE_URL")
	}
	reply := Reply{Usage: Usage{response.Usage.InputTokens, response.Usage.OutputTokens}}
	switch {
	case response.Error.Message != "":
		return reply, fault.New(fault.ModelError, "the model failed: %.300s", c.Redact(response.Error.Message)).Then("try again")
	case response.IncompleteDetails.Reason == "content_filter":
		return reply, fault.New(fault.ModelRefused, "the content filter stopped the model's answer").Then("reword the task")
	case response.Status == responses.ResponseStatusIncomplete:
		reply.Cut = true
		return reply, nil
	case response.Status != "" && response.Status != responses.ResponseStatusCompleted:
		return reply, fault.New(fault.ModelError, "the model's answer has the status %q", response.Status).Then("try again")
	}
	for _, item := range response.Output {
		for _, part := range item.Content {
			if part.Type == "refusal" {
				return reply, fault.New(fault.ModelRefused, "the model refused: %.300s", part.Refusal).Then("reword the task")
			}
			if part.Type == "output_text" {
				reply.Text += part.Text
			}
		}
		reply.Items = append(reply.Items, json.RawMessage(item.RawJSON()))
	}
	// The API refuses a reasoning item that nothing follows.
	for len(reply.Items) > 0 && Parse(reply.Items[len(reply.Items)-1]).Type == Reasoning {
		reply.Items = slices.Delete(reply.Items, len(reply.Items)-1, len(reply.Items))
	}
	return reply, nil
}
