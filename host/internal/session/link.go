package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/workspace"
)

// Browser keys, and the prefixes of those that name one of several.
const (
	managedKey     = "managed"
	personalPrefix = "personal:"
	remotePrefix   = "remote:"
	gridPrefix     = "grid:"
)

// browserTimeout bounds a call that the browser answers without asking any page.
const browserTimeout = 15 * time.Second

// link is the daemon's way to one browser. It outlasts its connections.
type link struct {
	key      string
	borrowed Borrowed
	// connecting is held by the one goroutine that connects.
	connecting chan struct{}

	// The manager's lock guards the rest.
	users     int
	conn      *browser.Conn
	connected time.Time
	// run names this run of the browser, if it can be told from the next.
	run string
	// endpoint is a remote browser's address, which may hold a key and so is not stored.
	endpoint string
	process  *browser.Process
	// extensionChecked is closed when this connection's wait for the extension has ended.
	extensionChecked chan struct{}
	hadExtension     bool
	targets          map[string]*target
	// condemned are the tabs of stopped sessions that have not been seen to close.
	condemned []workspace.Tab
	sweeping  bool
	expected  []expectedTab
	downloads map[string]*download
	fencing   bool
}

func (l *link) is(prefix string) bool { return strings.HasPrefix(l.key, prefix) }

// local reports whether the browser shares this machine's files.
func (l *link) local() bool {
	return l.borrowed == nil && (!l.is(remotePrefix) || browser.IsLoopback(strings.TrimPrefix(l.key, remotePrefix)))
}

// useLink is called under the lock, and paired with releaseLink.
func (m *Manager) useLink(key string) *link {
	l := m.links[key]
	if l == nil {
		l = &link{key: key, connecting: make(chan struct{}, 1), targets: map[string]*target{}, downloads: map[string]*download{}}
		m.links[key] = l
	}
	l.users++
	return l
}

// releaseLink lets go of a browser that no session uses. The managed one stays connected.
func (m *Manager) releaseLink(l *link) {
	m.mu.Lock()
	l.users--
	m.lowerFence(l)
	unused := l.users == 0 && l.key != managedKey && (len(l.condemned) == 0 || l.borrowed != nil)
	if unused {
		delete(m.links, l.key)
		if l.conn != nil {
			l.conn.Close(fault.New(fault.Cancelled, "no session uses this browser"))
		}
	}
	m.mu.Unlock()
	if unused && l.borrowed != nil {
		l.borrowed.Release()
	}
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

// linkFor picks the browser for a new session.
func (m *Manager) linkFor(ctx context.Context, options Options, fenced bool) (*link, error) {
	key, endpoint := managedKey, options.Endpoint
	if endpoint == "" && (options.Browser == "" || options.Browser == managedKey) {
		endpoint = remoteEndpoint(settings.From(ctx))
	}
	var borrowed Borrowed
	var err error
	switch kind, name, _ := strings.Cut(options.Browser, ":"); {
	case endpoint != "":
		key = remoteKey(endpoint)
	case options.Browser == "" || options.Browser == managedKey:
	case kind == "personal" && fenced:
		err = fault.New(fault.Unsupported, "allowed hosts cannot be enforced in a personal browser, where a popup loads before it can be stopped").
			Then("use the managed browser")
	case kind == "personal" && m.Extension != nil:
		var probe browser.Transport
		if key, probe, err = m.Extension.Personal(ctx, name); err == nil {
			probe.Close()
		}
	case options.Browser == "grid" && m.Borrow != nil:
		key = gridPrefix + rand.Text()
		borrowed, err = m.Borrow(ctx)
	default:
		err = fault.New(fault.InvalidArgument, "%.60q is not a kind of browser", options.Browser).Then("use managed, personal, personal:NAME or grid")
	}
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.useLink(key)
	if l.endpoint = endpoint; borrowed != nil {
		l.borrowed = borrowed
	}
	return l, nil
}

func (m *Manager) liveConn(l *link) *browser.Conn {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l.conn == nil || l.conn.Context().Err() != nil {
		return nil
	}
	return l.conn
}

// connect returns the link's connection, made anew if the last one ended.
// Only a new session may launch the managed Chrome.
func (m *Manager) connect(ctx context.Context, l *link, launch bool) (*browser.Conn, error) {
	select {
	case l.connecting <- struct{}{}:
		defer func() { <-l.connecting }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if conn := m.liveConn(l); conn != nil {
		return conn, nil
	}
	if m.ctx.Err() != nil {
		return nil, daemonStopping()
	}
	conn, run, err := m.dial(ctx, l, launch)
	if err == nil {
		if err = m.takeOver(ctx, l, conn, run); err != nil {
			conn.Close(err)
		}
	}
	if fault.CodeOf(err) == fault.BrowserGone {
		m.update(func() { m.loseAll(l) })
	}
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (m *Manager) dial(ctx context.Context, l *link, launch bool) (conn *browser.Conn, run string, err error) {
	dropped := func(err error) error {
		return fault.New(fault.BrowserUnreachable, "the connection to the browser was lost: %v", err).
			Then("look at the page before you repeat an action; the next call reconnects")
	}
	var transport browser.Transport
	switch {
	case l.key == managedKey:
		return m.dialManaged(ctx, l, launch)
	case l.is(remotePrefix):
		transport, err = m.dialRemote(ctx, l)
	case l.borrowed != nil:
		transport, err = l.borrowed.Dial(ctx)
	case l.is(personalPrefix) && m.Extension != nil:
		_, transport, err = m.Extension.Personal(ctx, strings.TrimPrefix(l.key, personalPrefix))
	default:
		err = browserGone() // a borrowed one, which the last daemon's death gave back
	}
	if err != nil {
		return nil, "", err
	}
	conn = browser.NewConn(transport, dropped)
	if relay, ok := transport.(interface{ Run() string }); ok {
		run = relay.Run()
	}
	if socket, ok := transport.(*browser.Socket); ok {
		run = browser.Redact(socket.URL)
		go socket.WatchForStall(conn, dropped(fmt.Errorf("%s stopped answering", run)))
	}
	return conn, run, nil
}

func (m *Manager) dialRemote(ctx context.Context, l *link) (browser.Transport, error) {
	m.mu.Lock()
	for _, known := range []string{strings.TrimPrefix(l.key, remotePrefix), remoteEndpoint(settings.From(ctx))} {
		if l.endpoint == "" && remoteKey(known) == l.key {
			l.endpoint = known
		}
	}
	endpoint := l.endpoint
	m.mu.Unlock()
	if endpoint == "" {
		return nil, fault.New(fault.BrowserUnreachable, "the address of this session's browser holds a secret, so it was not stored").
			Then("set BU_CDP_WS or BU_CDP_URL as it was when the session started")
	}
	return browser.Dial(ctx, endpoint)
}

// watch connects once more when a connection ends, which tells a browser that has exited from a line that dropped.
func (m *Manager) watch(l *link, conn *browser.Conn) {
	<-conn.Context().Done()
	m.mu.Lock()
	wanted := m.links[l.key] == l
	m.mu.Unlock()
	if wanted {
		_, _ = m.connect(m.ctx, l, false) // the next call tries again, and reports why not
	}
}
