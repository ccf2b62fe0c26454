package mcp_test

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/e2e/rig"
	daemon "github.com/webhelm/webhelm/host/client"
)

var initialize = object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "plain", "version": "1"}}

// background starts a command that is ended with the test, and returns its output.
func background(t *testing.T, cmd *exec.Cmd) *bufio.Reader {
	t.Helper()
	out, _ := cmd.StdoutPipe()
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; run scripts/setup test", err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Process.Signal(syscall.SIGCONT)
		_ = cmd.Wait()
	})
	return bufio.NewReader(out)
}

// serveHTTP starts a server, and returns the address that it prints.
func serveHTTP(t *testing.T, server *exec.Cmd) string {
	t.Helper()
	line, err := background(t, server).ReadBytes('\n')
	var printed struct{ URL string }
	if err != nil || json.Unmarshal(line, &printed) != nil || !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/mcp/\w{26}$`).MatchString(printed.URL) {
		t.Fatalf("the server printed %q: %v", line, err)
	}
	return printed.URL
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes headers as names and values in turn.
func send(t *testing.T, method, address string, body []byte, headers ...string) reply {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return reply{}
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(content)}
}

func message(id int, method string, params object) []byte {
	encoded, _ := json.Marshal(object{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
	return encoded
}

// isRunning reports whether the daemon has a session of that name.
func isRunning(t *testing.T, product *daemon.Client, name string) bool {
	list, err := product.ListSessions(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(list.Sessions, func(s daemon.Session) bool { return s.Name == name })
}

// bytesOf returns content that is no text.
func bytesOf(size int) []byte { return bytes.Repeat([]byte{0, 0xff, 'x', '\n'}, size/4) }

// serveFiles has a form that answers with each file's name and hash, and links to two downloads.
func serveFiles(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/small":
		w.Header().Set("Content-Disposition", `attachment; filename="a report.csv"`)
		fmt.Fprint(w, "a,b\n1,2\n")
	case "/large":
		w.Header().Set("Content-Disposition", "attachment; filename=large.bin")
		_, _ = w.Write(bytesOf(1 << 20))
	default:
		if file, header, err := r.FormFile("file"); err == nil {
			content, _ := io.ReadAll(file)
			fmt.Fprintf(w, "<!doctype html><p id=got>%s %x</p>", header.Filename, sha256.Sum256(content))
		}
		fmt.Fprint(w, `<!doctype html><form method=post enctype=multipart/form-data><input type=file name=file id=file><button>Send</button></form>
			<a href=/small>Small</a> <a href=/large>Large</a><table><tr><th>Name<tr><td>Ada</table>`)
	}
}

// uploads sends a file through the form, and requires that the site gets that content.
func (c *client) uploads(args object, name string, content []byte) {
	c.t.Helper()
	args["selector"] = "#file"
	c.call("run_steps", steps(step("upload_file", args), step("click", object{"selector": "text=Send"}), step("get_text", object{"selector": "#got"})),
		fmt.Sprintf("%s %x", name, sha256.Sum256(content)))
}

func (c *client) downloads(link string) result {
	c.t.Helper()
	return c.call("run_steps", object{"look": false, "steps": []object{step("click", object{"selector": "text=" + link}), step("wait_for_download", object{"timeout": 60})}})
}

var fileAddress = regexp.MustCompile(`http://\S+/files/\w+/\S*`)

// folder returns the address to which the client sends files.
func (c *client) folder() string {
	var instructions string
	c.ask("instructions", nil, &instructions)
	return fileAddress.FindString(instructions)
}

func TestOverHTTP(t *testing.T) {
	t.Parallel()
	h, site := rig.Shared(t, rig.Headless), rig.Serve(t, http.HandlerFunc(serveFiles))
	address := serveHTTP(t, h.Command("mcp", "--http", "0", "--no-look", "--allow", strings.TrimPrefix(site, "http://")))
	for name, test := range map[string]func(t *testing.T, h *rig.Home, address, site string){
		"trust": turnsStrangersAway, "files": carriesFiles, "confinement": confinesEachClient, "leaving": endsSessionsWithTheirClient,
		"an overtaken call": waitsForAnOvertakenCall, "the Go client": servesTheGoClient,
	} {
		t.Run(name, func(t *testing.T) { test(t, h.For(t), address, site) })
	}
}

func turnsStrangersAway(t *testing.T, h *rig.Home, address, _ string) {
	hello := message(0, "initialize", initialize)
	for _, tc := range []struct {
		header, value string
		status        int
	}{
		{"Host", "localhost:1", 200}, {"Host", "[::1]:9000", 200}, {"Host", "127.8.0.1", 200}, {"Host", "Desk.Localhost:80", 200},
		{"Host", "example.test", 403}, {"Host", "localhost.example.test", 403}, {"Host", "192.0.2.1:80", 403},
		{"Origin", "http://example.test", 403}, {"Origin", "http://localhost:1", 403}, {"Origin", "null", 403},
		{"Mcp-Session-Id", "unknown", 404},
	} {
		if got := send(t, "POST", address, hello, tc.header, tc.value); got.status != tc.status {
			t.Errorf("%s: %s got %+v", tc.header, tc.value, got)
		}
	}
	root := address[:strings.LastIndex(address, "/mcp/")]
	for _, wrong := range []string{root, root + "/mcp/", address[:len(address)-1], address + "x", root + "/files//a"} {
		if got := send(t, "POST", wrong, hello); got.status != 404 {
			t.Errorf("%s got %+v", wrong, got)
		}
	}
	for range 70 { // more than the limit of clients, which none of these may count against
		if got := send(t, "POST", address, []byte("[")); got.status != 400 {
			t.Fatalf("a broken message got %+v", got)
		}
	}
	if got := send(t, "POST", address, make([]byte, 16<<20+1)); got.status != 413 {
		t.Errorf("a long message got %+v", got)
	}
	taken, _ := url.Parse(address)
	for want, flags := range map[string][]string{"0 to 65535": {"70000"}, "cannot listen": {taken.Port()}, "--trust-profiles": {"0", "--trust-profiles"}} {
		if got := h.Run(append([]string{"mcp", "--http"}, flags...)...); got.Exit == 0 || !strings.Contains(got.Stderr+got.Stdout, want) {
			t.Errorf("--http %v: %+v", flags, got)
		}
	}
}

func carriesFiles(t *testing.T, _ *rig.Home, address, site string) {
	c := connectTo(t, address)
	c.call("goto_url", object{"url": site})
	c.uploads(object{"path": "nöte.txt", "text": "héllo"}, "nöte.txt", []byte("héllo"))
	c.uploads(object{"path": "a.bin", "base64": base64.StdEncoding.EncodeToString(bytesOf(6 << 20))}, "a.bin", bytesOf(6<<20))
	if got := send(t, "PUT", c.folder()+"clips/b%20c.bin", bytesOf(20<<20)); got.status != 201 {
		t.Fatalf("PUT got %+v", got)
	}
	c.uploads(object{"path": "clips/b c.bin"}, "b c.bin", bytesOf(20<<20))
	if got := send(t, "DELETE", c.folder()+"clips/b%20c.bin", nil); got.status != 200 {
		t.Errorf("DELETE got %+v", got)
	}
	c.refused("curl -T FILE "+c.folder(), "upload_file", object{"selector": "#file", "path": "clips/b c.bin"})
	c.refused("base64 is not valid", "upload_file", object{"selector": "#file", "path": "a", "base64": "*"})
	c.refused("one file", "upload_file", object{"selector": "#file", "path": []string{"a", "b"}, "text": "x"})

	folder, _ := url.Parse(c.folder())
	connection, err := net.Dial("tcp", folder.Host)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	fmt.Fprintf(connection, "PUT %shuge HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", folder.Path, 1<<30)
	if status, _ := bufio.NewReader(connection).ReadString('\n'); !strings.Contains(status, "413") {
		t.Errorf("a file that does not fit got %q", status)
	}

	small := c.downloads("Small")
	if fetched := send(t, "GET", fileAddress.FindString(small.text()), nil); fetched.body != "a,b\n1,2\n" || small.Content[1].Resource.Text != fetched.body ||
		fetched.header.Get("Content-Disposition") != "attachment" {
		t.Errorf("got %+v and %+v", small, fetched)
	}
	large := c.downloads("Large")
	var read struct{ Contents []resource }
	if c.ask("read", large.Content[1].URI, &read); len(read.Contents) != 1 || !bytes.Equal(read.Contents[0].Blob, bytesOf(1<<20)) {
		t.Errorf("the resource of %+v is not the download", large)
	}
	c.uploads(object{"path": regexp.MustCompile(`"path":"(.*?)"`).FindStringSubmatch(large.text())[1]}, "large.bin", bytesOf(1<<20))
	for tool, want := range map[string]string{"save_pdf": "%PDF", "get_table": "Name\r\nAda", "capture_screenshot": "PNG"} {
		saved := c.call(tool, object{"path": tool})
		if got := send(t, "GET", fileAddress.FindString(fmt.Sprint(saved.Content[len(saved.Content)-2].Text, " ", saved.Content[len(saved.Content)-1].Text)), nil); !strings.Contains(got.body, want) {
			t.Errorf("%s saved %.100q", tool, got.body)
		}
	}

	own := object{"session_id": "exporter"}
	c.call("run_steps", object{"session_id": "exporter", "steps": []object{
		step("goto_url", object{"url": site}), step("click", object{"selector": "text=Small"}), step("wait_for_download", object{"timeout": 60}),
		step("save_routine", object{"name": "export-over-http"}),
	}})
	own["name"] = "export-over-http"
	if ran := c.call("run_routine", own); ran.Content[len(ran.Content)-1].Resource.Text != "a,b\n1,2\n" {
		t.Errorf("a routine's download: %+v", ran)
	}
}

func confinesEachClient(t *testing.T, h *rig.Home, address, site string) {
	c, other := connectTo(t, address), connectTo(t, address)
	private, download := filepath.Join(h.Work, "private.mp4"), filepath.Join(h.Dir, "downloads", "another-session", "private.mp4")
	for _, file := range []string{private, download} {
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil || os.WriteFile(file, []byte("private"), 0o600) != nil {
			t.Fatal("cannot write ", file)
		}
	}
	c.ask("roots", []string{h.Work}, new(any))
	c.call("goto_url", object{"url": site})
	theirs := other.call("session_start", object{"url": site}).StructuredContent["session_id"]
	theirFile := other.call("capture_screenshot", nil).text()
	for _, path := range []string{private, download, theirFile, "..", "../../../webhelm.db", "a/../../x"} {
		c.refused("not_allowed", "upload_file", object{"selector": "#file", "path": path})
		c.refused("not_allowed", "upload_file", object{"selector": "#file", "path": path, "text": "overwritten"})
		for _, tool := range []string{"save_pdf", "capture_screenshot", "get_table"} {
			c.refused("not_allowed", tool, object{"path": path})
		}
		for _, method := range []string{"GET", "PUT", "DELETE"} {
			if got := send(t, method, c.folder()+url.PathEscape(path), nil); got.status != 403 {
				t.Errorf("%s %s got %+v", method, path, got)
			}
		}
		var read struct{ Error string }
		if c.ask("read", c.folder()+url.PathEscape(path), &read); !strings.Contains(read.Error, "not found") {
			t.Errorf("the resource %s gave %q", path, read.Error)
		}
	}
	for _, path := range []string{"private.mp4", "~/private.mp4"} { // the server's own folder and home have one
		c.refused("file_error", "upload_file", object{"selector": "#file", "path": path})
	}
	c.refused("not_allowed", "platform_run", object{"platform": "wechat", "action": "post", "config": object{"video": private, "desc": "x"}})
	c.refused("not_allowed", "goto_url", object{"url": "file://" + private})
	c.refused("not_allowed", "run_steps", steps(step("cdp", object{"method": "Page.reload"})))
	c.refused("host_not_allowed", "goto_url", object{"url": rig.Serve(t, http.NotFoundHandler())})
	c.refused("not_owner", "look", object{"session_id": theirs})
	if content, _ := os.ReadFile(private); string(content) != "private" {
		t.Errorf("the host's file holds %q", content)
	}
}

func endsSessionsWithTheirClient(t *testing.T, h *rig.Home, address, _ string) {
	product, staying, polite, killed := h.Client(), connectTo(t, address), connectTo(t, address), connectTo(t, address)
	staying.call("page_info", object{"session_id": "staying"})
	polite.call("page_info", object{"session_id": "polite"})
	file := killed.call("capture_screenshot", object{"session_id": "killed"}).text()
	folder := polite.folder()
	if polite.ask("terminate", nil, new(any)); isRunning(t, product, "polite") || send(t, "PUT", folder+"a", nil).status != 404 {
		t.Error("a client that said goodbye left its session or its folder")
	}
	if !isRunning(t, product, "killed") {
		t.Fatal("the session was never there")
	}
	_ = killed.node.Process.Kill()
	rig.Eventually(t, "a killed client's session and files are gone", func() bool {
		_, err := os.Stat(file)
		return !isRunning(t, product, "killed") && os.IsNotExist(err)
	})
	staying.call("session_stop", object{"session_id": "staying"}, `"closed_tabs":1`)

	server := h.Command("mcp", "--http", "0")
	file = connectTo(t, serveHTTP(t, server)).call("capture_screenshot", object{"session_id": "orphan"}).text()
	_ = server.Process.Kill()
	rig.Eventually(t, "a killed server's session ends", func() bool { return !isRunning(t, product, "orphan") })
	serveHTTP(t, h.Command("mcp", "--http", "0"))
	rig.Eventually(t, "the next server has deleted the killed one's files", func() bool {
		_, err := os.Stat(file)
		return os.IsNotExist(err)
	})
}

func waitsForAnOvertakenCall(t *testing.T, _ *rig.Home, address, site string) {
	session := []string{"Mcp-Session-Id", send(t, "POST", address, message(0, "initialize", initialize)).header.Get("Mcp-Session-Id")}
	second := make(chan reply)
	go func() {
		second <- send(t, "POST", address, message(2, "tools/call", use("page_info", nil)), session...)
	}()
	send(t, "POST", address, []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`), session...)
	send(t, "POST", address, message(1, "tools/call", use("goto_url", object{"url": site + "/first"})), session...)
	if got := <-second; !strings.Contains(got.body, "/first") {
		t.Errorf("the second call ran first: %+v", got)
	}
	send(t, "DELETE", address, nil, session...)
}

func servesTheGoClient(t *testing.T, h *rig.Home, address, site string) {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: address}, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "goto_url", Arguments: object{"url": site, "session_id": "gopher"}})
	if err != nil || result.IsError || !isRunning(t, h.Client(), "gopher") {
		t.Errorf("%+v, %v", result, err)
	}
	if session.Close(); isRunning(t, h.Client(), "gopher") {
		t.Error("the session outlasted its client")
	}
}
