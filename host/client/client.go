// Package client is the typed Go client of the webhelm daemon, for the CLI and
// for products. Every error that it returns is a *fault.Error.
package client

import (
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/version"
)

// Options say which daemon to reach, and within which limits.
type Options struct {
	// Home is the state folder. The default is WEBHELM_HOME, then the per-user one.
	Home string
	// Binary is the webhelm program to start a daemon with. The default is the
	// one that last served Home, then the one on PATH.
	Binary string
	// Version is Binary's version. When set, a daemon that is older than it or than this
	// package is replaced. Otherwise one older than this package fails with version_mismatch.
	Version string
	// Workspace is that of every session that this client starts or works in.
	Workspace string
	// Allow limits the hosts of every session started through this client.
	Allow []string
	// Writes is "allow", "ask" or "deny": the loosest setting of any session that this client starts or works in.
	Writes string
	// Roots confines this client's files to these folders, and its tabs to web URLs.
	Roots []string
	// Folder is for a client that acts for another machine. Its relative paths start there, and it can name no file outside.
	Folder string
	// NoStart fails with daemon_unavailable in place of starting a daemon.
	NoStart bool
	// Passive starts a daemon unless the user stopped the last one.
	Passive bool
	// Identity is that of every session started through this client.
	Identity string
	// Isolated gives each of those sessions an empty cookie jar of its own.
	Isolated bool
	// Record keeps a picture of each of their steps.
	Record bool
	// Downloads is the folder for the files that its routines download.
	Downloads string
}

// Client is safe for concurrent use. After the daemon has ended, its next call
// connects again; a call that was under way is never repeated.
type Client struct {
	options Options

	mu     sync.Mutex
	conn   *rpc.Client
	closed bool
}

// Connect reaches the daemon, and starts it if need be.
func Connect(ctx context.Context, options Options) (*Client, error) {
	var err error
	options.Home, err = home.Resolve(options.Home)
	if err != nil {
		return nil, err
	}
	c := &Client{options: options}
	if _, err := c.connection(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// Home returns the state folder.
func (c *Client) Home() string { return c.options.Home }

// SetRoots replaces Options.Roots for later calls.
func (c *Client) SetRoots(roots []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.options.Roots = roots
}

func (c *Client) currentOptions() Options {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.options
}

// Close ends the connection, which cancels the calls under way.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	return c.conn.Close()
}

func (c *Client) connection(ctx context.Context) (*rpc.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, fault.New(fault.Cancelled, "the client is closed")
	}
	if c.conn != nil {
		select {
		case <-c.conn.Gone():
			c.conn.Close()
		default:
			return c.conn, nil
		}
	}
	conn, err := dialOrStart(ctx, c.options)
	if err != nil {
		return nil, err
	}
	c.conn = rpc.NewClient(conn)
	return c.conn, nil
}

func (c *Client) request(method string, params any) rpc.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	caller := settings.Current()
	caller.Allow, caller.Writes, caller.Roots = c.options.Allow, c.options.Writes, c.options.Roots
	caller.Identity, caller.Isolated, caller.Record = c.options.Identity, c.options.Isolated, c.options.Record
	caller.Downloads, caller.Folder, caller.Workspace = c.options.Downloads, c.options.Folder, c.options.Workspace
	return rpc.Request{Method: method, Params: params, Caller: caller, ClientVersion: c.options.neededBuild()}
}

// neededBuild is the oldest daemon that may serve this client. An older one might ignore a limit.
func (o Options) neededBuild() string {
	if rpc.IsNewer(o.Version, version.Build()) {
		return o.Version
	}
	return version.Build()
}

// Call runs any RPC method and decodes its result into result, which may be nil.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	return c.Stream(ctx, method, params, result, nil)
}

// Stream is Call for a method that reports as it goes. onEvent runs on the
// calling goroutine, in order; while it blocks, so may this client's other calls.
func (c *Client) Stream(ctx context.Context, method string, params, result any, onEvent func(kind string, data json.RawMessage)) error {
	conn, err := c.connection(ctx)
	if err != nil {
		return err
	}
	request := c.request(method, params)
	request.OnEmit = onEvent
	raw, err := c.callOn(ctx, conn, request)
	if rpc.WasTurnedAway(err) {
		raw, err = c.callNewerDaemon(ctx, conn, request, err)
	}
	if err != nil || result == nil {
		return err
	}
	if err := json.Unmarshal(raw, result); err != nil {
		return fault.From(err)
	}
	return nil
}

// callNewerDaemon replaces an older daemon, which refused request unread, and sends request again.
func (c *Client) callNewerDaemon(ctx context.Context, old *rpc.Client, request rpc.Request, refusal error) (json.RawMessage, error) {
	options := c.currentOptions()
	if options.Version == "" || options.NoStart || rpc.IsNewer(request.ClientVersion, binaryBuild(ctx, options)) {
		return nil, fault.From(refusal).Then("run `webhelm status` with a webhelm that is as new as this client")
	}
	if err := start(ctx, options, func(ctx context.Context) error { return c.retire(ctx, old, request.ClientVersion) }); err != nil {
		return nil, err
	}
	conn, err := c.connection(ctx)
	if err != nil {
		return nil, err
	}
	return c.callOn(ctx, conn, request)
}

// retire sends no caller, since the older daemon may refuse a field of it.
func (c *Client) retire(ctx context.Context, old *rpc.Client, build string) error {
	_, err := c.callOn(ctx, old, rpc.Request{Method: "daemon.retire", ClientVersion: build})
	if err != nil && fault.CodeOf(err) != fault.DaemonUnavailable {
		return err
	}
	select {
	case <-old.Gone():
		return nil
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
}

// callOn makes one call, which fails if the daemon stops answering altogether.
func (c *Client) callOn(ctx context.Context, conn *rpc.Client, request rpc.Request) (json.RawMessage, error) {
	defer home.WatchDaemon(c.options.Home, conn.Abort)()
	return conn.Call(ctx, request)
}

// Hijack calls a method that turns a connection of its own into a raw stream.
func (c *Client) Hijack(ctx context.Context, method string, params any) (io.ReadWriteCloser, error) {
	request, options := c.request(method, params), c.currentOptions()
	conn, err := dialOrStart(ctx, options)
	if err != nil {
		return nil, err
	}
	stalled := make(chan error, 1)
	defer home.WatchDaemon(options.Home, func(reason error) {
		stalled <- reason
		conn.Close()
	})()
	stream, err := rpc.TakeOver(conn, request)
	if err != nil {
		conn.Close()
	}
	if len(stalled) > 0 {
		return nil, <-stalled
	}
	return stream, err
}
