package gateway

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/base64"
	"net"
	"net/http"

	"github.com/gorilla/websocket"
)

// standInKey is any well-formed Sec-WebSocket-Key.
const standInKey = "AAAAAAAAAAAAAAAAAAAAAA=="

// upgrade takes any key, as Chrome does: go-rod's is the word "nil", which gorilla refuses.
// So gorilla gets a stand-in, and its answer is corrected on the way out.
func upgrade(w http.ResponseWriter, r *http.Request) (*websocket.Conn, error) {
	accept := acceptFor(r.Header.Get("Sec-WebSocket-Key"))
	r.Header.Set("Sec-WebSocket-Key", standInKey)
	return (&websocket.Upgrader{}).Upgrade(handshake{w, accept}, r, nil)
}

// acceptFor follows RFC 6455, section 4.2.2.
func acceptFor(key string) []byte {
	sum := sha1.Sum([]byte(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	return base64.StdEncoding.AppendEncode(nil, sum[:])
}

type handshake struct {
	http.ResponseWriter
	accept []byte
}

func (h handshake) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	return &answeringConn{conn, h.accept}, buffered, err
}

// answeringConn corrects its first write, which is the whole answer.
type answeringConn struct {
	net.Conn
	accept []byte
}

func (c *answeringConn) Write(data []byte) (int, error) {
	if c.accept != nil {
		data, c.accept = bytes.Replace(data, acceptFor(standInKey), c.accept, 1), nil
	}
	return c.Conn.Write(data)
}
