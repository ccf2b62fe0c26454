package rig

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/client"
)

// Session is one that the CLI started.
type Session struct {
	ID string
	client.Started
	home *Home
}

// Start runs `session start`. The session is stopped when the test ends.
func (h *Home) Start(url string, flags ...string) *Session {
	h.T.Helper()
	args := append(append([]string{"session", "start"}, h.StartFlags...), flags...)
	if url != "" {
		args = append(args, "--url", url)
	}
	s := &Session{home: h}
	h.JSON(&s.Started, args...)
	s.ID = s.SessionID
	h.T.Cleanup(func() { h.Run("session", "stop", s.ID) })
	return s
}

// Command prepares `session exec` with a script.
func (s *Session) Command(python string, flags ...string) *exec.Cmd {
	cmd := s.home.Command(append([]string{"session", "exec", s.ID}, flags...)...)
	cmd.Stdin = strings.NewReader(python)
	return cmd
}

// Try runs a script.
func (s *Session) Try(python string, flags ...string) Result {
	return Finish(s.Command(python, flags...))
}

// InBackground starts a script, and returns a function that waits for all that it prints.
func (s *Session) InBackground(python string) (wait func() string) {
	s.home.T.Helper()
	var output bytes.Buffer
	cmd := s.Command(python)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		s.home.T.Fatal(err)
	}
	return func() string {
		_ = cmd.Wait() // the output says more
		return strings.TrimSpace(output.String())
	}
}

// Exec runs a script, fails the test if it fails, and returns its trimmed output.
func (s *Session) Exec(python string) string {
	s.home.T.Helper()
	result := s.Try(python)
	if result.Exit != 0 {
		s.home.T.Fatalf("%s\nexit %d\n%s%s", python, result.Exit, result.Stdout, result.Stderr)
	}
	return strings.TrimSpace(result.Stdout)
}

// Expect runs a script and compares its output.
func (s *Session) Expect(python, want string) {
	s.home.T.Helper()
	if got := s.Exec(python); got != want {
		s.home.T.Errorf("%s\n got: %s\nwant: %s", python, got, want)
	}
}

// Fails runs a script that must fail with code, and returns what it wrote to standard error.
func (s *Session) Fails(python, code string) string {
	s.home.T.Helper()
	result := s.Try(python)
	if result.Code() != code {
		s.home.T.Errorf("%s\nwant %s, got exit %d\n%s%s", python, code, result.Exit, result.Stdout, result.Stderr)
	}
	return result.Stderr
}

// Call runs `session call`.
func (s *Session) Call(words ...string) Result {
	return s.home.Run(append([]string{"session", "call", s.ID}, words...)...)
}

// Decode runs a script and decodes the JSON of its final expression.
func (s *Session) Decode(python string, into any) {
	s.home.T.Helper()
	if output := s.Exec(python); json.Unmarshal([]byte(output), into) != nil {
		s.home.T.Fatalf("%s\nprinted no fitting JSON: %s", python, output)
	}
}

// Control is a line of a snapshot that has a ref.
type Control struct{ Role, Name, Ref, Rest string }

var controlLine = regexp.MustCompile(`(?m)^ *- ([\w-]+)(?: ("(?:[^"\\\n]|\\.)*"))? \[ref=(e\d+)\](.*)$`)

// Controls reads a snapshot as an agent would.
func Controls(snapshot string) (controls []Control) {
	for _, match := range controlLine.FindAllStringSubmatch(snapshot, -1) {
		name, _ := strconv.Unquote(match[2])
		controls = append(controls, Control{match[1], name, match[3], match[4]})
	}
	return controls
}

// Selector is the control's, as a Python literal.
func (c Control) Selector() string { return `'[data-ref="` + c.Ref + `"]'` }

// Prelude gives scripts what an agent does by reading: ref() finds a control in
// a snapshot, and code() names the failure of a call.
const Prelude = `
import json, re, time
def ref(name, nth=0, text=None):
    found = re.findall(r'(?m)^ *- [\w-]+ ' + re.escape(json.dumps(name, ensure_ascii=False)) + r' \[ref=(e\d+)\]', text or snapshot())
    assert len(found) > nth, f'no {name!r} in\n{snapshot()}'
    return f'[data-ref="{found[nth]}"]'
def code(helper, *args, **named):
    try:
        helper(*args, **named)
    except WebhelmError as failure:
        return failure.code
    return 'ok'
def truth(count=0):
    for _ in range(600):
        if len(seen := js('truth')) >= count:
            return seen
        time.sleep(0.05)
def bare(text):
    return re.sub(r' \[ref=e\d+\]', '', text)
`
