package browser

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/process"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	// detachTimeout keeps a suspended browser from holding up the end of a connection.
	detachTimeout = time.Second
	// exitCheckInterval is for a browser whose pipe stays open after its exit, in a program that it started.
	exitCheckInterval = time.Second
	requestPaused     = "Fetch.requestPaused"
)

// pipeRecord is how the next daemon finds the pipe.
type pipeRecord struct {
	// Run is new with each launch.
	Run string `json:"run"`
	// Handles are the daemon's two ends as the browser holds them, on Windows.
	Handles []uintptr `json:"handles,omitempty"`
}

// pipe is the transport to a browser that has no port. Each message ends with a NUL.
//
// Chrome quits when the pipe closes, so it is given both ends of each direction, and never sees a daemon leave.
// Each connection therefore works under a browser session of its own. Detaching that, as the next
// connection does for a daemon that was killed, ends all that it attached or enabled.
type pipe struct {
	toBrowser, fromBrowser *os.File
	reader                 *bufio.Reader
	session                string
	// unanswered are the requests that Chrome paused while there was no daemon. Receive returns them first.
	unanswered [][]byte
	closed     chan struct{}
	closing    sync.Once
}

func dialPipe(ctx context.Context, p *Process) (*pipe, error) {
	toBrowser, fromBrowser, err := p.Pipe.open(p.PID, p.userDataDir)
	if err != nil {
		return nil, err
	}
	t := &pipe{toBrowser: toBrowser, fromBrowser: fromBrowser, reader: bufio.NewReaderSize(fromBrowser, 256<<10), closed: make(chan struct{})}
	go t.closeOnExit(p.PID)
	greeted := make(chan error, 1)
	go func() { greeted <- t.greet(filepath.Join(p.userDataDir, sessionFile)) }()
	select {
	case err = <-greeted:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		t.closeFiles()
		return nil, err
	}
	return t, nil
}

// greet ends the last connection's session and begins this one's. It skips all that was said to the last, but for paused requests.
func (t *pipe) greet(recordPath string) error {
	// The record keeps its size, so it can be rewritten on a full disk.
	record, err := os.OpenFile(recordPath, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer record.Close()
	stale, _ := io.ReadAll(record)
	id := 1<<30 + mathrand.IntN(1<<30)
	// The first NUL ends a message that a killed daemon left unfinished.
	greeting := fmt.Appendf(nil, "\x00%s\x00"+`{"id":%d,"method":"Target.attachToBrowserTarget"}`, detachMessage(string(stale)), id)
	if err := t.Send(greeting); err != nil {
		return err
	}
	for ours := fmt.Appendf(nil, `{"id":%d,`, id); ; {
		message, err := t.read()
		if err != nil {
			return err
		}
		if bytes.HasPrefix(message, []byte(`{"method":"`+requestPaused+`"`)) {
			t.unanswered = append(t.unanswered, message)
		}
		if !bytes.HasPrefix(message, ours) {
			continue
		}
		var reply struct{ Result struct{ SessionID string } }
		if json.Unmarshal(message, &reply) != nil || reply.Result.SessionID == "" {
			return fmt.Errorf("the browser gave no session: %.200s", message)
		}
		t.session = reply.Result.SessionID
		_, err = record.WriteAt([]byte(t.session), 0)
		return err
	}
}

func detachMessage(session string) []byte {
	return fmt.Appendf(nil, `{"id":0,"method":"Target.detachFromTarget","params":{"sessionId":%s}}`, plainjson.Must(session))
}

func (t *pipe) closeOnExit(pid int) {
	ticker := time.NewTicker(exitCheckInterval)
	defer ticker.Stop()
	for process.Alive(pid) {
		select {
		case <-ticker.C:
		case <-t.closed:
			return
		}
	}
	t.closeFiles()
}

func (t *pipe) browserSession() string { return t.session }

// Send implements Transport.
func (t *pipe) Send(message []byte) error {
	_, err := t.toBrowser.Write(append(message, 0))
	return err
}

// Receive implements Transport.
func (t *pipe) Receive() (message []byte, err error) {
	if len(t.unanswered) == 0 {
		return t.read()
	}
	message, t.unanswered = t.unanswered[0], t.unanswered[1:]
	return message, nil
}

func (t *pipe) read() ([]byte, error) {
	message, err := t.reader.ReadBytes(0)
	return bytes.TrimSuffix(message, []byte{0}), err
}

// Close implements Transport. Where closing a file does not end a read, the browser's reply does.
func (t *pipe) Close() error {
	timeout := time.AfterFunc(detachTimeout, t.closeFiles)
	defer timeout.Stop()
	go func() {
		_ = t.Send(detachMessage(t.session)) // otherwise the next connection detaches it
		t.closeFiles()
	}()
	<-t.closed
	return nil
}

func (t *pipe) closeFiles() {
	t.closing.Do(func() {
		t.toBrowser.Close()
		t.fromBrowser.Close()
		close(t.closed)
	})
}
