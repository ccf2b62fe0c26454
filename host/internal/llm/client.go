// Package llm is the one place that talks to the OpenAI Responses API, or to a server like it. It
// asks the server to store nothing, so every request carries its whole history.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// FallbackModel is used when nothing names a model.
const FallbackModel = "gpt-6-luna"

const (
	temperature    = 0.1
	retries        = 3
	attemptTimeout = 10 * time.Minute
)

// DefaultModel is the model that the caller's environment prefers.
func DefaultModel(caller settings.Caller) string {
	return cmp.Or(caller.Get("OPENAI_DEFAULT_GENERATE_MODEL"), caller.Get("OPENAI_DEFAULT_MODEL"), FallbackModel)
}

// Client holds one caller's key, in memory only. It is not safe for concurrent use.
type Client struct {
	service responses.ResponseService
	key     string
	host    string
	quirks  map[string]*quirks
	// chatOnly is set once the server has been seen to lack the Responses API.
	chatOnly bool
}

// quirks is what a model has been seen not to take.
type quirks struct{ noTemperature, noEncryptedReasoning, noItemIDs bool }

// New reads the key and the server from the caller's environment.
func New(caller settings.Caller) (*Client, error) {
	key := strings.TrimSpace(caller.Get("OPENAI_API_KEY"))
	if key == "" {
		return nil, fault.New(fault.MissingAPIKey, "OPENAI_API_KEY is not set").Then("set it in the environment of this command")
	}
	base := cmp.Or(strings.TrimSpace(caller.Get("OPENAI_BASE_URL")), "https://api.openai.com/v1")
	server, err := url.Parse(base)
	if err != nil || server.Host == "" || server.Scheme != "http" && server.Scheme != "https" {
		return nil, fault.New(fault.InvalidArgument, "OPENAI_BASE_URL is not an http or https URL").Then("write it as https://HOST/v1")
	}
	options := []option.RequestOption{
		option.WithBaseURL(base), option.WithAPIKey(key), option.WithMaxRetries(retries), option.WithRequestTimeout(attemptTimeout),
	}
	if organization := caller.Get("OPENAI_ORG_ID"); organization != "" {
		options = append(options, option.WithOrganization(organization))
	}
	if project := caller.Get("OPENAI_PROJECT_ID"); project != "" {
		options = append(options, option.WithProject(project))
	}
	return &Client{service: responses.NewResponseService(options...), key: key, host: server.Host, quirks: map[string]*quirks{}}, nil
}

// Redact hides the key in text that is about to be shown or stored. A
// placeholder of a few letters, as local servers take, is no secret and would
// match ordinary words.
func (c *Client) Redact(text string) string {
	if len(c.key) < 12 {
		return text
	}
	return strings.ReplaceAll(text, c.key, "[OPENAI_API_KEY]")
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Parameters        map[string]any
}

// Request is one turn.
type Request struct {
	Model, Instructions string
	Input               []json.RawMessage
	Tools               []Tool
	// Schema, if set, is the JSON Schema of the answer.
	Schema map[string]any
	// NoRetries suits a request whose answer can be done without.
	NoRetries bool
}

// Respond sends a request. The SDK retries lost connections, 408, 409, 429
// and 5xx, and honours Retry-After.
func (c *Client) Respond(ctx context.Context, request Request) (Reply, error) {
	known := c.quirks[request.Model]
	if known == nil {
		known = &quirks{noTemperature: fixesTemperature(request.Model)}
		c.quirks[request.Model] = known
	}
	var options []option.RequestOption
	if request.NoRetries {
		options = append(options, option.WithMaxRetries(0))
	}
	for {
		attempt := options
		if c.chatOnly {
			attempt = append(attempt, request.asChat(*known))
		}
		response, err := c.service.New(ctx, request.params(*known), attempt...)
		switch {
		case err == nil:
			return c.read(response)
		case known.learn(err):
		case !c.chatOnly && lacksRoute(err):
			c.chatOnly = true
		default:
			return Reply{}, c.explain(ctx, err)
		}
	}
}

// fixesTemperature reports whether a model is one of OpenAI's that reason, which refuse a temperature.
func fixesTemperature(model string) bool {
	return regexp.MustCompile(`(^|/)(gpt-[5-9]|o\d)`).MatchString(model)
}

// lacksRoute tells a server that has no such address from one that has no such model.
func lacksRoute(err error) bool {
	var refusal *responses.Error
	return errors.As(err, &refusal) && refusal.Code != "model_not_found" &&
		slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, refusal.StatusCode)
}

// learn reports whether the refusal names something that the next try can leave out.
func (q *quirks) learn(err error) bool {
	var refusal *responses.Error
	if !errors.As(err, &refusal) || refusal.StatusCode != http.StatusBadRequest && refusal.StatusCode != http.StatusNotFound {
		return false
	}
	before, said := *q, strings.ToLower(refusal.Param+" "+refusal.Message)
	switch {
	case strings.Contains(said, "temperature"):
		q.noTemperature = true
	case refusal.Param == "include" || strings.Contains(said, "encrypted content is not supported") || strings.Contains(said, "reasoning.encrypted_content"):
		q.noEncryptedReasoning = true
	case strings.Contains(said, "not persisted") || strings.Contains(said, "encrypted"):
		// Reasoning that came without its content, or from another model or key.
		q.noItemIDs = true
	}
	return *q != before
}

func (r Request) params(known quirks) responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: r.Model, Store: param.NewOpt(false)}
	if r.Instructions != "" {
		params.Instructions = param.NewOpt(r.Instructions)
	}
	if !known.noTemperature {
		params.Temperature = param.NewOpt(temperature)
	}
	if !known.noEncryptedReasoning {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	input := r.Input
	if known.noItemIDs {
		input = withoutIDs(input)
	}
	for _, item := range input {
		// Items go back as they came, with whatever fields a newer model adds.
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, param.Override[responses.ResponseInputItemUnionParam](withParts(item)))
	}
	for _, tool := range r.Tools {
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: param.NewOpt(tool.Description), Parameters: tool.Parameters, Strict: param.NewOpt(false),
		}})
	}
	if r.Schema != nil {
		params.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{
			Name: "answer", Schema: r.Schema, Strict: param.NewOpt(false),
		}
	}
	return params
}

func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var refusal *responses.Error
	if !errors.As(err, &refusal) {
		// A url.Error repeats the address, which may hold credentials.
		if unreachable := (*url.Error)(nil); errors.As(err, &unreachable) {
			err = unreachable.Err
		}
		return fault.New(fault.ModelError, "no usable answer from %s: %.300s", c.host, c.Redact(err.Error())).
			Then("check the network and OPENAI_BASE_URL")
	}
	said := cmp.Or(c.Redact(refusal.Message), http.StatusText(refusal.StatusCode))
	switch {
	case refusal.StatusCode == http.StatusUnauthorized:
		// The server's own message quotes part of the key.
		return fault.New(fault.APIKeyRefused, "%s refused the API key (401)", c.host).Then("check OPENAI_API_KEY")
	case refusal.Code == "insufficient_quota":
		return fault.New(fault.ModelRateLimited, "%s answered 429: %.300s", c.host, said).Then("add credit to the account")
	case refusal.StatusCode == http.StatusTooManyRequests:
		return fault.New(fault.ModelRateLimited, "%s kept answering 429: %.300s", c.host, said).Then("try again later")
	}
	return fault.New(fault.ModelError, "%s answered %d: %.300s", c.host, refusal.StatusCode, said).
		Then("check the model's name and OPENAI_BASE_URL, or try again later")
}
