package rpc

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"testing"
)

func TestAClientThatDoesNotReadHoldsNothingUp(t *testing.T) {
	const count = 200 // 20 MB, far more than a socket holds
	finished := make(chan struct{})
	conn := dial(t, &Server{Methods: map[string]Handler{
		"talk": Method(func(ctx context.Context, _ struct{}) (string, error) {
			defer close(finished)
			for i := range count {
				Emit(ctx, fmt.Sprint("note", i), strings.Repeat("x", 100_000))
			}
			return "end", nil
		}),
	}})
	fmt.Fprintln(conn, `{"jsonrpc":"2.0","id":1,"method":"talk"}`)
	<-finished
	reader := bufio.NewReader(conn)
	for i := range count {
		if line, err := reader.ReadString('\n'); !strings.Contains(line, fmt.Sprintf(`"note%d"`, i)) {
			t.Fatalf("line %d is %.100q, %v", i, line, err)
		}
	}
	if line, err := reader.ReadString('\n'); !strings.Contains(line, `"result":"end"`) {
		t.Errorf("the reply is %.100q, %v", line, err)
	}
}

func TestHangingUpCancelsASaturatedConnection(t *testing.T) {
	const sent = maxCallsPerConnection + 40
	started, cancelled := make(chan bool, sent), make(chan bool, sent)
	conn := dial(t, &Server{Methods: map[string]Handler{
		"block": Method(func(ctx context.Context, _ struct{}) (string, error) {
			started <- true
			<-ctx.Done()
			cancelled <- true
			return "", ctx.Err()
		}),
	}})
	for id := range sent {
		fmt.Fprintf(conn, `{"jsonrpc":"2.0","id":%d,"method":"block"}`+"\n", id)
	}
	for range maxCallsPerConnection {
		<-started
	}
	conn.Close()
	for range maxCallsPerConnection {
		<-cancelled
	}
}
