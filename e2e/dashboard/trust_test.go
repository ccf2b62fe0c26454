package dashboard

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/e2e/rig"
)

// It runs alone, since it needs the shared dashboard's port.
func TestOnlyItsOwnAddressOpensTheDashboard(t *testing.T) {
	h := rig.Shared(t, rig.Headless)
	page := address(h)
	parsed, _ := url.Parse(page)
	for _, c := range []struct {
		url, host, origin string
		want              int
	}{
		{page, "", "", http.StatusOK},
		{page, "localhost:9", "http://localhost:9", http.StatusOK}, // as through ssh -L
		{page, "example.test", "", http.StatusForbidden},
		{page + "socket", "", "http://127.0.0.1:9", http.StatusForbidden},
		{"http://" + parsed.Host + "/", "", "", http.StatusForbidden},
		{"http://" + parsed.Host + "/wrong/socket", "", "", http.StatusForbidden},
		{page + "manifest.json", "", "", http.StatusNotFound},
	} {
		request, _ := http.NewRequest(http.MethodGet, c.url, nil)
		request.Host = c.host
		if c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != c.want || len(response.Cookies()) > 0 {
			t.Errorf("%+v: got %s, with the cookies %v", c, response.Status, response.Cookies())
		}
	}

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)
	if result := h.Run("dashboard", "--port", port); result.Code() != "invalid_argument" || !strings.Contains(result.Stderr, port) {
		t.Errorf("a port in use: %+v", result)
	}
	taken.Close()
	if got := address(h, "--port", port); got != "http://127.0.0.1:"+port+parsed.Path {
		t.Errorf("on port %s the address is %s", port, got)
	}
}

func TestASlowViewerSkipsPicturesAndCannotTypeBesideTheAgent(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	s := h.Start(rig.Serve(t, http.HandlerFunc(serveSite)) + "/form")
	socket, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(address(h), "http")+"socket", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer socket.Close()
	say := func(message map[string]string) {
		if err := socket.WriteJSON(message); err != nil {
			t.Fatal(err)
		}
	}
	// picturesUntil counts the pictures up to a message of a type.
	picturesUntil := func(last string) (count int) {
		for message := (struct{ Type string }{}); message.Type != last; {
			if err := socket.ReadJSON(&message); err != nil {
				t.Fatal(err)
			}
			if message.Type == "picture" {
				count++
			}
		}
		return count
	}
	s.Exec(`click("[name=user]")`)
	say(map[string]string{"action": "watch", "session": s.ID, "target": s.TargetID})
	picturesUntil("picture")
	say(map[string]string{"action": "text", "text": "unpaused"})
	for i := range 5 {
		s.Exec(fmt.Sprintf(`js("document.body.style.background = '#%d00'"); capture_screenshot()`, i))
	}
	say(map[string]string{"action": "timeline", "session": s.ID})
	if count := picturesUntil("steps"); count != 0 {
		t.Errorf("%d more pictures came before the first was drawn", count)
	}
	say(map[string]string{"action": "drawn"})
	picturesUntil("picture")
	s.Expect(`repr(js("document.forms[0].user.value"))`, "''")
}
