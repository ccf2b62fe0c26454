package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// approvalTimeout is how long a person has to answer Chrome's "Allow remote debugging?", or a hosted browser to start.
const approvalTimeout = time.Minute

// remote is a browser at a CDP address.
type remote struct {
	key string
	// endpoint may hold a secret, so it is not stored, and is "" until a caller supplies it again.
	endpoint string
	// proxy is the latest that a caller named, since a reconnection may have no caller.
	proxy httpproxy.Config
}

func remoteEndpoint(caller settings.Caller) string {
	return strings.TrimSpace(cmp.Or(caller.Get("BU_CDP_WS"), caller.Get("BU_CDP_URL")))
}

func remoteKey(endpoint string) string {
	if !settings.URLHoldsSecret(endpoint) {
		return remotePrefix + endpoint
	}
	digest := sha256.Sum256([]byte(endpoint))
	return fmt.Sprintf("%s%s?%x", remotePrefix, browser.Redact(endpoint), digest[:4])
}

func (r *remote) Key() string { return r.key }
func (r *remote) Release()    {}

func (r *remote) Capabilities() Capabilities {
	return Capabilities{MakesJars: true, SharesFiles: browser.IsLoopback(strings.TrimPrefix(r.key, remotePrefix))}
}

func (r *remote) Connect(ctx context.Context) (Connection, error) {
	for _, known := range []string{strings.TrimPrefix(r.key, remotePrefix), remoteEndpoint(settings.From(ctx))} {
		if r.endpoint == "" && remoteKey(known) == r.key {
			r.endpoint = known
		}
	}
	if r.endpoint == "" {
		return Connection{}, fault.New(fault.BrowserUnreachable, "the address of this session's browser holds a secret, so it was not stored").
			Then("set BU_CDP_WS or BU_CDP_URL as it was when the session started")
	}
	r.proxy = cmp.Or(proxyOf(settings.From(ctx)), r.proxy)
	return connectOver(browser.Dialer{Proxy: r.proxy, Patience: approvalTimeout}.Dial(ctx, r.endpoint))
}

func proxyOf(caller settings.Caller) httpproxy.Config {
	get := func(name string) string { return cmp.Or(caller.Get(name), caller.Get(strings.ToLower(name))) }
	return httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
}

// Remote is the browser that a caller's BU_CDP_WS or BU_CDP_URL names.
type Remote struct {
	Key string
	// Endpoint holds no secret.
	Endpoint string
	// Probe describes the browser without connecting to it.
	Probe func(ctx context.Context) (string, error)
}

// RemoteOf returns the remote browser that the caller's sessions use by default, if there is one.
func RemoteOf(caller settings.Caller) (Remote, bool) {
	endpoint := remoteEndpoint(caller)
	probe := func(ctx context.Context) (string, error) {
		return browser.Dialer{Proxy: proxyOf(caller)}.Probe(ctx, endpoint)
	}
	return Remote{Key: remoteKey(endpoint), Endpoint: browser.Redact(endpoint), Probe: probe}, endpoint != ""
}

// personal is a person's own browser, reached through its extension.
type personal struct {
	key       string
	extension Extension
}

func (p personal) Key() string { return p.key }
func (p personal) Release()    {}

func (p personal) Capabilities() Capabilities {
	return Capabilities{SharesFiles: true, KeepsDownloads: true, Relayed: true}
}

func (p personal) Connect(ctx context.Context) (Connection, error) {
	_, transport, err := p.extension.Personal(ctx, strings.TrimPrefix(p.key, personalPrefix))
	return connectOver(transport, err)
}

// Lease is a browser on another machine that serves one session.
type Lease interface {
	Transfer
	Dial(ctx context.Context) (browser.Transport, error)
	Release()
}

// grid is a browser borrowed from a Selenium Grid.
type grid struct {
	key   string
	lease Lease
}

func (g grid) Key() string                { return g.key }
func (g grid) Release()                   { g.lease.Release() }
func (g grid) Capabilities() Capabilities { return Capabilities{Disposable: true, Transfer: g.lease} }

func (g grid) Connect(ctx context.Context) (Connection, error) {
	return connectOver(g.lease.Dial(ctx))
}

// returned is a Grid's browser that was given back when the last daemon died.
type returned struct{ key string }

func (r returned) Key() string                                 { return r.key }
func (r returned) Release()                                    {}
func (r returned) Capabilities() Capabilities                  { return Capabilities{Disposable: true} }
func (r returned) Connect(context.Context) (Connection, error) { return Connection{}, Gone() }

// connectOver takes the result of a dial. The end of such a connection does not mean that the browser has exited.
func connectOver(transport browser.Transport, err error) (Connection, error) {
	if err != nil {
		return Connection{}, err
	}
	connection := Connection{Conn: browser.NewConn(transport, dropped)}
	switch transport := transport.(type) {
	case *browser.Socket:
		connection.Run = browser.Redact(transport.URL)
		go transport.WatchForStall(connection.Conn, dropped(fmt.Errorf("%s stopped answering", connection.Run)))
	case interface{ Run() string }:
		connection.Run = transport.Run()
	}
	return connection, nil
}

func dropped(err error) error {
	return fault.New(fault.BrowserUnreachable, "the connection to the browser was lost: %v", err).
		Then("look at the page before you repeat an action; the next call reconnects")
}
