package host

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/process"
)

const (
	homeCheckInterval = time.Second
	// abandonTimeout bounds closing the tabs of a daemon that has lost its folder.
	abandonTimeout = 10 * time.Second
)

// watchFolder returns a function that reports whether a state folder has since been deleted or replaced.
// It looks at two files, so that deleting only the lock closes nothing.
func watchFolder(dir string) (gone func() bool) {
	lockGone, databaseGone := watchFile(filepath.Join(dir, home.DaemonLock)), watchFile(filepath.Join(dir, home.Database))
	return func() bool { return lockGone() && databaseGone() }
}

// watchHome stops the daemon and its Chrome once the state folder is gone, since no command could reach them any more.
func (d *daemon) watchHome(ctx context.Context, listener net.Listener) {
	ended := make(chan struct{})
	d.onClose(func() { <-ended })
	go func() {
		defer close(ended)
		for !d.homeGone() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(homeCheckInterval):
			}
		}
		if socket, ok := listener.(*net.UnixListener); ok {
			socket.SetUnlinkOnClose(false) // the path may be a new daemon's by now
		}
		d.abandon(ctx)
	}()
}

// watchFile returns a function that reports whether the file now at path has since been removed or replaced.
func watchFile(path string) (gone func() bool) {
	original, originalErr := os.Stat(path)
	return func() bool {
		current, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist) || err == nil && originalErr == nil && !os.SameFile(original, current)
	}
}

func (d *daemon) abandon(ctx context.Context) {
	defer d.stop()
	slog.Warn("the state folder is gone", "path", d.home)
	ctx, cancel := context.WithTimeout(ctx, abandonTimeout)
	defer cancel()
	d.queue.Close() // or its next delivery would launch the browser again
	d.sessions.StopAll(ctx)
	closeUnrecordedChromes(context.WithoutCancel(ctx), d.home)
}

// closeUnrecordedChromes finds the browsers of the folder, managed and identities', by their command lines, as their records went with it.
// One that has a record belongs to a new daemon in a new folder of the same name.
func closeUnrecordedChromes(ctx context.Context, dir string) {
	onProfile := regexp.MustCompile("--user-data-dir=(" + regexp.QuoteMeta(dir) + "/(?:" + home.Profile + "|" + home.Identities + `/\w+)) `)
	candidates := process.Matching(func(line string) bool {
		return onProfile.MatchString(line) && strings.Contains(line, browser.DebuggingFlag) && !strings.Contains(line, " --type=")
	})
	for _, pid := range candidates {
		if match := onProfile.FindStringSubmatch(process.CommandLine(pid)); match != nil {
			if recorded, isRecorded := browser.Adopt(ctx, match[1]); !isRecorded || pid != recorded.PID {
				process.Terminate(pid)
			}
		}
	}
}
