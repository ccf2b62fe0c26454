package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1"))
}

func testServer(release <-chan struct{}, ended chan<- struct{}) *Server {
	return &Server{Methods: map[string]Handler{
		"echo": Method(func(ctx context.Context, p struct{ Text string }) (string, error) {
			Emit(ctx, "heard", p.Text)
			return p.Text + settings.From(ctx).Get("SUFFIX"), nil
		}),
		"block": Method(func(ctx context.Context, _ struct{}) (string, error) {
			Emit(ctx, "blocked", nil)
			select {
			case <-release:
				return "released", nil
			case <-ctx.Done():
				close(ended)
				return "", ctx.Err()
			}
		}),
		"panic": Method(func(context.Context, struct{}) (string, error) { panic("on purpose") }),
	}}
}

func dial(t *testing.T, server *Server) *net.UnixConn {
	listener, err := net.Listen("unix", filepath.Join(t.TempDir(), "s"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan struct{})
	go func() { server.Serve(ctx, listener); close(served) }()
	conn, err := net.Dial("unix", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(); stop(); <-served })
	return conn.(*net.UnixConn)
}

func TestAnUnknownFieldIsRefused(t *testing.T) {
	server := &Server{
		Methods: map[string]Handler{
			"start": Method(func(ctx context.Context, p struct{ Options struct{ Isolated bool } }) ([]any, error) {
				return []any{p.Options.Isolated, settings.From(ctx).Allow}, nil
			}),
			"list": Method(func(context.Context, struct{}) (string, error) { return "listed", nil }),
		},
		Admit: func(_, clientVersion string) error {
			if IsNewer(clientVersion, "0.1.0.3") {
				return TurnAway("0.1.0.3", clientVersion)
			}
			return nil
		},
	}
	conn := dial(t, server)
	replies := bufio.NewReader(conn)
	for _, tc := range [][3]string{
		{"start", `{"options":{"isolated":true},"caller":{"allow":["a"]},"client_version":"0.1.0"}`, `"result":[true,["a"]]`},
		{"start", `{"offline":true}`, `no field \"offline\" in params`},
		{"start", `{"options":{"offline":true}}`, `no field \"offline\" in params`},
		{"start", `{"caller":{"offline":true}}`, `no field \"offline\" in caller`},
		{"start", `{"caller":{"offline":true},"offline":true,"client_version":"0.1.0.10"}`, `"code":"version_mismatch"`},
		{"start", `{"caller":{"allow":"a"}}`, `caller.allow must be a list`},
		{"start", `[]`, `params must be an object`},
		{"start", `null`, `"result":[false,null]`},
		{"list", `{"session_id":"s1"}`, `"result":"listed"`},
		{"list", `{"caller":{"offline":true}}`, `no field \"offline\" in caller`},
	} {
		_, _ = io.WriteString(conn, `{"jsonrpc":"2.0","id":1,"method":"`+tc[0]+`","params":`+tc[1]+"}\n")
		if reply, _ := replies.ReadString('\n'); !strings.Contains(reply, tc[2]) {
			t.Errorf("%s %s gave %s", tc[0], tc[1], reply)
		}
	}
}

// A client repeats a call that was turned away, so one that ran must not look like that.
func TestAMismatchInsideACallIsNoRefusal(t *testing.T) {
	if !WasTurnedAway(TurnAway("1", "2")) || WasTurnedAway(fault.New(fault.VersionMismatch, "the extension is version 1")) || WasTurnedAway(nil) {
		t.Error("the errors are not told apart")
	}
}

func TestCalls(t *testing.T) {
	ended := make(chan struct{})
	client := NewClient(dial(t, testServer(nil, ended)))
	var heard string
	result, err := client.Call(t.Context(), Request{
		Method: "echo", Params: map[string]string{"text": "<a>"}, Caller: settings.Caller{Env: []string{"SUFFIX=!"}},
		OnEmit: func(kind string, data json.RawMessage) { heard = kind + string(data) },
	})
	if string(result) != `"<a>!"` || heard != `heard"<a>"` || err != nil {
		t.Errorf("got %s, %s, %v", result, heard, err)
	}
	deep := json.RawMessage(`{"a":` + strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth) + "}")
	cancelled, cancel := context.WithCancel(t.Context())
	for want, request := range map[fault.Code]Request{
		fault.UnknownMethod:   {Method: "nope"},
		fault.InvalidArgument: {Method: "echo", Params: map[string]int{"text": 1}},
		fault.Internal:        {Method: "panic"},
		fault.TooLarge:        {Method: "echo", Params: deep},
	} {
		if _, err := client.Call(t.Context(), request); fault.CodeOf(err) != want {
			t.Errorf("want %s, got %v", want, err)
		}
	}
	if _, err := client.Call(cancelled, Request{Method: "block", OnEmit: func(string, json.RawMessage) { cancel() }}); fault.CodeOf(err) != fault.Cancelled {
		t.Errorf("a cancelled call gave %v", err)
	}
	<-ended
}

const blockRequest = `{"jsonrpc":"2.0","id":1,"method":"block"}` + "\n"

func TestAClientThatLeavesCancelsItsCall(t *testing.T) {
	ended := make(chan struct{})
	conn := dial(t, testServer(nil, ended))
	if _, err := io.WriteString(conn, blockRequest); err != nil {
		t.Fatal(err)
	}
	conn.Close()
	<-ended
}

func TestAClientThatOnlyStopsSendingIsAnswered(t *testing.T) {
	release := make(chan struct{})
	conn := dial(t, testServer(release, make(chan struct{})))
	_, _ = io.WriteString(conn, blockRequest)
	_ = conn.CloseWrite()
	replies := bufio.NewReader(conn)
	_, _ = replies.ReadString('\n')
	close(release)
	if reply, _ := replies.ReadString('\n'); !strings.Contains(reply, "released") {
		t.Errorf("got %s", reply)
	}
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	conn := dial(t, testServer(nil, nil))
	go func() {
		for chunk, err := bytes.Repeat([]byte("x"), 1<<20), error(nil); err == nil; {
			_, err = conn.Write(chunk)
		}
	}()
	if reply, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(reply, "too_large") {
		t.Errorf("got %s", reply)
	}
}

// Whatever comes first, every reply is JSON and a good request after it is answered.
func FuzzServer(f *testing.F) {
	for _, seed := range []string{`{"jsonrpc":"2.0","id":1,"method":"echo","params":{"caller":7}}`, `[1,{},[]]`, "[]", "\xff{", `{"jsonrpc":"2.0","method":"$/cancel"}`, `"\`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		near, far := net.Pipe()
		defer near.Close()
		released := make(chan struct{})
		close(released)
		go testServer(released, make(chan struct{})).ServeConn(t.Context(), far)
		go func() { _, _ = near.Write(append(input, "\n"+`{"jsonrpc":"2.0","id":"last","method":"echo"}`+"\n"...)) }()
		for replies := bufio.NewReader(near); ; {
			line, err := replies.ReadBytes('\n')
			if err != nil || !json.Valid(line) {
				t.Fatalf("got %q, %v", line, err)
			}
			if bytes.Contains(line, []byte(`"id":"last","result"`)) {
				return
			}
		}
	})
}
