package browser

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/host/fault"
)

const (
	dialTimeout     = 5 * time.Second
	maxMessageBytes = 256 << 20
	// A remote browser that has been silent for quietTime is asked for a sign of
	// life, and given up on after stallTime.
	quietTime = time.Second
	stallTime = 5 * time.Second
)

// Socket is the WebSocket transport.
type Socket struct {
	ws *websocket.Conn
	// URL is the browser's own address, which names this run of it.
	URL string
	// heard and sent are when bytes last moved, in Unix nanoseconds.
	heard, sent atomic.Int64
}

// Dial connects to a ws:// address, or to the browser behind an http:// one.
func Dial(ctx context.Context, endpoint string) (*Socket, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || !strings.Contains(" ws wss http https ", " "+address.Scheme+" ") {
		return nil, fault.New(fault.InvalidArgument, "%q is not a CDP endpoint", Redact(endpoint)).
			Then("give a ws:// or http:// address, such as http://127.0.0.1:9222")
	}
	socket := &Socket{}
	if err := socket.connect(ctx, address); err != nil {
		var wrapped *url.Error
		if errors.As(err, &wrapped) {
			err = wrapped.Err // without the URL, which may hold a key
		}
		return nil, fault.New(fault.BrowserUnreachable, "no browser answers at %s: %v", Redact(endpoint), err).
			Then("check that it runs and that the address is right")
	}
	return socket, nil
}

func (s *Socket) connect(ctx context.Context, address *url.URL) (err error) {
	if strings.HasPrefix(address.Scheme, "http") {
		if address, err = discover(ctx, address); err != nil {
			return err
		}
	}
	header := http.Header{}
	if user := address.User; user != nil {
		password, _ := user.Password()
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
		address.User = nil
	}
	dialer := websocket.Dialer{
		ReadBufferSize: 64 << 10, WriteBufferSize: 256 << 10,
		NetDialContext: func(ctx context.Context, network, host string) (net.Conn, error) {
			conn, err := (&net.Dialer{}).DialContext(ctx, network, host)
			return timedConn{conn, s}, err
		},
	}
	var response *http.Response
	s.URL = address.String()
	if s.ws, response, err = dialer.DialContext(ctx, s.URL, header); response != nil {
		response.Body.Close()
	}
	if err == nil {
		s.ws.SetReadLimit(maxMessageBytes)
	}
	return err
}

// discover asks for the WebSocket address, and keeps the host by which the
// browser was reached, since one behind a proxy names itself wrongly.
func discover(ctx context.Context, base *url.URL) (*url.URL, error) {
	ask := *base
	ask.Path = strings.TrimSuffix(strings.TrimSuffix(ask.Path, "/"), "/json/version") + "/json/version"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, ask.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil || version.WebSocketDebuggerURL == "" {
		return nil, fmt.Errorf("/json/version gave %s, and no debugger address", response.Status)
	}
	address, err := url.Parse(version.WebSocketDebuggerURL)
	if err == nil && IsLoopback(version.WebSocketDebuggerURL) {
		address.Scheme, address.Host, address.User = strings.Replace(base.Scheme, "http", "ws", 1), base.Host, base.User
	}
	return address, err
}

// Redact drops the credentials and the query of an endpoint, where hosted browsers put their keys.
func Redact(endpoint string) string {
	endpoint, _, _ = strings.Cut(endpoint, "?")
	if at := strings.LastIndexByte(endpoint, '@'); at >= 0 {
		scheme, _, _ := strings.Cut(endpoint, "://")
		return scheme + "://" + endpoint[at+1:]
	}
	return endpoint
}

// IsLoopback reports whether an endpoint is on this machine.
func IsLoopback(endpoint string) bool {
	address, err := url.Parse(endpoint)
	return err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}

// Send implements Transport.
func (s *Socket) Send(message []byte) error { return s.ws.WriteMessage(websocket.TextMessage, message) }

// Receive implements Transport.
func (s *Socket) Receive() ([]byte, error) {
	_, message, err := s.ws.ReadMessage()
	return message, err
}

// Close implements Transport.
func (s *Socket) Close() error { return s.ws.Close() }

// WatchForStall closes conn with reason when the other end stops answering,
// which a dropped network never announces. It returns when conn has ended.
func (s *Socket) WatchForStall(conn *Conn, reason error) {
	ticker := time.NewTicker(quietTime)
	defer ticker.Stop()
	var asked time.Time
	for {
		select {
		case <-conn.ctx.Done():
			return
		case <-ticker.C:
		}
		heard := time.Unix(0, s.heard.Load())
		conn.mu.Lock()
		waiting := len(conn.pending) > 0
		conn.mu.Unlock()
		switch {
		case !waiting || time.Since(heard) < quietTime:
		case heard.After(asked):
			asked = time.Now()
			conn.Browser().Send(BrowserGetVersion)
		case time.Since(asked) > stallTime-2*quietTime && time.Since(time.Unix(0, s.sent.Load())) > quietTime:
			conn.Close(reason)
		}
	}
}

// timedConn notes progress byte by byte, so that a large message on a slow line is no stall.
type timedConn struct {
	net.Conn
	socket *Socket
}

func (c timedConn) Read(buffer []byte) (int, error) {
	defer func() { c.socket.heard.Store(time.Now().UnixNano()) }()
	return c.Conn.Read(buffer)
}

func (c timedConn) Write(data []byte) (int, error) {
	if len(data) > 64<<10 {
		defer func() { c.socket.sent.Store(time.Now().UnixNano()) }()
	}
	return c.Conn.Write(data)
}
