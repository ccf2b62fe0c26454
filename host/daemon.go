// Package host holds webhelm's long-running entry points: the daemon, the
// native-messaging host and the MCP server.
package host

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/agent"
	"github.com/webhelm/webhelm/host/internal/batch"
	"github.com/webhelm/webhelm/host/internal/dashboard"
	"github.com/webhelm/webhelm/host/internal/extension"
	"github.com/webhelm/webhelm/host/internal/gateway"
	"github.com/webhelm/webhelm/host/internal/harness"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/pipeline"
	"github.com/webhelm/webhelm/host/internal/queue"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/showing"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/version"
)

// predecessorTimeout is how long a daemon that is shutting down may keep the lock.
const predecessorTimeout = 45 * time.Second

type daemon struct {
	home     string
	homeGone func() bool
	db       *store.DB
	sessions *session.Manager
	server   *rpc.Server
	stop     context.CancelFunc
	runner   *runner.Runner
	queue    *queue.Queue
	harness  *harness.Harness
	batches  *batch.Service
	board    *routineBoard

	pipelines *pipeline.Service
	agent     *agent.Service
	gateway   *gateway.Server
	dashboard *dashboard.Server

	extensions *extension.Hub

	// watchers counts the calls of watch, which go on with the next daemon.
	watchers atomic.Int64

	// closers run last to first when the daemon ends.
	closers []func()
}

// open builds the services, each after those that it uses. Ctx ends when the daemon is told to stop.
func (d *daemon) open(ctx context.Context) (err error) {
	d.db, err = store.Open(ctx, filepath.Join(d.home, home.Database))
	if err != nil {
		return err
	}
	d.onClose(func() { d.db.Close() })
	d.homeGone = watchFolder(d.home)
	if err := d.openExtensions(); err != nil {
		return err
	}
	config := session.Config{Home: d.home, HomeGone: d.homeGone, DB: d.db, Extension: d.extensions, Borrow: d.openGrid()}
	d.sessions, err = session.NewManager(ctx, config)
	if err != nil {
		return err
	}
	d.onClose(d.sessions.Close)
	d.extensions.Studio = showing.New(d.sessions, routine.ShelfIn(d.home))
	d.onClose(d.extensions.Studio.Close)
	d.onClose(d.extensions.Start(d.sessions))
	d.sessions.Recover(ctx)
	d.pipelines = &pipeline.Service{Sessions: d.sessions}
	d.agent = agent.New(d.db, d.pipelines)
	d.gateway = gateway.New()
	d.onClose(d.gateway.Close)
	d.dashboard = dashboard.New(d.sessions)
	d.batches, d.board = &batch.Service{DB: d.db}, &routineBoard{d: d}
	d.dashboard.Routines = d.board
	d.dashboard.Studio, d.dashboard.Caller = d.extensions.Studio, d.board.caller.Load
	d.onClose(d.dashboard.Close)
	return d.openPlatforms(ctx)
}

func (d *daemon) onClose(closer func()) { d.closers = append(d.closers, closer) }

// RunDaemon serves WEBHELM_HOME until ctx ends or a client stops it. It first
// writes one line to report: {} once it listens, or the fault that prevents that.
func RunDaemon(ctx context.Context, report io.Writer) error {
	d := &daemon{}
	ctx, d.stop = context.WithCancel(ctx)
	defer func() {
		d.stop()
		for i := len(d.closers) - 1; i >= 0; i-- {
			d.closers[i]()
		}
	}()
	listener, err := d.start(ctx)
	if err != nil {
		_ = json.NewEncoder(report).Encode(fault.From(err))
		return err
	}
	_, _ = io.WriteString(report, "{}\n") // the starter may have left, and others may still come
	if listener != nil {
		slog.Info("daemon started", "version", version.Build(), "pid", os.Getpid())
		d.watchHome(ctx, listener)
		d.server.Serve(ctx, listener)
		slog.Info("daemon stopping")
	}
	return nil
}

// start returns no listener when another daemon serves the folder already.
func (d *daemon) start(ctx context.Context) (listener net.Listener, err error) {
	d.home, err = home.Resolve("")
	if err != nil {
		return nil, err
	}
	if locked, err := d.lock(ctx); !locked {
		return nil, err
	}
	_ = os.Chmod(d.home, 0o700) // a folder that cannot be made private fails below, with a better message
	if err := d.openLog(); err != nil {
		return nil, home.Unwritable(d.home, err)
	}
	_ = os.Remove(filepath.Join(d.home, home.StopMarker))
	if err := d.recordBinary(); err != nil {
		return nil, home.Unwritable(d.home, err)
	}
	d.recordPID()
	if err := d.open(ctx); err != nil {
		slog.Error("cannot start", "error", err)
		return nil, err
	}
	d.server = &rpc.Server{Methods: d.methods(), Admit: admitVersion}
	return home.Listen(d.home)
}

// lock takes the daemon lock, which the kernel frees however its holder dies.
func (d *daemon) lock(ctx context.Context) (bool, error) {
	lock := flock.New(filepath.Join(d.home, home.DaemonLock))
	ctx, cancel := context.WithTimeout(ctx, predecessorTimeout)
	defer cancel()
	for {
		locked, err := lock.TryLock()
		if err != nil {
			return false, home.Unwritable(d.home, err)
		}
		if locked {
			d.onClose(func() { lock.Close() })
			return true, nil
		}
		if conn, err := home.Dial(d.home); err == nil {
			return false, conn.Close()
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return false, home.Stalled(d.home)
		}
	}
}

// recordBinary lets admin.mjs and products start the next daemon.
func (d *daemon) recordBinary() error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	path := filepath.Join(d.home, home.BinaryRecord)
	if recorded, _ := os.ReadFile(path); string(recorded) == binary {
		return nil
	}
	return os.WriteFile(path, []byte(binary), 0o600)
}

// recordPID lets a client name this daemon should it stop answering. The daemon also runs without the record.
func (d *daemon) recordPID() {
	path, pid := filepath.Join(d.home, home.PIDRecord), strconv.Itoa(os.Getpid())
	_ = os.WriteFile(path, []byte(pid), 0o600)
	d.onClose(func() {
		if recorded, _ := os.ReadFile(path); string(recorded) == pid {
			_ = os.Remove(path)
		}
	})
}
