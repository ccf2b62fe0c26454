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
	if conn, err := home.Dial(options.Home); err == nil || home.IsForeign(err) {
		return conn, err
	}
	if _, err := os.Stat(filepath.Join(options.Home, home.StopMarker)); options.NoStart || options.Passive && err == nil {
		return nil, fault.New(fault.DaemonUnavailable, "the daemon is stopped").Then("run `webhelm status` to start it")
	}
	if err := start(ctx, options, nil); err != nil {
		return nil, err
	}
	conn, err := home.Dial(options.Home)
	if err != nil {
		return nil, didNotStart(options.Home, err)
	}
	return conn, nil
}

// start makes sure that a daemon listens. Of many callers one starts it, and the others then find it.
// makeWay, if given, first ends the running one. It runs under the same lock, or else
// an older build's native host could start its own daemon in between.
func start(ctx context.Context, options Options, makeWay func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(options.Home, home.StartLock))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return didNotStart(options.Home, ctx.Err())
		}
		return home.Unwritable(options.Home, err)
	}
	defer lock.Close()
	if makeWay != nil {
		if err := makeWay(ctx); err != nil {
			return err
		}
	}
	if conn, err := home.Dial(options.Home); err == nil {
		conn.Close()
		return nil
	}
	return spawn(ctx, options)
}

// binaryBuild asks the program that would be started for its build. It is "" for one too old to say.
func binaryBuild(ctx context.Context, options Options) (build string) {
	if binary, err := findBinary(options); err == nil {
		answer, _ := exec.CommandContext(ctx, binary, "daemon", "build").Output()
		_ = json.Unmarshal(answer, &build)
	}
	return build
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
