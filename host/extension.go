package host

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/extension"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/installer"
)

// roundTripTimeout allows for a worker that has to be started.
const roundTripTimeout = 5 * time.Second

// openExtensions also brings the extension and admin.mjs in the state folder up to this build's.
func (d *daemon) openExtensions() error {
	installation, err := installationAt(d.home)
	if err != nil {
		return err
	}
	d.extensions = extension.New(installation, Version())
	return installation.Unpack()
}

// serveExtension takes over a native host's connection.
func (d *daemon) serveExtension(ctx context.Context, params json.RawMessage, conn io.ReadWriteCloser) {
	defer conn.Close()
	var peer extension.Peer
	if json.Unmarshal(params, &peer) == nil {
		d.extensions.Serve(ctx, peer, conn)
	}
}

func (d *daemon) describeExtensions(status *client.Status) {
	status.PersonalBrowsers = []client.PersonalBrowser{}
	for _, b := range d.extensions.PersonalBrowsers() {
		status.PersonalBrowsers = append(status.PersonalBrowsers, client.PersonalBrowser{Name: b.Name, Browser: b.Choice(), Allowed: b.Allowed})
	}
	status.Extension = client.ExtensionStatus{
		ID: installer.ExtensionID, Path: status.Root,
		Connected: d.extensions.Connected(provider.ManagedKey) || len(status.PersonalBrowsers) > 0,
	}
}

// checkExtensions makes a round trip to the default browser's extension, and to each personal browser's.
func (d *daemon) checkExtensions(ctx context.Context, defaultKey, product string) []client.Check {
	program, _ := browser.Find(settings.From(ctx), "") // the browser's own check reports a missing one
	check := func(name, key, detail string) client.Check {
		ctx, cancel := context.WithTimeout(ctx, roundTripTimeout)
		defer cancel()
		if failure := fault.From(d.extensions.Ping(ctx, key, program, product)); failure != nil {
			return client.Check{Name: name, Optional: true, Detail: failure.Cause, Code: string(failure.Code), Fix: failure.Next}
		}
		return client.Check{Name: name, OK: true, Detail: detail}
	}
	checks := []client.Check{check("extension", defaultKey, "answers through the native host")}
	for _, b := range d.extensions.PersonalBrowsers() {
		detail := b.Choice() + " answers, and allows agents"
		if !b.Allowed {
			detail = b.Choice() + " answers; its popup's switch is off"
		}
		checks = append(checks, check("personal", b.Key, detail))
	}
	return checks
}
