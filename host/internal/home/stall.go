package home

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// probeTimeout is how long a call may run before the daemon is probed, and how long a probe may take.
const probeTimeout = 4 * time.Second

// WatchDaemon calls onStall if dir's daemon stops answering, as a suspended one does.
// A call may rightly take hours, so it is judged by probes on other connections. Call stop when the call has ended.
func WatchDaemon(dir string, onStall func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(probeTimeout, func() {
		if awaitStall(ctx, dir) {
			onStall(Stalled(dir))
		}
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

// awaitStall wants three missed probes in a row, since one is also missed when this process is suspended.
func awaitStall(ctx context.Context, dir string) bool {
	for missed := 0; missed < 3; {
		if probeTimesOut(ctx, dir) {
			missed++
			continue
		}
		missed = 0
		select {
		case <-time.After(probeTimeout):
		case <-ctx.Done():
			return false
		}
	}
	return ctx.Err() == nil
}

// probeTimesOut sends an empty request, which the daemon refuses at once.
func probeTimesOut(ctx context.Context, dir string) bool {
	conn, err := Dial(dir)
	if err != nil {
		return false // the daemon is ending, which its calls find out by themselves
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(probeTimeout)) // it fails only on a closed connection
	_, err = conn.Write([]byte("{}\n"))
	if err == nil {
		_, err = conn.Read(make([]byte, 512))
	}
	var failure interface{ Timeout() bool }
	return errors.As(err, &failure) && failure.Timeout()
}

// Stalled is the error for a daemon that runs and does not answer.
func Stalled(dir string) error {
	pid, _ := os.ReadFile(filepath.Join(dir, PIDRecord)) // a daemon writes it before it listens
	return fault.New(fault.DaemonUnavailable, "the daemon (pid %s) does not answer, and may be suspended", pid).
		Then("resume that process, or kill it: every tab is kept, and the next command starts a new daemon")
}
