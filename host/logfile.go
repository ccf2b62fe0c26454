package host

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/webhelm/webhelm/host/internal/home"
)

const maxLogBytes = 4 << 20

// cappedLog keeps a file under its limit by moving it to NAME.1 when it is full.
type cappedLog struct {
	path  string
	limit int64

	mu   sync.Mutex
	file *os.File
	size int64
}

func (d *daemon) openLog() error {
	log := &cappedLog{path: filepath.Join(d.home, home.Log), limit: maxLogBytes}
	if err := log.open(); err != nil {
		return err
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	return nil
}

func (l *cappedLog) open() (err error) {
	l.file, err = os.OpenFile(l.path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	info, err := l.file.Stat()
	if err != nil {
		return err
	}
	l.size = info.Size()
	return debug.SetCrashOutput(l.file, debug.CrashOptions{})
}

func (l *cappedLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size+int64(len(line)) > l.limit {
		// Windows cannot rename a file that is open, and the crash output is a second handle.
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		l.file.Close()
		_ = os.Rename(l.path, l.path+".1")
		if err := l.open(); err != nil {
			return 0, err
		}
	}
	written, err := l.file.Write(line)
	l.size += int64(written)
	return written, err
}
