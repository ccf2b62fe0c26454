//go:build gitea

package apps

import (
	"bytes"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pquerna/otp/totp"

	"github.com/webhelm/webhelm/e2e/rig"
)

const giteaPassword = "made-up-phrase"

// enrolTOTP turns on ada's second factor, in a browser of its own, and returns the seed.
func enrolTOTP(t *testing.T, origin string) (seed string) {
	t.Run("enrol", func(t *testing.T) {
		s := rig.NewHome(t, rig.Headless).Start(origin + "/user/login")
		seed = s.Exec(`import re
fill_input('#user_name', 'ada'); fill_input('#password', '` + giteaPassword + `'); press_key('Enter', timeout=30)
goto_url('` + origin + `/user/settings/security/two_factor/enroll'); print(re.search(r'[A-Z2-7]{32,}', get_text())[0])`)
		code, _ := totp.GenerateCode(seed, time.Now())
		s.Expect(`fill_input('#passcode', '`+code+`'); press_key('Enter', timeout=30)['url'].endswith('/security')`, "true")
	})
	return seed
}

func TestGiteaSignInWithSecrets(t *testing.T) {
	t.Parallel()
	origin, _ := startGitea(t)
	seed := enrolTOTP(t, origin)
	h := rig.NewHome(t, rig.Headless)
	for value, args := range map[string][]string{giteaPassword: {"gitea"}, seed: {"gitea-code", "--totp"}} {
		set := h.Command(append([]string{"secret", "set", "--for", strings.TrimPrefix(origin, "http://")}, args...)...)
		set.Stdin = strings.NewReader(value + "\n")
		if result := rig.Finish(set); result.Exit != 0 {
			t.Fatal(result.Stderr)
		}
	}

	var transcript bytes.Buffer
	transport := &sdk.LoggingTransport{Transport: &sdk.CommandTransport{Command: h.Command("mcp", "--no-look")}, Writer: &transcript}
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	type object = map[string]any
	call := func(tool string, args object, want string) {
		t.Helper()
		if tool != "session_start" {
			args["session_id"] = "signing-in"
		}
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[len(result.Content)-1].(*sdk.TextContent).Text; result.IsError || !strings.Contains(text, want) {
			t.Fatalf("%s %v: got %s, want %q", tool, args, text, want)
		}
	}
	began := time.Now()
	call("session_start", object{"url": origin + "/user/login", "name": "signing-in", "look": true}, "Password")
	call("list_secrets", object{}, `["gitea","gitea-code"]`)
	call("fill_input", object{"selector": "label=Username", "text": "ada"}, "")
	for _, step := range []struct{ label, secret, next string }{{"Password", "gitea", "Passcode"}, {"Passcode", "gitea-code", "Repositor"}} {
		call("fill_secret", object{"selector": "label=" + step.label, "name": step.secret, "look": true}, "")
		call("snapshot", object{}, "filled")
		call("js", object{"expression": "document.activeElement.value"}, "***")
		call("press_key", object{"key": "Enter", "timeout": 30, "look": true}, step.next)
		call("network_requests", object{}, "POST")
	}
	call("goto_url", object{"url": origin + "/user/settings/account", "look": true}, "ada@example.test")

	places := map[string]string{"log": h.Must("session", "log", "signing-in"), "export": h.Must("session", "export", "signing-in")}
	client.Close()
	places["transcript"] = transcript.String()
	hidden := []string{giteaPassword, seed}
	for at := began; at.Before(time.Now().Add(30 * time.Second)); at = at.Add(30 * time.Second) {
		code, _ := totp.GenerateCode(seed, at)
		hidden = append(hidden, code)
	}
	for place, text := range places {
		if !strings.Contains(text, "fill_secret") {
			t.Errorf("the %s has no fill_secret:\n%s", place, text)
		}
		for _, value := range hidden {
			if strings.Contains(text, value) {
				t.Errorf("the %s holds %s", place, value)
			}
		}
	}
}
