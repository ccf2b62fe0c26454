package platforms_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) {
	rig.AtOnce *= 2 // many of these wait until an action gives up
	rig.Main(m)
}

type object = map[string]any

// newHome returns a home in which no action can turn to a live site.
func newHome(t *testing.T, mode rig.Mode) *rig.Home {
	t.Helper()
	h, nowhere := rig.NewHome(t, mode), rig.Serve(t, http.NotFoundHandler())
	h.Setenv("WEBHELM_CHATGPT_URL", nowhere)
	h.Setenv("WEBHELM_WECHAT_URL", nowhere)
	return h
}

// user runs commands in a home, with variables of its own.
type user struct {
	t    *testing.T
	home *rig.Home
	env  []string
}

func as(t *testing.T, home *rig.Home, env ...string) user { return user{t, home, env} }

// reply is how a command ended.
type reply struct {
	t              *testing.T
	json           any
	stdout, stderr string
	exit           int
}

// command returns a command with input, as JSON, on its standard input.
func (u user) command(input any, args ...string) *exec.Cmd {
	cmd := u.home.Command(args...)
	cmd.Env = append(cmd.Env, u.env...)
	encoded, _ := json.Marshal(input)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(encoded), new(bytes.Buffer), new(bytes.Buffer)
	return cmd
}

func (u user) begin(input any, args ...string) *exec.Cmd {
	u.t.Helper()
	cmd := u.command(input, args...)
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	return cmd
}

func (u user) finish(cmd *exec.Cmd) reply {
	_ = cmd.Wait() // the exit code is part of the reply
	r := reply{t: u.t, stdout: fmt.Sprint(cmd.Stdout), stderr: fmt.Sprint(cmd.Stderr), exit: cmd.ProcessState.ExitCode()}
	_ = json.Unmarshal([]byte(r.stdout), &r.json)
	return r
}

func (u user) pipe(input any, args ...string) reply { return u.finish(u.begin(input, args...)) }

func (u user) run(args ...string) reply { return u.pipe(nil, args...) }

func (u user) platform(name, action string, config any, flags ...string) reply {
	return u.pipe(config, append([]string{"platform", "run", name, action, "--config", "-"}, flags...)...)
}

// session starts one that ends with the test.
func (u user) session(flags ...string) string {
	u.t.Helper()
	id := u.run(append([]string{"session", "start"}, flags...)...).ok().text("session_id")
	u.t.Cleanup(func() { u.run("session", "stop", id) })
	return id
}

// at returns the value at a dotted path, or nil.
func (r reply) at(path string) any {
	value := r.json
	for key := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		list, _ := value.([]any)
		if index, err := strconv.Atoi(key); err == nil && index < len(list) {
			value = list[index]
		} else {
			keyed, _ := value.(object)
			value = keyed[key]
		}
	}
	return value
}

func (r reply) text(path string) string {
	text, _ := r.at(path).(string)
	return text
}

func (r reply) number(path string) float64 {
	number, _ := r.at(path).(float64)
	return number
}

func (r reply) String() string {
	return fmt.Sprintf("exit %d\n%.3000s\n%.3000s", r.exit, r.stdout, r.stderr)
}

func (r reply) ok() reply {
	r.t.Helper()
	if r.exit != 0 {
		r.t.Fatalf("the command failed: %s", r)
	}
	return r
}

// fails requires exit status 1 with the code, and each of the words, on standard error.
func (r reply) fails(code string, words ...string) reply {
	r.t.Helper()
	for _, want := range append(words, "webhelm: "+code+":") {
		if r.exit != 1 || !strings.Contains(r.stderr, want) {
			r.t.Fatalf("want a failure that says %q, got %s", want, r)
		}
	}
	return r
}

// has requires each dotted path to hold its value.
func (r reply) has(wanted object) reply {
	r.t.Helper()
	for path, value := range wanted {
		var want any
		encoded, _ := json.Marshal(value)
		if _ = json.Unmarshal(encoded, &want); !reflect.DeepEqual(r.at(path), want) {
			r.t.Fatalf("%s is %v, want %v, in %s", cmp.Or(path, "the result"), r.at(path), want, r)
		}
	}
	return r
}

// showsScreenshot requires the failure to name a picture that exists.
func (r reply) showsScreenshot() {
	r.t.Helper()
	_, path, _ := strings.Cut(r.stderr, "see the screenshot ")
	if image, err := os.ReadFile(strings.TrimSpace(path)); err != nil || http.DetectContentType(image) != "image/png" {
		r.t.Fatalf("no screenshot (%v) in %s", err, r)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %.2000s, want %.2000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
