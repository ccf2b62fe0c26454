package mcp_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type object = map[string]any

// client is the official TypeScript client, connected to a server of its own.
type client struct {
	t     *testing.T
	cwd   string
	node  *exec.Cmd
	in    *json.Encoder
	out   *json.Decoder
	close func()
}

func connect(t *testing.T, h *rig.Home, flags ...string) *client {
	t.Helper()
	return connectIn(t, h, t.TempDir(), flags...)
}

func connectIn(t *testing.T, h *rig.Home, cwd string, flags ...string) *client {
	t.Helper()
	server := h.Command(append([]string{"mcp"}, flags...)...)
	node := exec.Command("node", append([]string{"testdata/client.mjs", cwd, server.Path}, server.Args[1:]...)...)
	node.Env = server.Env
	return startClient(t, node, cwd)
}

// connectTo connects over HTTP.
func connectTo(t *testing.T, url string) *client {
	t.Helper()
	return startClient(t, exec.Command("node", "testdata/client.mjs", ".", url), "")
}

func startClient(t *testing.T, node *exec.Cmd, cwd string) *client {
	t.Helper()
	c := &client{t: t, cwd: cwd, node: node}
	node.Stderr = os.Stderr
	in, _ := node.StdinPipe()
	out, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	c.in, c.out = json.NewEncoder(in), json.NewDecoder(out)
	c.close = sync.OnceFunc(func() { in.Close(); _ = node.Wait() })
	t.Cleanup(c.close)
	return c
}

func (c *client) ask(command string, params, reply any) {
	c.t.Helper()
	if err := c.in.Encode([]any{command, params}); err != nil {
		c.t.Fatal(err)
	}
	if err := c.out.Decode(reply); err != nil {
		c.t.Fatalf("%s %v: %v", command, params, err)
	}
}

type resource struct {
	Text string
	Blob []byte
}

type result struct {
	IsError bool
	Content []struct {
		Type, Text, MimeType string
		Data                 []byte
		URI                  string
		Resource             resource
	}
	StructuredContent object
}

// text is the tool's own result, which follows a picture and comes before a look.
func (r result) text() string {
	for _, block := range r.Content {
		if block.Type == "text" {
			return block.Text
		}
	}
	return ""
}

func (c *client) try(tool string, args object) (r result) {
	c.t.Helper()
	c.ask("call", object{"name": tool, "arguments": args}, &r)
	return r
}

func use(tool string, args object) object { return object{"name": tool, "arguments": args} }

// together sends calls without waiting for their results.
func (c *client) together(calls ...object) (results []result) {
	c.t.Helper()
	c.ask("together", calls, &results)
	return results
}

// call requires success, with a text that has each of the words.
func (c *client) call(tool string, args object, words ...string) result {
	c.t.Helper()
	r := c.try(tool, args)
	for _, want := range append(words, "") {
		if r.IsError || !strings.Contains(r.text(), want) {
			c.t.Fatalf("%s %v: got %s, want success with %q", tool, args, r.text(), want)
		}
	}
	return r
}

func (c *client) refused(code, tool string, args object) {
	c.t.Helper()
	if r := c.try(tool, args); !r.IsError || !strings.Contains(r.text(), code) {
		c.t.Errorf("%s %v: got %s, want the error %s", tool, args, r.text(), code)
	}
}
