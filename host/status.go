package host

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/internal/home"
)

func (d *daemon) status(ctx context.Context, _ struct{}) (client.Status, error) {
	root := filepath.Join(d.home, home.Install)
	status := client.Status{
		Version:     Version(),
		Root:        root,
		AdminHelper: filepath.Join(root, "admin.mjs"),
		Daemon: client.DaemonStatus{
			Running: true, PID: os.Getpid(), Socket: home.Socket(d.home), Goroutines: runtime.NumGoroutine(),
		},
	}
	return status, nil
}
