package tab

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/bounded"
)

// maxSocketMessages bounds what is kept of one WebSocket's traffic.
const maxSocketMessages = 64

// Message is when a WebSocket carried one. Its content is not kept.
type Message struct {
	At   time.Time
	Sent bool
}

// IsSocket reports whether the request is a WebSocket, which is pending for as long as it is open.
func (r *Request) IsSocket() bool { return r.Type == string(network.ResourceTypeWebSocket) }

// refusal finds the status in Chrome's words for a handshake that the server refused.
var refusal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`response code: (\d{3})`) })

func (n *Network) listenToSockets(channel *browser.Channel) {
	browser.On(channel, func(event *network.WebSocketCreatedReply) {
		n.begin(channel, &network.RequestWillBeSentReply{
			RequestID: event.RequestID, Type: network.ResourceTypeWebSocket, Request: network.Request{Method: http.MethodGet, URL: event.URL},
		})
	})
	browser.On(channel, func(event *network.WebSocketHandshakeResponseReceivedReply) {
		n.change(event.RequestID, func(socket *Request) { socket.Status = event.Response.Status })
	})
	browser.On(channel, func(event *network.WebSocketFrameErrorReply) {
		n.change(event.RequestID, func(socket *Request) {
			if status := refusal().FindStringSubmatch(event.ErrorMessage); status != nil {
				socket.Status, _ = strconv.Atoi(status[1]) // it is all digits
			}
			socket.end(cmp.Or(event.ErrorMessage, "the connection failed"))
		})
	})
	browser.On(channel, func(event *network.WebSocketClosedReply) {
		n.change(event.RequestID, func(socket *Request) { socket.end(socket.Error) })
	})
	browser.On(channel, func(event *socketSent) { n.noteMessage(event.RequestID, true) })
	browser.On(channel, func(event *socketReceived) { n.noteMessage(event.RequestID, false) })
}

// These leave out the payload, which can be large.
type (
	socketSent     struct{ RequestID network.RequestID }
	socketReceived struct{ RequestID network.RequestID }
)

func (*socketSent) Method() string { return browser.MethodOf(&network.WebSocketFrameSentReply{}) }
func (*socketReceived) Method() string {
	return browser.MethodOf(&network.WebSocketFrameReceivedReply{})
}

// noteMessage leaves the network idle, or wait_for_network_idle() would never end on a live page.
func (n *Network) noteMessage(id network.RequestID, sent bool) {
	n.Update(func(state *networkState) {
		if socket := state.find(id); socket != nil {
			socket.Messages = bounded.Append(slices.Clone(socket.Messages), maxSocketMessages, Message{time.Now(), sent})
		}
	})
}
