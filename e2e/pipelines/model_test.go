package pipelines

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const apiKey = "sk-test-3f9a71c2e8d04b56"

type object = map[string]any

// request is what the scripted model was asked.
type request struct {
	Model        string
	Instructions string
	Temperature  *float64
	Store        *bool
	Include      []string
	Input        []item
	Tools        []struct {
		Type, Name string
		Parameters object
	}
	Text struct {
		Format *struct {
			Type, Name string
			Schema     object
		}
	}
	raw string
}

type item struct {
	Type, ID, Role, Name string
	CallID               string `json:"call_id"`
	Encrypted            string `json:"encrypted_content"`
	Output               *string
}

// results returns the tool results in the request, oldest first.
func (r request) results() (all []string) {
	for _, one := range r.Input {
		if one.Output != nil {
			all = append(all, *one.Output)
		}
	}
	return all
}

// turn answers one request of the agent's.
type turn func(w http.ResponseWriter, r *http.Request)

// model stands in for the Responses API, which tests cannot reach, and
// refuses the malformed requests that the real one refuses.
type model struct {
	t   *testing.T
	url string

	mu        sync.Mutex
	script    []turn
	asked     []request
	narrated  []request
	refusals  []string
	reasoning map[string]string // the reasoning item that each call came with
	lastID    int
}

func newModel(t *testing.T, h *rig.Home) *model {
	m := &model{t: t, reasoning: map[string]string{}}
	m.url = rig.Serve(t, m) + "/v1"
	h.Setenv("OPENAI_BASE_URL", m.url)
	h.Setenv("OPENAI_API_KEY", apiKey)
	return m
}

// will replaces the script, and forgets earlier requests.
func (m *model) will(turns ...turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.asked, m.narrated, m.refusals = turns, nil, nil, nil
}

func (m *model) requests() []request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.asked)
}

func (m *model) last() request {
	all := m.requests()
	return all[len(all)-1]
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	asked := request{raw: string(body)}
	w.Header().Set("Content-Type", "application/json")
	if key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); key != apiKey {
		failing(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+key)(w, r)
		return
	}
	if r.URL.Path != "/v1/responses" || json.Unmarshal(body, &asked) != nil {
		m.t.Errorf("the model got %s %s", r.URL, body)
		return
	}
	m.next(asked)(w, r)
}

func (m *model) next(asked request) turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	if reason := m.faultIn(asked); reason != "" {
		if !strings.Contains(reason, "not supported with this model") { // by which a client learns what a model takes
			m.refusals = append(m.refusals, reason)
		}
		return failing(http.StatusBadRequest, "", reason)
	}
	if strings.Contains(asked.Instructions, "status line") {
		m.narrated = append(m.narrated, asked)
		return says("Narrating" + strings.Repeat(" word", 30))
	}
	m.asked = append(m.asked, asked)
	if len(m.script) == 0 {
		m.t.Errorf("the model was asked once too often: %.2000s", asked.raw)
		return failing(http.StatusBadRequest, "", "the script is over")
	}
	next := m.script[0]
	m.script = m.script[1:]
	return next
}

func (m *model) faultIn(r request) string {
	reasons := strings.HasPrefix(r.Model, "gpt-5") || strings.HasPrefix(r.Model, "gpt-6") || strings.HasPrefix(r.Model, "o3")
	switch {
	case r.Model == "" || len(r.Input) == 0:
		return "Missing required parameter."
	case reasons && r.Temperature != nil:
		return "Unsupported parameter: 'temperature' is not supported with this model."
	case !reasons && len(r.Include) > 0:
		return "Encrypted content is not supported with this model."
	case r.Text.Format != nil && (r.Text.Format.Name == "" || r.Text.Format.Schema["type"] != "object"):
		return `Invalid schema for response_format: schema must be a JSON Schema of 'type: "object"'.`
	}
	for _, tool := range r.Tools {
		if tool.Type != "function" || tool.Name == "" || tool.Parameters["type"] != "object" || tool.Parameters["properties"] == nil {
			return fmt.Sprintf("Invalid schema for function '%s'.", tool.Name)
		}
	}
	var seen, open []string
	for i, one := range r.Input {
		seen = append(seen, one.ID)
		switch one.Type {
		case "reasoning":
			if one.Encrypted == "" && r.Store != nil && !*r.Store {
				return fmt.Sprintf("Item with id '%s' not found. Items are not persisted when `store` is set to false.", one.ID)
			}
			if i+1 == len(r.Input) || r.Input[i+1].Role == "user" {
				return fmt.Sprintf("Item '%s' of type 'reasoning' was provided without its required following item.", one.ID)
			}
		case "function_call":
			if partner := m.reasoning[one.ID]; partner != "" && !slices.Contains(seen, partner) {
				return fmt.Sprintf("Item '%s' of type 'function_call' was provided without its required 'reasoning' item.", one.ID)
			}
			open = append(open, one.CallID)
		case "function_call_output":
			at := slices.Index(open, one.CallID)
			if at < 0 || one.Output == nil {
				return "No tool call found for function call output with call_id " + one.CallID
			}
			open = slices.Delete(open, at, at+1)
		}
	}
	if len(open) > 0 {
		return "No tool output found for function call " + open[0]
	}
	return ""
}

func (m *model) newID(prefix string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastID++
	return fmt.Sprint(prefix, m.lastID)
}

// call is a tool call with arguments as names and values in turn.
func (m *model) call(name string, arguments ...any) object {
	named := object{}
	for i := 0; i < len(arguments); i += 2 {
		named[arguments[i].(string)] = arguments[i+1]
	}
	text, _ := json.Marshal(named)
	return object{"type": "function_call", "id": m.newID("fc_"), "call_id": m.newID("call_"), "name": name, "arguments": string(text)}
}

func (m *model) calls(name string, arguments ...any) turn { return replies(m.call(name, arguments...)) }

// reasons is a reasoning model's turn, with or without the encrypted content.
func (m *model) reasons(encrypted string, call object) turn {
	id := m.newID("rs_")
	m.reasoning[call["id"].(string)] = id
	return replies(object{"type": "reasoning", "id": id, "summary": []any{}, "encrypted_content": encrypted}, call)
}

func respond(fields object) turn {
	fields["usage"] = object{"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
	return func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(fields) }
}

func replies(items ...object) turn { return respond(object{"status": "completed", "output": items}) }

func message(part object) turn {
	return replies(object{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": []object{part}})
}

func says(text string) turn { return message(object{"type": "output_text", "text": text}) }

func failing(status int, code, text string) turn {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"code": code, "message": text}})
	}
}

// gate holds a handler back until the test opens it.
type gate struct{ reached, opened chan struct{} }

func newGate() *gate { return &gate{make(chan struct{}, 16), make(chan struct{})} }

func (g *gate) before(next turn) turn {
	return func(w http.ResponseWriter, r *http.Request) {
		g.reached <- struct{}{}
		select {
		case <-g.opened:
			next(w, r)
		case <-r.Context().Done():
		}
	}
}

func (g *gate) await(t *testing.T) {
	t.Helper()
	rig.Eventually(t, "the gate is reached", func() bool { return len(g.reached) > 0 })
	<-g.reached
}
