package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/net/http/httpproxy"

	"github.com/webhelm/webhelm/host/fault"
)

// listen returns a new server's host and port.
func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// answering accepts a WebSocket, and answers each call for which heard returns true.
func answering(heard func() bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/json/version" {
			fmt.Fprint(w, `{"Browser": "Chrome/1", "webSocketDebuggerUrl": "ws://localhost/devtools/browser/1"}`)
			return
		}
		ws, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer ws.Close()
		var call struct{ ID int }
		for ws.ReadJSON(&call) == nil {
			if heard() {
				_ = ws.WriteJSON(map[string]any{"id": call.ID, "result": struct{}{}})
			}
		}
	}
}

func always() bool { return true }

func mustDial(t *testing.T, dialer Dialer, endpoint string) *Socket {
	t.Helper()
	socket, err := dialer.Dial(t.Context(), endpoint)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket
}

func wantUnreachable(t *testing.T, err error, words string) {
	t.Helper()
	if fault.CodeOf(err) != fault.BrowserUnreachable || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v, want browser_unreachable with %q and no secret", err, words)
	}
}

func TestDialWaitsForApproval(t *testing.T) {
	t.Parallel()
	host := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/devtools/browser" {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		time.Sleep(dialTimeout + time.Second/2)
		answering(always)(w, r)
	})
	mustDial(t, Dialer{Patience: time.Hour}, "http://"+host)
}

func TestDialFails(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	patient := Dialer{Patience: time.Hour}
	_, err := patient.Dial(t.Context(), "ws://"+closed.Listener.Addr().String()+"?key=s3cret")
	wantUnreachable(t, err, "check that it runs")

	denying := listen(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	_, err = patient.Dial(t.Context(), "ws://me:s3cret@"+denying+"?key=s3cret")
	wantUnreachable(t, err, "403 Forbidden; check the address's key, or press Allow")

	ctx, cancel := context.WithCancel(t.Context())
	silent := listen(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err = patient.Dial(ctx, "ws://"+silent); err == nil {
		t.Error("a cancelled dial succeeded")
	}
	_, err = Dialer{Patience: 50 * time.Millisecond}.Dial(t.Context(), "ws://"+silent)
	wantUnreachable(t, err, "within 50ms; try again, and press Allow")
}

func TestDialThroughAProxy(t *testing.T) {
	far := listen(t, answering(always))
	asked := make(chan string, 8)
	proxy := "http://me:s3cret@" + listen(t, func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
		if r.Method != http.MethodConnect {
			answering(always)(w, r)
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		if r.Host != "browser.test:80" {
			fmt.Fprint(near, "HTTP/1.1 407\r\n\r\n")
			return
		}
		if conn, err := net.Dial("tcp", far); err == nil {
			defer conn.Close()
			fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(near, conn) }()
			_, _ = io.Copy(conn, near)
		}
	})
	saw := func(requests ...string) {
		t.Helper()
		if len(asked) != len(requests) {
			t.Fatalf("the proxy got %d requests, want %q", len(asked), requests)
		}
		for _, want := range requests {
			if got := <-asked; got != want+" Basic bWU6czNjcmV0" {
				t.Errorf("the proxy got %q, want %q", got, want)
			}
		}
	}
	plain := Dialer{Proxy: httpproxy.Config{HTTPProxy: proxy}}
	mustDial(t, plain, "http://browser.test")
	saw("GET browser.test", "CONNECT browser.test:80")
	mustDial(t, plain, "http://"+far)
	saw()

	secure := Dialer{Proxy: httpproxy.Config{HTTPSProxy: proxy}}
	_, err := secure.Dial(t.Context(), "wss://browser.test?key=s3cret")
	wantUnreachable(t, err, "HTTPS_PROXY")
	_, err = secure.Probe(t.Context(), "wss://browser.test?key=s3cret")
	wantUnreachable(t, err, "the proxy refused")
	saw("CONNECT browser.test:443", "CONNECT browser.test:443")
}

func TestAHeartbeatKeepsAnIdleLineAndFindsADeadOne(t *testing.T) {
	t.Parallel()
	var beats atomic.Int32
	socket := mustDial(t, Dialer{}, "ws://"+listen(t, answering(func() bool { return beats.Add(1) < 3 })))
	conn, dead := NewConn(socket, func(err error) error { return err }), errors.New("dead")
	defer time.AfterFunc(time.Minute, func() { conn.Close(errors.New("nothing noticed")) }).Stop()
	socket.watch(conn, dead, 400*time.Millisecond)
	if cause := context.Cause(conn.Context()); !errors.Is(cause, dead) || beats.Load() != 3 {
		t.Errorf("it ended with %v after %d beats", cause, beats.Load())
	}
}
