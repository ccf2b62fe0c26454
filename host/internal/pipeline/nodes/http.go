package nodes

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/httptext"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	maxReplyBytes = 32 << 20
	maxRedirects  = 20
)

type httpRequest struct {
	URL     string                     `json:"url"`
	Method  string                     `json:"method,omitempty"`
	Headers map[string]json.RawMessage `json:"headers,omitempty"`
	Body    json.RawMessage            `json:"body,omitempty"`
}

type httpReply struct {
	Status  float64           `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    json.RawMessage   `json:"body"`
}

func httpNodes() []*Node {
	return []*Node{
		define("http::get", "A GET request, without the browser's cookies. A JSON reply is parsed; any status is a result.",
			func(ctx context.Context, env *Env, in struct {
				URL     string                     `json:"url"`
				Headers map[string]json.RawMessage `json:"headers,omitempty"`
			}) (httpReply, error) {
				return fetch(ctx, env, httpRequest{URL: in.URL, Headers: in.Headers})
			}),
		define("http::post", "A POST request. The body is sent as JSON, unless it is a string and `headers` names another type.",
			func(ctx context.Context, env *Env, in struct {
				URL     string                     `json:"url"`
				Headers map[string]json.RawMessage `json:"headers,omitempty"`
				Body    json.RawMessage            `json:"body,omitempty"`
			}) (httpReply, error) {
				return fetch(ctx, env, httpRequest{in.URL, http.MethodPost, in.Headers, in.Body})
			}),
		define("http::request", "A request with any method. GET and HEAD send no body.", fetch),
	}
}

func fetch(ctx context.Context, env *Env, in httpRequest) (httpReply, error) {
	request, err := in.build(ctx)
	if err != nil {
		return httpReply{}, err
	}
	if err := env.admit(ctx, request); err != nil {
		return httpReply{}, err
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) >= maxRedirects {
			return errors.New("too many redirects")
		}
		return env.admit(ctx, next)
	}}
	response, err := client.Do(request)
	if err != nil {
		return httpReply{}, requestFailed(ctx, request, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if err != nil {
		return httpReply{}, requestFailed(ctx, request, err)
	}
	if len(body) > maxReplyBytes {
		return httpReply{}, fault.New(fault.TooLarge, "the reply from %s is over %d MiB", request.URL.Host, maxReplyBytes>>20)
	}
	reply := httpReply{Status: float64(response.StatusCode), Headers: map[string]string{}, Body: decodeBody(body, response.Header.Get("Content-Type"))}
	for name, values := range response.Header {
		reply.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return reply, nil
}

// admit applies the run's limits. A write is refused under "ask" too: with no page, there is nothing to show the person.
func (env *Env) admit(ctx context.Context, request *http.Request) error {
	if err := env.CheckURL(ctx, request.URL.String()); err != nil || !env.Writes.Limits() {
		return err
	}
	sent := write.Request{Method: request.Method, URL: request.URL.String(), Type: "Fetch", Headers: request.Header}
	if request.GetBody != nil {
		reader, _ := request.GetBody() // build gave it bytes, which cannot fail
		body, _ := io.ReadAll(reader)
		sent.Body = string(body)
	}
	if !sent.IsWrite() {
		return nil
	}
	return fault.New(fault.WriteDenied, "%s to %s is a write, which an http node cannot send while writes are set to %s", sent.Method, sent.Host(), env.Writes).
		Then("make the change through a page, or tell the person what you would have sent")
}

func (in httpRequest) build(ctx context.Context) (*http.Request, error) {
	if address, err := url.Parse(in.URL); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fault.New(fault.InvalidURL, "%.200q is not an http or https URL", in.URL)
	}
	header := http.Header{}
	for name, value := range in.Headers {
		header.Set(name, asText(value))
	}
	method := strings.ToUpper(cmp.Or(in.Method, http.MethodGet))
	var body io.Reader
	if in.Body != nil && string(in.Body) != "null" && method != http.MethodGet && method != http.MethodHead {
		header.Set("Content-Type", cmp.Or(header.Get("Content-Type"), "application/json"))
		body = bytes.NewReader(in.Body)
		if !isJSON(header.Get("Content-Type")) {
			body = strings.NewReader(asText(in.Body))
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, in.URL, body)
	if err != nil {
		return nil, failure("%q is not an HTTP method", in.Method)
	}
	request.Header = header
	return request, nil
}

func isJSON(contentType string) bool { return strings.Contains(strings.ToLower(contentType), "json") }

// decodeBody gives JSON as it is, and anything else as a string.
func decodeBody(body []byte, contentType string) json.RawMessage {
	text := httptext.Decode(body, contentType)
	if raw := json.RawMessage(text); isJSON(contentType) && json.Valid(raw) {
		return raw
	}
	return plainjson.Must(text)
}

func requestFailed(ctx context.Context, request *http.Request, err error) error {
	var refused *fault.Error
	var wrapped *url.Error
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &refused):
		return refused
	case errors.As(err, &wrapped):
		err = wrapped.Err
	}
	return fault.New(fault.HTTPError, "%s to %s failed: %v", request.Method, request.URL.Host, err).Then("check the URL and the network")
}
