package installer

import (
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// ManagedHomeVariable holds the state folder in the environment of a native host
// that the managed Chrome started. Its launcher sets it. On Windows, and in Brave,
// one registration serves every profile, so the host inherits it from the browser.
const ManagedHomeVariable = "WEBHELM_MANAGED_HOME"

// ManagedIdentityVariable holds the identity whose Chrome started a native host, or "". The host inherits it from the browser.
const ManagedIdentityVariable = "WEBHELM_MANAGED_IDENTITY"

const hostName = "com.webhelm.host"

// hostManifest is the file that tells a browser which program to start, and for whom.
type hostManifest struct {
	Name           string   `json:"name"`
	Description    string   `json:"description"`
	Path           string   `json:"path"`
	Type           string   `json:"type"`
	AllowedOrigins []string `json:"allowed_origins"`
}

func (in Installation) hostFile(name string) string {
	return filepath.Join(in.Home, "native-host", name)
}

// launcher is a script, because a host manifest can hold no arguments and a
// browser started from the desktop has none of the shell's variables.
func (in Installation) launcher(managed bool) string {
	switch {
	case runtime.GOOS == "windows":
		return in.hostFile("webhelm-host.bat")
	case managed:
		return in.hostFile("webhelm-host-managed")
	}
	return in.hostFile("webhelm-host")
}

func (in Installation) writeLaunchers() error {
	for _, managed := range []bool{false, true} {
		if err := writeIfChanged(in.launcher(managed), []byte(in.launcherScript(runtime.GOOS, managed)), 0o700); err != nil {
			return err
		}
	}
	return nil
}

func (in Installation) launcherScript(system string, managed bool) string {
	if system == "windows" {
		literal := strings.NewReplacer("%", "%%").Replace
		// Without <nul, chcp may swallow what the browser has sent.
		return "@echo off\r\nchcp 65001 <nul >nul\r\n" +
			`set "WEBHELM_HOME=` + literal(in.Home) + "\"\r\n" +
			`"` + literal(in.Binary) + "\" %*\r\n"
	}
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	role := ""
	if managed {
		role = "export " + ManagedHomeVariable + `="$WEBHELM_HOME"` + "\n"
	}
	return "#!/bin/sh\nexport WEBHELM_HOME=" + quote(in.Home) + "\n" + role + "exec " + quote(in.Binary) + ` "$@"` + "\n"
}

func (in Installation) writeHostManifest(path string, managed bool, extraIDs []string) error {
	manifest, err := json.MarshalIndent(hostManifest{
		Name: hostName, Description: "webhelm", Path: in.launcher(managed), Type: "stdio", AllowedOrigins: origins(extraIDs),
	}, "", "  ")
	if err != nil {
		return err
	}
	return writeIfChanged(path, append(manifest, '\n'), 0o644)
}

func origins(extraIDs []string) []string {
	var all []string
	for _, id := range append([]string{ExtensionID}, extraIDs...) {
		all = append(all, "chrome-extension://"+id+"/")
	}
	return all
}

// Admit fails unless origin is that of the unpacked extension, or of one that Install was given.
func (in Installation) Admit(origin string) error {
	if slices.Contains(origins(in.readRecord().ExtensionIDs), strings.TrimSuffix(origin, "/")+"/") {
		return nil
	}
	return fault.New(fault.NotAllowed, "%s is not webhelm's extension", origin).
		Then("to admit another build of it, run `webhelm install --extension-id ID`")
}
