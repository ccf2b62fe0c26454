// Package promises tests that the examples in a release's docs still run, and that what it stored still opens.
// Each folder in testdata is named after a released commit, and holds what `make record-release` took from it.
package promises

import (
	"encoding/json"
	"fmt"
	"html"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type object = map[string]any

const firstRelease = "56584db"

func releases(t *testing.T) (commits []string) {
	folders, err := os.ReadDir("testdata")
	if len(folders) == 0 {
		t.Fatalf("no release is recorded: %v", err)
	}
	for _, folder := range folders {
		commits = append(commits, folder.Name())
	}
	return commits
}

func forEachRelease(t *testing.T, test func(t *testing.T, commit string)) {
	t.Parallel()
	for _, commit := range releases(t) {
		t.Run(commit, func(t *testing.T) { test(t, commit) })
	}
}

func recorded(t *testing.T, commit, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", commit, name))
	check(t, err)
	return content
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call makes an RPC on the bare socket, since today's Go client refuses a release's daemon.
func call(t *testing.T, h *rig.Home, method string, params object) any {
	t.Helper()
	conn, err := net.Dial("unix", h.Status().Daemon.Socket)
	check(t, err)
	defer conn.Close()
	check(t, json.NewEncoder(conn).Encode(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
	var reply struct{ Result, Error any }
	check(t, json.NewDecoder(conn).Decode(&reply))
	if reply.Error != nil {
		t.Fatalf("%s: %v", method, reply.Error)
	}
	return reply.Result
}

// withInput runs the CLI with JSON on its standard input, and decodes its output.
func withInput(t *testing.T, h *rig.Home, input string, args ...string) (result object) {
	t.Helper()
	path := filepath.Join(h.Work, "input.json")
	check(t, os.WriteFile(path, []byte(input), 0o600))
	h.JSON(&result, append(args, path)...)
	return result
}

func encode(value any) string {
	encoded, _ := json.MarshalIndent(value, "", "  ") // only decoded JSON and plain literals come here
	return string(encoded)
}

const page = `<!doctype html><title>Shop</title>
<button id=count onclick="this.textContent++">0</button>
<form method=post action=/order>
  <label>Name <input id=name name=name></label> <label>Password <input id=password name=password type=password></label>
  <label>Size <select id=size name=size><option>small<option>large</select></label>
  <label>Gift <input id=gift name=gift type=checkbox></label> <button id=send>Send</button>
</form>
<a id=popup href=/popup target=_blank>Popup</a> <a id=receipt href=/receipt>Receipt</a>
<button id=ask onclick="prompt('Why?', 'because')">Ask</button>`

func shop(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	switch r.URL.Path {
	case "/receipt":
		w.Header().Set("Content-Disposition", "attachment; filename=receipt.html")
		fmt.Fprint(w, "paid")
	case "/login":
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("user"), HttpOnly: true})
		fmt.Fprint(w, page)
	case "/account":
		if user, err := r.Cookie("user"); err == nil {
			fmt.Fprintf(w, "<p>Signed in as %s", html.EscapeString(user.Value))
		}
	case "/order":
		fmt.Fprintf(w, "<p>Ordered %s %s %s %d", html.EscapeString(r.FormValue("name")), html.EscapeString(r.FormValue("size")),
			html.EscapeString(r.FormValue("gift")), len(r.FormValue("password")))
	default:
		fmt.Fprint(w, page)
	}
}

func serveShop(t *testing.T) string { return rig.Serve(t, http.HandlerFunc(shop)) }
