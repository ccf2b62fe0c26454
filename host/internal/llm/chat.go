package llm

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/option"

	"github.com/webhelm/webhelm/internal/plainjson"
)

// Some servers, Gemini's among them, offer only Chat Completions. Histories keep the form of the
// Responses API, and are translated on the wire, so that retries and errors are the same for both.

type object = map[string]any

type chatMessage struct {
	Role       string     `json:"role"`
	Content    chatText   `json:"content,omitempty"`
	Reasoning  string     `json:"reasoning_content,omitempty"`
	Refusal    string     `json:"refusal,omitempty"`
	ToolCalls  []chatCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

// chatText may come as a list of parts, as Mistral's does. Only its text is kept, and not its thinking.
type chatText string

func (t *chatText) UnmarshalJSON(data []byte) error {
	var message Item
	err := json.Unmarshal(data, &message.Content)
	*t = chatText(message.text())
	return err
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// asChat sends the request to Chat Completions, and makes the reply look like a response.
func (r Request) asChat(known quirks) option.RequestOption {
	body := plainjson.Must(r.chatParams(known))
	return option.WithMiddleware(func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		request = request.Clone(request.Context())
		request.URL.Path = strings.TrimSuffix(request.URL.Path, "responses") + "chat/completions"
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		response, err := next(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		if err != nil {
			return nil, err
		}
		var errors []json.RawMessage
		if response.StatusCode == http.StatusOK {
			reply = responseOf(reply)
		} else if json.Unmarshal(reply, &errors) == nil && len(errors) > 0 { // Gemini puts its error in a list
			reply = errors[0]
		}
		response.Body = io.NopCloser(bytes.NewReader(reply))
		return response, nil
	})
}

func (r Request) chatParams(known quirks) object {
	params := object{"model": r.Model, "messages": r.chatMessages()}
	if !known.noTemperature {
		params["temperature"] = temperature
	}
	var tools []object
	for _, tool := range r.Tools {
		tools = append(tools, object{"type": "function", "function": object{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}})
	}
	if tools != nil {
		params["tools"] = tools
	}
	if r.Schema != nil {
		params["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "schema": r.Schema}}
	}
	return params
}

func (r Request) chatMessages() (messages []chatMessage) {
	if r.Instructions != "" {
		messages = append(messages, chatMessage{Role: "system", Content: chatText(r.Instructions)})
	}
	for _, raw := range r.Input {
		switch item := Parse(raw); item.Type {
		case Message:
			messages = append(messages, chatMessage{Role: item.Role, Content: chatText(item.text()), Reasoning: item.ChatReasoning})
		case CallOutput:
			messages = append(messages, chatMessage{Role: "tool", ToolCallID: item.CallID, Content: chatText(cmp.Or(item.Output, "null"))})
		case Call: // a turn's text and calls are one message
			if len(messages) == 0 || messages[len(messages)-1].Role != "assistant" {
				messages = append(messages, chatMessage{Role: "assistant"})
			}
			call := chatCall{ID: item.CallID, Type: "function", Extra: item.Extra}
			call.Function.Name, call.Function.Arguments = item.Name, item.Arguments
			turn := &messages[len(messages)-1]
			turn.ToolCalls, turn.Reasoning = append(turn.ToolCalls, call), cmp.Or(turn.Reasoning, item.ChatReasoning)
		}
	}
	return messages
}

func responseOf(reply []byte) []byte {
	var completion struct {
		Choices []struct {
			Message      chatMessage
			FinishReason string `json:"finish_reason"`
		}
		Usage struct {
			Input  int64 `json:"prompt_tokens"`
			Output int64 `json:"completion_tokens"`
		}
	}
	if json.Unmarshal(reply, &completion) != nil || len(completion.Choices) == 0 {
		return plainjson.Must(object{"error": object{"message": "its reply is no chat completion: " + string(reply)}})
	}
	choice := completion.Choices[0]
	response := object{
		"status": "completed", "output": choice.Message.items(),
		"usage": object{"input_tokens": completion.Usage.Input, "output_tokens": completion.Usage.Output},
	}
	if choice.FinishReason == "length" || choice.FinishReason == "content_filter" {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": choice.FinishReason}
	}
	return plainjson.Must(response)
}

func (m chatMessage) items() (items []Item) {
	if m.Refusal != "" {
		items = append(items, Item{Type: Message, Role: "assistant", Content: []object{{"type": "refusal", "refusal": m.Refusal}}})
	}
	if m.Content != "" {
		items = append(items, Item{Type: Message, Role: "assistant", Content: outputText(string(m.Content))})
	}
	for _, call := range m.ToolCalls {
		id := cmp.Or(call.ID, "call_"+rand.Text())
		items = append(items, Item{Type: Call, CallID: id, Name: call.Function.Name, Arguments: call.Function.Arguments, Extra: call.Extra})
	}
	if len(items) > 0 {
		items[len(items)-1].ChatReasoning = m.Reasoning
	}
	return items
}
