package python

import (
	"os/exec"
	"runtime"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/process"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// Find returns the caller's Python.
func Find(caller settings.Caller) (string, error) {
	if chosen := caller.Get("WEBHELM_PYTHON"); chosen != "" {
		if path, ok := process.LookPath(caller, chosen); ok {
			return path, nil
		}
		return "", notFound("WEBHELM_PYTHON names %s, which is not a program", chosen)
	}
	var doubtful []string
	for _, name := range []string{"python3", "python", "py"} {
		path, ok := process.LookPath(caller, name)
		if ok && !strings.Contains(path, "WindowsApps") {
			return path, nil
		}
		if ok {
			doubtful = append(doubtful, path)
		}
	}
	// WindowsApps holds stubs that only open the store, but also python.org's Install Manager. Given arguments, a stub fails.
	for _, path := range doubtful {
		if exec.Command(path, "--version").Run() == nil {
			return path, nil
		}
	}
	return "", notFound("there is no python3 on PATH")
}

func notFound(format string, args ...any) error {
	return fault.New(fault.PythonNotFound, format, args...).Then("%s", Advice(runtime.GOOS))
}

// Advice says how to get a Python on a system, as runtime.GOOS names it.
func Advice(system string) string {
	how := "on Debian: apt-get install python3"
	switch system {
	case "darwin":
		how = "xcode-select --install"
	case "windows":
		how = "winget install Python.Python.3.13"
	}
	return "install Python 3.8 or later (" + how + ") or set WEBHELM_PYTHON; `session call` works without it"
}
