package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Without a GPU, drawing Chrome's own window takes more time than the tests do. So does the
// page that it keeps ready for the address bar. Chrome reads only one --disable-features.
// Renderers keep their priority, since on a loaded machine they would wait for seconds.
const frugalFlags = `features=WebUIOmniboxPopup,WebUIOmniboxAimPopup
for flag; do
	shift
	case $flag in --disable-features=*) features=$features,${flag#*=} ;; *) set -- "$@" "$flag" ;; esac
done
set -- --disable-gpu --animation-duration-scale=0 --disable-renderer-backgrounding --disable-features=$features "$@"
`

// A managed Chrome gets a port beside the daemon's pipe, through which a test sees and does what no session could.
const portForTests = `case "$WEBHELM_MANAGED_HOME $*" in /*--remote-debugging-pipe*) set -- --remote-debugging-port=0 "$@" ;; esac
`

// The browser as it is installed, or "", and the one that homes use.
var installedChromium, homesChromium string

// putProgramsOnPath makes python3 and chromium cheaper to start. An Exhaustive run gives Chromium only the port.
func putProgramsOnPath() error {
	for _, name := range []string{os.Getenv("WEBHELM_CHROME"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			installedChromium, homesChromium = path, path
			break
		}
	}
	// A version manager's Python, such as pyenv's, starts far more slowly than the system's, and needs the user's own HOME.
	const python = "/usr/bin/python3"
	if _, err := os.Stat(python); err != nil {
		return fmt.Errorf("%w; run: scripts/setup test", err)
	}
	dir := filepath.Join(scratch, "bin")
	err := errors.Join(os.Mkdir(dir, 0o700), os.Symlink(python, filepath.Join(dir, "python3")))
	if installedChromium != "" {
		script := "#!/bin/sh\n" + portForTests
		if !Exhaustive() {
			script += frugalFlags
		}
		homesChromium = filepath.Join(dir, "chromium")
		err = errors.Join(err, os.WriteFile(homesChromium, fmt.Appendf([]byte(script), "exec %q \"$@\"\n", installedChromium), 0o700))
	}
	return errors.Join(err, os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH")))
}

// Chromium returns the path of the browser as it is installed.
func Chromium(t testing.TB) string {
	t.Helper()
	if installedChromium == "" {
		t.Fatal("no Chromium; run: apt-get install chromium")
	}
	return installedChromium
}

// Chromium prepares a browser that webhelm does not launch, in the home's environment.
func (h *Home) Chromium(args ...string) *exec.Cmd {
	h.T.Helper()
	Chromium(h.T)
	quiet := []string{"--no-first-run", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"}
	if os.Geteuid() == 0 {
		quiet = append(quiet, "--no-sandbox", "--test-type")
	}
	cmd := exec.Command(homesChromium, append(quiet, args...)...)
	cmd.Env = h.Env()
	return cmd
}
