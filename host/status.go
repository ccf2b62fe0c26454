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
	d.describeExtensions(&status)
	state := d.sessions.Browser(ctx)
	status.Browser = client.BrowserStatus{Running: state.Running, Mode: state.Mode, PID: state.PID, Endpoint: state.Endpoint, Headless: state.Headless}
	for _, view := range d.sessions.Overview() {
		count := len(started(view.Sessions))
		status.Daemon.SessionCount += count
		status.Workspaces = append(status.Workspaces, client.WorkspaceStatus{
			Name: view.Name, Capacity: view.Capacity, Tabs: view.Tabs, SessionCount: count, Allow: view.Allow, Writes: string(view.Writes),
		})
	}
	return status, nil
}
