package browser

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/net/http/httpproxy"

	"github.com/webhelm/webhelm/host/fault"
)

const dialTimeout = 5 * time.Second

// Dialer reaches browsers at ws:// and http:// addresses.
type Dialer struct {
	// Proxy is never used for a loopback address.
	Proxy httpproxy.Config
	// Patience is how long a server that has been reached may take to accept the connection. Zero is dialTimeout.
	Patience time.Duration
}

// Dial connects directly to a browser that needs nobody's approval.
func Dial(ctx context.Context, endpoint string) (*Socket, error) { return Dialer{}.Dial(ctx, endpoint) }

// Dial connects to a ws:// address, or to the browser behind an http:// one.
func (d Dialer) Dial(ctx context.Context, endpoint string) (*Socket, error) {
	address, _, err := d.resolve(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	patience := cmp.Or(d.Patience, dialTimeout)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := time.AfterFunc(dialTimeout, func() { cancel(context.DeadlineExceeded) })
	defer func() { limit.Stop() }()
	socket, err := d.open(ctx, address, func(net.Conn) {
		limit.Stop()
		limit = time.AfterFunc(patience, func() {
			cancel(fault.New(fault.BrowserUnreachable, "%s did not accept the connection within %s", Redact(endpoint), patience).
				Then(`try again, and press Allow if Chrome asks "Allow remote debugging?"`))
		})
	})
	if err != nil {
		return nil, d.explain(endpoint, address, cmp.Or(context.Cause(ctx), err))
	}
	return socket, nil
}

// Probe describes what is at an endpoint without opening a WebSocket: that would make
// Chrome ask the person, and closing it would end a hosted browser's session.
func (d Dialer) Probe(ctx context.Context, endpoint string) (string, error) {
	address, product, err := d.resolve(ctx, endpoint)
	if err != nil || product != "" {
		return product, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	reached := false
	_, err = d.open(ctx, address, func(conn net.Conn) {
		reached = true
		conn.Close() // before the handshake is sent
	})
	if !reached {
		return "", d.explain(endpoint, address, cmp.Or(ctx.Err(), err))
	}
	return "a server listens at " + address.Host + "; only a session connects to it", nil
}

// resolve returns an endpoint's WebSocket address, and the browser's name and version if it told them.
func (d Dialer) resolve(ctx context.Context, endpoint string) (*url.URL, string, error) {
	given, err := url.Parse(endpoint)
	if err != nil || given.Host == "" || !strings.Contains(" ws wss http https ", " "+given.Scheme+" ") {
		return nil, "", fault.New(fault.InvalidArgument, "%q is not a CDP endpoint", Redact(endpoint)).
			Then("give a ws:// or http:// address, such as http://127.0.0.1:9222")
	}
	if strings.HasPrefix(given.Scheme, "ws") {
		return given, "", nil
	}
	address, product, err := d.discover(ctx, given)
	if err != nil {
		return nil, "", d.explain(endpoint, given, err)
	}
	return address, product, nil
}

// discover asks for the WebSocket address, and keeps the host by which the
// browser was reached, since one behind a proxy names itself wrongly.
func (d Dialer) discover(ctx context.Context, base *url.URL) (*url.URL, string, error) {
	ask := *base
	ask.Path = strings.TrimSuffix(strings.TrimSuffix(ask.Path, "/"), "/json/version") + "/json/version"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, ask.String(), nil)
	if err != nil {
		return nil, "", err
	}
	client := http.Client{Timeout: dialTimeout, Transport: &http.Transport{DisableKeepAlives: true, Proxy: d.proxyFor}}
	response, err := client.Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	var version struct{ Browser, WebSocketDebuggerURL string }
	if response.StatusCode == http.StatusNotFound && response.ContentLength == 0 {
		// A Chrome that asks for approval hides its HTTP pages, and takes connections here.
		version.WebSocketDebuggerURL = "ws://localhost/devtools/browser"
	} else if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil || version.WebSocketDebuggerURL == "" {
		return nil, "", fmt.Errorf("/json/version gave %s, and no debugger address", response.Status)
	}
	address, err := url.Parse(version.WebSocketDebuggerURL)
	if err == nil && IsLoopback(version.WebSocketDebuggerURL) {
		address.Scheme, address.Host, address.User = strings.Replace(base.Scheme, "http", "ws", 1), base.Host, base.User
	}
	return address, version.Browser, err
}

// open calls reached once there is a line to the server, before anything is sent on it.
func (d Dialer) open(ctx context.Context, address *url.URL, reached func(net.Conn)) (_ *Socket, err error) {
	header, bare := http.Header{}, *address
	if user := address.User; user != nil {
		password, _ := user.Password()
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
		bare.User = nil
	}
	socket := &Socket{URL: bare.String()}
	keep := func() bool { return true }
	dialer := websocket.Dialer{
		ReadBufferSize: 64 << 10, WriteBufferSize: 256 << 10, Proxy: d.proxyFor,
		NetDialContext: func(ctx context.Context, network, host string) (net.Conn, error) {
			conn, err := (&net.Dialer{}).DialContext(ctx, network, host)
			if err != nil {
				return nil, err
			}
			keep = context.AfterFunc(ctx, func() { conn.Close() }) // the library's handshake cannot be cancelled
			return timedConn{conn, socket}, nil
		},
	}
	defer func() {
		if recover() != nil { // the library panics at a proxy's refusal that has no reason phrase
			err = errors.New("the proxy refused")
		}
		if !keep() {
			err = context.Cause(ctx)
		}
	}()
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reached(info.Conn) }}
	var response *http.Response
	if socket.ws, response, err = dialer.DialContext(httptrace.WithClientTrace(ctx, trace), socket.URL, header); response != nil {
		response.Body.Close()
	}
	switch {
	case err == nil:
		socket.ws.SetReadLimit(maxMessageBytes)
	case response != nil && (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden):
		err = fault.New(fault.BrowserUnreachable, "%s refused the connection: %s", Redact(socket.URL), response.Status).
			Then(`check the address's key, or press Allow when Chrome asks "Allow remote debugging?"`)
	case response != nil:
		err = fmt.Errorf("the WebSocket handshake gave %s", response.Status)
	}
	return socket, err
}

func (d Dialer) proxyFor(request *http.Request) (*url.URL, error) {
	return d.Proxy.ProxyFunc()(request.URL)
}

func (d Dialer) explain(endpoint string, address *url.URL, err error) error {
	var explained *fault.Error
	if errors.As(err, &explained) {
		return explained
	}
	var wrapped *url.Error
	if errors.As(err, &wrapped) {
		err = wrapped.Err // without the URL, which may hold a key
	}
	web := &url.URL{Scheme: strings.Replace(address.Scheme, "ws", "http", 1), Host: address.Host}
	if proxy, _ := d.Proxy.ProxyFunc()(web); proxy != nil {
		return fault.New(fault.BrowserUnreachable, "no browser answers at %s through the proxy %s: %v", Redact(endpoint), proxy.Host, err).
			Then("check the address and %s_PROXY, or add the host to NO_PROXY", strings.ToUpper(web.Scheme))
	}
	return fault.New(fault.BrowserUnreachable, "no browser answers at %s: %v", Redact(endpoint), err).
		Then("check that it runs and that the address is right")
}
