package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
)

const (
	maxClients      = 64
	maxMessageBytes = 16 << 20
	sessionHeader   = "Mcp-Session-Id"
)

// site serves any number of clients over HTTP, each with a server of its own.
type site struct {
	life      context.Context
	version   string
	options   Options
	token     string
	transfers string
	protocol  http.Handler
	watchers  sync.WaitGroup

	mu sync.Mutex
	// Both are keyed by a secret's hash. A model sees the one for files, so it opens nothing else.
	bySession, byFiles map[[sha256.Size]byte]*remote
}

// remote is one client over HTTP.
type remote struct {
	*server
	presence presence
	arrivals arrivals
	// leave ends the client, and left is closed once its sessions are stopped.
	leave context.CancelFunc
	left  chan struct{}
}

type remoteKey struct{}

// ServeHTTP serves Streamable HTTP on a loopback port until ctx ends, and then stops all clients' sessions.
// It calls listening with the address, whose path holds the token.
func ServeHTTP(ctx context.Context, version string, options Options, port int, listening func(url string) error) error {
	state, err := home.Resolve(options.Client.Home)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fault.New(fault.InvalidArgument, "cannot listen on port %d: %v", port, err).Then("give another port, or 0 for any")
	}
	defer listener.Close()
	transfers, removeTransfers, err := makeTransfers(state)
	if err != nil {
		return err
	}
	defer removeTransfers()
	life, end := context.WithCancel(ctx)
	s := &site{
		life: life, version: version, options: options, token: rand.Text(), transfers: transfers,
		bySession: map[[sha256.Size]byte]*remote{}, byFiles: map[[sha256.Size]byte]*remote{},
	}
	defer func() {
		s.mu.Lock() // so that no client joins afterwards
		end()
		s.mu.Unlock()
		s.watchers.Wait()
	}()
	s.protocol = sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server { return r.Context().Value(remoteKey{}).(*remote).protocol },
		&sdk.StreamableHTTPOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: maxMessageBytes}) // checkHeaders knows more loopback names
	if err := listening(fmt.Sprintf("http://%s/mcp/%s", listener.Addr(), s.token)); err != nil {
		return err
	}
	web := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(life, func() { web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := s.route(w, r)
	if err == nil {
		return
	}
	status, known := map[fault.Code]int{
		fault.NotAllowed: http.StatusForbidden, fault.NotFound: http.StatusNotFound,
		fault.TooLarge: http.StatusRequestEntityTooLarge, fault.Internal: http.StatusInternalServerError,
	}[fault.From(err).Code]
	if !known {
		status = http.StatusBadRequest
	}
	http.Error(w, fault.From(err).Error(), status)
}

func (s *site) route(w http.ResponseWriter, r *http.Request) error {
	if err := checkHeaders(r); err != nil {
		return err
	}
	if rest, ok := strings.CutPrefix(r.URL.Path, "/files/"); ok {
		secret, name, _ := strings.Cut(rest, "/")
		c, err := s.find(s.byFiles, secret)
		if err != nil {
			return err
		}
		defer c.presence.request()()
		return c.folder.serve(w, r, name)
	}
	if subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte("/mcp/"+s.token)) != 1 {
		// 404 and not 403, which makes clients look for an OAuth server.
		return fault.New(fault.NotFound, "nothing is served at this path").Then("use the url that `webhelm mcp --http` printed when it last started")
	}
	id := r.Header.Get(sessionHeader)
	if id == "" {
		return s.greet(w, r)
	}
	c, err := s.find(s.bySession, id)
	if err != nil {
		return err
	}
	switch r.Method {
	case http.MethodDelete: // the SDK would first wait for the calls under way
		c.leave()
		<-c.left
		w.WriteHeader(http.StatusNoContent)
	case http.MethodPost:
		return s.post(w, r, c)
	case http.MethodGet:
		defer c.presence.stream()()
		fallthrough
	default:
		s.pass(w, r, c)
	}
	return nil
}

// checkHeaders turns web pages away: by their Origin, or by their Host if they have pointed their own name here.
// Any port will do, since a tunnel's other end has its own.
func checkHeaders(r *http.Request) error {
	name := strings.ToLower(strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), "."))
	if address, _ := netip.ParseAddr(name); !address.IsLoopback() && name != "localhost" && !strings.HasSuffix(name, ".localhost") {
		return fault.New(fault.NotAllowed, "the Host %.100q is no loopback name", r.Host).Then("forward a port on the client's own loopback, and use localhost")
	}
	for _, origin := range r.Header.Values("Origin") {
		if origin != "http://"+r.Host {
			return fault.New(fault.NotAllowed, "web pages may not use this server").Then("send no Origin header")
		}
	}
	return nil
}

func (s *site) find(in map[[sha256.Size]byte]*remote, secret string) (*remote, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := in[sha256.Sum256([]byte(secret))]; c != nil && c.life.Err() == nil {
		return c, nil
	}
	return nil, fault.New(fault.NotFound, "this client's connection has ended, with its sessions and files").Then("connect again")
}

func (s *site) pass(w http.ResponseWriter, r *http.Request, c *remote) {
	s.protocol.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), remoteKey{}, c)))
}

// greet serves a request that names no client. Only initialize makes one that stays.
func (s *site) greet(w http.ResponseWriter, r *http.Request) error {
	c, err := s.join(r.Host)
	if err != nil {
		return err
	}
	if r.Method == http.MethodPost {
		err = s.post(w, r, c)
	} else {
		s.pass(w, r, c)
	}
	for connection := range c.protocol.Sessions() {
		if connection.InitializeParams() != nil && w.Header().Get(sessionHeader) != "" {
			return err
		}
	}
	c.leave()
	return err
}

// post puts a call in line, and hands the message to the SDK.
func (s *site) post(w http.ResponseWriter, r *http.Request, c *remote) error {
	defer c.presence.request()()
	read := sync.OnceFunc(c.arrivals.read())
	defer read()
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessageBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.New(fault.TooLarge, "a message may have 16 MiB").Then("send a large file with PUT to %s", c.folder.url)
	}
	var message jsonrpc.Message
	if err == nil {
		message, err = jsonrpc.DecodeMessage(body)
	}
	if err != nil {
		return fault.New(fault.InvalidArgument, "cannot read the message: %.200v", err).Then("send one JSON-RPC message a request")
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Del(turnHeader)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.presence.called()
		c.arrivals.inOrder(r.Context(), request.ID, read, func() { r.Header.Set(turnHeader, c.arrive(request)) })
		defer c.order.end(r.Header.Get(turnHeader), arrived)
	}
	read()
	s.pass(w, r, c)
	return nil
}

// join makes a client, which knows this server as host, and watches over it until it has gone.
func (s *site) join(host string) (*remote, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, s.life.Err()
	}
	if len(s.bySession) >= maxClients {
		return nil, fault.New(fault.NotAllowed, "the server has %d clients, which is its limit", maxClients).Then("close one, or start another server")
	}
	dir, err := os.MkdirTemp(s.transfers, "")
	if err != nil {
		return nil, home.Unwritable(s.transfers, err)
	}
	id, filesSecret := rand.Text(), rand.Text()
	life, leave := context.WithCancel(s.life)
	options := s.options
	options.Client.Folder, options.Client.Downloads = dir, "downloads"
	c := &remote{
		server:   newServer(life, s.version, options, &folder{dir: dir, url: "http://" + host + "/files/" + filesSecret + "/"}, id),
		presence: presence{last: time.Now()}, arrivals: arrivals{waiting: map[int64]bool{}}, leave: leave, left: make(chan struct{}),
	}
	sessionKey, filesKey := sha256.Sum256([]byte(id)), sha256.Sum256([]byte(filesSecret))
	s.bySession[sessionKey], s.byFiles[filesKey] = c, c
	s.watchers.Go(c.keepPinging)
	s.watchers.Go(func() {
		defer close(c.left)
		c.presence.awaitGone(life)
		leave()
		c.close()
		_ = os.RemoveAll(dir) // or else it goes with the server's folder
		for connection := range c.protocol.Sessions() {
			go connection.Close() // it waits for answers to be written, which a dead tunnel never takes
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.bySession, sessionKey)
		delete(s.byFiles, filesKey)
	})
	return c, nil
}

// keepPinging makes a client with an event stream show that it is there.
func (c *remote) keepPinging() {
	for {
		select {
		case <-time.After(pingEvery):
		case <-c.life.Done():
			return
		}
		for connection := range c.protocol.Sessions() {
			ctx, cancel := context.WithTimeout(c.life, pingEvery)
			_ = connection.Ping(ctx, nil) // presence hears the answer as a request
			cancel()
		}
	}
}
