package browser

import (
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxMessageBytes = 256 << 20
	// A remote browser that has been silent for quietTime is asked for a sign of
	// life, and given up on after stallTime.
	quietTime = time.Second
	stallTime = 5 * time.Second
	// heartbeatTime is well under the minute after which many proxies drop an idle connection.
	heartbeatTime = 20 * time.Second
)

// Socket is the WebSocket transport.
type Socket struct {
	ws *websocket.Conn
	// URL is the browser's own address, which names this run of it.
	URL string
	// heard and sent are when bytes last moved, in Unix nanoseconds.
	heard, sent atomic.Int64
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

// WatchForStall closes conn with reason when the other end stops answering, which a dropped
// network never announces, and keeps an idle connection alive. It returns when conn has ended.
func (s *Socket) WatchForStall(conn *Conn, reason error) { s.watch(conn, reason, heartbeatTime) }

func (s *Socket) watch(conn *Conn, reason error, heartbeat time.Duration) {
	ticker := time.NewTicker(min(quietTime, heartbeat))
	defer ticker.Stop()
	var asked, beat time.Time
	for {
		select {
		case <-conn.ctx.Done():
			return
		case <-ticker.C:
		}
		heard := time.Unix(0, s.heard.Load())
		conn.mu.Lock()
		calls := len(conn.pending)
		conn.mu.Unlock()
		beating := beat.After(heard)
		if beating {
			calls-- // nobody waits for a heartbeat, so it gets more patience than a call
		}
		switch {
		case calls <= 0 && beating:
			if time.Since(beat) > heartbeat {
				conn.Close(reason)
			}
		case calls <= 0:
			if time.Since(heard) > heartbeat {
				beat = time.Now()
				conn.Browser().Send(BrowserGetVersion) // not a ping, which a hosted browser may not count as use
			}
		case time.Since(heard) < quietTime:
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
