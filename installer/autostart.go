package installer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

// startupFile is one that the system reads when the user logs in.
type startupFile struct {
	path, content string
	// linkTo, when set, makes the file a symbolic link.
	linkTo string
}

// startupFiles lists what starts the daemon at login. Each runs `status`, which starts a daemon unless one runs.
// The names differ for each state folder, so that two installations leave each other alone.
func (in Installation) startupFiles(user account, systemd bool) []startupFile {
	sum := sha256.Sum256([]byte(in.Home))
	name := fmt.Sprintf("webhelm-%x", sum[:4])
	config := cmp.Or(absoluteVariable("XDG_CONFIG_HOME"), filepath.Join(user.home, ".config"))
	switch {
	case user.system == "windows":
		roaming := cmp.Or(absoluteVariable("APPDATA"), filepath.Join(user.home, "AppData", "Roaming"))
		path := filepath.Join(roaming, "Microsoft", "Windows", "Start Menu", "Programs", "Startup", name+".cmd")
		return []startupFile{{path: path, content: strings.Replace(in.launcherScript("windows", false), "\" %*\r\n", "\" status >nul\r\n", 1)}}
	case user.system == "darwin":
		path := filepath.Join(user.home, "Library", "LaunchAgents", "com."+name+".plist")
		return []startupFile{{path: path, content: fmt.Sprintf(launchAgent, name, html.EscapeString(in.launcher(false)))}}
	case systemd:
		unit := filepath.Join(config, "systemd", "user", name+".service")
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$", "\n", `\n`).Replace(in.launcher(false))
		return []startupFile{
			{path: unit, content: fmt.Sprintf(systemdUnit, quoted)},
			{path: filepath.Join(filepath.Dir(unit), "default.target.wants", name+".service"), linkTo: unit}, // as `systemctl enable` does
		}
	}
	// A desktop entry is unescaped twice: as a value, and then as a command line.
	quoted := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%", "\n", `\n`).Replace(in.launcher(false))
	return []startupFile{{path: filepath.Join(config, "autostart", name+".desktop"), content: fmt.Sprintf(desktopEntry, quoted)}}
}

// The daemon and its Chrome outlive the command, so neither systemd nor launchd may clear up after it.
const (
	systemdUnit = `[Unit]
Description=webhelm daemon

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh "%s" status
StandardOutput=null

[Install]
WantedBy=default.target
`
	launchAgent = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>com.%s</string>
	<key>ProgramArguments</key><array><string>/bin/sh</string><string>%s</string><string>status</string></array>
	<key>RunAtLoad</key><true/>
	<key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`
	desktopEntry = `[Desktop Entry]
Type=Application
Name=webhelm
Comment=Starts the daemon, for scheduled work
Exec=/bin/sh "%s" status
Terminal=false
`
)

// prefersSystemd is false on a desktop, where the daemon should start once there is a display for its Chrome.
func prefersSystemd() bool {
	return exists("/run/systemd/system") && os.Getenv("XDG_CURRENT_DESKTOP") == ""
}

// enableAutostart returns the file that it wrote.
func (in Installation) enableAutostart(user account, systemd bool) (string, error) {
	if _, err := in.disableAutostart(user); err != nil {
		return "", err
	}
	files := in.startupFiles(user, systemd)
	for _, file := range files {
		if err := file.write(); err != nil {
			return "", err
		}
	}
	return files[0].path, nil
}

func (f startupFile) write() error {
	if f.linkTo == "" {
		return writeIfChanged(f.path, []byte(f.content), 0o644)
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(f.path), 0o700), os.Symlink(f.linkTo, f.path)); err != nil {
		return cannot("write", f.path, err)
	}
	return nil
}

func (in Installation) disableAutostart(user account) (removed []string, err error) {
	for _, file := range append(in.startupFiles(user, true), in.startupFiles(user, false)...) {
		if !exists(file.path) {
			continue
		}
		if err := os.Remove(file.path); err != nil {
			return removed, cannot("remove", file.path, err)
		}
		removed = append(removed, file.path)
	}
	return removed, nil
}
