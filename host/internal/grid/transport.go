package grid

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// transport makes a browser on another machine seem to share this one's disk:
// files cross through the Grid's own endpoints as the DevTools calls name them.
type transport struct {
	lease    *Lease
	socket   browser.Transport
	ctx      context.Context
	end      context.CancelCauseFunc
	incoming chan []byte

	mu sync.Mutex
	// downloadDir is where the client asked for downloads to go.
	downloadDir string
}

// message is a DevTools command or event, with its parameters open to change.
type message struct {
	ID        int64          `json:"id,omitempty"`
	Method    string         `json:"method"`
	SessionID string         `json:"sessionId,omitempty"`
	Params    map[string]any `json:"params"`
}

func newTransport(lease *Lease, socket browser.Transport) *transport {
	t := &transport{lease: lease, socket: socket, incoming: make(chan []byte)}
	t.ctx, t.end = context.WithCancelCause(lease.ctx)
	context.AfterFunc(t.ctx, func() { socket.Close() })
	go t.read()
	return t
}

// parse decodes data only if it is that method. The name comes before the parameters.
func parse(data []byte, method string) (m message, ok bool) {
	ok = bytes.Contains(data[:min(len(data), 128)], []byte(`"`+method+`"`)) &&
		json.Unmarshal(data, &m) == nil && m.Method == method && m.Params != nil
	return m, ok
}

func (m message) encode() []byte {
	data, _ := json.Marshal(m) // it was decoded from JSON
	return data
}

// Send holds later commands back while an upload crosses, so that their order is kept.
func (t *transport) Send(data []byte) error {
	if m, ok := parse(data, "Browser.setDownloadBehavior"); ok {
		t.mu.Lock()
		t.downloadDir, _ = m.Params["downloadPath"].(string)
		t.mu.Unlock()
		m.Params = map[string]any{"behavior": "default", "eventsEnabled": true} // the Grid serves only its own folder
		data = m.encode()
	} else if m, ok := parse(data, "DOM.setFileInputFiles"); ok {
		files, _ := m.Params["files"].([]any)
		for i, file := range files {
			var err error
			if files[i], err = t.upload(fmt.Sprint(file)); err != nil {
				reply, _ := json.Marshal(map[string]any{"id": m.ID, "error": browser.Refusal{
					Code: -32000, Message: fmt.Sprintf("%s did not reach the Grid: %v", file, err),
				}})
				t.deliver(reply)
				return nil
			}
		}
		data = m.encode()
	}
	return t.socket.Send(data)
}

func (t *transport) read() {
	for {
		data, err := t.socket.Receive()
		if err != nil {
			t.end(err)
			return
		}
		if m, ok := parse(data, "Browser.downloadProgress"); ok && m.Params["state"] == "completed" {
			go t.completeDownload(m) // ends with t.ctx
		} else {
			t.deliver(data)
		}
	}
}

func (t *transport) deliver(data []byte) {
	select {
	case t.incoming <- data:
	case <-t.ctx.Done():
	}
}

func (t *transport) Receive() ([]byte, error) {
	select {
	case data := <-t.incoming:
		return data, nil
	case <-t.ctx.Done():
		return nil, context.Cause(t.ctx)
	}
}

func (t *transport) Close() error {
	t.end(io.ErrClosedPipe)
	return nil
}

// upload returns the file's path on the node.
func (t *transport) upload(path string) (remote string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	entry, err := archive.Create(filepath.Base(path))
	if err == nil {
		_, err = entry.Write(content)
	}
	if err = errors.Join(err, archive.Close()); err == nil {
		err = t.lease.command(t.ctx, http.MethodPost, "se/file", map[string][]byte{"file": zipped.Bytes()}, &remote)
	}
	return remote, err
}

// completeDownload reports a download as complete once it is on this machine.
func (t *transport) completeDownload(event message) {
	t.mu.Lock()
	local := filepath.Join(t.downloadDir, filepath.Base(fmt.Sprint(event.Params["guid"])))
	t.mu.Unlock()
	remote, _ := event.Params["filePath"].(string)
	event.Params["filePath"] = local
	if err := t.fetch(remote[strings.LastIndexAny(remote, `/\`)+1:], local); err != nil {
		slog.Warn("a download did not arrive from the Grid", "file", remote, "error", err)
		event.Params["state"] = "canceled"
	}
	t.deliver(event.encode())
}

func (t *transport) fetch(name, local string) error {
	if !filepath.IsAbs(local) {
		return errors.New("no download folder was set")
	}
	var reply struct{ Contents []byte }
	if err := t.lease.command(t.ctx, http.MethodPost, "se/files", map[string]string{"name": name}, &reply); err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(reply.Contents), int64(len(reply.Contents)))
	if err != nil || len(archive.File) != 1 {
		return errors.Join(errors.New("the reply is not a zip of one file"), err)
	}
	content, err := archive.File[0].Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(local, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
