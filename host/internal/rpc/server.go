package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	maxCallsPerConnection = 256
	maxBatch              = 256
	hangUpProbeInterval   = 20 * time.Millisecond
	farewellGrace         = time.Second
)

// Server answers calls from a table of methods. Calls run concurrently.
type Server struct {
	Methods map[string]Handler
	// Admit, when set, may refuse a call by the version that its client sent.
	Admit func(method, clientVersion string) error

	running atomic.Int64
}

// Running counts the calls under way.
func (s *Server) Running() int { return int(s.running.Load()) }

// Serve accepts connections until ctx ends, and returns when every call has.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	// Connections end only after the listener, so that a client who dials again cannot reach this server.
	serving, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		listener.Close()
		stop(context.Cause(ctx))
	})
	var connections sync.WaitGroup
	defer connections.Wait()
	for {
		conn, err := listener.Accept()
		if err == nil {
			connections.Go(func() { s.ServeConn(serving, conn) })
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond): // out of file descriptors, most likely
			slog.Warn("cannot accept a client", "error", err)
		}
	}
}

type peer struct {
	server *Server
	conn   net.Conn
	ctx    context.Context
	hangUp context.CancelFunc
	calls  sync.WaitGroup
	slots  chan struct{}
	outbox *Outbox

	mu      sync.Mutex
	cancels map[string]context.CancelFunc
}

// ServeConn answers one client, and closes conn when either side is done.
func (s *Server) ServeConn(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a connection panicked", "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	p := &peer{server: s, conn: conn, outbox: NewOutbox(conn), slots: make(chan struct{}, maxCallsPerConnection), cancels: map[string]context.CancelFunc{}}
	p.ctx, p.hangUp = context.WithCancel(ctx)
	defer p.calls.Wait()
	defer p.hangUp()
	defer context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(farewellGrace))
	})()

	reader := bufio.NewReaderSize(conn, 16<<10)
	for {
		line, err := ReadLine(reader, MaxMessageBytes)
		switch {
		case errors.Is(err, ErrTooLarge):
			p.write(failure(nil, invalidRequest, tooLarge()))
			return
		case errors.Is(err, io.EOF):
			p.finishUnlessGone()
			return
		case err != nil, p.receive(line, reader), p.ctx.Err() != nil:
			return
		}
	}
}

// hasLeft tells a client that left from one that only closed its sending half
// and awaits replies: an empty write fails only for the former.
func (p *peer) hasLeft() bool {
	_, err := p.conn.Write(nil)
	return err != nil
}

// finishUnlessGone waits for the calls under way, as long as the client does.
func (p *peer) finishUnlessGone() {
	for len(p.slots) > 0 && !p.hasLeft() {
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(hangUpProbeInterval):
		}
	}
}

// receive starts on one line, and reports whether a handler took the connection over.
func (p *peer) receive(line []byte, reader io.Reader) (hijacked bool) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return false
	}
	if err := CheckDepth(line); err != nil {
		var request message
		_ = json.Unmarshal(line, &request) // only for the id, if there is one to be had
		p.write(failure(request.ID, invalidRequest, err))
		return false
	}
	if line[0] == '[' {
		p.start(func() { p.answerBatch(line) })
		return false
	}
	request, errorReply := parse(line)
	if errorReply != nil {
		p.write(errorReply)
		return false
	}
	if request.Method == cancelMethod {
		p.cancel(request.Params)
		return false
	}
	if serve := p.server.Methods[request.Method].hijack; serve != nil {
		p.write(&message{Version: "2.0", ID: request.ID, Result: json.RawMessage("{}")})
		serve(p.ctx, request.Params, takenOver{reader, p.conn})
		return true
	}
	ctx, done := p.track(request.ID)
	p.start(func() {
		reply := p.answer(ctx, request)
		done()
		if reply != nil {
			p.write(reply)
		}
	})
	return false
}

type takenOver struct {
	io.Reader
	io.WriteCloser
}

// start runs work once a slot is free. Nothing reads the connection until then, so it looks out for a hang-up.
func (p *peer) start(work func()) {
	for !p.takeSlot() {
		if p.hasLeft() {
			p.hangUp()
			return
		}
	}
	p.calls.Go(func() {
		defer func() { <-p.slots }()
		work()
	})
}

func (p *peer) takeSlot() bool {
	select {
	case p.slots <- struct{}{}:
		return true
	case <-time.After(hangUpProbeInterval):
		return false
	}
}

func parse(line []byte) (request, errorReply *message) {
	request = &message{}
	err := json.Unmarshal(line, request)
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		return nil, failure(nil, parseError, fault.New(fault.InvalidArgument, "the line is not JSON: %v", err).
			Then("send one JSON-RPC 2.0 message a line"))
	}
	if err != nil || request.Version != "2.0" || request.Method == "" {
		return nil, failure(request.ID, invalidRequest, fault.New(fault.InvalidArgument, "that is not a JSON-RPC 2.0 request").
			Then(`send {"jsonrpc":"2.0","id":1,"method":"status"}`))
	}
	return request, nil
}

func (p *peer) answerBatch(line []byte) {
	var members []json.RawMessage
	if err := json.Unmarshal(line, &members); err != nil {
		_, errorReply := parse(line)
		p.write(errorReply)
		return
	}
	if len(members) == 0 || len(members) > maxBatch {
		p.write(failure(nil, invalidRequest, fault.New(fault.InvalidArgument, "a batch holds 1 to %d requests", maxBatch)))
		return
	}
	var replies []*message
	for _, member := range members {
		request, reply := parse(member)
		if request != nil {
			ctx, done := p.track(request.ID)
			reply = p.answer(ctx, request)
			done()
		}
		if reply != nil {
			replies = append(replies, reply)
		}
	}
	if len(replies) > 0 {
		p.write(replies)
	}
}

func (p *peer) track(id json.RawMessage) (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancel(context.WithValue(p.ctx, callKey{}, callInfo{p, id}))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cancels[string(id)] = cancel
	return ctx, func() {
		cancel()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.cancels, string(id))
	}
}

func (p *peer) cancel(params json.RawMessage) {
	var which emitted
	_ = json.Unmarshal(params, &which) // a malformed one names no call
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel := p.cancels[string(which.ID)]; cancel != nil {
		cancel()
	}
}

// answer runs a request and returns its reply, or nil for a notification.
func (p *peer) answer(ctx context.Context, request *message) *message {
	result, err := p.server.run(ctx, request)
	if request.ID == nil {
		return nil
	}
	switch fault.CodeOf(err) {
	case "":
		return &message{Version: "2.0", ID: request.ID, Result: result}
	case fault.UnknownMethod:
		return failure(request.ID, methodNotFound, err)
	case fault.InvalidArgument:
		return failure(request.ID, invalidParams, err)
	case fault.Internal:
		slog.Error("a call failed", "method", request.Method, "error", err)
	}
	return failure(request.ID, serverError, err)
}

func (s *Server) run(ctx context.Context, request *message) (result json.RawMessage, err error) {
	s.running.Add(1)
	defer s.running.Add(-1)
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a call panicked", "method", request.Method, "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("the call panicked")
		}
	}()
	caller, params, err := s.admit(request)
	if err != nil {
		return nil, err
	}
	handler := s.Methods[request.Method]
	if handler.call == nil {
		return nil, fault.New(fault.UnknownMethod, "there is no RPC method %.80q", request.Method).Then("see docs/rpc.md")
	}
	value, err := handler.call(settings.With(ctx, *caller), params)
	if err != nil {
		return nil, err
	}
	result, err = plainjson.Marshal(value)
	if len(result) > MaxMessageBytes-1024 {
		return nil, tooLarge()
	}
	return result, err
}

// admit parts the envelope from the method's own params. The version is judged
// first, so that a newer client is told so and not that its fields are unknown.
func (s *Server) admit(request *message) (caller *settings.Caller, params json.RawMessage, err error) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(request.Params, &fields) // the method refuses params that are no object
	take := func(name string, into any) error {
		raw, given := fields[name]
		if !given {
			return nil
		}
		delete(fields, name)
		return decodeKnown(name, raw, into)
	}
	clientVersion := ""
	err = take("client_version", &clientVersion)
	if err == nil && s.Admit != nil {
		err = s.Admit(request.Method, clientVersion)
	}
	if err == nil {
		err = take("caller", &caller)
	}
	if err != nil {
		return nil, nil, err
	}
	if caller == nil { // the socket is private, so its client has the daemon's rights
		caller = new(settings.Current())
	}
	if fields == nil {
		return caller, request.Params, nil
	}
	params, err = plainjson.Marshal(fields)
	return caller, params, err
}

func (p *peer) write(reply any) { p.writeWith(p.outbox.Send, reply) }

func (p *peer) writeWith(send func([]byte) error, value any) {
	line, err := plainjson.Marshal(value)
	if err == nil {
		err = send(append(line, '\n'))
	}
	if err != nil {
		p.hangUp()
	}
}
