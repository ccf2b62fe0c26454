package grid

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// maxReplyBytes bounds a reply, of which a downloaded file in base64 is the largest.
const maxReplyBytes = 1 << 30

// server is a Grid's address, with any credentials.
type server struct{ address *url.URL }

func parseServer(text string) (server, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return server{}, fault.New(fault.InvalidArgument, "--browser grid needs SELENIUM_REMOTE_URL").
			Then("set it to the Grid's address, such as http://127.0.0.1:4444")
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return server{}, fault.New(fault.InvalidArgument, "SELENIUM_REMOTE_URL is %q, which is not an http(s) address", browser.Redact(text)).
			Then("set it to the Grid's address, such as http://127.0.0.1:4444")
	}
	return server{address}, nil
}

// String leaves out the credentials.
func (s server) String() string { return browser.Redact(s.address.String()) }

// refusal is a WebDriver error reply.
type refusal struct {
	Kind    string `json:"error"`
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	// The lines after the first describe the Grid's own machine and stack.
	message, _, _ := strings.Cut(strings.TrimSpace(r.Message), "\n")
	return cmp.Or(strings.TrimSpace(message), r.Kind)
}

// isEnded reports whether the Grid said that it has no such session.
func isEnded(err error) bool {
	var refused *refusal
	return errors.As(err, &refused) && refused.Kind == "invalid session id"
}

// do runs one WebDriver command, and decodes its value into result, which may be nil.
func (s server) do(ctx context.Context, method, path string, body, result any) error {
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body) // maps of plain values
	}
	request, err := http.NewRequestWithContext(ctx, method, s.address.JoinPath(path).String(), bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json; charset=utf-8") // Grid refuses it without the charset
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL, which may hold a key
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(&reply) != nil || reply.Value == nil {
		return errors.New("it answered " + response.Status + ", and not as a Grid does")
	}
	if response.StatusCode != http.StatusOK {
		refused := &refusal{Kind: response.Status}
		_ = json.Unmarshal(reply.Value, refused) // the status will do
		return refused
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(reply.Value, result)
}

// capabilities asks for a Chrome under a name by which it can be found again.
func capabilities(caller settings.Caller, s server, name string) (map[string]any, error) {
	wanted := map[string]any{"browserName": "chrome"}
	if extra := caller.Get("SELENIUM_REMOTE_CAPABILITIES"); extra != "" {
		if err := json.Unmarshal([]byte(extra), &wanted); err != nil || wanted == nil {
			return nil, fault.New(fault.InvalidArgument, "SELENIUM_REMOTE_CAPABILITIES is not a JSON object").
				Then(`write it like {"platformName": "linux"}`)
		}
	}
	wanted["se:name"], wanted["se:downloadsEnabled"] = name, true
	wanted["unhandledPromptBehavior"] = "ignore" // dialogs are the agent's to answer

	key := "goog:chromeOptions"
	if wanted["browserName"] == "MicrosoftEdge" {
		key = "ms:edgeOptions"
	}
	options, _ := wanted[key].(map[string]any)
	if options == nil {
		options = map[string]any{}
	}
	args := []any{
		"--enable-blink-features=ComputedAccessibilityInfo", "--allow-pre-commit-input", "--disable-features=BackForwardCache", "--window-size=1280,900",
	}
	if caller.Get("WEBHELM_HEADLESS") != "0" {
		args = append(args, "--headless=new") // a node may have no display
	}
	if os.Geteuid() == 0 && browser.IsLoopback(s.String()) {
		args = append(args, "--no-sandbox")
	}
	theirs, _ := options["args"].([]any)
	options["args"] = append(args, theirs...)
	wanted[key] = options
	return map[string]any{"capabilities": map[string]any{"alwaysMatch": wanted}}, nil
}

// endpoint keeps the host by which the Grid was reached: one in a container names itself by an inner address.
func (s server) endpoint(sessionID, advertised string) string {
	address, err := url.Parse(advertised)
	if err != nil || !strings.HasSuffix(address.Path, "/session/"+sessionID+"/se/cdp") {
		return advertised
	}
	address.Scheme, address.Host, address.User = strings.Replace(s.address.Scheme, "http", "ws", 1), s.address.Host, s.address.User
	return address.String()
}

// findByName returns the id of the running session with that name, or "".
func (s server) findByName(ctx context.Context, name string) (string, error) {
	var status struct {
		Nodes []struct {
			Slots []struct {
				Session struct {
					SessionID    string
					Capabilities struct {
						Name string `json:"se:name"`
					}
				}
			}
		}
	}
	err := s.do(ctx, http.MethodGet, "status", nil, &status)
	for _, node := range status.Nodes {
		for _, slot := range node.Slots {
			if slot.Session.Capabilities.Name == name {
				return slot.Session.SessionID, nil
			}
		}
	}
	return "", err
}
