package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/e2e/rig"
)

type object = map[string]any

// wire is a bare CDP client. It keeps everything that it was sent.
type wire struct {
	t      *testing.T
	socket *websocket.Conn
	lastID int
	heard  strings.Builder
}

func dial(t *testing.T, url string) *wire {
	socket, reply, err := websocket.DefaultDialer.Dial(url, nil)
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	t.Cleanup(func() { socket.Close() })
	_ = socket.SetReadDeadline(time.Now().Add(2 * time.Minute))
	return &wire{t: t, socket: socket}
}

func (w *wire) call(sessionID, method string, params object) (result object, refusal string) {
	w.t.Helper()
	w.lastID++
	err := w.socket.WriteJSON(object{"id": w.lastID, "sessionId": sessionID, "method": method, "params": params})
	for err == nil {
		var data []byte
		var reply struct {
			ID     int
			Result object
			Error  struct{ Message string }
		}
		_, data, err = w.socket.ReadMessage()
		w.heard.Write(data)
		if json.Unmarshal(data, &reply) == nil && reply.ID == w.lastID {
			return reply.Result, reply.Error.Message
		}
	}
	w.t.Fatalf("%s: %v", method, err)
	return nil, ""
}

func wantRefused(t *testing.T, url string, header http.Header) {
	t.Helper()
	socket, reply, err := websocket.DefaultDialer.Dial(url, header)
	if err == nil {
		socket.Close()
	}
	if reply == nil || reply.Body.Close() != nil || reply.StatusCode != http.StatusForbidden {
		t.Errorf("%s with %v was not refused: %v", url, header, err)
	}
}

func TestAClientIsConfined(t *testing.T) {
	t.Parallel()
	h, origin, inside, outside := rig.NewHome(t, rig.Headless), serveSite(t), t.TempDir(), t.TempDir()
	own := h.Start(origin+"/form?own", "--allow", "127.0.0.1")
	other := h.Start(origin + "/done?other")
	tabOf := func(s *rig.Session) string { return strings.TrimSpace(s.Exec("current_tab()['target_id']")) }
	ask := h.Command("session", "endpoint", own.ID)
	ask.Dir = inside
	var endpoint struct {
		URL string `json:"ws_url"`
	}
	if printed, err := ask.Output(); err != nil || json.Unmarshal(printed, &endpoint) != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	wantRefused(t, endpoint.URL+"X", nil)
	wantRefused(t, endpoint.URL[:strings.LastIndex(endpoint.URL, "/")+1], nil)
	wantRefused(t, endpoint.URL, http.Header{"Origin": {origin}})

	w, neighbour := dial(t, endpoint.URL), dial(t, endpointOf(h, other.ID))
	attach := func(w *wire, s *rig.Session) string {
		attached, _ := w.call("", "Target.attachToTarget", object{"targetId": tabOf(s), "flatten": true})
		return fmt.Sprint(attached["sessionId"])
	}
	w.call("", "Target.setDiscoverTargets", object{"discover": true})
	page, foreign := attach(w, own), attach(neighbour, other)
	input, _ := w.call(page, "Runtime.evaluate", object{"expression": "document.querySelector('#file')"})
	upload := func(folder string) object {
		path := filepath.Join(folder, "note.txt")
		if err := os.WriteFile(path, []byte("note"), 0o600); err != nil {
			t.Fatal(err)
		}
		return object{"objectId": input["result"].(object)["objectId"], "files": []string{path}}
	}
	elsewhere := strings.Replace(origin, "127.0.0.1", "localhost", 1)
	for _, tc := range []struct {
		on, method string
		params     object
		want       string
	}{
		{page, "DOM.setFileInputFiles", upload(inside), ""},
		{page, "DOM.setFileInputFiles", upload(outside), "not_allowed"},
		{"", "Browser.setDownloadBehavior", object{"behavior": "allow", "downloadPath": outside}, "not_allowed"},
		{"", "Browser.setDownloadBehavior", object{"behavior": "allow", "downloadPath": inside}, ""},
		{page, "Page.navigate", object{"url": "file://" + outside}, "not_allowed"},
		{page, "Page.navigate", object{"url": elsewhere}, "host_not_allowed"},
		{page, "Target.createTarget", object{"url": "about:blank"}, "use_new_tab"},
		{"", "Target.attachToTarget", object{"targetId": tabOf(other), "flatten": true}, "not_owner"},
		{"", "Target.closeTarget", object{"targetId": tabOf(other)}, "not_owner"},
		{"", "Target.detachFromTarget", object{"sessionId": foreign}, "not_owner"},
		{foreign, "Runtime.evaluate", object{"expression": "1"}, "not_owner"},
		{"", "Storage.getCookies", nil, "not_allowed"},
		{page, "Network.getAllCookies", nil, "not_allowed"},
		{page, "Network.getCookies", object{"urls": []string{elsewhere}}, "not_allowed"},
		{"", "Fetch.enable", nil, "not_allowed"},
		{"", "Browser.grantPermissions", object{"permissions": []string{"geolocation"}}, "not_allowed"},
		{page, "Runtime.nonsense", nil, "'Runtime.nonsense' wasn't found"},
	} {
		if _, refusal := w.call(tc.on, tc.method, tc.params); !strings.Contains(refusal, tc.want) || (refusal == "") != (tc.want == "") {
			t.Errorf("%s %v: got %q, want %q", tc.method, tc.params, refusal, tc.want)
		}
	}

	own.Exec("click('a[href=\"/receipt\"]'); wait_for_download()")
	other.Exec(fmt.Sprintf("new_tab('%s/done?other')", origin))
	rig.Eventually(t, "the download is copied", func() bool {
		copied, _ := os.ReadFile(filepath.Join(inside, "receipt.txt"))
		return string(copied) == "paid"
	})
	w.call("", "Target.getTargets", nil)
	if heard := w.heard.String(); strings.Contains(heard, "?other") || !strings.Contains(heard, "?own") {
		t.Errorf("the client was told:\n%s", heard)
	}

	h.Run("session", "stop", own.ID)
	var err error
	for err == nil {
		_, _, err = w.socket.ReadMessage()
	}
	if !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
		t.Errorf("the endpoint did not end with its session: %v", err)
	}
	wantRefused(t, endpoint.URL, nil)
}
