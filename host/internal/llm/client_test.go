package llm

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/internal/settings"
)

func TestThePinnedSDKDoesNotDeprecateTheDefaultModel(t *testing.T) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/openai/openai-go/v3/shared").Output()
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(strings.TrimSpace(string(dir)), "shared.go"), nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	comments := map[string]string{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
			if name, ok := spec.Values[0].(*ast.BasicLit); ok {
				comments[name.Value] += spec.Doc.Text()
			}
		}
	}
	if !strings.Contains(comments[`"gpt-4o-mini"`], "Deprecated") {
		t.Fatal("the SDK no longer marks retired models in the way that this test reads")
	}
	if comment, listed := comments[strconv.Quote(FallbackModel)]; !listed || strings.Contains(comment, "Deprecated") {
		t.Errorf("%s is unknown or on its way out; choose another. %s", FallbackModel, comment)
	}
}

// serve returns a client of a stand-in, and the bodies that it got.
func serve(t *testing.T, answer func(path, body string) (int, string)) (*Client, *[]string) {
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies = append(bodies, string(body))
		status, reply := answer(r.URL.Path, string(body))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(server.Close)
	client, err := New(settings.Caller{Env: []string{"OPENAI_API_KEY=x", "OPENAI_BASE_URL=" + server.URL + "/v1/"}})
	if err != nil {
		t.Fatal(err)
	}
	return client, &bodies
}

func TestAModelsRefusalsTeachWhatToLeaveOut(t *testing.T) {
	for refused, kept := range map[string]string{"temperature": "include", "include": "temperature"} {
		client, bodies := serve(t, func(_, body string) (int, string) {
			if strings.Contains(body, refused) {
				return http.StatusBadRequest, fmt.Sprintf(`{"error":{"param":%q,"message":"Unsupported parameter."}}`, refused)
			}
			return http.StatusOK, `{"status":"completed","output":[]}`
		})
		asked := Item{Type: Message, Role: "assistant", Content: "Which?"}.Raw()
		for range 2 {
			if _, err := client.Respond(t.Context(), Request{Model: "any", Input: []json.RawMessage{asked}}); err != nil {
				t.Fatal(err)
			}
		}
		if len(*bodies) != 3 || !strings.Contains((*bodies)[2], kept) || !strings.Contains((*bodies)[2], `"text":"Which?","type":"output_text"`) {
			t.Errorf("refusing %s, the server got %s", refused, *bodies)
		}
	}
}

func TestAServerWithOnlyChatCompletions(t *testing.T) {
	const call = `{"id":"c1","type":"function","function":{"name":"look","arguments":"{}"},"extra_content":{"google":{"thought_signature":"S"}}}`
	client, bodies := serve(t, func(path, body string) (int, string) {
		switch {
		case path != "/v1/chat/completions":
			return http.StatusNotFound, ""
		case strings.Contains(body, "absent"):
			return http.StatusNotFound, `[{"error":{"code":404,"message":"No such model"}}]`
		case strings.Contains(body, "tool_call_id"):
			return http.StatusOK, `{"choices":[{"message":{"role":"assistant","content":"A shop"}}],"usage":{"prompt_tokens":7,"completion_tokens":2}}`
		}
		return http.StatusOK, `{"choices":[{"message":{"role":"assistant","content":"Looking","tool_calls":[` + call + `]}}]}`
	})
	request := Request{Model: "m", Instructions: "Be brief", Input: []json.RawMessage{UserMessage("What is it?")}, Tools: []Tool{{Name: "look"}}}
	first, err := client.Respond(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	request.Input = append(append(request.Input, first.Items...), Item{Type: CallOutput, CallID: "c1", Output: "Shop"}.Raw())
	second, err := client.Respond(t.Context(), request)
	if err != nil || second.Text != "A shop" || second.Usage != (Usage{7, 2}) {
		t.Errorf("got %+v, %v", second, err)
	}
	want := `"messages":[{"role":"system","content":"Be brief"},{"role":"user","content":"What is it?"},` +
		`{"role":"assistant","content":"Looking","tool_calls":[` + call + `]},{"role":"tool","content":"Shop","tool_call_id":"c1"}]`
	if len(*bodies) != 3 || !strings.Contains((*bodies)[2], want) {
		t.Errorf("the server got %s", *bodies)
	}
	if _, err := client.Respond(t.Context(), Request{Model: "absent"}); err == nil || !strings.Contains(err.Error(), "No such model") {
		t.Errorf("got %v", err)
	}
}

func TestAModelThatReasonsIsSentNoTemperature(t *testing.T) {
	for model, want := range map[string]bool{FallbackModel: false, "o3": false, "openai/gpt-5": false, "gpt-4.1": true, "olmo-2": true} {
		client, bodies := serve(t, func(_, _ string) (int, string) { return http.StatusOK, `{"status":"completed","output":[]}` })
		if _, err := client.Respond(t.Context(), Request{Model: model}); err != nil || strings.Contains((*bodies)[0], "temperature") != want {
			t.Errorf("%s was sent %s: %v", model, *bodies, err)
		}
	}
}

func TestAChatsThinking(t *testing.T) {
	const call = `"tool_calls":[{"id":"c1","type":"function","function":{"name":"look","arguments":"{}"}}]`
	for _, tc := range []struct{ message, text, sentBack string }{
		{
			`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm"}]},{"type":"text","text":"A "},{"type":"text","text":"shop"}]`,
			"A shop", `"content":"A shop"`,
		},
		{`"content":null,"reasoning_content":"Hm",` + call, "", `"reasoning_content":"Hm",` + call},
		{`"content":"Looking","reasoning_content":"Hm",` + call, "Looking", `"content":"Looking","reasoning_content":"Hm",` + call},
		{`"content":"A shop","reasoning_content":"Hm"`, "A shop", `"content":"A shop","reasoning_content":"Hm"`},
	} {
		client, bodies := serve(t, func(path, _ string) (int, string) {
			if path != "/v1/chat/completions" {
				return http.StatusNotFound, ""
			}
			return http.StatusOK, `{"choices":[{"message":{"role":"assistant",` + tc.message + `}}]}`
		})
		reply, err := client.Respond(t.Context(), Request{Model: "m"})
		if err != nil || reply.Text != tc.text {
			t.Fatalf("%s gave %+v, %v", tc.message, reply, err)
		}
		if _, err := client.Respond(t.Context(), Request{Model: "m", Input: reply.Items}); err != nil || !strings.Contains((*bodies)[2], `[{"role":"assistant",`+tc.sentBack+`}]`) {
			t.Errorf("%s went back as %s: %v", tc.message, (*bodies)[2], err)
		}
	}
}
