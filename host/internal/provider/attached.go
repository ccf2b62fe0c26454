package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// remote is a browser at a CDP address.
type remote struct {
	key string
	// endpoint may hold a secret, so it is not stored, and is "" until a caller supplies it again.
	endpoint string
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
	return connectOver(browser.Dial(ctx, r.endpoint))
}

// personal is a person's own browser, reached through its extension.
type personal struct {
	key       string
	extension Extension
}

func (p personal) Key() string { return p.key }
func (p personal) Release()    {}

func (p personal) Capabilities() Capabilities {
	return Capabilities{SharesFiles: true, KeepsDownloads: true}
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
