package client

import "context"

// Status describes the installation and what runs in it.
type Status struct {
	Version string `json:"version"`
	// Root holds the unpacked extension and admin.mjs.
	Root        string            `json:"root"`
	AdminHelper string            `json:"admin_helper"`
	Daemon      DaemonStatus      `json:"daemon"`
	Browser     BrowserStatus     `json:"browser"`
	Extension   ExtensionStatus   `json:"extension"`
	Workspaces  []WorkspaceStatus `json:"workspaces"`
	// PersonalBrowsers are the person's own browsers whose extension is connected.
	PersonalBrowsers []PersonalBrowser `json:"personal_browsers"`
}

// PersonalBrowser is one profile with the extension.
type PersonalBrowser struct {
	Name string `json:"name"`
	// Browser is the value that selects it for a session: "personal:NAME".
	Browser string `json:"browser"`
	// Allowed is the position of its popup's switch.
	Allowed bool `json:"allowed"`
}

// DaemonStatus describes the daemon.
type DaemonStatus struct {
	Running      bool   `json:"running"`
	PID          int    `json:"pid"`
	Socket       string `json:"socket"`
	SessionCount int    `json:"session_count"`
	Goroutines   int    `json:"goroutines"`
}

// BrowserStatus describes the browser that the caller's sessions use by default.
type BrowserStatus struct {
	Running bool `json:"running"`
	// Mode is "managed", or "remote" under BU_CDP_WS or BU_CDP_URL.
	Mode     string `json:"mode"`
	PID      int    `json:"pid"`
	Endpoint string `json:"endpoint"`
	Headless bool   `json:"headless"`
}

// ExtensionStatus describes the extension.
type ExtensionStatus struct {
	ID        string `json:"id"`
	Path      string `json:"path"`
	Connected bool   `json:"connected"`
}

// WorkspaceStatus describes a workspace and how full it is.
type WorkspaceStatus struct {
	Name         string   `json:"name"`
	Capacity     int      `json:"capacity"`
	Tabs         int      `json:"tabs"`
	SessionCount int      `json:"session_count"`
	Allow        []string `json:"allow,omitempty"`
	Writes       string   `json:"writes,omitempty"`
}

// Status does not start the browser.
func (c *Client) Status(ctx context.Context) (status Status, err error) {
	err = c.Call(ctx, "status", nil, &status)
	return status, err
}

// Check is one finding of Doctor.
type Check struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Optional marks a part without which most of webhelm works.
	Optional bool   `json:"optional,omitempty"`
	Detail   string `json:"detail"`
	Code     string `json:"code,omitempty"`
	Fix      string `json:"fix,omitempty"`
}

// Diagnosis is the result of Doctor.
type Diagnosis struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// Doctor tries the socket, the store, Python, the browser and the extension.
func (c *Client) Doctor(ctx context.Context) (diagnosis Diagnosis, err error) {
	err = c.Call(ctx, "doctor", nil, &diagnosis)
	return diagnosis, err
}

// StopDaemon returns once the daemon has ended. With browser, the managed
// Chrome is closed first, gracefully, so that its logins are saved.
func (c *Client) StopDaemon(ctx context.Context, browser bool) error {
	conn, err := c.connection(ctx)
	if err != nil {
		return err
	}
	if _, err := c.callOn(ctx, conn, c.request("daemon.stop", map[string]bool{"browser": browser})); err != nil {
		return err
	}
	return awaitExit(ctx, c.options.Home)
}
