package host

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/extension"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/nativemsg"
	"github.com/webhelm/webhelm/installer"
)

const (
	// stoppedPoll is how soon the host notices that a command has started the daemon again.
	stoppedPoll = 200 * time.Millisecond
	// failedPoll spaces out attempts to start a daemon that cannot start.
	failedPoll = 2 * time.Second
)

// RunNativeHost carries messages between the extension, on in and out, and the
// daemon, until either goes. The extension then starts a new host, so nothing
// said to one daemon reaches the next.
func RunNativeHost(ctx context.Context, origin string, in io.Reader, out io.Writer) error {
	managedHome, identity := takeManagedHome()
	installation, err := installationAt(managedHome)
	if err != nil {
		return err
	}
	if err := installation.Admit(origin); err != nil {
		return err
	}
	peer := extension.Peer{Managed: managedHome != "", Identity: identity}
	if runtime.GOOS != "windows" { // where the parent is cmd.exe
		peer.PID = os.Getppid()
	}

	port := nativemsg.NewPort(in, out)
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	var toDaemon atomic.Pointer[io.ReadWriteCloser]
	// This goroutine ends with the process, if Chrome has not closed the port by then.
	go func() { end(forward(port, &toDaemon)) }()

	daemon, err := awaitDaemon(ctx, installation, peer, port)
	if err == nil {
		defer daemon.Close()
		defer context.AfterFunc(ctx, func() { daemon.Close() })()
		toDaemon.Store(&daemon)
		err = backward(daemon, port)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// takeManagedHome returns the state folder whose managed Chrome started this host, or "", and that Chrome's identity.
func takeManagedHome() (dir, identity string) {
	dir, identity = os.Getenv(installer.ManagedHomeVariable), os.Getenv(installer.ManagedIdentityVariable)
	// A daemon that this host starts must not pass them on.
	os.Unsetenv(installer.ManagedHomeVariable)
	os.Unsetenv(installer.ManagedIdentityVariable)
	// The person's own browser inherits them if a managed one opened it.
	if runtime.GOOS != "windows" && !browser.UsesProfile(os.Getppid(), home.ProfileOf(dir, identity)) {
		return "", ""
	}
	return dir, identity
}

// forward drops what the extension says while there is no daemon: it says all that matters again.
func forward(port *nativemsg.Port, toDaemon *atomic.Pointer[io.ReadWriteCloser]) error {
	for {
		message, err := port.Receive()
		if errors.Is(err, io.EOF) {
			return err
		}
		if err != nil {
			return fault.New(fault.InvalidArgument, "the extension's connection was ended: %v", err).Then("it reconnects by itself")
		}
		if daemon := toDaemon.Load(); daemon != nil {
			_ = nativemsg.WriteFrame(*daemon, message) // the reading goroutine reports a lost daemon, after passing on its last messages
		}
	}
}

// backward returns io.EOF when either side has gone, which is how a host's life ends.
func backward(daemon io.Reader, port *nativemsg.Port) error {
	in := bufio.NewReaderSize(daemon, 64<<10)
	message, err := []byte(`{"type":"ready"}`), error(nil)
	for err == nil && port.Send(message) == nil {
		message, err = nativemsg.ReadFrame(in, nativemsg.MaxMessage)
	}
	return io.EOF
}

// awaitDaemon starts the daemon unless the user stopped it, and otherwise waits
// for it. The open port keeps the extension's worker awake meanwhile.
func awaitDaemon(ctx context.Context, in installer.Installation, peer extension.Peer, port *nativemsg.Port) (io.ReadWriteCloser, error) {
	for told := ""; ; {
		daemon, err := dialDaemon(ctx, in, peer)
		if err == nil {
			return daemon, nil
		}
		reason, pause := fault.From(err).Error(), failedPoll
		if _, err := os.Stat(filepath.Join(in.Home, home.StopMarker)); err == nil {
			reason, pause = "", stoppedPoll
		}
		if notice, _ := json.Marshal(map[string]string{"type": "waiting", "reason": reason}); string(notice) != told && ctx.Err() == nil {
			told = string(notice)
			if port.Send(notice) != nil {
				return nil, io.EOF
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if _, err := os.Stat(in.Home); err != nil {
			return nil, io.EOF // connecting would bring a deleted state folder back
		}
	}
}

func dialDaemon(ctx context.Context, in installer.Installation, peer extension.Peer) (io.ReadWriteCloser, error) {
	c, err := client.Connect(ctx, client.Options{Home: in.Home, Binary: in.Binary, Passive: true})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return c.Hijack(ctx, "extension.connect", peer)
}
