package client

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/process"
)

const startTimeout = 60 * time.Second

func dialOrStart(ctx context.Context, options Options) (net.Conn, error) {
	if conn, err := home.Dial(options.Home); err == nil {
		return conn, nil
	}
	if _, err := os.Stat(filepath.Join(options.Home, home.StopMarker)); options.NoStart || options.Passive && err == nil {
		return nil, fault.New(fault.DaemonUnavailable, "the daemon is stopped").Then("run `webhelm status` to start it")
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	// Of many first callers one starts the daemon, and the others then find it.
	lock := flock.New(filepath.Join(options.Home, home.StartLock))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return nil, didNotStart(options.Home, ctx.Err())
		}
		return nil, home.Unwritable(options.Home, err)
	}
	defer lock.Close()
	if conn, err := home.Dial(options.Home); err == nil {
		return conn, nil
	}
	if err := spawn(ctx, options); err != nil {
		return nil, err
	}
	conn, err := home.Dial(options.Home)
	if err != nil {
		return nil, didNotStart(options.Home, err)
	}
	return conn, nil
}

// spawn starts a daemon and reads its first line: {} once it listens, or why it cannot.
func spawn(ctx context.Context, options Options) error {
	binary, err := findBinary(options)
	if err != nil {
		return err
	}
	report, stdout, err := os.Pipe()
	if err != nil {
		return didNotStart(options.Home, err)
	}
	defer report.Close()
	cmd, err := process.StartDaemon(func() *exec.Cmd {
		cmd := exec.Command(binary, "daemon", "serve")
		cmd.Dir, cmd.Env, cmd.Stdout = options.Home, append(os.Environ(), "WEBHELM_HOME="+options.Home), stdout
		return cmd
	})
	stdout.Close()
	if err != nil {
		return didNotStart(options.Home, err)
	}
	stopWatching := context.AfterFunc(ctx, func() { report.Close() })
	line, err := bufio.NewReader(report).ReadBytes('\n')
	stopWatching()
	go func() { _ = cmd.Wait() }() // a long-lived product must not keep a zombie

	var failure fault.Error
	if err == nil {
		err = json.Unmarshal(line, &failure)
	}
	switch {
	case err != nil:
		return didNotStart(options.Home, err)
	case failure.Code != "":
		return &failure
	}
	return nil
}

func findBinary(options Options) (string, error) {
	recorded, _ := os.ReadFile(filepath.Join(options.Home, home.BinaryRecord))
	candidates := []string{string(recorded), "webhelm"}
	if options.Binary != "" {
		candidates = []string{options.Binary}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fault.New(fault.DaemonUnavailable, "the program %s was not found", candidates[len(candidates)-1]).
		Then("put webhelm on PATH, or set Options.Binary")
}

func didNotStart(dir string, err error) error {
	return fault.New(fault.DaemonUnavailable, "the daemon did not start: %v", err).
		Then("see %s", filepath.Join(dir, home.Log))
}

// awaitExit waits for the daemon's lock, which it holds until it has ended.
func awaitExit(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(dir, home.DaemonLock))
	defer lock.Close()
	for {
		if free, _ := lock.TryLock(); free {
			return nil
		}
		if _, err := os.Stat(filepath.Join(dir, home.StopMarker)); err != nil {
			return nil // another client has started the next daemon already
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return fault.New(fault.Timeout, "the daemon is still finishing its work").Then("see %s", filepath.Join(dir, home.Log))
		}
	}
}
